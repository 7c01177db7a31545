/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/arena.h"

#include "cuda/grid.h"

static gssize
aligned_pitch (const CgsPlane *plane)
{
  return cgs_round_up ((gssize) plane->row_bytes, CGS_VECTOR_BYTES);
}

void
cgs_arena_clear (CgsArena *arena)
{
  if (arena->chunk.memory == CGS_MEMORY_PAGEABLE)
    g_clear_pointer (&arena->chunk.data, g_free);
  else
    cgs_cache_give_back (arena->context, &arena->chunk);
  arena->chunk.size = 0;
}

gboolean
cgs_arena_reserve (CgsArena *arena, gsize size, GError **error)
{
  if (size <= arena->chunk.size)
    return TRUE;
  cgs_arena_clear (arena);
  if (arena->chunk.memory != CGS_MEMORY_PAGEABLE)
    return cgs_cache_take (arena->context, &arena->chunk, size, error);
  arena->chunk.data = g_try_malloc (size);
  if (!arena->chunk.data) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_MEMORY,
        "Could not allocate %" G_GSIZE_FORMAT " bytes to unpack a frame in",
        size);
  }
  arena->chunk.size = size;
  return TRUE;
}

gboolean
cgs_arena_place (CgsArena *arena, CgsImage *image, GError **error)
{
  gsize size = 0;
  guint8 *next;

  for (gint i = 0; i < image->n_planes; i++)
    size += aligned_pitch (&image->plane[i]) * image->plane[i].rows;
  if (!cgs_arena_reserve (arena, size, error))
    return FALSE;

  next = arena->chunk.data;
  for (gint i = 0; i < image->n_planes; i++) {
    CgsPlane *plane = &image->plane[i];
    const gssize pitch = aligned_pitch (plane);

    /* The copy engines cannot flip, so a bottom-up plane stays bottom-up. */
    plane->data = plane->stride < 0 ? next + (plane->rows - 1) * pitch : next;
    plane->stride = plane->stride < 0 ? -pitch : pitch;
    next += pitch * plane->rows;
  }
  image->memory = arena->chunk.memory;
  return TRUE;
}
