/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/plan.h"

#include <string.h>

/* R, G and B weights as exact fractions. */
typedef struct {
  int rgb[3];
  int unit;
} Fractions;

/* The codes of black, and from black to white. */
typedef struct {
  double black, span;
} Range;

static const Fractions presets[] = {
  [CGS_WEIGHTS_AUTO] = { { 2989, 5870, 1140 }, 10000 },
  [CGS_WEIGHTS_NTSC] = { { 2989, 5870, 1140 }, 10000 },
  [CGS_WEIGHTS_BT601] = { { 2990, 5870, 1140 }, 10000 },
  [CGS_WEIGHTS_BT709] = { { 2126, 7152, 722 }, 10000 },
  [CGS_WEIGHTS_BT2020] = { { 2627, 6780, 593 }, 10000 },
  [CGS_WEIGHTS_OPENCV] = { { 9798, 19235, 3735 }, 32768 },
  [CGS_WEIGHTS_AVERAGE] = { { 4096, 4096, 4096 }, 12288 },
};

CgsSettings
cgs_settings_default (void)
{
  CgsSettings settings = { .weights = CGS_WEIGHTS_AUTO };

  memcpy (
      settings.custom, presets[CGS_WEIGHTS_NTSC].rgb, sizeof (settings.custom));
  return settings;
}

static Fractions
get_fractions (const CgsSettings *settings)
{
  const int *custom = settings->custom;

  if (settings->weights == CGS_WEIGHTS_CUSTOM)
    return (Fractions){ { custom[0], custom[1], custom[2] }, CGS_CUSTOM_UNIT };
  return presets[settings->weights];
}

static int
weight_of (const Fractions *fractions, char channel)
{
  static const char channels[] = "RGB";
  const char *found = strchr (channels, channel);

  return found ? fractions->rgb[found - channels] : 0;
}

static double
sum_of (const Fractions *fractions)
{
  return (double) (fractions->rgb[0] + fractions->rgb[1] + fractions->rgb[2]) /
      fractions->unit;
}

static Range
get_range (const CgsCoding *coding, int bits)
{
  if (coding->format->sample == CGS_F32)
    return (Range){ 0, 1 };
  if (coding->limited)
    return (Range){ 16 << (bits - 8), 219 << (bits - 8) };
  return (Range){ 0, (1 << bits) - 1 };
}

static int
significant_bits (const CgsFormat *format, const CgsSettings *settings)
{
  const bool adjustable = format->sample == CGS_U16 &&
      format->family != CGS_FAMILY_YUV && format->shape != CGS_PACKED10;

  return adjustable && settings->input_bits ? settings->input_bits
                                            : format->bits;
}

static void
plan_samples (CgsPlan *plan, const CgsFormat *format, int bits)
{
  plan->shape = format->shape;
  plan->in = format->sample;
  plan->half_height = format->flags & CGS_FORMAT_HALF_HEIGHT;
  if (format->sample != CGS_U16)
    return;

  plan->mask = 0xffff;
  plan->limit = (1U << bits) - 1;
  if (format->flags & CGS_FORMAT_BIG_ENDIAN) {
    plan->shift = 8;
  } else if (format->flags & CGS_FORMAT_HIGH_BITS) {
    plan->shift = 16 - bits;
    plan->mask = plan->limit;
  }
}

static uint8_t
first_bit (const CgsFormat *format, char channel)
{
  return (uint8_t) (8 * (strchr (format->order, channel) - format->order));
}

static void
plan_luma (CgsPlan *plan, const CgsFormat *format)
{
  plan->shape = CGS_MONO;
  /* Packed luma is one byte of a 16-bit sample. */
  if (format->shape == CGS_PACKED422) {
    plan->in = CGS_U16;
    plan->shift = first_bit (format, 'Y');
    plan->mask = plan->limit = 0xff;
  }
}

/* Folds the matrix from YUV to RGB into the weights, in units of a luma code.
 */
static void
plan_yuv (CgsPlan *plan, const CgsCoding *in, const Fractions *fractions)
{
  const CgsFormat *format = in->format;
  const double wr = (double) fractions->rgb[0] / fractions->unit;
  const double wg = (double) fractions->rgb[1] / fractions->unit;
  const double wb = (double) fractions->rgb[2] / fractions->unit;
  const double kg = 1 - in->kr - in->kb;
  const double gain = in->limited ? 219.0 / 224.0 : 1;
  const double u = gain * 2 * (1 - in->kb) * (wb - wg * in->kb / kg);
  const double v = gain * 2 * (1 - in->kr) * (wr - wg * in->kr / kg);
  const bool v_first = strcmp (format->order, "YVU") == 0;

  plan->weight[0] = (float) sum_of (fractions);
  plan->weight[1] = (float) (v_first ? v : u);
  plan->weight[2] = (float) (v_first ? u : v);
  plan->centre = 1 << (format->bits - 1);
  for (int i = 0; format->shape == CGS_PACKED422 && i < 3; i++)
    plan->position[i] = first_bit (format, "YUV"[i]);
}

/* Folds bilinear interpolation into the weights, times 4 to keep them whole. */
static void
plan_bayer (CgsPlan *plan, const char *cell, const Fractions *fractions)
{
  plan->green_first = cell[0] == 'G';
  for (int site = 0; site < 4; site++) {
    int32_t *taps = plan->bayer[site / 2][site % 2];
    const bool green = cell[site] == 'G';

    taps[0] = 4 * weight_of (fractions, cell[site]);
    taps[1] = (green ? 2 : 1) * weight_of (fractions, cell[site ^ 1]);
    taps[2] = (green ? 2 : 1) * weight_of (fractions, cell[site ^ 2]);
    taps[3] = green ? 0 : weight_of (fractions, cell[site ^ 3]);
  }
}

/* Returns what the weights have been multiplied by. */
static double
plan_rgb (CgsPlan *plan, const CgsFormat *format, const Fractions *fractions)
{
  const int divisor = format->sample == CGS_F32 ? fractions->unit : 1;

  if (format->family == CGS_FAMILY_BAYER) {
    plan_bayer (plan, format->order, fractions);
    return 4.0 * fractions->unit;
  }
  for (int i = 0; format->order[i]; i++) {
    plan->whole[i] = (int16_t) weight_of (fractions, format->order[i]);
    plan->weight[i] = (float) ((double) plan->whole[i] / divisor);
  }
  return (double) fractions->unit / divisor;
}

void
cgs_plan_init (CgsPlan *plan, const CgsCoding *in, const CgsCoding *out,
    const CgsSettings *settings)
{
  const CgsFormat *format = in->format;
  const bool yuv = format->family == CGS_FAMILY_YUV;
  const int bits = significant_bits (format, settings);
  const Fractions fractions = get_fractions (settings);
  const Range from = get_range (in, bits);
  const Range to = get_range (out, out->format->bits);
  double sum = sum_of (&fractions), unit = 1, offset;

  memset (plan, 0, sizeof (*plan));
  plan_samples (plan, format, bits);
  if (format->family == CGS_FAMILY_GRAY ||
      (yuv && settings->weights == CGS_WEIGHTS_AUTO)) {
    plan_luma (plan, format);
    sum = 1;
  } else if (yuv) {
    plan_yuv (plan, in, &fractions);
  } else {
    unit = plan_rgb (plan, format, &fractions);
  }

  plan->out = out->format->sample;
  plan->swap_output = out->format->flags & CGS_FORMAT_BIG_ENDIAN;
  plan->identity = format == out->format && !yuv && from.span == to.span;

  /* With whole weights, levels lie 1 / unit apart. Adding half that gap lifts
   * ties clear of the float rounding error, which below 256 is smaller, so
   * 8-bit RGB to GRAY8 is exact. */
  offset = to.black - sum * from.black * to.span / from.span;
  if (plan->out != CGS_F32)
    offset += 0.5 + (unit > 1 ? 0.5 / unit : 0);

  plan->scale = (float) (to.span / (from.span * unit));
  /* Only -0 leaves every float as it is when added. */
  plan->offset = offset == 0 ? -0.0F : (float) offset;
}
