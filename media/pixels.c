/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/pixels.h"

#include "cuda/cache.h"
#include "gst/memory/cuda/interop.h"
#include "gst/memory/host-allocator.h"
#include "media/arrays.h"
#include "media/retired.h"

/* JAX copies host memory that is aligned to less. */
#define ALIGNMENT 64

typedef struct {
  CgsPixels parent;
  const CgsDevice *gpu; /* that can read the memory by itself, or NULL */
  GstBufferPool *pool; /* that the sample came from, or NULL */
  GstBuffer *buffer; /* mapped; NULL for a copy */
  GstMapInfo map;
  CgsChunk copy;
} Pixels;

void (*cgs_pixels_run_wait) (void (*wait) (void));

static gint n_readers;
static gint n_alive; /* of pixels */

gsize
cgs_pixels_bytes (const CgsPixels *pixels)
{
  return (gsize) pixels->width * pixels->height *
      cgs_sample_bytes (pixels->sample);
}

static void
drop_buffer (Pixels *self)
{
  if (self->buffer && self->parent.device == CGS_ON_HOST)
    gst_buffer_unmap (self->buffer, &self->map);
  else if (self->buffer)
    gst_memory_unmap (self->map.memory, &self->map);
  gst_clear_buffer (&self->buffer);
}

static void
free_memory (gpointer data)
{
  g_autofree Pixels *self = data;

  drop_buffer (self);
  gst_clear_object (&self->pool);
  if (self->parent.device == CGS_ON_HOST)
    g_free (self->copy.data);
  else if (self->gpu && self->copy.data)
    cgs_cache_give_back (self->gpu->context, &self->copy);
}

static Pixels *
allocate (void)
{
  g_atomic_int_inc (&n_alive);
  return g_atomic_rc_box_new0 (Pixels);
}

static void
retire (gpointer data)
{
  Pixels *self = g_memdup2 (data, sizeof (Pixels));
  /* More samples may come from an active pool, and each one collects. */
  const gboolean more_come =
      self->pool && gst_buffer_pool_is_active (self->pool);
  gboolean is_due = FALSE;

  if (!self->gpu || !self->parent.is_shared)
    free_memory (self);
  else
    is_due = cgs_retired_add (self->gpu->context,
        cgs_pixels_bytes (&self->parent), self, free_memory);
  is_due |= g_atomic_int_dec_and_test (&n_alive);
  if (is_due && !more_come && g_atomic_int_get (&n_readers) == 0)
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

/* Gives the pixels memory of their own. */
static gboolean
take_memory (Pixels *self, GError **error)
{
  CgsPixels *pixels = &self->parent;

  self->gpu = pixels->device == CGS_ON_HOST
      ? NULL
      : cgs_device_open (pixels->device, FALSE, NULL);
  if (self->gpu) {
    self->copy.memory = CGS_MEMORY_DEVICE;
    if (!cgs_cache_take (
            self->gpu->context, &self->copy, cgs_pixels_bytes (pixels), error))
      return FALSE;
    pixels->data = self->copy.data;
    return TRUE;
  }
  self->copy.data = g_try_malloc (cgs_pixels_bytes (pixels) + ALIGNMENT);
  if (!self->copy.data)
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_MEMORY, "Out of memory");
  pixels->data = self->copy.data + -(guintptr) self->copy.data % ALIGNMENT;
  return TRUE;
}

/* Makes the pixels a compact copy of rows that lie @stride apart. */
static gboolean
pack (Pixels *self, gssize stride, GError **error)
{
  CgsPixels *pixels = &self->parent;
  const guint8 *from = pixels->data;
  const gsize bytes = pixels->width * cgs_sample_bytes (pixels->sample);

  if (!take_memory (self, error))
    return FALSE;
  if (self->gpu)
    return cgs_cuda_pack (self->gpu->context, pixels->data, from, stride, bytes,
        pixels->height, self->gpu->stream, error);
  for (gint y = 0; y < pixels->height; y++)
    memcpy (pixels->data + y * bytes, from + y * stride, bytes);
  return TRUE;
}

static CgsPixels *
keep_if (Pixels *self, gboolean ok)
{
  if (ok)
    return &self->parent;
  cgs_pixels_unref (&self->parent);
  return NULL;
}

CgsPixels *
cgs_pixels_copy (const CgsPixels *pixels, GError **error)
{
  Pixels *self = allocate ();

  self->parent = *pixels;
  self->parent.is_shared = FALSE;
  return keep_if (self,
      pack (self, pixels->width * cgs_sample_bytes (pixels->sample), error));
}

static CgsArray
array_of (const CgsPixels *pixels)
{
  const gint64 bytes = cgs_sample_bytes (pixels->sample);

  return (CgsArray){ pixels->data, pixels->device, pixels->sample, 2,
    { pixels->height, pixels->width }, { pixels->width * bytes, bytes } };
}

CgsPixels *
cgs_pixels_round_to_bfloat (CgsPixels *pixels, GError **error)
{
  Pixels *self = allocate ();
  gboolean ok;

  self->parent = *pixels;
  self->parent.sample = CGS_BF16;
  ok = take_memory (self, error) &&
      cgs_arrays_convert (
          &(CgsArrayJob){ array_of (pixels), array_of (&self->parent), "y", 0,
              cgs_options_default (), self->gpu ? self->gpu->stream : NULL,
              TRUE },
          error);
  cgs_pixels_unref (pixels);
  return keep_if (self, ok);
}

static gboolean
read_caps (CgsPixels *pixels, CgsVideo *video, GstCaps *caps, GError **error)
{
  static const gchar *const formats[] = { [CGS_U8] = "GRAY8",
    [CGS_U16] = "GRAY16_LE",
    [CGS_F16] = "GRAY_F16LE",
    [CGS_F32] = "GRAY_F32LE" };
  const gboolean is_video =
      caps && gst_caps_is_fixed (caps) && cgs_video_parse (video, caps);

  for (gsize i = 0; is_video && i < G_N_ELEMENTS (formats); i++) {
    if (g_strcmp0 (video->format.name, formats[i]) == 0) {
      *pixels =
          (CgsPixels){ NULL, CGS_ON_HOST, i, video->width, video->rows, FALSE };
      return cgs_video_measure (video, error);
    }
  }
  return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "A frame must be GRAY8, GRAY16_LE, GRAY_F16LE or GRAY_F32LE, not %s",
      is_video ? video->format.name : "a sample without video caps");
}

/* Maps @buffer where it lies, and finds the top row and the @stride. */
static gboolean
map_buffer (Pixels *self, const CgsVideo *video, GstBuffer *buffer,
    gssize *stride, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstMemory *first = gst_buffer_peek_memory (buffer, 0);
  const GstVideoInfo *on_gpu = cgs_interop_memory_info (first);
  const gssize top = meta ? (gssize) meta->offset[0] : 0;
  gint gpu = CGS_ON_HOST;
  gssize bottom;

  if (on_gpu ? !cgs_interop_memory_read (first, &self->map, &gpu)
             : !gst_buffer_map (buffer, &self->map, GST_MAP_READ))
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
        "The frame's memory could not be mapped");
  self->buffer = gst_buffer_ref (buffer);
  if (on_gpu)
    self->parent.device = gpu;
  else
    gpu = cgs_host_memory_device (self->map.memory);
  self->parent.data = self->map.data + top;

  *stride = on_gpu ? on_gpu->stride[0] : video->default_layout.stride[0];
  if (meta)
    *stride = meta->stride[0];
  bottom = top + (video->rows - 1) * *stride;
  if (bottom < 0 ||
      MAX (top, bottom) + cgs_video_row_bytes (video, 0) > self->map.size) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The buffer is too small for a %dx%d frame", video->width, video->rows);
  }
  self->gpu = gpu == CGS_ON_HOST ? NULL : cgs_device_open (gpu, FALSE, error);
  return gpu == CGS_ON_HOST || self->gpu;
}

/* Gray that passed through the element may be one of a camera's few buffers, or
 * a picture that a decoder still needs. Our own pools have no limit. They are
 * known by name, since an application may have loaded the plugin by itself. */
static gboolean
may_be_kept (GstBuffer *buffer)
{
  static const gchar *const ours[] = { "CgsHostPool", "CgsDevicePool", NULL };

  return buffer->pool &&
      g_strv_contains (ours, G_OBJECT_TYPE_NAME (buffer->pool)) &&
      GST_MINI_OBJECT_REFCOUNT_VALUE (gst_buffer_peek_memory (buffer, 0)) == 1;
}

CgsPixels *
cgs_pixels_new (GstSample *sample, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  Pixels *self = allocate ();
  CgsVideo video;
  gssize stride;
  gboolean keeps, ok;

  self->parent.device = CGS_ON_HOST;
  if (!buffer || gst_buffer_n_memory (buffer) == 0) {
    return keep_if (self,
        CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
            "The sample holds no frame"));
  }
  keeps = may_be_kept (buffer);
  gst_object_replace ((GstObject **) &self->pool, (GstObject *) buffer->pool);
  ok = read_caps (&self->parent, &video, gst_sample_get_caps (sample), error) &&
      map_buffer (self, &video, buffer, &stride, error);
  if (ok && (!keeps || stride != (gssize) cgs_video_row_bytes (&video, 0))) {
    ok = pack (self, stride, error);
    drop_buffer (self);
  }
  return keep_if (self, ok);
}
