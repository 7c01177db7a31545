/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/transfer.h"

#include <math.h>

#define WHITE_NITS 203
#define USUAL_PEAK_NITS 1000
#define PQ_NITS 10000
#define HLG_GAMMA 1.2

#define LINEAR GST_VIDEO_TRANSFER_GAMMA10
#define SRGB GST_VIDEO_TRANSFER_SRGB
#define PQ GST_VIDEO_TRANSFER_SMPTE2084
#define HLG GST_VIDEO_TRANSFER_ARIB_STD_B67
#define UNKNOWN GST_VIDEO_TRANSFER_UNKNOWN

gboolean
cgs_transfer_is_hdr (GstVideoTransferFunction transfer)
{
  return transfer == PQ || transfer == HLG;
}

/* sRGB stands for all the SDR curves, which are never converted into each
 * other. */
static GstVideoTransferFunction
class_of (GstVideoTransferFunction transfer)
{
  return transfer == UNKNOWN || transfer == LINEAR ||
          cgs_transfer_is_hdr (transfer)
      ? transfer
      : SRGB;
}

static const gchar *
name_of (GstVideoTransferFunction transfer)
{
  if (cgs_transfer_is_hdr (transfer))
    return transfer == PQ ? "PQ" : "HLG";
  return transfer == LINEAR ? "linear" : "SDR";
}

/* A camera's tag on Bayer is that of its processed formats. */
static GstVideoTransferFunction
class_of_input (const CgsVideo *in)
{
  return in->format.model == CGS_MODEL_BAYER
      ? UNKNOWN
      : class_of (in->colorimetry.transfer);
}

/* What input of an unknown class counts as, when downstream demands @to. Stills
 * name no curve, and are sRGB. Bayer is commonly shown as it is. */
static GstVideoTransferFunction
assumed_class (const CgsVideo *in, GstVideoTransferFunction to)
{
  return in->format.model == CGS_MODEL_BAYER && to == LINEAR ? LINEAR : SRGB;
}

static CgsTransfer
choose_target (CgsTransfer setting, GstVideoTransferFunction from,
    GstVideoTransferFunction to)
{
  if (setting != CGS_TRANSFER_AUTO)
    return setting;
  if (from == to || cgs_transfer_is_hdr (to))
    return CGS_TRANSFER_KEEP;
  if (to == UNKNOWN)
    return cgs_transfer_is_hdr (from) ? CGS_TRANSFER_SRGB : CGS_TRANSFER_KEEP;
  return to == LINEAR ? CGS_TRANSFER_LINEAR : CGS_TRANSFER_SRGB;
}

static GstVideoTransferFunction
curve_of (CgsTransfer target, GstVideoTransferFunction kept)
{
  if (target == CGS_TRANSFER_KEEP)
    return kept;
  return target == CGS_TRANSFER_LINEAR ? LINEAR : SRGB;
}

/* The curve that makes @in linear on the way to @target. Between SDR input and
 * SDR output that is the output's own, so neutrals keep their level. */
static GstVideoTransferFunction
curve_to_decode (const CgsVideo *in, CgsTransfer target)
{
  const GstVideoTransferFunction known = class_of_input (in);

  if (in->format.model == CGS_MODEL_BAYER)
    return LINEAR;
  if (!in->is_tagged || known == UNKNOWN ||
      (known == SRGB && target == CGS_TRANSFER_SRGB))
    return SRGB;
  return in->colorimetry.transfer;
}

gboolean
cgs_transfer_choose (CgsConversion *conversion, CgsTransfer setting,
    const CgsVideo *in, GstVideoTransferFunction out, GError **error)
{
  const GstVideoTransferFunction known = class_of_input (in),
                                 to = class_of (out);
  const GstVideoTransferFunction from =
      known == UNKNOWN && setting == CGS_TRANSFER_AUTO ? assumed_class (in, to)
                                                       : known;
  const CgsTransfer target = choose_target (setting, from, to);
  const GstVideoTransferFunction result = curve_of (target, from);

  *conversion = (CgsConversion){ .target = target };
  if (to != UNKNOWN && result != UNKNOWN && result != to) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "Downstream's colorimetry demands %s, but with this input and this "
        "transfer property the gray is %s",
        name_of (to), name_of (result));
  }
  if (target == CGS_TRANSFER_KEEP)
    return TRUE;
  conversion->from = curve_to_decode (in, target);
  conversion->primaries = in->is_tagged ? in->colorimetry.primaries
                                        : GST_VIDEO_COLOR_PRIMARIES_UNKNOWN;
  conversion->peak_nits = from == PQ && in->peak_nits > 0
      ? MIN (in->peak_nits, PQ_NITS)
      : USUAL_PEAK_NITS;
  return TRUE;
}

/* Gray is the same in any primaries, and players take wide ones for a sign of
 * HDR. */
void
cgs_transfer_tag (
    GstVideoColorimetry *colorimetry, CgsTransfer setting, const CgsVideo *in)
{
  const GstVideoTransferFunction from = class_of_input (in);
  const CgsTransfer target = choose_target (setting, from, UNKNOWN);

  colorimetry->transfer = curve_of (target, in->colorimetry.transfer);
  if (target == CGS_TRANSFER_SRGB && cgs_transfer_is_hdr (from)) {
    colorimetry->primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    colorimetry->matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  }
}

/* The curves. Light is 1 at white, but HLG's scene light is 1 at its peak. */

static gdouble
decode (gdouble coded, gconstpointer data)
{
  const CgsConversion *self = data;
  const gdouble light = gst_video_transfer_function_decode (self->from, coded);

  return self->from == PQ ? light * PQ_NITS / WHITE_NITS : light;
}

static gdouble
display (gdouble scene, gconstpointer data)
{
  return USUAL_PEAK_NITS * pow (scene, HLG_GAMMA) / WHITE_NITS;
}

static gdouble
pq_of (gdouble nits)
{
  return gst_video_transfer_function_encode (PQ, nits / PQ_NITS);
}

/* The curve of ITU-R BT.2390, with zero black, from @peak_nits to white. */
static gdouble
map_tone (gdouble light, gdouble peak_nits)
{
  const gdouble peak = pq_of (peak_nits), white = pq_of (WHITE_NITS) / peak;
  const gdouble knee = 1.5 * white - 0.5;
  const gdouble t =
      (MIN (pq_of (light * WHITE_NITS) / peak, 1) - knee) / (1 - knee);
  const gdouble coded = (2 * t * t * t - 3 * t * t + 1) * knee +
      (t * t * t - 2 * t * t + t) * (1 - knee) +
      (3 * t * t - 2 * t * t * t) * white;

  if (t <= 0)
    return light;
  return gst_video_transfer_function_decode (PQ, coded * peak) * PQ_NITS /
      WHITE_NITS;
}

static gboolean
maps_tone (const CgsConversion *self)
{
  return cgs_transfer_is_hdr (self->from) && self->peak_nits > WHITE_NITS;
}

static gdouble
encode (gdouble light, gconstpointer data)
{
  const CgsConversion *self = data;

  return gst_video_transfer_function_encode (
      SRGB, maps_tone (self) ? map_tone (light, self->peak_nits) : light);
}

static gdouble
display_and_encode (gdouble scene, gconstpointer data)
{
  return encode (display (scene, data), data);
}

/* The luminance of each primary, when together they make the white. */
static void
find_luminance (GstVideoColorPrimaries primaries, gint *weights)
{
  /* Caps may hold any number. */
  const gboolean is_known = primaries > GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
      primaries <= GST_VIDEO_COLOR_PRIMARIES_EBU3213;
  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (
      is_known ? primaries : GST_VIDEO_COLOR_PRIMARIES_BT709);
  /* White lies among the primaries with these shares. */
  const gdouble area =
      (p->Gy - p->By) * (p->Rx - p->Bx) + (p->Bx - p->Gx) * (p->Ry - p->By);
  const gdouble red =
      ((p->Gy - p->By) * (p->Wx - p->Bx) + (p->Bx - p->Gx) * (p->Wy - p->By)) /
      area;
  const gdouble green =
      ((p->By - p->Ry) * (p->Wx - p->Bx) + (p->Rx - p->Bx) * (p->Wy - p->By)) /
      area;

  weights[0] = (gint) lround (CGS_CUSTOM_UNIT * red * p->Ry / p->Wy);
  weights[2] =
      (gint) lround (CGS_CUSTOM_UNIT * (1 - red - green) * p->By / p->Wy);
  weights[1] = CGS_CUSTOM_UNIT - weights[0] - weights[2];
}

CgsLight *
cgs_transfer_make_light (const CgsConversion *conversion)
{
  const gdouble top =
      maps_tone (conversion) ? (gdouble) conversion->peak_nits / WHITE_NITS : 1;
  const gboolean encodes = conversion->target == CGS_TRANSFER_SRGB;
  CgsLight *light;

  if (conversion->target != CGS_TRANSFER_LINEAR && !encodes)
    return NULL;
  light = cgs_light_new ();
  find_luminance (conversion->primaries, light->luminance);
  if (conversion->from != LINEAR)
    cgs_light_set_decode (light, decode, conversion);
  if (encodes)
    cgs_light_set_curve (light, CGS_CURVE_ENCODE, top, encode, conversion);
  if (conversion->from == HLG) {
    cgs_light_set_curve (light, CGS_CURVE_DISPLAY, 1, display, conversion);
    cgs_light_set_curve (light, CGS_CURVE_BOTH, 1,
        encodes ? display_and_encode : display, conversion);
  } else if (encodes) {
    cgs_light_set_curve (light, CGS_CURVE_BOTH, top, encode, conversion);
  }
  return light;
}
