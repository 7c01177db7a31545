/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/layout.h"

#include "gst/interop/interop.h"

#define FAIL(error, ...)                                               \
  (g_set_error (                                                       \
       error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), \
      FALSE)

static void
copy_planes (
    CgsLayout *layout, gint n_planes, const gsize *offset, const gint *stride)
{
  for (gint i = 0; i < n_planes; i++) {
    layout->offset[i] = offset[i];
    layout->stride[i] = stride[i];
  }
}

static gboolean
from_meta (CgsLayout *layout, const CgsVideo *video, const GstVideoMeta *meta,
    GError **error)
{
  const gint n_planes = cgs_format_planes (video->format);

  if (video->gst_format != GST_VIDEO_FORMAT_UNKNOWN &&
      meta->format != video->gst_format) {
    return FAIL (error,
        "The buffer's GstVideoMeta is not for %s, the format "
        "in the caps",
        video->format->name);
  }
  if (meta->n_planes < (guint) n_planes || meta->width < (guint) video->width ||
      meta->height < (guint) video->rows) {
    return FAIL (error,
        "The buffer's GstVideoMeta describes %ux%u in %u "
        "planes, but the caps need %dx%d in %d",
        meta->width, meta->height, meta->n_planes, video->width, video->rows,
        n_planes);
  }
  copy_planes (layout, n_planes, meta->offset, meta->stride);
  return TRUE;
}

/* Chooses among the descriptions that the buffer comes with. */
static gboolean
describe (CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer,
    GError **error)
{
  const gboolean bayer = video->format->family == CGS_FAMILY_BAYER;
  const gsize row_bytes = cgs_video_row_bytes (video, 0);
  const gsize size = gst_buffer_get_size (buffer);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo *info = gst_buffer_n_memory (buffer) == 1
      ? cgs_interop_memory_info (gst_buffer_peek_memory (buffer, 0))
      : NULL;

  /* v4l2src loses the driver's stride for Bayer, in the meta too. */
  if (meta &&
      (!bayer ||
          (meta->n_planes > 0 &&
              (gsize) ABS ((gssize) meta->stride[0]) >= row_bytes))) {
    layout->source = CGS_LAYOUT_META;
    return from_meta (&layout->planes, video, meta, error);
  }

  layout->source = CGS_LAYOUT_IMPLIED;
  if (info && GST_VIDEO_INFO_FORMAT (info) == video->gst_format) {
    copy_planes (&layout->planes, cgs_format_planes (video->format),
        info->offset, info->stride);
  } else if (info) {
    layout->planes = cgs_video_pitched_layout (video, info->stride[0]);
    layout->planes.size = 0;
  } else if (bayer && size % video->rows == 0 &&
      size / video->rows >= row_bytes) {
    layout->planes = cgs_video_pitched_layout (video, size / video->rows);
  } else {
    layout->source = CGS_LAYOUT_DEFAULT;
    layout->planes = cgs_video_default_layout (video);
  }
  return TRUE;
}

void
cgs_layout_extent (const CgsBufferLayout *layout, const CgsVideo *video,
    gint plane, gsize *start, gsize *length)
{
  const gssize stride = layout->planes.stride[plane];
  const gsize reach = (gsize) ABS (stride) * (layout->rows[plane] - 1);

  *start = layout->planes.offset[plane] - (stride < 0 ? reach : 0);
  *length = reach + cgs_video_row_bytes (video, plane);
}

/* Raises the size that the layout needs to cover @plane. */
static gboolean
measure_plane (
    CgsBufferLayout *layout, const CgsVideo *video, gint plane, GError **error)
{
  const gsize row_bytes = cgs_video_row_bytes (video, plane);
  const gsize offset = layout->planes.offset[plane];
  gssize *stride = &layout->planes.stride[plane];
  gsize start, length, end;

  layout->rows[plane] = cgs_video_plane_rows (video, plane);
  if ((gsize) ABS (*stride) < row_bytes) {
    if (layout->rows[plane] > 1) {
      return FAIL (error,
          "Plane %d has a stride of %" G_GSSIZE_FORMAT
          " bytes, but a row of %d %s pixels takes %" G_GSIZE_FORMAT,
          plane, *stride, video->width, video->format->name, row_bytes);
    }
    *stride = (gssize) row_bytes;
  }

  cgs_layout_extent (layout, video, plane, &start, &length);
  if (start > offset) {
    return FAIL (error,
        "Plane %d has a stride of %" G_GSSIZE_FORMAT
        " bytes, so its top row needs an offset of %" G_GSIZE_FORMAT
        " bytes, found %" G_GSIZE_FORMAT,
        plane, *stride, length - row_bytes, offset);
  }
  if (!g_size_checked_add (&end, start, length))
    end = G_MAXSIZE;
  layout->planes.size = MAX (layout->planes.size, end);
  return TRUE;
}

/* Takes in the padding row of cgs_video_padded_rows (), if it is there. */
static void
claim_padded_row (
    CgsBufferLayout *layout, const CgsVideo *video, gint plane, gsize size)
{
  const CgsLayout *planes = &layout->planes;
  gsize start, length;

  if (cgs_video_padded_rows (video, plane) == layout->rows[plane] ||
      planes->stride[plane] < 0)
    return;

  cgs_layout_extent (layout, video, plane, &start, &length);
  for (gint i = 0; i < cgs_format_planes (video->format); i++) {
    if (planes->offset[i] >= start + length)
      size = MIN (size, planes->offset[i]);
  }
  if (start + length + planes->stride[plane] <= size)
    layout->rows[plane]++;
}

gboolean
cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, GError **error)
{
  const gint n_planes = cgs_format_planes (video->format);
  const gsize size = gst_buffer_get_size (buffer);

  *layout = (CgsBufferLayout){ 0 };
  if (!describe (layout, video, buffer, error))
    return FALSE;
  for (gint i = 0; i < n_planes; i++) {
    if (!measure_plane (layout, video, i, error))
      return FALSE;
  }

  if (size < layout->planes.size) {
    g_autofree gchar *cure = layout->source == CGS_LAYOUT_DEFAULT
        ? g_strdup_printf (". For a raw file, set blocksize=%" G_GSIZE_FORMAT
                           " on filesrc",
              layout->planes.size)
        : g_strdup (" (by the buffer's own strides and offsets)");

    return FAIL (error,
        "The buffer is too small: a %dx%d %s frame needs %" G_GSIZE_FORMAT
        " bytes, found %" G_GSIZE_FORMAT "%s",
        video->width, video->rows, video->format->name, layout->planes.size,
        size, cure);
  }
  for (gint i = 1; i < n_planes; i++)
    claim_padded_row (layout, video, i, size);
  return TRUE;
}

gboolean
cgs_layout_is_default (
    const CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer)
{
  CgsLayout usual = cgs_video_default_layout (video);

  if (gst_buffer_get_size (buffer) != usual.size)
    return FALSE;
  usual.size = layout->planes.size;
  return memcmp (&usual, &layout->planes, sizeof (usual)) == 0;
}
