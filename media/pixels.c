/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/pixels.h"

#include "cuda/pool.h"
#include "media/retired.h"

#include <string.h>

/* JAX copies host memory that is aligned to less. */
#define ALIGNMENT 64

typedef struct {
  CgsPixels parent;
  const CgsDevice *gpu; /* whose queued work may read the memory, or NULL */
  gpointer owner; /* NULL for memory from the pool of @gpu */
  GDestroyNotify release;
} Pixels;

void (*cgs_pixels_run_wait) (void (*wait) (void));

static gint n_readers;

static gssize
count_rows (const CgsPixels *pixels)
{
  return (gssize) pixels->height * (pixels->is_clip ? pixels->count : 1);
}

gsize
cgs_pixels_bytes (const CgsPixels *pixels)
{
  return cgs_pixels_row_bytes (pixels) * count_rows (pixels);
}

static void
free_memory (gpointer data)
{
  g_autofree Pixels *self = data;

  if (self->owner)
    self->release (self->owner);
  else if (self->gpu)
    cgs_cuda_pool_give_back (
        self->gpu->context, self->parent.data, self->gpu->stream);
}

static void
retire (gpointer data)
{
  Pixels *self = g_memdup2 (data, sizeof (Pixels));

  if (!self->gpu || !self->parent.is_shared)
    free_memory (self);
  else if (cgs_retired_add (self->gpu->context,
               cgs_pixels_bytes (&self->parent), self, free_memory) &&
      g_atomic_int_get (&n_readers) == 0)
    cgs_pixels_run_wait (cgs_retired_flush);
}

void
cgs_pixels_unref (CgsPixels *pixels)
{
  g_atomic_rc_box_release_full (pixels, retire);
}

void
cgs_pixels_begin_reading (void)
{
  g_atomic_int_inc (&n_readers);
}

void
cgs_pixels_end_reading (void)
{
  if (g_atomic_int_dec_and_test (&n_readers))
    cgs_retired_flush ();
}

CgsPixels *
cgs_pixels_wrap (const CgsPixels *pixels, const CgsDevice *gpu, gpointer owner,
    GDestroyNotify release)
{
  Pixels *self = g_atomic_rc_box_new (Pixels);

  *self = (Pixels){ *pixels, gpu, owner, release };
  self->parent.is_shared = FALSE;
  return &self->parent;
}

static CgsPixels *
new_on_host (CgsPixels pixels, GError **error)
{
  guint8 *memory = g_try_malloc (cgs_pixels_bytes (&pixels) + ALIGNMENT);

  if (!memory) {
    g_set_error (error, CGS_ERROR, CGS_ERROR_MEMORY,
        "Could not allocate %" G_GSIZE_FORMAT " bytes",
        cgs_pixels_bytes (&pixels));
    return NULL;
  }
  pixels.data = memory + -(guintptr) memory % ALIGNMENT;
  return cgs_pixels_wrap (&pixels, NULL, memory, g_free);
}

/* If the pool is out of memory, retired frames may hold enough of it. */
static gpointer
take_from_pool (const CgsDevice *gpu, gsize bytes, GError **error)
{
  gpointer memory = cgs_cuda_pool_take (
      gpu->context, gpu->pool, MAX (bytes, 1), gpu->stream, NULL);

  if (memory)
    return memory;
  cgs_retired_flush ();
  return cgs_cuda_pool_take (
      gpu->context, gpu->pool, MAX (bytes, 1), gpu->stream, error);
}

/* The pool allocates in the order of our stream. Once that has been waited for,
 * any stream may use the memory. */
static CgsPixels *
new_on_gpu (CgsPixels pixels, GError **error)
{
  const CgsDevice *gpu = cgs_device_open (pixels.device, FALSE, error);
  g_autoptr (CgsPixels) self = NULL;

  pixels.data =
      gpu ? take_from_pool (gpu, cgs_pixels_bytes (&pixels), error) : NULL;
  if (!pixels.data)
    return NULL;
  self = cgs_pixels_wrap (&pixels, gpu, NULL, NULL);
  return cgs_cuda_wait (gpu->context, gpu->stream, error)
      ? g_steal_pointer (&self)
      : NULL;
}

CgsPixels *
cgs_pixels_new (const CgsPixels *like, GError **error)
{
  return like->device == CGS_ON_HOST ? new_on_host (*like, error)
                                     : new_on_gpu (*like, error);
}

gboolean
cgs_pixels_copy_into (
    const CgsPixels *to, const CgsPixels *from, gssize stride, GError **error)
{
  const gssize bytes = cgs_pixels_row_bytes (from);
  const gint index = MAX (to->device, from->device);
  const CgsDevice *gpu;

  if (index == CGS_ON_HOST) {
    for (gssize y = 0; y < count_rows (from); y++)
      memcpy (to->data + y * bytes, from->data + y * stride, bytes);
    return TRUE;
  }
  gpu = cgs_device_open (index, FALSE, error);
  if (!gpu)
    return FALSE;
  return stride == bytes ? cgs_cuda_copy (gpu->context, to->data, from->data,
                               cgs_pixels_bytes (from), gpu->stream, error)
                         : cgs_cuda_pack (gpu->context, to->data, from->data,
                               stride, bytes, from->height, gpu->stream, error);
}

CgsPixels *
cgs_pixels_copy (
    const CgsPixels *pixels, gssize stride, gint device, GError **error)
{
  CgsPixels like = *pixels;
  g_autoptr (CgsPixels) copy = NULL;

  like.device = device;
  copy = cgs_pixels_new (&like, error);
  return copy && cgs_pixels_copy_into (copy, pixels, stride, error)
      ? g_steal_pointer (&copy)
      : NULL;
}
