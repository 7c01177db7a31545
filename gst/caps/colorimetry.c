/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/colorimetry.h"

#include "core/curves.h"

/* GStreamer 1.30 adds a range for float, and allows float no other. */
static GstVideoColorRange
widest_range (const CgsFormat *format)
{
  GEnumClass *ranges = g_type_class_ref (GST_TYPE_VIDEO_COLOR_RANGE);
  const GEnumValue *for_float =
      g_enum_get_value_by_name (ranges, "GST_VIDEO_COLOR_RANGE_0_1");
  const GstVideoColorRange range = format->is_float && for_float
      ? (GstVideoColorRange) for_float->value
      : GST_VIDEO_COLOR_RANGE_0_255;

  g_type_class_unref (ranges);
  return range;
}

/* What the output has where downstream demands nothing. */
static GstVideoColorimetry
preferred_colorimetry (CgsTransfer setting, const CgsVideo *in,
    const CgsFormat *out, gboolean full_range)
{
  const CgsImageInfo info = cgs_video_info (in);
  const CgsTransferFunction curve = cgs_curves_of_output (setting, info);
  GstVideoColorimetry colorimetry = in->colorimetry;

  colorimetry.transfer = (GstVideoTransferFunction) curve;
  /* Gray is the same in any primaries, and players take wide ones for a sign of
   * HDR. */
  if (curve == CGS_FUNCTION_SRGB && cgs_curve_is_hdr (info.curve) &&
      in->format.model != CGS_MODEL_BAYER) {
    colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  }
  if (out->model == CGS_MODEL_GRAY) {
    /* videoconvert changes the range only between different matrices, and
     * turns gray with no matrix into colours. No real YUV video uses FCC. */
    colorimetry.range = widest_range (out);
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_FCC;
  } else if (out->model == CGS_MODEL_RGB) {
    colorimetry.range = widest_range (out);
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  } else {
    colorimetry.range =
        full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
    if (in->format.model != CGS_MODEL_YUV)
      colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  }
  return colorimetry;
}

static CgsTransferFunction
transfer_of (const gchar *text)
{
  GstVideoColorimetry colorimetry = { 0 };

  return text && gst_video_colorimetry_from_string (&colorimetry, text)
      ? (CgsTransferFunction) colorimetry.transfer
      : CGS_FUNCTION_UNKNOWN;
}

/* The best of the colorimetries that @allowed names: our preferred one, @own,
 * or else the first with the same conversion of the curve, or else the first
 * that can be made. It is NULL if none can. */
static const gchar *
choose (const GValue *allowed, const gchar *own, CgsTransfer setting,
    const CgsVideo *in)
{
  const gboolean is_list = GST_VALUE_HOLDS_LIST (allowed);
  const gchar *best = NULL;
  CgsConversion usual, conversion;
  gint best_score = 0;

  cgs_curves_choose (
      &usual, setting, cgs_video_info (in), CGS_FUNCTION_UNKNOWN, NULL);
  for (guint i = 0; i < (is_list ? gst_value_list_get_size (allowed) : 1);
       i++) {
    const GValue *one =
        is_list ? gst_value_list_get_value (allowed, i) : allowed;
    const gchar *text =
        G_VALUE_HOLDS_STRING (one) ? g_value_get_string (one) : NULL;
    gint score;

    if (!text ||
        !cgs_curves_choose (&conversion, setting, cgs_video_info (in),
            transfer_of (text), NULL))
      continue;
    score =
        1 + (conversion.target == usual.target) + (g_strcmp0 (text, own) == 0);
    if (score > best_score) {
      best = text;
      best_score = score;
    }
  }
  return best;
}

gboolean
cgs_colorimetry_is_possible (
    const GstStructure *s, CgsTransfer setting, const CgsVideo *in)
{
  const GValue *allowed = gst_structure_get_value (s, "colorimetry");

  return !allowed || choose (allowed, NULL, setting, in);
}

void
cgs_colorimetry_fixate (GstStructure *s, CgsTransfer setting,
    const CgsVideo *in, const CgsFormat *out, gboolean full_range)
{
  const GstVideoColorimetry colorimetry =
      preferred_colorimetry (setting, in, out, full_range);
  const GValue *allowed = gst_structure_get_value (s, "colorimetry");
  g_autofree gchar *own = gst_video_colorimetry_to_string (&colorimetry);
  g_autofree gchar *chosen =
      g_strdup (allowed ? choose (allowed, own, setting, in) : own);

  if (chosen)
    gst_structure_set (s, "colorimetry", G_TYPE_STRING, chosen, NULL);
  if (cgs_curve_is_hdr (cgs_video_info (in).curve) &&
      setting != CGS_TRANSFER_KEEP && !cgs_curve_is_hdr (transfer_of (chosen)))
    gst_structure_remove_fields (
        s, "mastering-display-info", "content-light-level", NULL);
}
