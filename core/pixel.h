/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of one pixel, for the CPU and the GPU alike.
 *
 * The order of the float operations here is the contract between back ends:
 * it must be compiled without fused multiply-adds. Shapes and sample types are
 * constants at every call, so each switch folds away. */

#pragma once

#include "core/plan.h"

#include <string.h>

/* One frame's work. Strides are in bytes and may be negative. Nothing need be
 * aligned. */
typedef struct {
  struct {
    const uint8_t *data;
    ptrdiff_t stride;
  } in[CGS_MAX_PLANES];
  uint8_t *out;
  ptrdiff_t out_stride;
  int32_t width, height;
  int32_t chroma_rows;
  bool interlaced; /* odd and even rows belong to different fields */
  CgsPlan plan;
} CgsJob;

/* The input of one output row. */
typedef struct {
  /* A row of each plane. Bayer: this row, the one above and the one below. */
  const uint8_t *line[CGS_MAX_PLANES];
  int parity;
} CgsRow;

/* Neighbours are mirrored about the edge pixel. */
CGS_INLINE ptrdiff_t
cgs_before (ptrdiff_t i)
{
  return i > 0 ? i - 1 : 1;
}

CGS_INLINE ptrdiff_t
cgs_after (ptrdiff_t i, ptrdiff_t count)
{
  return i + 1 < count ? i + 1 : i - 1;
}

CGS_INLINE int32_t
cgs_chroma_row (const CgsJob *job, int32_t y)
{
  const int32_t of_field = (y >> 2) * 2 + (y & 1);

  if (!job->plan.half_height)
    return y;
  if (!job->interlaced)
    return y >> 1;
  if (of_field < job->chroma_rows)
    return of_field;
  /* The buffer lacks the bottom field's last chroma row. */
  return of_field >= 2 ? of_field - 2 : 0;
}

CGS_INLINE CgsRow
cgs_row (CgsShape shape, const CgsJob *job, int32_t y)
{
  CgsRow row = { { job->in[0].data + y * job->in[0].stride, NULL, NULL },
    y & 1 };

  if (shape == CGS_BAYER) {
    row.line[1] = job->in[0].data + cgs_before (y) * job->in[0].stride;
    row.line[2] =
        job->in[0].data + cgs_after (y, job->height) * job->in[0].stride;
  }
  for (int i = 1; i < cgs_shape_planes (shape); i++)
    row.line[i] = job->in[i].data + cgs_chroma_row (job, y) * job->in[i].stride;
  return row;
}

CGS_INLINE uint32_t
cgs_load_word (const uint8_t *line, ptrdiff_t i)
{
  uint32_t word;

  memcpy (&word, line + 4 * i, sizeof (word));
  return word;
}

CGS_INLINE int32_t
cgs_load_integer (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const uint8_t *line, ptrdiff_t i)
{
  uint16_t stored;
  uint32_t value;

  if (sample == CGS_U8)
    return line[i];

  memcpy (&stored, line + 2 * i, sizeof (stored));
  value = stored;
  /* A rotation, so that a shift of 8 reads big-endian gray. */
  if (shape == CGS_MONO)
    value = ((value | value << 16) >> plan->shift) & plan->mask;
  else if (shape == CGS_SEMIPLANAR)
    value >>= plan->shift;
  return (int32_t) (value < plan->limit ? value : plan->limit);
}

CGS_INLINE float
cgs_load (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const uint8_t *line, ptrdiff_t i, int32_t centre)
{
  float value;

  if (sample != CGS_F32)
    return (float) (cgs_load_integer (shape, sample, plan, line, i) - centre);
  memcpy (&value, line + 4 * i, sizeof (value));
  return value;
}

CGS_INLINE float
cgs_dot (const CgsPlan *plan, float a, float b, float c)
{
  return a * plan->weight[0] + b * plan->weight[1] + c * plan->weight[2];
}

CGS_INLINE float
cgs_sum_packed (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const uint8_t *line, ptrdiff_t x)
{
  const ptrdiff_t i = (shape == CGS_PACKED3 ? 3 : 4) * x;
  float sum;

  if (sample == CGS_U8) {
    return (float) (line[i] * plan->whole[0] + line[i + 1] * plan->whole[1] +
        line[i + 2] * plan->whole[2] +
        (shape == CGS_PACKED4 ? line[i + 3] * plan->whole[3] : 0));
  }
  sum = cgs_dot (plan, cgs_load (shape, sample, plan, line, i, 0),
      cgs_load (shape, sample, plan, line, i + 1, 0),
      cgs_load (shape, sample, plan, line, i + 2, 0));
  /* Integer alpha has weight 0, wherever it is. Float alpha comes last and may
   * be NaN, so it stays out of the sum. */
  if (shape == CGS_PACKED4 && sample == CGS_U16)
    sum += cgs_load (shape, sample, plan, line, i + 3, 0) * plan->weight[3];
  return sum;
}

CGS_INLINE float
cgs_field (uint32_t word, uint32_t position, uint32_t mask, int32_t centre)
{
  return (float) ((int32_t) ((word >> position) & mask) - centre);
}

CGS_INLINE float
cgs_sum_10 (const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const uint32_t word = cgs_load_word (line, x);

  return cgs_dot (plan, cgs_field (word, 0, 0x3ff, 0),
      cgs_field (word, 10, 0x3ff, 0), cgs_field (word, 20, 0x3ff, 0));
}

CGS_INLINE float
cgs_sum_422 (const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  const uint32_t word = cgs_load_word (line, x >> 1);

  return cgs_dot (plan,
      cgs_field (word, plan->position[0] + ((x & 1) ? 16 : 0), 0xff, 0),
      cgs_field (word, plan->position[1], 0xff, plan->centre),
      cgs_field (word, plan->position[2], 0xff, plan->centre));
}

CGS_INLINE float
cgs_sum_planes (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const CgsRow *row, ptrdiff_t x)
{
  const bool paired = shape == CGS_SEMIPLANAR;
  const ptrdiff_t i = shape == CGS_PLANAR ? x : (x >> 1) * (paired ? 2 : 1);

  return cgs_dot (plan, cgs_load (shape, sample, plan, row->line[0], x, 0),
      cgs_load (shape, sample, plan, row->line[1], i, plan->centre),
      cgs_load (shape, sample, plan, row->line[paired ? 1 : 2],
          paired ? i + 1 : i, plan->centre));
}

CGS_INLINE int32_t
cgs_bayer_column (
    CgsSample sample, const CgsPlan *plan, const CgsRow *row, ptrdiff_t x)
{
  return cgs_load_integer (CGS_BAYER, sample, plan, row->line[1], x) +
      cgs_load_integer (CGS_BAYER, sample, plan, row->line[2], x);
}

CGS_INLINE float
cgs_sum_bayer (CgsSample sample, const CgsPlan *plan, const CgsRow *row,
    ptrdiff_t left, ptrdiff_t x, ptrdiff_t right)
{
  const int32_t *taps = plan->bayer[row->parity][x & 1];
  const uint8_t *line = row->line[0];
  const int32_t own = cgs_load_integer (CGS_BAYER, sample, plan, line, x);
  const int32_t west = cgs_load_integer (CGS_BAYER, sample, plan, line, left);
  const int32_t east = cgs_load_integer (CGS_BAYER, sample, plan, line, right);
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
      return cgs_load (shape, sample, plan, row->line[0], x, 0);
    case CGS_PACKED3:
    case CGS_PACKED4:
      return cgs_sum_packed (shape, sample, plan, row->line[0], x);
    case CGS_PACKED10:
      return cgs_sum_10 (plan, row->line[0], x);
    case CGS_PACKED422:
      return cgs_sum_422 (plan, row->line[0], x);
    case CGS_BAYER:
      return cgs_sum_bayer (sample, plan, row, left, x, right);
    default:
      return cgs_sum_planes (shape, sample, plan, row, x);
  }
}

CGS_INLINE float
cgs_level (const CgsPlan *plan, float sum)
{
  return sum * plan->scale + plan->offset;
}

/* NaN fails the first comparison and becomes 0. */
CGS_INLINE uint32_t
cgs_saturate (float level, float white)
{
  const float positive = level > 0 ? level : 0;

  return (uint32_t) (int32_t) (positive < white ? positive : white);
}

CGS_INLINE void
cgs_store (CgsSample sample, const CgsPlan *plan, uint8_t *line, ptrdiff_t x,
    float sum)
{
  const float level = cgs_level (plan, sum);

  if (sample == CGS_U8) {
    line[x] = (uint8_t) cgs_saturate (level, 255);
  } else if (sample == CGS_U16) {
    const uint32_t value = cgs_saturate (level, 65535);
    const uint16_t stored =
        (uint16_t) ((value | value << 16) >> (plan->swap_output ? 8 : 0));

    memcpy (line + 2 * x, &stored, sizeof (stored));
  } else {
    memcpy (line + 4 * x, &level, sizeof (level));
  }
}

/* Converts any one pixel of a row, the first and the last included. */
CGS_INLINE void
cgs_convert_pixel (CgsShape shape, CgsSample in, CgsSample out,
    const CgsPlan *plan, const CgsRow *row, uint8_t *line, ptrdiff_t x,
    ptrdiff_t width)
{
  cgs_store (out, plan, line, x,
      cgs_sum (shape, in, plan, row, cgs_before (x), x, cgs_after (x, width)));
}
