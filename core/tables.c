/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Light is 1 at white, except for HLG's scene light, which is 1 at its peak. */

#include "core/tables.h"

#include "core/curves.h"

#include <math.h>

/* The reference white of ITU-R BT.2408. */
#define WHITE_NITS 203

/* The constants of ITU-R BT.2100. */
#define HLG_GAMMA 1.2
#define HLG_A 0.17883277
#define HLG_B 0.28466892
#define HLG_C 0.55991073
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 32)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 128)
#define PQ_C3 (2392.0 / 128)

/* Below its @foot an SDR curve is a straight line, and above it a power. One
 * with no @power is logarithmic, over this many @decades. */
typedef struct {
  gdouble power, foot, slope, shift, decades;
} SdrCurve;

/* In the order of GstVideoTransferFunction. */
static const SdrCurve sdr_curves[] = {
  { .power = 1 }, /* unknown */
  { .power = 1 }, /* linear */
  { .power = 1.8 }, { .power = 2 }, { .power = 2.2 },
  { 1 / 0.45, 0.081, 4.5, 0.099, 0 }, /* BT.709 */
  { 1 / 0.45, 0.0913, 4, 0.1115, 0 }, /* SMPTE 240M */
  { 2.4, 0.04045, 12.92, 0.055, 0 }, /* sRGB */
  { .power = 2.8 }, { .decades = 2 }, { .decades = 2.5 },
  { 1 / 0.45, 0.08145, 4.5, 0.0993, 0 }, /* BT.2020 with 12 bits */
  { .power = 2.19921875 }, /* Adobe RGB */
  { 1 / 0.45, 0.081, 4.5, 0.099, 0 }, /* BT.2020 with 10 bits */
  [CGS_FUNCTION_HLG + 1] = { 1 / 0.45, 0.081, 4.5, 0.099, 0 }, /* BT.601 */
};

/* The shares of red and blue in the luminance of white, in 1 / CGS_CUSTOM_UNIT,
 * in the order of GstVideoColorPrimaries. */
static const gint luminance_shares[][2] = {
  { 2126, 722 }, /* unknown, which counts as BT.709 */
  { 2126, 722 }, /* BT.709 */
  { 2989, 1145 }, /* BT.470 M */
  { 2220, 713 }, /* BT.470 BG */
  { 2124, 865 }, /* SMPTE 170M */
  { 2124, 865 }, /* SMPTE 240M */
  { 2535, 680 }, /* film */
  { 2627, 593 }, /* BT.2020 */
  { 2973, 753 }, /* Adobe RGB */
  { 0, 0 }, /* XYZ */
  { 2095, 689 }, /* DCI-P3 */
  { 2290, 793 }, /* Display P3 */
  { 2317, 960 }, /* EBU 3213 */
};

static gdouble
decode_sdr (guint curve, gdouble coded)
{
  const SdrCurve of = sdr_curves[curve < G_N_ELEMENTS (sdr_curves) ? curve : 0];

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
      CGS_PQ_NITS / WHITE_NITS;
}

static gdouble
decode (gdouble coded, gconstpointer data)
{
  const CgsConversion *self = data;

  if (self->from == CGS_FUNCTION_PQ)
    return decode_pq (coded);
  if (self->from == CGS_FUNCTION_HLG)
    return coded > 0.5 ? (exp ((coded - HLG_C) / HLG_A) + HLG_B) / 12
                       : coded * coded / 3;
  return decode_sdr (self->from, coded);
}

/* HLG's step from scene light to the light that a display shows. */
static gdouble
display (gdouble scene, gconstpointer data)
{
  return CGS_USUAL_PEAK_NITS * pow (scene, HLG_GAMMA) / WHITE_NITS;
}

static gdouble
pq_of (gdouble nits)
{
  const gdouble power = pow (nits / CGS_PQ_NITS, PQ_M1);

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

/* Gives the sRGB value of @light, after any tone mapping. */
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

static void
find_luminance (guint primaries, gint *weights)
{
  const gint *share =
      luminance_shares[primaries < G_N_ELEMENTS (luminance_shares) ? primaries
                                                                   : 0];

  weights[0] = share[0];
  weights[1] = CGS_CUSTOM_UNIT - share[0] - share[1];
  weights[2] = share[1];
}

CgsLight *
cgs_light_new (const CgsConversion *conversion)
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
  if (conversion->from != CGS_FUNCTION_LINEAR)
    cgs_light_set_decode (light, decode, conversion);
  if (encodes)
    cgs_light_set_curve (light, CGS_CURVE_ENCODE, top, encode, conversion);
  if (conversion->from == CGS_FUNCTION_HLG) {
    cgs_light_set_curve (light, CGS_CURVE_DISPLAY, 1, display, conversion);
    cgs_light_set_curve (light, CGS_CURVE_BOTH, 1,
        encodes ? display_and_encode : display, conversion);
  } else if (encodes) {
    cgs_light_set_curve (light, CGS_CURVE_BOTH, top, encode, conversion);
  }
  return light;
}
