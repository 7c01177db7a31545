/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of one pixel, for the CPU and the GPU alike.
 *
 * The order of the float operations here is the contract between back ends:
 * it must be compiled without fused multiply-adds. Shapes and sample types are
 * constants at every call, so each switch folds away. */

#pragma once

#include "core/half.h"
#include "core/job.h"

CGS_INLINE uint32_t
cgs_load_u32 (const uint8_t *line, ptrdiff_t i)
{
  uint32_t bits;

  memcpy (&bits, line + 4 * i, sizeof (bits));
  return bits;
}

/* @bits holds the two bytes of @place, and anything above them. */
CGS_INLINE uint32_t
cgs_unpack (const CgsPlan *plan, CgsPackedSample place, uint32_t bits)
{
  return (bits & plan->kept_bits) | (bits * place.factor & plan->moved_bits);
}

CGS_INLINE uint32_t
cgs_load_packed (
    CgsSample sample, const CgsPlan *plan, const uint8_t *line, ptrdiff_t i)
{
  const int count = cgs_macropixel_samples (sample);
  const CgsPackedSample place = plan->packed[i & (count - 1)];
  /* The shift rounds down, also for the column left of a run. */
  const uint8_t *macropixel = line + (i >> count / 2) * (count + 1);

  return cgs_unpack (plan, place,
      macropixel[place.bytes >> 4] << 8 | macropixel[place.bytes & 15]);
}

/* Sample @i of a line. A kernel's registers each hold a finished sample,
 * as CGS_U32. */
CGS_INLINE int32_t
cgs_load_integer (
    CgsSample sample, const CgsPlan *plan, const uint8_t *line, ptrdiff_t i)
{
  uint16_t value;

  if (sample == CGS_U8)
    return line[i];
  if (sample == CGS_U32)
    return (int32_t) cgs_load_u32 (line, i);
  if (cgs_macropixel_samples (sample) > 1)
    return (int32_t) cgs_load_packed (sample, plan, line, i);

  memcpy (&value, line + 2 * i, sizeof (value));
  value = (uint16_t) (value >> (plan->rotation & 15) |
      value << (-plan->rotation & 15));
  value &= (uint16_t) plan->mask;
  return value < (uint16_t) plan->limit ? value : (uint16_t) plan->limit;
}

CGS_INLINE float
cgs_load (CgsSample sample, const CgsPlan *plan, const uint8_t *line,
    ptrdiff_t i, int32_t centre)
{
  uint16_t half;
  float value;

  if (!cgs_is_float (sample))
    return (float) (cgs_load_integer (sample, plan, line, i) - centre);
  if (sample != CGS_F32) {
    memcpy (&half, line + 2 * i, sizeof (half));
    return sample == CGS_F16 ? cgs_half_to_float (half)
                             : cgs_bits_float ((uint32_t) half << 16);
  }
  memcpy (&value, line + 4 * i, sizeof (value));
  return value;
}

CGS_INLINE float
cgs_dot (const CgsPlan *plan, float a, float b, float c)
{
  return a * plan->weight[0] + b * plan->weight[1] + c * plan->weight[2];
}

CGS_INLINE int32_t
cgs_sum_bytes (
    CgsShape shape, const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const ptrdiff_t i = (shape == CGS_PACKED3 ? 3 : 4) * x;

  return line[i] * plan->whole[0] + line[i + 1] * plan->whole[1] +
      line[i + 2] * plan->whole[2] +
      (cgs_has_four_samples (shape) ? line[i + 3] * plan->whole[3] : 0);
}

CGS_INLINE float
cgs_sum_packed (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const uint8_t *line, ptrdiff_t x)
{
  const ptrdiff_t i = (shape == CGS_PACKED3 ? 3 : 4) * x;
  float sum;

  if (sample == CGS_U8)
    return (float) cgs_sum_bytes (shape, plan, line, x);
  sum = cgs_dot (plan, cgs_load (sample, plan, line, i, plan->centre[0]),
      cgs_load (sample, plan, line, i + 1, plan->centre[1]),
      cgs_load (sample, plan, line, i + 2, plan->centre[2]));
  /* Integer alpha has weight 0, wherever it is. Float alpha comes last and may
   * be NaN, so it stays out of the sum. */
  if (cgs_has_four_samples (shape) && !cgs_is_float (sample)) {
    sum +=
        cgs_load (sample, plan, line, i + 3, plan->centre[3]) * plan->weight[3];
  }
  return sum;
}

/* An @alpha of 1 leaves a finite gray exactly as it is. */
CGS_INLINE float
cgs_blend (float gray, float alpha, float background)
{
  return gray * alpha + background * (1 - alpha);
}

/* This takes any floats. An alpha of NaN counts as opaque. */
CGS_INLINE float
cgs_flatten (float gray, float alpha, float background)
{
  const float shown = alpha < 1 ? cgs_blend (gray, alpha, background) : gray;

  return alpha <= 0 ? background : shown;
}

CGS_INLINE float
cgs_sum_flattened (
    CgsSample sample, const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const CgsFlattening *how = &plan->flattening;
  const float sum = cgs_sum_packed (CGS_ALPHA4, sample, plan, line, x);
  /* A kernel cannot index its registers by a value that is known only at run
   * time. Float alpha always comes last. */
  const float first = cgs_load (sample, plan, line, 4 * x, 0);
  const float last = cgs_load (sample, plan, line, 4 * x + 3, 0);

  if (cgs_is_float (sample))
    return cgs_flatten (sum, last, how->background);
  return cgs_blend (
      sum, (how->first ? first : last) * how->unit, how->background);
}

CGS_INLINE float
cgs_bit_field (uint32_t bits, uint32_t position, uint32_t mask, int32_t centre)
{
  return (float) ((int32_t) ((bits >> position) & mask) - centre);
}

CGS_INLINE float
cgs_sum_fields (const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const uint32_t bits = cgs_load_u32 (line, x);

  return cgs_dot (plan,
      cgs_bit_field (
          bits, plan->position[0], plan->field_mask[0], plan->centre[0]),
      cgs_bit_field (
          bits, plan->position[1], plan->field_mask[1], plan->centre[1]),
      cgs_bit_field (
          bits, plan->position[2], plan->field_mask[2], plan->centre[2]));
}

CGS_INLINE float
cgs_sum_422_bytes (const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const uint32_t bits = cgs_load_u32 (line, x >> 1);

  return cgs_dot (plan,
      cgs_bit_field (bits, plan->position[0] + ((x & 1) ? 16 : 0), 0xff, 0),
      cgs_bit_field (bits, plan->position[1], 0xff, plan->centre[1]),
      cgs_bit_field (bits, plan->position[2], 0xff, plan->centre[2]));
}

/* Sample 2 @pair, or the next. It loads both, since a kernel cannot index its
 * registers by a value that is known only at run time. */
CGS_INLINE float
cgs_load_either (CgsSample sample, const CgsPlan *plan, const uint8_t *line,
    ptrdiff_t pair, bool next, int32_t centre)
{
  const int32_t first = cgs_load_integer (sample, plan, line, 2 * pair);
  const int32_t second = cgs_load_integer (sample, plan, line, 2 * pair + 1);

  return (float) ((next ? second : first) - centre);
}

CGS_INLINE float
cgs_sum_422_words (
    CgsSample sample, const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const bool luma_first = plan->position[0] == 0;

  return cgs_dot (plan, cgs_load_either (sample, plan, line, x, !luma_first, 0),
      cgs_load_either (sample, plan, line, x & ~1, luma_first, plan->centre[1]),
      cgs_load_either (sample, plan, line, x | 1, luma_first, plan->centre[2]));
}

CGS_INLINE float
cgs_load_v210 (const uint8_t *line, uint32_t i, int32_t centre)
{
  return cgs_bit_field (cgs_load_u32 (line, i / 3), i % 3 * 10, 0x3ff, centre);
}

/* The samples come as U, Y, V, Y. */
CGS_INLINE float
cgs_sum_v210 (const CgsPlan *plan, const uint8_t *line, uint32_t x)
{
  return cgs_dot (plan, cgs_load_v210 (line, 2 * x + 1, 0),
      cgs_load_v210 (line, x / 2 * 4, plan->centre[1]),
      cgs_load_v210 (line, x / 2 * 4 + 2, plan->centre[2]));
}

CGS_INLINE float
cgs_sum_planes (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const CgsRow *row, ptrdiff_t x)
{
  const bool paired = cgs_shape_planes (shape) == 2;
  const bool full = shape == CGS_PLANAR || shape == CGS_SEMIPLANAR_FULL;
  const ptrdiff_t i = (full ? x : x >> 1) * (paired ? 2 : 1);

  return cgs_dot (plan, cgs_load (sample, plan, row->line[0], x, 0),
      cgs_load (sample, plan, row->line[1], i, plan->centre[1]),
      cgs_load (sample, plan, row->line[paired ? 1 : 2], paired ? i + 1 : i,
          plan->centre[2]));
}

CGS_INLINE int32_t
cgs_bayer_column (
    CgsSample sample, const CgsPlan *plan, const CgsRow *row, ptrdiff_t x)
{
  return cgs_load_integer (sample, plan, row->line[1], x) +
      cgs_load_integer (sample, plan, row->line[2], x);
}

CGS_INLINE float
cgs_sum_bayer (CgsSample sample, const CgsPlan *plan, const CgsRow *row,
    ptrdiff_t left, ptrdiff_t x, ptrdiff_t right)
{
  const int32_t *taps = plan->bayer[row->parity][x & 1];
  const uint8_t *line = row->line[0];
  const int32_t own = cgs_load_integer (sample, plan, line, x);
  const int32_t west = cgs_load_integer (sample, plan, line, left);
  const int32_t east = cgs_load_integer (sample, plan, line, right);
  const int32_t vertical = cgs_bayer_column (sample, plan, row, x);
  const int32_t west_pair = cgs_bayer_column (sample, plan, row, left);
  const int32_t east_pair = cgs_bayer_column (sample, plan, row, right);

  if (sample == CGS_U8) {
    return (float) (own * taps[0] + (west + east) * taps[1] +
        vertical * taps[2] + (west_pair + east_pair) * taps[3]);
  }
  /* Adding as floats is exact here, and lets neighbours share conversions. */
  return (float) own * (float) taps[0] +
      ((float) west + (float) east) * (float) taps[1] +
      (float) vertical * (float) taps[2] +
      ((float) west_pair + (float) east_pair) * (float) taps[3];
}

/* The weighted sum of pixel @x. Only Bayer reads columns @left and @right. */
CGS_INLINE float
cgs_sum (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const CgsRow *row, ptrdiff_t left, ptrdiff_t x, ptrdiff_t right)
{
  switch (shape) {
    case CGS_MONO:
      return cgs_load (sample, plan, row->line[0], x, 0);
    case CGS_PACKED3:
    case CGS_PACKED4:
      return cgs_sum_packed (shape, sample, plan, row->line[0], x);
    case CGS_ALPHA4:
      return cgs_sum_flattened (sample, plan, row->line[0], x);
    case CGS_FIELDS:
      return cgs_sum_fields (plan, row->line[0], x);
    case CGS_PACKED422:
      return sample == CGS_U8
          ? cgs_sum_422_bytes (plan, row->line[0], x)
          : cgs_sum_422_words (sample, plan, row->line[0], x);
    case CGS_V210:
      return cgs_sum_v210 (plan, row->line[0], (uint32_t) x);
    case CGS_BAYER:
      return cgs_sum_bayer (sample, plan, row, left, x, right);
    default:
      return cgs_sum_planes (shape, sample, plan, row, x);
  }
}

CGS_INLINE uint32_t
cgs_colour (float level)
{
  return cgs_saturate (level, 255) * 0x010101 | 0xff000000;
}

CGS_INLINE void
cgs_store_level (CgsSample sample, const CgsPlan *plan, uint8_t *line,
    ptrdiff_t x, float level)
{
  if (sample == CGS_U8) {
    line[x] = (uint8_t) cgs_saturate (level, 255);
  } else if (sample == CGS_U16) {
    const uint32_t value = cgs_saturate (level, 65535);
    const uint16_t stored =
        (uint16_t) ((value | value << 16) >> (plan->swap_output ? 8 : 0));

    memcpy (line + 2 * x, &stored, sizeof (stored));
  } else if (sample == CGS_F16 || sample == CGS_BF16) {
    const uint16_t half = sample == CGS_F16
        ? cgs_float_to_half (level)
        : (uint16_t) (cgs_round_to_bfloat (level) >> 16);

    memcpy (line + 2 * x, &half, sizeof (half));
  } else if (sample == CGS_U32) {
    const uint32_t colour = cgs_colour (level);

    memcpy (line + 4 * x, &colour, sizeof (colour));
  } else {
    memcpy (line + 4 * x, &level, sizeof (level));
  }
}

CGS_INLINE void
cgs_store (CgsSample sample, const CgsPlan *plan, uint8_t *line, ptrdiff_t x,
    float sum)
{
  cgs_store_level (sample, plan, line, x, cgs_level (plan, sum));
}

/* Converts any one pixel of a row, the first and the last included. @x is its
 * column in the input, and @line is the output row. */
CGS_INLINE void
cgs_convert_pixel (CgsShape shape, CgsSample in, CgsSample out,
    const CgsJob *job, const CgsRow *row, uint8_t *line, ptrdiff_t x)
{
  cgs_store (out, &job->plan, line, x - job->left,
      cgs_sum (shape, in, &job->plan, row, cgs_before (x), x,
          cgs_after (x, job->in_width)));
}
