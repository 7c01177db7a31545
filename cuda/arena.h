/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An arena is memory that serves frame after frame, and only grows. */

#pragma once

#include "core/frame.h"
#include "cuda/cache.h"

/* A new one has its context and an empty chunk, which may be pageable. */
typedef struct {
  CgsCudaContext *context;
  CgsChunk chunk;
} CgsArena;

/* An arena that grows loses what it held. No queued work may use it then. */
gboolean cgs_arena_reserve (CgsArena *arena, gsize size, GError **error);

/* Reserves memory for the planes of @image, with aligned rows in the same
 * order, and points @image there. */
gboolean cgs_arena_place (CgsArena *arena, CgsImage *image, GError **error);
void cgs_arena_clear (CgsArena *arena);
