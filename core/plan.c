/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/plan.h"

#include <math.h>
#include <string.h>

/* No weights, matrix and range together take gray further from 0 than this. */
#define MAX_GRAY 32

/* Integer sums of 8-bit luma with alpha are multiplied by this, so that they
 * can hold fractions of a code after flattening. A power of two changes no
 * result. */
#define FINE_LUMA 16384

/* R, G and B weights as exact fractions. */
typedef struct {
  int rgb[3];
  int unit;
} Fractions;

/* The code of black, and the distance from there to white. */
typedef struct {
  double black, span;
} Range;

/* What the sums of a loader mean. An input code counts @unit * @padding. */
typedef struct {
  Range range; /* of the input's codes */
  double weight; /* of the three colours together, which is usually 1 */
  double unit; /* what the weights are multiplied by, to make them integers */
  double padding; /* a power of two that the sums are shifted up by */
} Sums;

static const Fractions presets[] = {
  [CGS_WEIGHTS_NTSC] = { { 2989, 5870, 1140 }, 10000 },
  [CGS_WEIGHTS_BT601] = { { 2990, 5870, 1140 }, 10000 },
  [CGS_WEIGHTS_BT709] = { { 2126, 7152, 722 }, 10000 },
  [CGS_WEIGHTS_BT2020] = { { 2627, 6780, 593 }, 10000 },
  [CGS_WEIGHTS_OPENCV] = { { 9798, 19235, 3735 }, 32768 },
  [CGS_WEIGHTS_AVERAGE] = { { 4096, 4096, 4096 }, 12288 },
};

CgsValues
cgs_values_default (void)
{
  CgsValues values = { .weights = CGS_WEIGHTS_AUTO, .gain = 1 };

  memcpy (values.custom, presets[CGS_WEIGHTS_NTSC].rgb, sizeof (values.custom));
  return values;
}

static bool
is_custom (const CgsValues *values)
{
  return values->weights == CGS_WEIGHTS_CUSTOM ||
      (values->weights == CGS_WEIGHTS_AUTO && values->has_custom);
}

/* The ntsc weights add up to 0.9999, so white would fall short in 16 bits. */
CgsWeights
cgs_auto_weights (const CgsFormat *out)
{
  return !out->is_float && out->component[0].depth == 16 ? CGS_WEIGHTS_BT601
                                                         : CGS_WEIGHTS_NTSC;
}

static Fractions
get_fractions (const CgsValues *values, const CgsFormat *out)
{
  const int *custom = values->custom;

  if (is_custom (values))
    return (Fractions){ { custom[0], custom[1], custom[2] }, CGS_CUSTOM_UNIT };
  return presets[values->weights == CGS_WEIGHTS_AUTO ? cgs_auto_weights (out)
                                                     : values->weights];
}

void
cgs_values_weights (
    const CgsValues *values, const CgsFormat *out, float *weights)
{
  const Fractions fractions = get_fractions (values, out);

  for (int i = 0; i < 3; i++)
    weights[i] = (float) fractions.rgb[i] / (float) fractions.unit;
}

static int
weight_of (const Fractions *fractions, char colour)
{
  static const char colours[] = "rgb";

  return fractions->rgb[strchr (colours, colour) - colours];
}

static double
sum_of (const Fractions *fractions)
{
  return (double) (fractions->rgb[0] + fractions->rgb[1] + fractions->rgb[2]) /
      fractions->unit;
}

static Range
get_range (const CgsImageInfo *info, int bits)
{
  if (info->format.is_float)
    return (Range){ 0, 1 };
  if (info->limited)
    return (Range){ 16.0 * (1 << bits) / 256, 219.0 * (1 << bits) / 256 };
  return (Range){ 0, (1 << bits) - 1 };
}

int
cgs_significant_bits (const CgsFormat *format, const CgsValues *values)
{
  const int depth = format->component[0].depth;
  const bool adjustable = format->model == CGS_MODEL_BAYER
      ? depth > 8
      : depth == 16 && format->model != CGS_MODEL_YUV;

  return adjustable && !format->packing && values->input_bits
      ? values->input_bits
      : depth;
}

/* Says how the loader gets a sample out of a word. */
static void
plan_words (
    CgsPlan *plan, const CgsFormat *format, const CgsLoader *loader, int bits)
{
  const CgsComponent *c = format->component;
  const bool in_bytes = format->word_bytes == 1;
  const int shift = c[0].shift + (in_bytes ? 8 * c[0].offset : 0);

  for (int i = 0; !format->is_float && i < 3; i++) {
    /* The loaders of four samples have no fields. */
    if (loader->slot[i] >= 3)
      continue;
    plan->position[loader->slot[i]] = 8 * c[i].offset + c[i].shift;
    plan->field_mask[loader->slot[i]] = (1U << c[i].depth) - 1;
  }
  if (plan->in != CGS_U16)
    return;
  plan->position[0] = c[0].offset / 2;
  plan->rotation = (shift + (format->big_endian ? 8 : 0)) % 16;
  plan->limit = (1U << bits) - 1;
  plan->mask = shift > 0 || in_bytes ? plan->limit : 0xffff;
}

static CgsPackedSample
packed_sample (int high_byte, int low_byte, int shift)
{
  return (CgsPackedSample){ high_byte << 4 | low_byte, 1U << shift };
}

/* Says where each sample of a packed macropixel has its bits. */
static void
plan_packing (CgsPlan *plan, CgsPacking packing, int depth)
{
  const int count = cgs_macropixel_samples (plan->in), low_bits = depth - 8;

  for (int i = 0; i < count; i++) {
    if (packing == CGS_PACKING_PFNC)
      plan->packed[i] = packed_sample (i + 1, i, 16 - depth - low_bits * i);
    else if (packing == CGS_PACKING_MIPI)
      plan->packed[i] = packed_sample (i, count, 16 - depth - low_bits * i);
    else
      plan->packed[i] = packed_sample (2 * i, 1, 16 - depth - 4 * i);
  }
  /* In a run of bits the whole sample moves. Elsewhere only its low bits do. */
  plan->kept_bits = packing == CGS_PACKING_PFNC ? 0 : 0xff00;
  plan->moved_bits = (0xffffU << (16 - depth)) & 0xffff & ~plan->kept_bits;
}

/* Folds the matrix from YUV to RGB into the weights, in units of a luma
 * code. */
static void
plan_yuv (CgsPlan *plan, const CgsImageInfo *in, const CgsLoader *loader,
    const Fractions *fractions)
{
  const double wr = (double) fractions->rgb[0] / fractions->unit;
  const double wg = (double) fractions->rgb[1] / fractions->unit;
  const double wb = (double) fractions->rgb[2] / fractions->unit;
  const double kg = 1 - in->kr - in->kb;
  const double gain = in->limited ? 219.0 / 224.0 : 1;
  const double u = gain * 2 * (1 - in->kb) * (wb - wg * in->kb / kg);
  const double v = gain * 2 * (1 - in->kr) * (wr - wg * in->kr / kg);

  plan->weight[loader->slot[0]] = (float) sum_of (fractions);
  plan->weight[loader->slot[1]] = (float) u;
  plan->weight[loader->slot[2]] = (float) v;
  for (int i = 1; i < 3; i++)
    plan->centre[loader->slot[i]] = 1 << (in->format.component[i].depth - 1);
  plan->half_height = in->format.plane[1].y_shift > 0;
}

/* Folds bilinear interpolation into the weights, times 4 to keep them whole. */
static void
plan_bayer (CgsPlan *plan, const char *cell, const Fractions *fractions)
{
  plan->green_first = cell[0] == 'g';
  for (int site = 0; site < 4; site++) {
    int32_t *taps = plan->bayer[site / 2][site % 2];
    const bool green = cell[site] == 'g';

    taps[0] = 4 * weight_of (fractions, cell[site]);
    taps[1] = (green ? 2 : 1) * weight_of (fractions, cell[site ^ 1]);
    taps[2] = (green ? 2 : 1) * weight_of (fractions, cell[site ^ 2]);
    taps[3] = green ? 0 : weight_of (fractions, cell[site ^ 3]);
  }
}

/* Returns what the weights have been multiplied by. */
static double
plan_rgb (CgsPlan *plan, const CgsImageInfo *in, const CgsLoader *loader,
    const Fractions *fractions)
{
  const CgsFormat *format = &in->format;
  const int divisor = format->is_float ? fractions->unit : 1;

  if (format->model == CGS_MODEL_BAYER) {
    plan_bayer (plan, format->cell, fractions);
    return 4.0 * fractions->unit;
  }
  for (int i = 0; i < 3; i++) {
    /* In 5-6-5, a step of green is smaller than one of red. */
    const double step = get_range (in, format->component[0].depth).span /
        get_range (in, format->component[i].depth).span;

    plan->whole[loader->slot[i]] = (int16_t) fractions->rgb[i];
    plan->weight[loader->slot[i]] =
        (float) (step * fractions->rgb[i] / divisor);
  }
  return (double) fractions->unit / divisor;
}

/* Finds the integer shortcut, and tests it against the plan for every luma. */
static void
plan_rescale (CgsPlan *plan, Range from, Range to)
{
  CgsRescale *by = &plan->rescale;

  *by = (CgsRescale){ (int16_t) from.black, (int16_t) to.black,
    (int16_t) ((int) (to.span / from.span * (1 << 15) + 0.5) - (1 << 15)),
    true };
  for (int luma = 0; luma < 256; luma++) {
    const int above = luma - by->from;
    const int gray = by->to + above + ((above * by->factor + (1 << 14)) >> 15);

    by->is_exact &= cgs_saturate ((float) gray, 255) ==
        cgs_saturate (cgs_level (plan, (float) luma), 255);
  }
}

static CgsSample
store_of (const CgsFormat *format)
{
  return format->model == CGS_MODEL_RGB ? CGS_U32 : cgs_word_sample (format);
}

/* Whether a loader of four samples can flatten the format's alpha as well. */
static bool
fuses_alpha (const CgsFormat *format, const CgsLoader *loader)
{
  const CgsComponent *alpha = &format->alpha;

  return loader->shape == CGS_PACKED4 &&
      alpha->depth == format->component[0].depth && alpha->plane == 0 &&
      alpha->shift == 0 &&
      (alpha->offset == 3 * format->word_bytes ||
          (alpha->offset == 0 && !format->is_float));
}

static CgsImageInfo
override_range (CgsImageInfo info, CgsRange range)
{
  if (range != CGS_RANGE_AUTO)
    info.limited = range == CGS_RANGE_LIMITED;
  return info;
}

/* Sets the weights, and what the loader needs to find samples of @bits. */
static Sums
plan_sums (CgsPlan *plan, const CgsImageInfo *in, const CgsLoader *loader,
    const Fractions *fractions, int bits)
{
  Sums sums = { get_range (in, bits), plan->own_luma ? 1 : sum_of (fractions),
    1, 1 };

  plan_words (plan, &in->format, loader, bits);
  if (cgs_macropixel_samples (plan->in) > 1) {
    plan_packing (plan, in->format.packing, bits);
    sums.padding = 1 << (16 - bits);
  }
  if (plan->own_luma) {
    const bool is_fine = plan->shape == CGS_ALPHA4 && plan->in == CGS_U8;

    if (is_fine)
      sums.padding = FINE_LUMA;
    plan->whole[loader->slot[0]] = is_fine ? FINE_LUMA : 1;
    plan->weight[loader->slot[0]] = 1;
  } else if (in->format.model == CGS_MODEL_YUV) {
    plan_yuv (plan, in, loader, fractions);
  } else {
    sums.unit = plan_rgb (plan, in, loader, fractions);
  }
  return sums;
}

static void
plan_flattening (CgsPlan *plan, const CgsFormat *format, const Sums *sums,
    int bits, CgsBackground background)
{
  const double gray = background == CGS_BACKGROUND_WHITE;
  const double code =
      gray * sums->range.span + sums->weight * sums->range.black;

  plan->flattening.unit = format->is_float ? 1 : 1 / (float) ((1 << bits) - 1);
  plan->flattening.background = (float) (code * sums->unit * sums->padding);
  plan->flattening.first = format->alpha.offset == 0;
}

/* Sets the scale and the offset that take @sums to the output's range. */
static void
plan_level (CgsPlan *plan, const Sums *sums, Range to, const CgsValues *values)
{
  const Range from = sums->range;
  double offset = to.black + values->offset * to.span -
      values->gain * sums->weight * from.black * to.span / from.span;

  /* With integer weights, levels lie 1 / unit apart. Adding half that gap lifts
   * ties clear of the float rounding error, which below 256 is smaller, so
   * 8-bit RGB to GRAY8 is exact. */
  if (!cgs_is_float (plan->out))
    offset += 0.5 + (sums->unit > 1 ? 0.5 / sums->unit : 0);

  plan->scale = (float) (values->gain * to.span /
      (from.span * sums->unit * sums->padding));
  /* Adding +0 would turn a sum of -0 into +0. Adding -0 changes nothing. */
  plan->offset = offset == 0 ? -0.0F : (float) offset;
  plan->extreme =
      (MAX_GRAY * fabs (values->gain) + fabs (values->offset)) * to.span >
      INT32_MAX;
}

bool
cgs_plan_init (CgsPlan *plan, const CgsImageInfo *tagged,
    const CgsImageInfo *out, const CgsValues *values)
{
  const CgsImageInfo in = override_range (*tagged, values->input_range);
  const CgsFormat *format = &in.format;
  const bool own_luma = format->model == CGS_MODEL_GRAY ||
      (format->model == CGS_MODEL_YUV && values->weights == CGS_WEIGHTS_AUTO &&
          !values->has_custom);
  const int bits = cgs_significant_bits (format, values);
  const Fractions fractions = get_fractions (values, &out->format);
  const Range to = get_range (out, out->format.component[0].depth);
  CgsLoader loader;
  Sums sums;

  if (!cgs_loader_find (&loader, format, own_luma))
    return false;
  memset (plan, 0, sizeof (*plan));
  plan->shape =
      values->background != CGS_BACKGROUND_NONE && fuses_alpha (format, &loader)
      ? CGS_ALPHA4
      : loader.shape;
  plan->in = loader.sample;
  plan->own_luma = own_luma;
  plan->out = store_of (&out->format);
  plan->swap_output = out->format.big_endian;

  sums = plan_sums (plan, &in, &loader, &fractions, bits);
  if (plan->shape == CGS_ALPHA4)
    plan_flattening (plan, format, &sums, bits, values->background);
  plan_level (plan, &sums, to, values);
  if (own_luma && bits == 8 && plan->out == CGS_U8)
    plan_rescale (plan, sums.range, to);
  plan->unchanged = format->model == CGS_MODEL_GRAY &&
      strcmp (format->name, out->format.name) == 0 &&
      sums.range.span == to.span && values->gain == 1 && values->offset == 0;
  return true;
}

CgsPlan
cgs_plan_with_store (const CgsPlan *loading, const CgsPlan *storing)
{
  CgsPlan plan = *loading;

  plan.scale = storing->scale;
  plan.offset = storing->offset;
  plan.out = storing->out;
  plan.swap_output = storing->swap_output;
  plan.extreme = plan.rescale.is_exact = false;
  return plan;
}
