/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/sample.h"

#include "gst/memory/cuda/interop.h"
#include "gst/memory/host-allocator.h"

typedef struct {
  GstBuffer *buffer;
  GstMapInfo map;
  gboolean is_on_gpu;
} Mapping;

static const gchar *const formats[] = { [CGS_U8] = "GRAY8",
  [CGS_U16] = "GRAY16_LE",
  [CGS_F16] = "GRAY_F16LE",
  [CGS_F32] = "GRAY_F32LE" };

const gchar *
cgs_sample_format (CgsSample sample)
{
  return formats[sample == CGS_BF16 ? CGS_F32 : sample];
}

gint64
cgs_sample_time (GstSample *sample)
{
  const GstSegment *segment = gst_sample_get_segment (sample);
  const GstClockTime time = GST_BUFFER_PTS (gst_sample_get_buffer (sample));

  return (gint64) (segment && segment->format == GST_FORMAT_TIME
          ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time)
          : time);
}

static void
unmap (gpointer data)
{
  g_autofree Mapping *self = data;

  if (self->is_on_gpu)
    gst_memory_unmap (self->map.memory, &self->map);
  else
    gst_buffer_unmap (self->buffer, &self->map);
  gst_buffer_unref (self->buffer);
}

static gboolean
read_caps (CgsPixels *pixels, CgsVideo *video, GstCaps *caps, GError **error)
{
  const gboolean is_video =
      caps && gst_caps_is_fixed (caps) && cgs_video_parse (video, caps);

  for (gsize i = 0; is_video && i < G_N_ELEMENTS (formats); i++) {
    if (g_strcmp0 (video->format.name, formats[i]) == 0) {
      *pixels = (CgsPixels){ .device = CGS_ON_HOST,
        .sample = i,
        .width = video->width,
        .height = video->rows };
      return cgs_video_measure (video, error);
    }
  }
  return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "A frame must be GRAY8, GRAY16_LE, GRAY_F16LE or GRAY_F32LE, not %s",
      is_video ? video->format.name : "a sample without video caps");
}

/* Maps @buffer where it lies. The rows of the result lie @stride apart. */
static CgsPixels *
map_buffer (CgsPixels pixels, const CgsVideo *video, GstBuffer *buffer,
    gssize *stride, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstMemory *first = gst_buffer_peek_memory (buffer, 0);
  const GstVideoInfo *on_gpu = cgs_interop_memory_info (first);
  const gssize top = meta ? (gssize) meta->offset[0] : 0;
  Mapping mapping = { .buffer = buffer, .is_on_gpu = on_gpu != NULL };
  g_autoptr (CgsPixels) mapped = NULL;
  const CgsDevice *gpu = NULL;
  gssize bottom;
  gint reader;

  if (on_gpu ? !cgs_interop_memory_read (first, &mapping.map, &pixels.device)
             : !gst_buffer_map (buffer, &mapping.map, GST_MAP_READ)) {
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
        "The frame's memory could not be mapped");
    return NULL;
  }
  gst_buffer_ref (buffer);
  reader = on_gpu ? pixels.device : cgs_host_memory_device (mapping.map.memory);
  if (reader != CGS_ON_HOST)
    gpu = cgs_device_open (reader, FALSE, error);
  pixels.data = mapping.map.data + top;
  mapped = cgs_pixels_wrap (
      &pixels, gpu, g_memdup2 (&mapping, sizeof (mapping)), unmap);
  if (reader != CGS_ON_HOST && !gpu)
    return NULL;

  *stride = on_gpu ? on_gpu->stride[0] : video->default_layout.stride[0];
  if (meta)
    *stride = meta->stride[0];
  bottom = top + (video->rows - 1) * *stride;
  if (bottom >= 0 &&
      MAX (top, bottom) + cgs_video_row_bytes (video, 0) <= mapping.map.size)
    return g_steal_pointer (&mapped);
  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "The buffer is too small for a %dx%d frame", video->width, video->rows);
  return NULL;
}

/* Whether a frame may keep @buffer, and need not copy it. Gray that passed
 * through the element may be one of a camera's few buffers, or a picture that a
 * decoder still needs. Only our own pools have no limit. They are known by
 * name, since an application may have loaded its own copy of the plugin. */
static gboolean
may_be_kept (GstBuffer *buffer)
{
  static const gchar *const ours[] = { "CgsHostPool", "CgsDevicePool", NULL };

  return buffer->pool &&
      g_strv_contains (ours, G_OBJECT_TYPE_NAME (buffer->pool)) &&
      GST_MINI_OBJECT_REFCOUNT_VALUE (gst_buffer_peek_memory (buffer, 0)) == 1;
}

CgsPixels *
cgs_sample_pixels (GstSample *sample, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  g_autoptr (CgsPixels) mapped = NULL;
  CgsPixels like;
  CgsVideo video;
  gssize stride;
  gboolean keeps;

  if (!buffer || gst_buffer_n_memory (buffer) == 0) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The sample holds no frame");
    return NULL;
  }
  keeps = may_be_kept (buffer);
  if (!read_caps (&like, &video, gst_sample_get_caps (sample), error) ||
      !(mapped = map_buffer (like, &video, buffer, &stride, error)))
    return NULL;
  return keeps && stride == cgs_pixels_row_bytes (mapped)
      ? g_steal_pointer (&mapped)
      : cgs_pixels_copy (mapped, stride, mapped->device, error);
}
