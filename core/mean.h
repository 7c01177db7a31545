/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of resizing, for the CPU and the GPU alike.
 *
 * An output row first has a total for each column of the source: the sums of
 * the pixels that it covers there, each times its row's weight. The total of an
 * output pixel is those of its columns, each times the column's weight.
 *
 * With integer samples, sums are in fixed point and totals are exact, so the
 * order of the additions is free. With float samples, totals are doubles and
 * the order is the contract between back ends: from 0, down each column and
 * then from left to right. */

#pragma once

#include "core/pixel.h"

/* The field that output row @y belongs to. */
CGS_INLINE const CgsField *
cgs_field_of (const CgsJob *job, int32_t y)
{
  return &job->area.field[y & job->interlaced];
}

/* The input row that is row @n of the source's field of output row @y. */
CGS_INLINE int32_t
cgs_field_row (const CgsJob *job, int32_t y, uint32_t n)
{
  return job->top + (y & job->interlaced) + (int32_t) (n << job->interlaced);
}

/* Flattens the whole sum of a pixel with 8-bit @alpha. */
CGS_INLINE int32_t
cgs_flatten_whole (const CgsFlattening *how, int32_t sum, uint32_t alpha)
{
  return alpha == UINT8_MAX ? sum
                            : (int32_t) cgs_blend ((float) sum,
                                  (float) alpha * how->unit, how->background);
}

/* What cgs_sum () gives for integer samples, in fixed point. */
CGS_INLINE int32_t
cgs_fixed_sum (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    float to_fixed, const CgsRow *row, ptrdiff_t left, ptrdiff_t x,
    ptrdiff_t right)
{
  if (shape == CGS_MONO)
    return cgs_load_integer (sample, plan, row->line[0], x);
  if (shape == CGS_ALPHA4 && sample == CGS_U8) {
    return cgs_flatten_whole (&plan->flattening,
        cgs_sum_bytes (shape, plan, row->line[0], x),
        row->line[0][4 * x + (plan->flattening.first ? 0 : 3)]);
  }
  if (cgs_sum_is_whole (shape, sample))
    return cgs_sum_bytes (shape, plan, row->line[0], x);
  return (
      int32_t) (cgs_sum (shape, sample, plan, row, left, x, right) * to_fixed);
}

/* A mean takes the place of a sum in cgs_store (). */
CGS_INLINE float
cgs_mean_of_fixed (const CgsField *field, int64_t total)
{
  return (float) total * field->to_mean_float;
}

CGS_INLINE float
cgs_mean_of_real (const CgsField *field, double total)
{
  return (float) (total * field->to_mean);
}
