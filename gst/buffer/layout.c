/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/layout.h"

#include "gst/memory/cuda/interop.h"
#include "gst/buffer/stride.h"

#define FAIL(error, ...) \
  CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__)

/* Before 1.22, the tiles of all planes have one size. */
#if !GST_CHECK_VERSION(1, 22, 0)
#define GST_VIDEO_FORMAT_INFO_TILE_SIZE(info, plane) \
  (1 << ((info)->tile_ws + (info)->tile_hs))
#endif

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
  const gint n_planes = video->format.n_planes;

  if (video->gst_format != GST_VIDEO_FORMAT_UNKNOWN &&
      meta->format != video->gst_format) {
    return FAIL (error,
        "The buffer's GstVideoMeta is not for %s, the format "
        "in the caps",
        video->format.name);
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

static gboolean
from_size (
    CgsBufferLayout *layout, const CgsVideo *video, gsize size, GError **error)
{
  gsize stride;

  layout->sized = TRUE;
  layout->unreadable = !cgs_stride_infer (&stride, video, size, error);
  if (stride != (gsize) layout->planes.stride[0]) {
    layout->planes.stride[0] = (gssize) stride;
    layout->planes.size = 0;
  }
  return !layout->unreadable;
}

/* Lays the frame out by the caps and input-stride alone. */
static void
from_caps (CgsBufferLayout *layout, const CgsVideo *video, guint stride)
{
  if (stride > 0 && video->format.n_planes == 1) {
    layout->source = CGS_LAYOUT_PROPERTY;
    layout->planes.stride[0] = stride;
  } else {
    layout->source = CGS_LAYOUT_DEFAULT;
    layout->planes = video->default_layout;
  }
}

/* Chooses among the descriptions that the buffer comes with. */
static gboolean
describe (CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer,
    const CgsLayoutHints *hints, GError **error)
{
  const gboolean bayer = video->format.model == CGS_MODEL_BAYER;
  const gsize row_bytes = cgs_video_row_bytes (video, 0);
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

  from_caps (layout, video, hints ? hints->stride : 0);
  if (layout->source == CGS_LAYOUT_PROPERTY)
    return TRUE;
  if (!info) {
    return !(bayer || cgs_video_is_packed (video)) ||
        from_size (layout, video, gst_buffer_get_size (buffer), error);
  }
  layout->source = CGS_LAYOUT_IMPLIED;
  if (GST_VIDEO_INFO_FORMAT (info) == video->gst_format)
    copy_planes (
        &layout->planes, video->format.n_planes, info->offset, info->stride);
  else
    layout->planes = cgs_video_pitched_layout (video, info->stride[0]);
  layout->planes.size = 0;
  return TRUE;
}

/* A tiled plane's stride holds its number of tiles across and down. */
static gboolean
measure_tiles (CgsBufferLayout *layout, gint plane, GError **error)
{
  const CgsVideo *video = &layout->picture;
  const CgsLayout *usual = &video->default_layout;
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (video->gst_format);
  const gssize across = GST_VIDEO_TILE_X_TILES (layout->planes.stride[plane]);
  const gssize down = GST_VIDEO_TILE_Y_TILES (layout->planes.stride[plane]);
  const gssize least_across = GST_VIDEO_TILE_X_TILES (usual->stride[plane]);
  const gssize least_down = GST_VIDEO_TILE_Y_TILES (usual->stride[plane]);
  const gboolean paired = info->tile_mode == GST_VIDEO_TILE_MODE_ZFLIPZ_2X2;

  if (across < least_across || down < least_down || (paired && across % 2)) {
    return FAIL (error,
        "Plane %d has a stride of %dx%d tiles, which does not fit a %dx%d %s "
        "frame",
        plane, (gint) across, (gint) down, video->width, video->rows,
        video->format.name);
  }
  layout->length[plane] =
      across * down * GST_VIDEO_FORMAT_INFO_TILE_SIZE (info, plane);
  /* GStreamer finds a tile with signed 32-bit arithmetic. */
  return layout->length[plane] <= G_MAXINT ||
      FAIL (error, "A plane of tiles must be under 2 GiB");
}

static gboolean
measure_rows (CgsBufferLayout *layout, gint plane, GError **error)
{
  const CgsVideo *video = &layout->picture;
  const gsize row_bytes = cgs_video_row_bytes (video, plane);
  const gsize offset = layout->planes.offset[plane];
  gssize *stride = &layout->planes.stride[plane];
  gsize reach;

  /* GStreamer reads a palette as one run, whatever its stride. */
  if (cgs_video_is_palette (video, plane))
    *stride = (gssize) row_bytes;
  if ((gsize) ABS (*stride) < row_bytes) {
    if (layout->rows[plane] > 1) {
      return FAIL (error,
          "Plane %d has a stride of %" G_GSSIZE_FORMAT
          " bytes%s, but a row of %d %s pixels takes %" G_GSIZE_FORMAT,
          plane, *stride,
          layout->source == CGS_LAYOUT_PROPERTY ? " (from input-stride)" : "",
          video->width, video->format.name, row_bytes);
    }
    *stride = (gssize) row_bytes;
  }

  reach = (gsize) ABS (*stride) * (layout->rows[plane] - 1);
  if (*stride < 0 && reach > offset) {
    return FAIL (error,
        "Plane %d has a stride of %" G_GSSIZE_FORMAT
        " bytes, so its top row needs an offset of %" G_GSIZE_FORMAT
        " bytes, found %" G_GSIZE_FORMAT,
        plane, *stride, reach, offset);
  }
  layout->start[plane] -= *stride < 0 ? reach : 0;
  layout->length[plane] = reach + row_bytes;
  return TRUE;
}

/* Finds the bytes of @plane, and raises the size that the layout needs. */
static gboolean
measure_plane (CgsBufferLayout *layout, gint plane, GError **error)
{
  gsize end;

  layout->rows[plane] = cgs_video_plane_rows (&layout->picture, plane);
  layout->start[plane] = layout->planes.offset[plane];
  if (cgs_video_is_tiled (&layout->picture)
          ? !measure_tiles (layout, plane, error)
          : !measure_rows (layout, plane, error))
    return FALSE;
  if (!g_size_checked_add (&end, layout->start[plane], layout->length[plane]))
    end = G_MAXSIZE;
  layout->planes.size = MAX (layout->planes.size, end);
  return TRUE;
}

/* The bytes after the last row of @plane, up to the next plane or the end of a
 * buffer of @size. In a bottom-up plane they come before that row in memory. */
static gsize
room_below (const CgsBufferLayout *layout, gint plane, gsize size)
{
  const gboolean bottom_up = layout->planes.stride[plane] < 0;
  const gsize start = layout->start[plane], end = start + layout->length[plane];
  gsize room = bottom_up ? start : size - end;

  for (gint i = 0; i < layout->picture.format.n_planes; i++) {
    const gsize other_end = layout->start[i] + layout->length[i];

    if (bottom_up && other_end <= start)
      room = MIN (room, start - other_end);
    else if (!bottom_up && layout->start[i] >= end)
      room = MIN (room, layout->start[i] - end);
  }
  return room;
}

/* Interlaced 4:2:0 needs an even number of chroma rows, for both fields to have
 * their own. Most layouts have that last row, and this takes it in if so. */
static void
claim_padded_row (CgsBufferLayout *layout, gint plane, gsize size)
{
  const CgsVideo *video = &layout->picture;
  const gssize stride = layout->planes.stride[plane];

  if (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE ||
      video->format.plane[plane].y_shift == 0 || layout->rows[plane] % 2 == 0 ||
      cgs_video_is_tiled (video) ||
      room_below (layout, plane, size) < (gsize) ABS (stride))
    return;

  layout->rows[plane]++;
  layout->length[plane] += ABS (stride);
  if (stride < 0)
    layout->start[plane] -= ABS (stride);
}

static void
claim_padded_rows (CgsBufferLayout *layout, gsize size)
{
  for (gint i = 1; i < layout->picture.format.n_planes; i++)
    claim_padded_row (layout, i, size);
}

/* A crop meta of the caps' size says where the frame lies in a larger picture,
 * whose size the video meta gives. */
static gboolean
apply_crop_meta (CgsBufferLayout *layout, GstBuffer *buffer, GError **error)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  CgsVideo *picture = &layout->picture;
  guint width = picture->width, height = picture->height;

  if (!crop || crop->width != width || crop->height != height)
    return TRUE;
  if (layout->source == CGS_LAYOUT_META) {
    width = MIN (meta->width, CGS_MAX_DIMENSION);
    height = CLAMP (meta->height, height, CGS_MAX_DIMENSION);
  }
  if (crop->x > width - crop->width || crop->y > height - crop->height) {
    return FAIL (error,
        "The buffer's crop meta puts %ux%u pixels at %u,%u, which is outside "
        "its picture of %ux%u",
        crop->width, crop->height, crop->x, crop->y, width, height);
  }
  layout->cropped = TRUE;
  layout->left = (gint) crop->x;
  layout->top = (gint) crop->y / cgs_video_fields (picture);
  picture->width = (gint) width;
  picture->height = (gint) height;
  picture->rows = cgs_video_rows_of (picture, picture->height);
  return cgs_video_measure (picture, error);
}

/* Whether @size is exactly that of the frame in one of the packings. */
static gboolean
fits_packed (const CgsVideo *video, gsize size)
{
  for (gint packing = CGS_PACKING_MIPI; packing <= CGS_PACKING_GIGE;
       packing++) {
    for (gint bits = 10; bits <= 12; bits += 2) {
      CgsVideo packed = *video;

      if (cgs_video_pack (&packed, packing, bits, NULL) &&
          packed.default_layout.size == size)
        return TRUE;
    }
  }
  return FALSE;
}

/* What to do about a buffer of @size, which is too small. */
static gchar *
advise (const CgsBufferLayout *layout, const CgsVideo *video,
    const CgsLayoutHints *hints, gsize size)
{
  const gsize row_bytes = cgs_video_row_bytes (video, 0);

  if (cgs_video_may_be_packed (video) && fits_packed (video, size))
    return g_strdup (
        ". Packed samples would have that size: set input-packing");
  if (layout->source == CGS_LAYOUT_PROPERTY)
    return g_strdup (" (by input-stride)");
  if (layout->source != CGS_LAYOUT_DEFAULT)
    return g_strdup (" (by the buffer's own strides and offsets)");
  if (video->format.n_planes == 1 && size == row_bytes * video->rows)
    return g_strdup_printf (
        ". If its rows have no padding, set input-stride=%" G_GSIZE_FORMAT,
        row_bytes);
  if (hints && hints->in_bytes)
    return g_strdup_printf (". Only filesrc and fdsrc are cut into frames: set "
                            "blocksize=%" G_GSIZE_FORMAT
                            " on any other source of raw bytes",
        layout->planes.size);
  return g_strdup (". Check that the caps describe what the source sends");
}

/* The bytes from one frame to the next in a raw file. */
static gsize
plain_size (const CgsBufferLayout *layout)
{
  return layout->source == CGS_LAYOUT_PROPERTY || layout->sized
      ? (gsize) layout->planes.stride[0] * layout->picture.rows
      : layout->picture.default_layout.size;
}

static gboolean
measure_planes (CgsBufferLayout *layout, GError **error)
{
  for (gint i = 0; i < layout->picture.format.n_planes; i++) {
    if (!measure_plane (layout, i, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cgs_layout_plan (CgsBufferLayout *layout, const CgsVideo *video, guint stride,
    GError **error)
{
  *layout = (CgsBufferLayout){ .picture = *video };
  from_caps (layout, video, stride);
  if (!measure_planes (layout, error))
    return FALSE;
  layout->planes.size = plain_size (layout);
  claim_padded_rows (layout, layout->planes.size);
  return layout->planes.size <= G_MAXUINT32 ||
      FAIL (error,
          "With input-stride=%u, a frame takes %" G_GSIZE_FORMAT
          " bytes, and frames must be under 4 GiB",
          stride, layout->planes.size);
}

gboolean
cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, const CgsLayoutHints *hints, GError **error)
{
  const gsize size = gst_buffer_get_size (buffer);

  *layout = (CgsBufferLayout){ 0 };
  layout->picture = *video;
  if (!describe (layout, video, buffer, hints, error) ||
      !apply_crop_meta (layout, buffer, error) ||
      !measure_planes (layout, error))
    return FALSE;
  video = &layout->picture;

  if (size < layout->planes.size) {
    g_autofree gchar *cure = advise (layout, video, hints, size);

    layout->unreadable = TRUE;
    return FAIL (error,
        "The buffer is too small: a %dx%d %s frame needs %" G_GSIZE_FORMAT
        " bytes, found %" G_GSIZE_FORMAT "%s",
        video->width, video->rows, video->format.name, layout->planes.size,
        size, cure);
  }
  claim_padded_rows (layout, size);
  if (hints &&
      (layout->source == CGS_LAYOUT_DEFAULT ||
          layout->source == CGS_LAYOUT_PROPERTY) &&
      size / 2 >= plain_size (layout)) {
    return FAIL (error,
        "A buffer of %" G_GSIZE_FORMAT " bytes has room for several %dx%d %s "
        "frames of %" G_GSIZE_FORMAT ". Put rawvideoparse ahead to part them, "
        "or set input-stride if it is one frame of padded rows",
        size, video->width, video->rows, video->format.name,
        plain_size (layout));
  }
  return TRUE;
}

gboolean
cgs_layout_is_default (
    const CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer)
{
  CgsLayout usual = video->default_layout;

  if (gst_buffer_get_size (buffer) != usual.size)
    return FALSE;
  usual.size = layout->planes.size;
  return memcmp (&usual, &layout->planes, sizeof (usual)) == 0;
}
