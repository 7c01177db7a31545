/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/curves.h"

#include "core/error.h"

#include <math.h>

#define WHITE_NITS 203
#define USUAL_PEAK_NITS 1000
#define PQ_NITS 10000

/* The constants of ITU-R BT.2100, and the curve of BT.709 for decode_sdr (). */
#define HLG_GAMMA 1.2
#define HLG_A 0.17883277
#define HLG_B 0.28466892
#define HLG_C 0.55991073
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 32)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 128)
#define PQ_C3 (2392.0 / 128)
/* clang-format off */
#define BT709 { 1 / 0.45, 0.081, 4.5, 0.099, 0 }
/* clang-format on */

#define LINEAR CGS_FUNCTION_LINEAR
#define SRGB CGS_FUNCTION_SRGB
#define PQ CGS_FUNCTION_PQ
#define HLG CGS_FUNCTION_HLG
#define UNKNOWN CGS_FUNCTION_UNKNOWN

gboolean
cgs_curve_is_hdr (CgsTransferFunction transfer)
{
  return transfer == PQ || transfer == HLG;
}

/* sRGB stands for all the SDR curves, which are never converted into each
 * other. */
static CgsTransferFunction
class_of (CgsTransferFunction transfer)
{
  return transfer == UNKNOWN || transfer == LINEAR ||
          cgs_curve_is_hdr (transfer)
      ? transfer
      : SRGB;
}

static const gchar *
name_of (CgsTransferFunction transfer)
{
  if (cgs_curve_is_hdr (transfer))
    return transfer == PQ ? "PQ" : "HLG";
  return transfer == LINEAR ? "linear" : "SDR";
}

/* A camera's tag on Bayer is that of its processed formats. */
static CgsTransferFunction
class_of_input (CgsImageInfo in)
{
  return in.format.model == CGS_MODEL_BAYER ? UNKNOWN : class_of (in.curve);
}

/* What input of an unknown class counts as, when downstream demands @to. Stills
 * name no curve, and are sRGB. Bayer is commonly shown as it is. */
static CgsTransferFunction
assumed_class (CgsImageInfo in, CgsTransferFunction to)
{
  return in.format.model == CGS_MODEL_BAYER && to == LINEAR ? LINEAR : SRGB;
}

static CgsTransfer
choose_target (
    CgsTransfer option, CgsTransferFunction from, CgsTransferFunction to)
{
  if (option != CGS_TRANSFER_AUTO)
    return option;
  if (from == to || cgs_curve_is_hdr (to))
    return CGS_TRANSFER_KEEP;
  if (to == UNKNOWN)
    return cgs_curve_is_hdr (from) ? CGS_TRANSFER_SRGB : CGS_TRANSFER_KEEP;
  return to == LINEAR ? CGS_TRANSFER_LINEAR : CGS_TRANSFER_SRGB;
}

static CgsTransferFunction
curve_of (CgsTransfer target, CgsTransferFunction kept)
{
  if (target == CGS_TRANSFER_KEEP)
    return kept;
  return target == CGS_TRANSFER_LINEAR ? LINEAR : SRGB;
}

/* The curve that makes @in linear on the way to @target. Between SDR input and
 * SDR output that is the output's own, so neutrals keep their level. */
static CgsTransferFunction
curve_to_decode (CgsImageInfo in, CgsTransfer target)
{
  const CgsTransferFunction known = class_of_input (in);

  if (in.format.model == CGS_MODEL_BAYER)
    return LINEAR;
  if (in.curve_is_assumed || known == UNKNOWN ||
      (known == SRGB && target == CGS_TRANSFER_SRGB))
    return SRGB;
  return in.curve;
}

gboolean
cgs_curves_choose (CgsConversion *conversion, CgsTransfer option,
    CgsImageInfo in, CgsTransferFunction out, GError **error)
{
  const CgsTransferFunction known = class_of_input (in), to = class_of (out);
  const CgsTransferFunction from =
      known == UNKNOWN && option == CGS_TRANSFER_AUTO ? assumed_class (in, to)
                                                      : known;
  const CgsTransfer target = choose_target (option, from, to);
  const CgsTransferFunction result = curve_of (target, from);

  *conversion = (CgsConversion){ .target = target };
  if (to != UNKNOWN && result != UNKNOWN && result != to) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "Downstream's colorimetry demands %s, but with this input and this "
        "transfer property the gray is %s",
        name_of (to), name_of (result));
  }
  if (target == CGS_TRANSFER_KEEP)
    return TRUE;
  conversion->from = curve_to_decode (in, target);
  conversion->primaries = in.primaries;
  conversion->peak_nits = from == PQ && in.peak_nits > 0
      ? MIN (in.peak_nits, PQ_NITS)
      : USUAL_PEAK_NITS;
  return TRUE;
}

CgsTransferFunction
cgs_curves_of_output (CgsTransfer option, CgsImageInfo in)
{
  return curve_of (
      choose_target (option, class_of_input (in), UNKNOWN), in.curve);
}

/* The curves. Light is 1 at white, but HLG's scene light is 1 at its peak. */

/* Each has a straight foot, and above that a power. One with no @power is
 * logarithmic, over so many @decades. */
static gdouble
decode_sdr (guint curve, gdouble coded)
{
  static const struct {
    gdouble power, foot, slope, shift, decades;
  } curves[] = { { .power = 1 }, { .power = 1 }, { .power = 1.8 },
    { .power = 2 }, { .power = 2.2 }, BT709, { 1 / 0.45, 0.0913, 4, 0.1115, 0 },
    { 2.4, 0.04045, 12.92, 0.055, 0 }, { .power = 2.8 }, { .decades = 2 },
    { .decades = 2.5 }, { 1 / 0.45, 0.08145, 4.5, 0.0993, 0 },
    { .power = 2.19921875 }, BT709, [HLG + 1] = BT709 };
  const __auto_type of = curves[curve < G_N_ELEMENTS (curves) ? curve : LINEAR];

  if (of.decades > 0)
    return coded > 0 ? pow (10, of.decades * (coded - 1)) : 0;
  return coded < of.foot ? coded / of.slope
                         : pow ((coded + of.shift) / (1 + of.shift), of.power);
}

static gdouble
decode_pq (gdouble coded)
{
  const gdouble root = pow (coded, 1 / PQ_M2);

  return pow (MAX (root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1) *
      PQ_NITS / WHITE_NITS;
}

static gdouble
decode (gdouble coded, gconstpointer data)
{
  const CgsConversion *self = data;

  if (self->from == PQ)
    return decode_pq (coded);
  if (self->from == HLG)
    return coded > 0.5 ? (exp ((coded - HLG_C) / HLG_A) + HLG_B) / 12
                       : coded * coded / 3;
  return decode_sdr (self->from, coded);
}

static gdouble
display (gdouble scene, gconstpointer data)
{
  return USUAL_PEAK_NITS * pow (scene, HLG_GAMMA) / WHITE_NITS;
}

static gdouble
pq_of (gdouble nits)
{
  const gdouble power = pow (nits / PQ_NITS, PQ_M1);

  return pow ((PQ_C1 + PQ_C2 * power) / (1 + PQ_C3 * power), PQ_M2);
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

  return t <= 0 ? light : decode_pq (coded * peak);
}

static gboolean
maps_tone (const CgsConversion *self)
{
  return cgs_curve_is_hdr (self->from) && self->peak_nits > WHITE_NITS;
}

static gdouble
encode (gdouble light, gconstpointer data)
{
  const CgsConversion *self = data;
  const gdouble sdr =
      maps_tone (self) ? map_tone (light, self->peak_nits) : light;

  return sdr <= 0.0031308 ? 12.92 * sdr : 1.055 * pow (sdr, 1 / 2.4) - 0.055;
}

static gdouble
display_and_encode (gdouble scene, gconstpointer data)
{
  return encode (display (scene, data), data);
}

/* The shares of red and blue in the luminance of white, in 1 / CGS_CUSTOM_UNIT.
 * Primaries that are not listed count as BT.709's. */
static void
find_luminance (guint primaries, gint *weights)
{
  static const gint shares[][2] = { { 2126, 722 }, { 2126, 722 },
    { 2989, 1145 }, { 2220, 713 }, { 2124, 865 }, { 2124, 865 }, { 2535, 680 },
    { 2627, 593 }, { 2973, 753 }, { 0, 0 }, { 2095, 689 }, { 2290, 793 },
    { 2317, 960 } };
  const gint *share = shares[primaries < G_N_ELEMENTS (shares) ? primaries : 0];

  weights[0] = share[0];
  weights[1] = CGS_CUSTOM_UNIT - share[0] - share[1];
  weights[2] = share[1];
}

CgsLight *
cgs_curves_make_light (const CgsConversion *conversion)
{
  const gdouble top =
      maps_tone (conversion) ? (gdouble) conversion->peak_nits / WHITE_NITS : 1;
  const gboolean encodes = conversion->target == CGS_TRANSFER_SRGB;
  CgsLight *light;

  if (conversion->target != CGS_TRANSFER_LINEAR && !encodes)
    return NULL;
  light = g_new0 (CgsLight, 1);
  light->conversion = *conversion;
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
