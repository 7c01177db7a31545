/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What is kept once for a CUDA context while any back end is open in it: the
 * module of kernels, and chunks of memory that nobody uses. Loading a module,
 * unloading it and freeing memory wait for all work in the context, a model's
 * included, and hold up other threads meanwhile.
 *
 * Any thread may call these. This header needs no CUDA toolkit. */

#pragma once

#include "core/route.h"
#include "cuda/context.h"

typedef struct {
  CgsMemory memory; /* the cache has only pinned and device memory */
  guint8 *data; /* NULL while the chunk is empty */
  gsize size;
} CgsChunk;

/* Returns the loaded kernels. Close the cache unless they are NULL. The last
 * close frees everything. Both need @context to be current. */
const struct _CgsKernels *cgs_cache_open (
    CgsCudaContext *context, GError **error);
void cgs_cache_close (CgsCudaContext *context);

/* Gives the empty @chunk at least @size bytes of its kind of memory. They hold
 * whatever was there before. */
gboolean cgs_cache_take (
    CgsCudaContext *context, CgsChunk *chunk, gsize size, GError **error);

/* Empties @chunk. No queued work may use it any more. */
void cgs_cache_give_back (CgsCudaContext *context, CgsChunk *chunk);
