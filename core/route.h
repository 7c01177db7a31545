/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The choice of how a frame's work is divided and waited for. These functions
 * depend on nothing but their arguments. */

#pragma once

#include <glib.h>

typedef enum {
  CGS_MEMORY_PAGEABLE, /* on the host, and not known to be pinned */
  CGS_MEMORY_PINNED, /* on the host, where the GPU can fetch it by itself */
  CGS_MEMORY_DEVICE, /* in the back end's CUDA context */
} CgsMemory;

typedef struct {
  guint n_threads; /* on the host, the calling one included */
  guint n_bands;
  /* The size of a band over that of the one before, or 0 if the bands are
   * equal. Those of a staged frame are, since its slices must end with them. */
  gdouble taper;
  guint n_direct; /* how many last bands kernels write to the host */
  gboolean staged; /* host threads copy the input to pinned memory first */
  gboolean sleeps_throughout; /* the caller sleeps until the frame is done */
} CgsRoute;

/* What the route on the GPU depends on. */
typedef struct {
  CgsMemory memory; /* of the input */
  gsize bytes; /* that are read of the input */
  guint max_threads;
  guint others_uploading; /* frames on their way to the same device */
  gboolean can_stage; /* there is pinned memory for a copy of the input */
  gsize downloaded; /* bytes of the output */
  gboolean can_write_host; /* a kernel may write the output where it lies */
} CgsRouteFacts;

/* @bytes counts the input and the output. */
CgsRoute cgs_route_on_cpu (gsize bytes, guint max_threads);
CgsRoute cgs_route_on_gpu (const CgsRouteFacts *facts);

/* The row at which @band starts, in a frame of @rows. For a @band of n_bands,
 * it is @rows. */
gint cgs_route_cut (const CgsRoute *route, guint band, gint rows);
