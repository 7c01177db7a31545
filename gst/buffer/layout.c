/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/layout.h"

#include "gst/buffer/stride.h"
#include "gst/memory/cuda/interop.h"

#define FAIL(error, ...) \
  CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__)

/* Before 1.22, the tiles of all planes have one size. */
#if !GST_CHECK_VERSION(1, 22, 0)
#define GST_VIDEO_FORMAT_INFO_TILE_SIZE(info, plane) \
  (1 << ((info)->tile_ws + (info)->tile_hs))
#endif

static void
copy_planes (CgsLayout *layout, gint n_planes, const CgsStatedPlanes *stated)
{
  for (gint i = 0; i < n_planes; i++) {
    layout->offset[i] = stated->offset[i];
    layout->stride[i] = stated->stride[i];
  }
}

static gboolean
from_meta (CgsLayout *layout, const CgsVideo *video,
    const CgsBufferFacts *facts, GError **error)
{
  const gint n_planes = video->format.n_planes;

  if (video->gst_format != GST_VIDEO_FORMAT_UNKNOWN &&
      facts->meta.format != video->gst_format) {
    return FAIL (error,
        "The buffer's GstVideoMeta is not for %s, the format "
        "in the caps",
        video->format.name);
  }
  if (facts->n_planes < (guint) n_planes ||
      facts->width < (guint) video->width ||
      facts->height < (guint) video->rows) {
    return FAIL (error,
        "The buffer's GstVideoMeta describes %ux%u in %u "
        "planes, but the caps need %dx%d in %d",
        facts->width, facts->height, facts->n_planes, video->width, video->rows,
        n_planes);
  }
  copy_planes (layout, n_planes, &facts->meta);
  return TRUE;
}

static gboolean
from_size (
    CgsBufferLayout *layout, const CgsVideo *video, gsize size, GError **error)
{
  gsize stride;

  layout->stride_is_inferred = TRUE;
  layout->has_bad_size = !cgs_stride_infer (&stride, video, size, error);
  if (stride != (gsize) layout->planes.stride[0]) {
    layout->planes.stride[0] = (gssize) stride;
    layout->planes.size = 0;
  }
  return !layout->has_bad_size;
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

/* Takes the strides and offsets from the first that has them: the video meta,
 * input-stride, CUDA memory, or the caps and the buffer's size. */
static gboolean
describe (CgsBufferLayout *layout, GError **error)
{
  const CgsVideo *video = &layout->picture;
  const CgsBufferFacts *facts = &layout->facts;
  const gboolean bayer = video->format.model == CGS_MODEL_BAYER;
  const gsize row_bytes = cgs_video_row_bytes (video, 0);

  /* v4l2src loses the driver's stride for Bayer, in the meta too. */
  if (facts->meta.exists &&
      (!bayer ||
          (facts->n_planes > 0 &&
              (gsize) ABS ((gssize) facts->meta.stride[0]) >= row_bytes))) {
    layout->source = CGS_LAYOUT_META;
    return from_meta (&layout->planes, video, facts, error);
  }

  from_caps (layout, video, facts->hints.stride);
  if (layout->source == CGS_LAYOUT_PROPERTY)
    return TRUE;
  if (!facts->memory.exists) {
    return !(bayer || cgs_video_is_packed (video)) ||
        from_size (layout, video, facts->size, error);
  }
  layout->source = CGS_LAYOUT_CUDA_MEMORY;
  if (facts->memory.format == video->gst_format)
    copy_planes (&layout->planes, video->format.n_planes, &facts->memory);
  else
    layout->planes = cgs_video_pitched_layout (video, facts->memory.stride[0]);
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
spare_bytes_below (const CgsBufferLayout *layout, gint plane, gsize size)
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
 * their own. Where the buffer has the bytes for that last row, as most do, this
 * adds it to the plane. */
static void
claim_padded_row (CgsBufferLayout *layout, gint plane, gsize size)
{
  const CgsVideo *video = &layout->picture;
  const gssize stride = layout->planes.stride[plane];

  if (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE ||
      video->format.plane[plane].y_shift == 0 || layout->rows[plane] % 2 == 0 ||
      cgs_video_is_tiled (video) ||
      spare_bytes_below (layout, plane, size) < (gsize) ABS (stride))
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
apply_crop_meta (CgsBufferLayout *layout, GError **error)
{
  const CgsBufferFacts *facts = &layout->facts;
  const CgsStatedCrop *crop = &facts->crop;
  CgsVideo *picture = &layout->picture;
  guint width = picture->width, height = picture->height;

  if (crop->width != width || crop->height != height)
    return TRUE;
  if (layout->source == CGS_LAYOUT_META) {
    width = MIN (facts->width, CGS_MAX_DIMENSION);
    height = CLAMP (facts->height, height, CGS_MAX_DIMENSION);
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

/* The end of the message about a buffer of @size, which is too small. */
static gchar *
advise (const CgsBufferLayout *layout, gsize size)
{
  const CgsVideo *video = &layout->picture;
  const gsize row_bytes = cgs_video_row_bytes (video, 0);

  if (cgs_video_may_be_packed (video) && fits_packed (video, size))
    return g_strdup (
        ". Packed samples would have that size: set input-packing");
  if (layout->source == CGS_LAYOUT_PROPERTY)
    return g_strdup (" (by input-stride)");
  if (layout->source != CGS_LAYOUT_DEFAULT)
    return g_strdup (" (by the buffer's own strides and offsets)");
  if (video->mismatch_hint)
    return g_strconcat (". ", video->mismatch_hint, NULL);
  if (video->format.n_planes == 1 && size == row_bytes * video->rows)
    return g_strdup_printf (
        ". If its rows have no padding, set input-stride=%" G_GSIZE_FORMAT,
        row_bytes);
  if (layout->facts.hints.in_bytes)
    return g_strdup_printf (". Only filesrc and fdsrc are cut into frames: set "
                            "blocksize=%" G_GSIZE_FORMAT
                            " on any other source of raw bytes",
        layout->planes.size);
  return g_strdup (". Check that the caps describe what the source sends");
}

/* The bytes from one frame to the next in a raw file. */
static gsize
raw_frame_size (const CgsBufferLayout *layout)
{
  return layout->source == CGS_LAYOUT_PROPERTY || layout->stride_is_inferred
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

static gboolean
start_layout (CgsBufferLayout *layout, const CgsVideo *video,
    const CgsBufferFacts *facts, GError **error)
{
  *layout = (CgsBufferLayout){ .facts = *facts, .picture = *video };
  return cgs_video_pack (
      &layout->picture, facts->hints.packing, facts->hints.bits, error);
}

static gboolean
is_default (const CgsBufferLayout *layout, const CgsVideo *video)
{
  CgsLayout usual = video->default_layout;

  if (layout->facts.size != usual.size)
    return FALSE;
  usual.size = layout->planes.size;
  return memcmp (&usual, &layout->planes, sizeof (usual)) == 0;
}

gboolean
cgs_layout_of_raw_frame (CgsBufferLayout *layout, const CgsVideo *video,
    const CgsLayoutHints *hints, GError **error)
{
  if (!start_layout (
          layout, video, &(CgsBufferFacts){ .hints = *hints }, error))
    return FALSE;
  from_caps (layout, &layout->picture, hints->stride);
  if (!measure_planes (layout, error))
    return FALSE;
  layout->facts.size = layout->planes.size = raw_frame_size (layout);
  layout->is_default = is_default (layout, video);
  claim_padded_rows (layout, layout->planes.size);
  return layout->planes.size <= G_MAXUINT32 ||
      FAIL (error,
          "With input-stride=%u, a frame takes %" G_GSIZE_FORMAT
          " bytes, and frames must be under 4 GiB",
          hints->stride, layout->planes.size);
}

static gboolean
check_size (CgsBufferLayout *layout, GError **error)
{
  const CgsVideo *video = &layout->picture;
  const gsize size = layout->facts.size;

  if (size < layout->planes.size) {
    g_autofree gchar *advice = advise (layout, size);

    layout->has_bad_size = TRUE;
    return FAIL (error,
        "The buffer is too small: a %dx%d %s frame needs %" G_GSIZE_FORMAT
        " bytes, found %" G_GSIZE_FORMAT "%s",
        video->width, video->rows, video->format.name, layout->planes.size,
        size, advice);
  }
  if (layout->facts.is_input &&
      (layout->source == CGS_LAYOUT_DEFAULT ||
          layout->source == CGS_LAYOUT_PROPERTY) &&
      size / 2 >= raw_frame_size (layout)) {
    return FAIL (error,
        "A buffer of %" G_GSIZE_FORMAT " bytes has room for several %dx%d %s "
        "frames of %" G_GSIZE_FORMAT ". %s",
        size, video->width, video->rows, video->format.name,
        raw_frame_size (layout),
        video->mismatch_hint
            ? video->mismatch_hint
            : "Put rawvideoparse ahead to part them, "
              "or set input-stride if it is one frame of padded rows");
  }
  return TRUE;
}

/* This never sees the buffer, so equal facts give equal layouts. */
static gboolean
from_facts (CgsBufferLayout *layout, const CgsVideo *video,
    const CgsBufferFacts *facts, GError **error)
{
  if (!start_layout (layout, video, facts, error) ||
      !describe (layout, error) || !apply_crop_meta (layout, error) ||
      !measure_planes (layout, error) || !check_size (layout, error))
    return FALSE;
  claim_padded_rows (layout, facts->size);
  layout->is_default = is_default (layout, video);
  layout->found = TRUE;
  return TRUE;
}

static void
state_planes (CgsStatedPlanes *stated, GstVideoFormat format,
    const gsize *offset, const gint *stride)
{
  memcpy (stated->offset, offset, sizeof (stated->offset));
  memcpy (stated->stride, stride, sizeof (stated->stride));
  stated->format = format;
  stated->exists = TRUE;
}

static const GstVideoInfo *
memory_info (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1
      ? gst_buffer_peek_memory (buffer, 0)
      : NULL;

  /* The name is quicker to check than the type. */
  return memory &&
          g_strcmp0 (memory->allocator->mem_type, GST_ALLOCATOR_SYSMEM) != 0
      ? cgs_interop_memory_info (memory)
      : NULL;
}

static void
gather_facts (
    CgsBufferFacts *facts, GstBuffer *buffer, const CgsLayoutHints *hints)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoInfo *info = memory_info (buffer);

  facts->size = gst_buffer_get_size (buffer);
  facts->meta = facts->memory = (CgsStatedPlanes){ 0 };
  if (meta)
    state_planes (&facts->meta, meta->format, meta->offset, meta->stride);
  if (info) {
    state_planes (&facts->memory, GST_VIDEO_INFO_FORMAT (info), info->offset,
        info->stride);
  }
  facts->width = meta ? meta->width : 0;
  facts->height = meta ? meta->height : 0;
  facts->n_planes = meta ? meta->n_planes : 0;
  facts->crop = crop
      ? (CgsStatedCrop){ crop->x, crop->y, crop->width, crop->height }
      : (CgsStatedCrop){ 0 };
  facts->is_input = hints != NULL;
  facts->hints = hints ? *hints : (CgsLayoutHints){ 0 };
}

gboolean
cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, const CgsLayoutHints *hints, GError **error)
{
  CgsBufferFacts facts;

  gather_facts (&facts, buffer, hints);
  return (layout->found &&
             memcmp (&facts, &layout->facts, sizeof (facts)) == 0) ||
      from_facts (layout, video, &facts, error);
}
