/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/common/video.h"

#include "gst/common/formats.h"

/* GStreamer takes untagged YUV with more lines than this for BT.709. */
#define MAX_SD_HEIGHT 576

/* A multiple of the height of every macropixel. */
#define STRIP_ROWS 256

/* GStreamer lays a palette out as a plane with one entry in each row. */
#define PALETTE_ENTRIES 256

/* Caps count a mastering display's luminance in parts of a nit. SMPTE ST 2086
 * sets the limits of its peak. */
#define PARTS_OF_A_NIT 10000
#define MIN_DISPLAY_NITS 5
#define MAX_DISPLAY_NITS 10000

static const gchar *
default_colorimetry (const CgsVideo *video)
{
  switch (video->format.model) {
    case CGS_MODEL_YUV:
      return video->height > MAX_SD_HEIGHT ? GST_VIDEO_COLORIMETRY_BT709
                                           : GST_VIDEO_COLORIMETRY_BT601;
    case CGS_MODEL_BAYER:
    case CGS_MODEL_GRAY:
      return "1:4:0:0";
    default:
      return GST_VIDEO_COLORIMETRY_SRGB;
  }
}

static void
parse_colorimetry (CgsVideo *video, const gchar *text)
{
  GstVideoColorimetry *colorimetry = &video->colorimetry, tagged = { 0 };
  gdouble kr, kb;

  gst_video_colorimetry_from_string (colorimetry, default_colorimetry (video));
  if (!text || !gst_video_colorimetry_from_string (&tagged, text))
    return;
  /* Other elements ignore the colorimetry of YUV that names the RGB matrix. */
  if (video->format.model == CGS_MODEL_YUV &&
      tagged.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    return;

  if (tagged.range == GST_VIDEO_COLOR_RANGE_0_255 ||
      tagged.range == GST_VIDEO_COLOR_RANGE_16_235)
    colorimetry->range = tagged.range;
  if (gst_video_color_matrix_get_Kr_Kb (tagged.matrix, &kr, &kb))
    colorimetry->matrix = tagged.matrix;
  colorimetry->transfer = tagged.transfer;
  colorimetry->primaries = tagged.primaries;
  video->is_tagged = TRUE;
}

/* aravissrc's caps have a depth field where 16-bit samples hold fewer bits. */
static void
parse_depth (CgsVideo *video, const GstStructure *s)
{
  gint depth;

  if (gst_structure_get_int (s, "depth", &depth) && depth >= 8 &&
      depth < video->format.component[0].depth)
    video->depth = depth;
}

/* A content light level of 0 means that it is unknown. */
static guint
parse_peak_nits (const GstStructure *s)
{
  const gchar *light = gst_structure_get_string (s, "content-light-level");
  const gchar *mastering =
      gst_structure_get_string (s, "mastering-display-info");
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;
  guint peak;

  if (light && gst_video_content_light_level_from_string (&level, light) &&
      level.max_content_light_level > 0)
    return level.max_content_light_level;
  if (!mastering ||
      !gst_video_mastering_display_info_from_string (&display, mastering))
    return 0;
  peak = display.max_display_mastering_luminance;
  if (peak < MIN_DISPLAY_NITS * PARTS_OF_A_NIT ||
      peak > MAX_DISPLAY_NITS * PARTS_OF_A_NIT ||
      peak <= display.min_display_mastering_luminance)
    return 0;
  return (peak + PARTS_OF_A_NIT / 2) / PARTS_OF_A_NIT;
}

gint
cgs_video_fields (const CgsVideo *video)
{
  return video->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE ? 2 : 1;
}

gint
cgs_video_rows_of (const CgsVideo *video, gint height)
{
  return cgs_video_fields (video) == 2 ? height - height / 2 : height;
}

gboolean
cgs_video_is_woven (const CgsVideo *video, GstBuffer *buffer)
{
  return video->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

gboolean
cgs_video_parse (CgsVideo *video, const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gchar *name = gst_structure_get_string (s, "format");
  const gchar *mode = gst_structure_get_string (s, "interlace-mode");
  const gchar *order = gst_structure_get_string (s, "field-order");

  *video = (CgsVideo){ 0 };
  if (!name || !cgs_format_describe (&video->format, name) ||
      !gst_structure_has_name (s,
          video->format.model == CGS_MODEL_BAYER ? "video/x-bayer"
                                                 : "video/x-raw") ||
      !gst_structure_get_int (s, "width", &video->width) ||
      !gst_structure_get_int (s, "height", &video->height))
    return FALSE;

  video->gst_format = gst_video_format_from_string (video->format.name);
  if (mode)
    video->interlace_mode = gst_video_interlace_mode_from_string (mode);
  if (order)
    video->field_order = gst_video_field_order_from_string (order);
  video->rows = cgs_video_rows_of (video, video->height);
  gst_structure_get_fraction (
      s, "pixel-aspect-ratio", &video->par_n, &video->par_d);
  video->cuda = gst_caps_features_contains (
      gst_caps_get_features (caps, 0), CGS_CAPS_FEATURE_CUDA);
  parse_depth (video, s);
  video->peak_nits = parse_peak_nits (s);
  parse_colorimetry (video, gst_structure_get_string (s, "colorimetry"));
  return TRUE;
}

/* Adds @count times GStreamer's default layout for @height to the video's. */
static void
add_strips (CgsVideo *video, gint height, gsize count)
{
  CgsLayout *layout = &video->default_layout;
  GstVideoInfo info;

  if (height == 0)
    return;
  if (!gst_video_info_set_interlaced_format (&info, video->gst_format,
          video->interlace_mode, video->width, height)) {
    layout->size = (gsize) G_MAXUINT32 + 1;
    return;
  }
  for (gint i = 0; i < video->format.n_planes; i++) {
    layout->offset[i] += count * info.offset[i];
    layout->stride[i] = info.stride[i];
  }
  layout->size += count * info.size;
}

static void
find_default_layout (CgsVideo *video)
{
  const gsize word_bytes = video->format.word_bytes;

  video->default_layout = (CgsLayout){ 0 };
  if (cgs_video_is_packed (video)) {
    video->default_layout =
        cgs_video_pitched_layout (video, cgs_video_row_bytes (video, 0));
  } else if (gst_video_format_get_info (video->gst_format)->flags &
      (GST_VIDEO_FORMAT_FLAG_TILED | GST_VIDEO_FORMAT_FLAG_PALETTE)) {
    /* A layout with tiles or a palette cannot be added up from strips. */
    add_strips (video, video->height, 1);
  } else if (video->gst_format != GST_VIDEO_FORMAT_UNKNOWN) {
    /* In strips, since GStreamer overestimates tall frames and refuses them. */
    add_strips (video, STRIP_ROWS, video->height / STRIP_ROWS);
    add_strips (video, video->height % STRIP_ROWS, 1);
  } else {
    video->default_layout = cgs_video_pitched_layout (video,
        video->format.model == CGS_MODEL_BAYER
            ? GST_ROUND_UP_4 (video->width) * word_bytes
            : GST_ROUND_UP_4 (cgs_video_row_bytes (video, 0)));
  }
}

gboolean
cgs_video_from_caps (CgsVideo *video, const GstCaps *caps, GError **error)
{
  if (!cgs_video_parse (video, caps))
    g_return_val_if_reached (FALSE);
  return cgs_video_measure (video, error);
}

gboolean
cgs_video_measure (CgsVideo *video, GError **error)
{
  const gint least = video->format.model == CGS_MODEL_BAYER ? 2 : 1;

  if (video->width < least || video->rows < least ||
      video->width > CGS_MAX_DIMENSION || video->height > CGS_MAX_DIMENSION) {
    return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A %dx%d %s frame is outside the limits: width and height must be "
        "from %d to %d",
        video->width, video->height, video->format.name, least,
        CGS_MAX_DIMENSION);
  }
  find_default_layout (video);
  /* Buffer pools count bytes in 32 bits. */
  if (video->default_layout.size > G_MAXUINT32) {
    return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A %dx%d %s frame takes %" G_GSIZE_FORMAT
        " bytes, and frames must be under 4 GiB",
        video->width, video->height, video->format.name,
        video->default_layout.size);
  }
  return TRUE;
}

G_STATIC_ASSERT ((gint) CGS_FUNCTION_HLG == GST_VIDEO_TRANSFER_ARIB_STD_B67);

CgsImageInfo
cgs_video_info (const CgsVideo *video)
{
  CgsImageInfo info = { video->format, video->width, video->height,
    video->par_n, video->par_d,
    .interlaced = video->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
    .single_fields = cgs_video_fields (video) == 2,
    .limited = video->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
    .curve = (CgsTransferFunction) video->colorimetry.transfer,
    .curve_is_assumed = !video->is_tagged,
    .primaries = video->is_tagged ? video->colorimetry.primaries : 0,
    .peak_nits = video->peak_nits };

  gst_video_color_matrix_get_Kr_Kb (
      video->colorimetry.matrix, &info.kr, &info.kb);
  return info;
}

gboolean
cgs_video_may_be_packed (const CgsVideo *video)
{
  const CgsFormat *format = &video->format;

  return (format->model == CGS_MODEL_GRAY ||
             format->model == CGS_MODEL_BAYER) &&
      format->component[0].step == 2 && !format->is_float;
}

gboolean
cgs_video_pack (CgsVideo *video, CgsPacking packing, gint bits, GError **error)
{
  const gint stated = bits > 0 ? bits : video->depth;
  const gint depth = stated > 0 ? stated : video->format.component[0].depth;

  if (packing == CGS_PACKING_NONE || !cgs_video_may_be_packed (video))
    return TRUE;
  if (depth != 10 && depth != 12) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "input-packing needs samples of 10 or 12 bits, not %d. Set input-bits "
        "to the camera's depth",
        depth);
  }
  cgs_format_pack (&video->format, packing, depth);
  return cgs_video_measure (video, error);
}

gboolean
cgs_video_is_packed (const CgsVideo *video)
{
  return video->format.packing != CGS_PACKING_NONE &&
      video->format.packing != CGS_PACKING_V210;
}

gboolean
cgs_video_is_tiled (const CgsVideo *video)
{
  return GST_VIDEO_FORMAT_INFO_IS_TILED (
      gst_video_format_get_info (video->gst_format));
}

gboolean
cgs_video_is_palette (const CgsVideo *video, gint plane)
{
  return plane > 0 &&
      GST_VIDEO_FORMAT_INFO_HAS_PALETTE (
          gst_video_format_get_info (video->gst_format));
}

gsize
cgs_video_row_bytes (const CgsVideo *video, gint plane)
{
  const CgsPlaneFormat *macropixel = &video->format.plane[plane];

  /* A PFNC row ends with its last bit, even inside a macropixel. */
  if (video->format.packing == CGS_PACKING_PFNC)
    return ((gsize) video->width * video->format.component[0].depth + 7) / 8;
  if (macropixel->bytes == 0)
    return video->default_layout.stride[plane];
  return (gsize) ((video->width + macropixel->pixels - 1) /
             macropixel->pixels) *
      macropixel->bytes;
}

gint
cgs_video_plane_rows (const CgsVideo *video, gint plane)
{
  if (cgs_video_is_palette (video, plane))
    return PALETTE_ENTRIES;
  return GST_VIDEO_SUB_SCALE (video->format.plane[plane].y_shift, video->rows);
}

CgsLayout
cgs_video_pitched_layout (const CgsVideo *video, gsize pitch)
{
  CgsLayout layout = { 0 };

  for (gint i = 0; i < video->format.n_planes; i++) {
    layout.offset[i] = layout.size;
    layout.stride[i] = (gssize) pitch;
    layout.size += pitch * cgs_video_plane_rows (video, i);
  }
  return layout;
}
