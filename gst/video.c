/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/video.h"

/* GStreamer takes untagged YUV with more lines than this for BT.709. */
#define MAX_SD_HEIGHT 576

const gchar *
cgs_media_type (const CgsFormat *format)
{
  return format->family == CGS_FAMILY_BAYER ? "video/x-bayer" : "video/x-raw";
}

static const gchar *
default_colorimetry (const CgsVideo *video)
{
  switch (video->format->family) {
    case CGS_FAMILY_YUV:
      return video->height > MAX_SD_HEIGHT ? GST_VIDEO_COLORIMETRY_BT709
                                           : GST_VIDEO_COLORIMETRY_BT601;
    case CGS_FAMILY_BAYER:
    case CGS_FAMILY_GRAY:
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
  /* The rest of the pipeline takes such a tag for nonsense, and ignores it. */
  if (video->format->family == CGS_FAMILY_YUV &&
      tagged.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    return;

  if (tagged.range == GST_VIDEO_COLOR_RANGE_0_255 ||
      tagged.range == GST_VIDEO_COLOR_RANGE_16_235)
    colorimetry->range = tagged.range;
  if (gst_video_color_matrix_get_Kr_Kb (tagged.matrix, &kr, &kb))
    colorimetry->matrix = tagged.matrix;
  colorimetry->transfer = tagged.transfer;
  colorimetry->primaries = tagged.primaries;
}

gboolean
cgs_video_parse (CgsVideo *video, const GstCaps *caps, GError **error)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gchar *mode = gst_structure_get_string (s, "interlace-mode");

  *video = (CgsVideo){ 0 };
  video->format = cgs_format_find (gst_structure_get_string (s, "format"));
  if (!video->format ||
      !gst_structure_has_name (s, cgs_media_type (video->format)) ||
      !gst_structure_get_int (s, "width", &video->width) ||
      !gst_structure_get_int (s, "height", &video->height)) {
    g_autofree gchar *text = gst_caps_to_string (caps);

    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "Caps need a supported format, a width and a height: %s", text);
    return FALSE;
  }

  video->gst_format = gst_video_format_from_string (video->format->name);
  if (mode)
    video->interlace_mode = gst_video_interlace_mode_from_string (mode);
  video->rows = video->height;
  if (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    video->rows -= video->height / 2;
  video->cuda = gst_caps_features_contains (
      gst_caps_get_features (caps, 0), CGS_CAPS_FEATURE_CUDA);
  parse_colorimetry (video, gst_structure_get_string (s, "colorimetry"));
  return TRUE;
}

gboolean
cgs_video_check (const CgsVideo *video, GError **error)
{
  const gint least = video->format->family == CGS_FAMILY_BAYER ? 2 : 1;
  gsize size;

  if (video->width < least || video->rows < least ||
      video->width > CGS_MAX_DIMENSION || video->height > CGS_MAX_DIMENSION) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A %dx%d %s frame is outside the limits: width and height must be "
        "from %d to %d",
        video->width, video->height, video->format->name, least,
        CGS_MAX_DIMENSION);
    return FALSE;
  }
  /* Buffer pools count bytes in 32 bits. */
  size = cgs_video_default_layout (video).size;
  if (size > G_MAXUINT32) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A %dx%d %s frame takes %" G_GSIZE_FORMAT
        " bytes, and frames must be under 4 GiB",
        video->width, video->height, video->format->name, size);
    return FALSE;
  }
  return TRUE;
}

CgsCoding
cgs_video_coding (const CgsVideo *video)
{
  CgsCoding coding = { .format = video->format,
    .limited = video->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235 };

  gst_video_color_matrix_get_Kr_Kb (
      video->colorimetry.matrix, &coding.kr, &coding.kb);
  return coding;
}

gsize
cgs_video_row_bytes (const CgsVideo *video, gint plane)
{
  return cgs_row_bytes (
      video->format->shape, video->format->sample, plane, video->width);
}

gint
cgs_video_plane_rows (const CgsVideo *video, gint plane)
{
  if (plane > 0 && video->format->flags & CGS_FORMAT_HALF_HEIGHT)
    return (video->rows + 1) / 2;
  return video->rows;
}

gint
cgs_video_padded_rows (const CgsVideo *video, gint plane)
{
  const gint rows = cgs_video_plane_rows (video, plane);

  if (plane > 0 && video->format->flags & CGS_FORMAT_HALF_HEIGHT &&
      video->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE)
    return GST_ROUND_UP_2 (rows);
  return rows;
}

static gint
default_rows (const CgsVideo *video, gint plane)
{
  const CgsFormat *format = video->format;

  if (plane == 0 && format->flags & CGS_FORMAT_HALF_HEIGHT)
    return GST_ROUND_UP_2 (video->rows);
  /* GStreamer leaves the padding row out of P010 and its kin. */
  if (format->shape == CGS_SEMIPLANAR && format->sample == CGS_U16)
    return cgs_video_plane_rows (video, plane);
  return cgs_video_padded_rows (video, plane);
}

CgsLayout
cgs_video_default_layout (const CgsVideo *video)
{
  const CgsFormat *format = video->format;
  CgsLayout layout = { 0 };

  for (gint i = 0; i < cgs_format_planes (format); i++) {
    const gssize stride = format->family == CGS_FAMILY_BAYER
        ? cgs_row_bytes (
              CGS_BAYER, format->sample, 0, GST_ROUND_UP_4 (video->width))
        : (gssize) GST_ROUND_UP_4 (cgs_video_row_bytes (video, i));

    layout.offset[i] = layout.size;
    layout.stride[i] = stride;
    layout.size += stride * default_rows (video, i);
  }
  return layout;
}

CgsLayout
cgs_video_pitched_layout (const CgsVideo *video, gsize pitch)
{
  CgsLayout layout = { 0 };

  for (gint i = 0; i < cgs_format_planes (video->format); i++) {
    layout.offset[i] = layout.size;
    layout.stride[i] = (gssize) pitch;
    layout.size += pitch * cgs_video_plane_rows (video, i);
  }
  return layout;
}

void
cgs_video_set_no_memory (const CgsVideo *video, GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Could not allocate %" G_GSIZE_FORMAT " bytes for a %dx%d %s frame: "
      "out of %s. Free some, or use smaller or fewer frames",
      cgs_video_default_layout (video).size, video->width, video->rows,
      video->format->name,
      video->cuda ? "GPU memory (cuMemAllocPitch)" : "memory");
}
