/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "light.h"

#include <math.h>

#define WHITE_NITS 203.
#define PQ_NITS 10000.
#define HLG_NITS 1000.

static const gchar *
field_of (const Picture *picture, const gchar *name)
{
  return gst_structure_get_string (
      gst_caps_get_structure (picture->caps, 0), name);
}

static GstVideoColorimetry
tag_of (const Picture *picture)
{
  const gchar *text = field_of (picture, "colorimetry");
  GstVideoColorimetry tag = { 0 };

  if (text)
    gst_video_colorimetry_from_string (&tag, text);
  return tag;
}

static LightClass
class_of (GstVideoTransferFunction curve)
{
  switch (curve) {
    case GST_VIDEO_TRANSFER_UNKNOWN:
      return LIGHT_UNKNOWN;
    case GST_VIDEO_TRANSFER_GAMMA10:
      return LIGHT_LINEAR;
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return LIGHT_PQ;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return LIGHT_HLG;
    default:
      return LIGHT_SDR;
  }
}

/* The class of the curve that a picture's caps name. */
static LightClass
light_class_of (const Picture *picture)
{
  return class_of (tag_of (picture).transfer);
}

/* Twice the signed area of a triangle of chromaticities. */
static gdouble
area (const gdouble *a, const gdouble *b, const gdouble *c)
{
  return (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
}

/* White is a mixture of the primaries, by its barycentric coordinates. */
static void
find_luminance (GstVideoColorPrimaries primaries, Triple weights)
{
  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (
      primaries ? primaries : GST_VIDEO_COLOR_PRIMARIES_BT709);
  const gdouble rgb[][2] = { { p->Rx, p->Ry }, { p->Gx, p->Gy },
    { p->Bx, p->By } };
  /* The white of ST 428 is at a third, which GStreamer's table rounds to 0. */
  const gdouble white[] = { p->Wy > 0 ? p->Wx : 1.0 / 3,
    p->Wy > 0 ? p->Wy : 1.0 / 3 };

  for (gint c = 0; c < 3; c++) {
    const gdouble part = area (white, rgb[(c + 1) % 3], rgb[(c + 2) % 3]) /
        area (rgb[0], rgb[1], rgb[2]);

    weights[c] = round (1e4 * part * rgb[c][1] / white[1]) / 1e4;
  }
}

static gdouble
peak_of (const Picture *in)
{
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;

  if (light_class_of (in) != LIGHT_PQ)
    return HLG_NITS;
  if (gst_video_content_light_level_from_caps (&level, in->caps) &&
      level.max_content_light_level > 0)
    return fmin (level.max_content_light_level, PQ_NITS);
  if (gst_video_mastering_display_info_from_caps (&display, in->caps)) {
    const gdouble white = display.max_display_mastering_luminance / 1e4;
    const gdouble black = display.min_display_mastering_luminance / 1e4;

    if (white >= 5 && white <= PQ_NITS && white > black)
      return round (white);
  }
  return HLG_NITS;
}

gboolean
light_init (
    Light *light, const Picture *in, const Picture *out, const gchar *transfer)
{
  const GstVideoColorimetry tag = tag_of (in);
  const gboolean linear = g_strcmp0 (transfer, "linear") == 0;
  const gboolean has_default = !field_of (in, "colorimetry") && !in->is_bayer &&
      !g_str_has_prefix (in->format, "GRAY");

  *light = (Light){
    .to = light_class_of (out), .curve = tag.transfer, .peak = peak_of (in)
  };
  if (!light->curve)
    light->curve =
        in->is_bayer ? GST_VIDEO_TRANSFER_GAMMA10 : GST_VIDEO_TRANSFER_SRGB;
  light->from = class_of (light->curve);
  find_luminance (tag.primaries, light->luminance);

  if (linear || g_strcmp0 (transfer, "srgb") == 0) {
    const LightClass tagged = light->to;

    light->converts = TRUE;
    light->to = linear ? LIGHT_LINEAR : LIGHT_SDR;
    if (light->from == LIGHT_SDR && light->to == LIGHT_SDR)
      light->curve = GST_VIDEO_TRANSFER_SRGB;
    return tagged == LIGHT_UNKNOWN || tagged == light->to;
  }
  if (g_strcmp0 (transfer, "keep") == 0)
    return (!tag.transfer && !has_default) || light->to == LIGHT_UNKNOWN ||
        light->to == light->from;
  if (in->is_bayer)
    return light->to < LIGHT_PQ;
  if (light->to == LIGHT_UNKNOWN)
    light->to = light->from >= LIGHT_PQ ? LIGHT_SDR : light->from;
  light->converts = light->to != light->from;
  return !light->converts || light->to < LIGHT_PQ;
}

gdouble
light_decode (const Light *light, const Pixel pixel, const gdouble *weights)
{
  gdouble sum = 0;

  if (!light->converts)
    return weights
        ? weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2]
        : pixel[0];
  for (gint c = 0; c < (weights ? 3 : 1); c++) {
    gdouble value = pixel[c];

    if (light->from != LIGHT_LINEAR)
      value = gst_video_transfer_function_decode (
          light->curve, CLAMP (value, 0, 1));
    sum += weights ? weights[c] * value : value;
  }
  if (light->from == LIGHT_PQ)
    return sum * PQ_NITS / WHITE_NITS;
  if (light->from == LIGHT_HLG)
    return HLG_NITS * pow (CLAMP (sum, 0, 1), 1.2) / WHITE_NITS;
  return sum;
}

static gdouble
pq_of (gdouble nits)
{
  return gst_video_transfer_function_encode (
      GST_VIDEO_TRANSFER_SMPTE2084, nits / PQ_NITS);
}

/* BT.2390's curve, with a black of zero. */
static gdouble
map_tone (gdouble value, gdouble peak)
{
  const gdouble top = pq_of (peak), m = pq_of (WHITE_NITS) / top,
                k = 1.5 * m - 0.5;
  const gdouble e = pq_of (CLAMP (value * WHITE_NITS, 0, peak)) / top;
  const gdouble t = (e - k) / (1 - k), t2 = t * t, t3 = t2 * t;
  const gdouble bent = (2 * t3 - 3 * t2 + 1) * k + (t3 - 2 * t2 + t) * (1 - k) +
      (3 * t2 - 2 * t3) * m;

  if (e <= k || isnan (value))
    return value;
  return gst_video_transfer_function_decode (
             GST_VIDEO_TRANSFER_SMPTE2084, bent * top) *
      PQ_NITS / WHITE_NITS;
}

gboolean
light_maps_tones (const Light *light)
{
  return light->converts && light->from >= LIGHT_PQ && light->to == LIGHT_SDR;
}

gdouble
light_encode (const Light *light, gdouble value)
{
  if (!light->converts || light->to == LIGHT_LINEAR)
    return value;
  if (light_maps_tones (light) && light->peak > WHITE_NITS)
    value = map_tone (value, light->peak);
  return gst_video_transfer_function_encode (
      GST_VIDEO_TRANSFER_SRGB, CLAMP (value, 0, 1));
}
