/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which input pixels an output pixel covers when a job resizes, and by how
 * much. Lengths are whole numbers of a unit that divides both sizes of pixel,
 * so no weight is rounded.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include "core/plan.h"

/* The columns of a job, or the rows of one of its fields. */
typedef struct {
  uint32_t in_length, out_length; /* of one pixel */
  uint32_t ratio, ratio_fraction; /* their quotient, with 32 bits of fraction */
} CgsAxis;

/* A progressive frame has one field. */
typedef struct {
  CgsAxis rows;
  /* Turns the total of an output pixel into its mean, in two precisions. */
  double to_mean;
  float to_mean_float;
} CgsField;

/* All zeros if the job does not resize. */
typedef struct {
  int32_t source_width, source_height;
  CgsAxis columns;
  CgsField field[2];
  float to_fixed; /* the power of two that takes a sum to fixed point */
} CgsArea;

/* The input pixels that one output pixel covers along an axis. Each call of
 * cgs_span_take () removes the first. It is empty unless @end is positive. */
typedef struct {
  uint32_t first;
  int32_t start, end; /* as lengths from the start of the first pixel */
} CgsSpan;

/* The input pixel in which output pixel @i starts. It is exact for any @i up to
 * 2^15. */
CGS_INLINE uint32_t
cgs_axis_floor (const CgsAxis *axis, uint32_t i)
{
  return i * axis->ratio +
      (uint32_t) ((uint64_t) i * axis->ratio_fraction >> 32);
}

/* The number of input pixels that the first @n output pixels cover. */
CGS_INLINE uint32_t
cgs_axis_ceiling (const CgsAxis *axis, uint32_t n)
{
  const uint32_t whole = cgs_axis_floor (axis, n);

  return whole + (whole * axis->in_length != n * axis->out_length);
}

CGS_INLINE bool
cgs_axis_halves (const CgsAxis *axis)
{
  return axis->in_length == 1 && axis->out_length == 2;
}

CGS_INLINE CgsSpan
cgs_span (const CgsAxis *axis, uint32_t i)
{
  const uint32_t first = cgs_axis_floor (axis, i);
  const int32_t start =
      (int32_t) (i * axis->out_length - first * axis->in_length);
  const CgsSpan span = { first, start, start + (int32_t) axis->out_length };

  return span;
}

/* Takes the first pixel off a span that is not empty. Returns the length that
 * was covered of it, which is its weight and is never 0. */
CGS_INLINE int32_t
cgs_span_take (const CgsAxis *axis, CgsSpan *span)
{
  const int32_t length = (int32_t) axis->in_length;
  const int32_t weight =
      (span->end < length ? span->end : length) - span->start;

  span->first++;
  span->start = 0;
  span->end -= length;
  return weight;
}

/* Whether a loader's sums are integers, and so need no scaling to fixed
 * point. */
CGS_CONSTEXPR bool
cgs_sum_is_whole (CgsShape shape, CgsSample sample)
{
  return shape == CGS_MONO ? !cgs_is_float (sample)
                           : sample == CGS_U8 &&
          (shape == CGS_PACKED3 || cgs_has_four_samples (shape));
}

#ifndef __CUDACC__
typedef struct {
  int32_t width, height;
} CgsSize;

/* Whether @out is no larger than @source, and has a row for each field. */
bool cgs_area_is_possible (CgsSize source, CgsSize out, bool interlaced);

/* The size that a first pass shrinks to. It is @out unless that has so few
 * pixels along a side that they would leave most threads idle. Then it is a
 * multiple of @out, and a second pass takes the means of its means. */
CgsSize cgs_area_first_size (CgsSize source, CgsSize out, bool interlaced);

/* The rows that a tone step writes when it decodes @source rows, and the pass
 * after it shrinks them to @out. That is @source, or a multiple of @out if the
 * tone step takes means itself, which saves writing and reading every pixel as
 * a float. */
int32_t cgs_area_decoded_rows (int32_t source, int32_t out);

/* The largest power of two by which an integer loader's sums, and @other, can
 * be multiplied and still fit the fixed point. */
float cgs_fixed_factor (const CgsPlan *plan, float other);

/* The sizes must pass cgs_area_is_possible (). If they are equal, the area is
 * all zeros. */
CgsArea cgs_area (
    const CgsPlan *plan, CgsSize source, CgsSize out, bool interlaced);

/* The rows of @source that the first @rows of @out cover. */
int32_t cgs_area_rows_covered (
    CgsSize source, CgsSize out, bool interlaced, int32_t rows);
#endif
