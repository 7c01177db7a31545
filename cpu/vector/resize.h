/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loops that resize, for the instruction sets that have doubles. */

#pragma once

#include "cpu/vector/loaders.h"
#include "cpu/vector/prefetch.h"
#include "cpu/vector/stores.h"

CGS_INLINE Doubles
load_doubles (const double *from)
{
  Doubles doubles;

  memcpy (&doubles, from, sizeof (doubles));
  return doubles;
}

/* The totals of a group's columns. */
typedef struct {
  Doubles part[PARTS][LANES];
} Totals;

CGS_INLINE Totals
load_totals (ptrdiff_t run, const double *from, bool starts)
{
  Totals totals = { 0 };

#pragma GCC unroll 8
  for (ptrdiff_t i = 0; i < (ptrdiff_t) PARTS * LANES; i++) {
    if (!starts)
      totals.part[i / LANES][i % LANES] =
          load_doubles (from + start_of (run, i / LANES) + i % LANES * run);
  }
  return totals;
}

CGS_INLINE void
store_totals (ptrdiff_t run, double *to, const Totals *totals)
{
#pragma GCC unroll 8
  for (ptrdiff_t i = 0; i < (ptrdiff_t) PARTS * LANES; i++) {
    const Doubles doubles = totals->part[i / LANES][i % LANES];

    memcpy (to + start_of (run, i / LANES) + i % LANES * run, &doubles,
        sizeof (doubles));
  }
}

/* Adds @sums, which are ints unless they are @real. If @next is not NULL, they
 * also start the totals there, with the second of the @weights. */
CGS_INLINE void
add_part (bool real, ptrdiff_t run, Totals *totals, ptrdiff_t part, Ints sums,
    const double *weights, double *next)
{
  const Doubles zero = { 0 };

#pragma GCC unroll 2
  for (int lane = 0; lane < LANES; lane++) {
    Doubles terms = real ? floats_to_doubles ((Floats) sums, lane)
                         : ints_to_doubles (sums, lane);

    totals->part[part][lane] =
        add_product (totals->part[part][lane], terms, weights[0] - zero);
    if (next) {
      terms = add_product (zero, terms, weights[1] - zero);
      memcpy (next + start_of (run, part) + lane * run, &terms, sizeof (terms));
    }
  }
}

/* The whole sums of the group that starts at @line, over @count rows. */
CGS_INLINE void
sum_rows (CgsShape shape, CgsSample in, const Source *source,
    const uint8_t *line, ptrdiff_t stride, int32_t count, Ints *sums)
{
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++)
    sums[i] = sum_whole (shape, in, source, line, 0, i);
  for (int32_t row = 1; row < count; row++) {
    line += stride;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < PARTS; i++)
      sums[i] += sum_whole (shape, in, source, line, 0, i);
  }
}

/* Integer sums of rows that have the same weight are added in 32 bits, and
 * weighted once. */
CGS_INLINE void
add_whole (CgsShape shape, CgsSample in, const CgsJob *job, CgsStack stack,
    CgsColumns columns, double *to)
{
  const ptrdiff_t stride = job->in[0].stride * (1 + job->interlaced);
  const ptrdiff_t run = run_of (shape, in), end = columns.end;
  const int32_t count = stack.count - (stack.carry != 0);
  int32_t alike[CGS_MAX_STACK]; /* the rows from each on that have its weight */
  double weights[CGS_MAX_STACK + 1];
  Source source;

  memcpy (
      weights, stack.weights, sizeof (double) * (stack.count + !!stack.carry));
  for (int32_t n = count - 1; n >= 0; n--)
    alike[n] =
        n + 1 < count && weights[n] == weights[n + 1] ? alike[n + 1] + 1 : 1;
  prepare (shape, in, job, stack.y, columns.first, &source);
  for (ptrdiff_t x = columns.first; x < end; x += GROUP, to += GROUP) {
    Totals totals = load_totals (run, to, stack.starts);
    const uint8_t *line = source.row.line[0] + cgs_row_bytes (shape, in, 0, x);

    for (ptrdiff_t n = 0; n < stack.count; n++)
      prefetch (shape, in, 0, line + n * stride, 0, stack.count * stride);
    for (int32_t n = 0; n < count; line += alike[n] * stride, n += alike[n]) {
      Ints sums[PARTS];

      sum_rows (shape, in, &source, line, stride, alike[n], sums);
#pragma GCC unroll 4
      for (ptrdiff_t i = 0; i < PARTS; i++)
        add_part (false, run, &totals, i, sums[i], weights + n, NULL);
    }
    if (stack.carry) {
#pragma GCC unroll 4
      for (ptrdiff_t i = 0; i < PARTS; i++)
        add_part (false, run, &totals, i,
            sum_whole (shape, in, &source, line, 0, i), weights + count,
            to + stack.carry);
    }
    store_totals (run, to, &totals);
  }
}

/* Adds one row, with the operations of core/mean.h. */
CGS_INLINE void
add_row (CgsShape shape, CgsSample in, const CgsJob *job, CgsStack stack,
    CgsColumns columns, double *to)
{
  const Floats to_fixed = sum_unit (shape, in) * job->area.to_fixed;
  const ptrdiff_t run = run_of (shape, in), end = columns.end;
  const double weights[] = { stack.weights[0], stack.weights[!!stack.carry] };
  Source source;

  prepare (shape, in, job, stack.y, columns.first, &source);
  start_at (shape, in, &source, columns.first);
  for (ptrdiff_t x = columns.first; x < end; x += GROUP, to += GROUP) {
    const Group sums = sum_group (shape, in, &source, x);
    Totals totals = load_totals (run, to, stack.starts);

    prefetch_row (shape, in, &source.row, x);
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < PARTS; i++) {
      add_part (cgs_is_float (in), run, &totals, i,
          cgs_is_float (in) ? (Ints) sums.part[i]
                            : to_ints (sums.part[i] * to_fixed),
          weights, stack.carry ? to + stack.carry : NULL);
    }
    store_totals (run, to, &totals);
  }
}

/* The weighted columns of two pixels, added up to a pair for each. */
CGS_INLINE Doubles
weigh_two (ptrdiff_t taps, const double *first, const double *second,
    const double *weights)
{
  Doubles a, b;

  if (taps == 2)
    return load_pairs (first, second) * load_doubles (weights);
  a = load_doubles (first) * load_doubles (weights);
  b = load_doubles (second) * load_doubles (weights + CGS_QUAD);
  for (ptrdiff_t tap = CGS_QUAD; tap < taps; tap += CGS_QUAD) {
    weights += (ptrdiff_t) CGS_QUAD * CGS_QUAD;
    a = add_product (a, load_doubles (first + tap), load_doubles (weights));
    b = add_product (
        b, load_doubles (second + tap), load_doubles (weights + CGS_QUAD));
  }
  return fold_to_pairs (a, b);
}

/* Loads limit this loop, so it finds each pixel's first column by adding a
 * step, and not in a table. The result is that of cgs_axis_floor (). */
CGS_INLINE void
filter_with (ptrdiff_t taps, const CgsFilter *filter, const double *columns,
    float to_mean, float *means)
{
  const uint64_t step =
      (uint64_t) filter->axis.ratio << 32 | filter->axis.ratio_fraction;
  const double *weights = filter->weights;
  const float *end = means + filter->width;

  for (uint64_t at = filter->first * step; means < end; means += CGS_QUAD) {
    const double *first[CGS_QUAD];

#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < CGS_QUAD; i++, at += step)
      first[i] = columns + (at >> 32);
    store_sums (means, weigh_two (taps, first[0], first[2], weights),
        weigh_two (taps, first[1], first[3], weights + (taps == 2 ? 4 : 8)),
        to_mean);
    weights += CGS_QUAD * taps;
  }
}

static void
filter_row (
    const CgsFilter *filter, const double *columns, float to_mean, float *means)
{
  if (filter->taps == 2)
    filter_with (2, filter, columns, to_mean, means);
  else if (filter->taps == 4)
    filter_with (4, filter, columns, to_mean, means);
  else
    filter_with (filter->taps, filter, columns, to_mean, means);
}

/* The totals of 2 by 2 pixels for the group at @x, which are two parts of an
 * output group. Their run is half the loader's, or else 4. */
CGS_INLINE void
halve_group (CgsShape shape, CgsSample in, const Source *source,
    const uint8_t *const *lines, ptrdiff_t x, Ints *totals)
{
  if (shape == CGS_MONO && in == CGS_U8) {
    const Bytes upper = load_vector (lines[0] + x),
                lower = load_vector (lines[1] + x);
    const Shorts sums = even_bytes (upper) + odd_bytes (upper) +
        even_bytes (lower) + odd_bytes (lower);

    totals[0] = widen (sums, false);
    totals[1] = widen (sums, true);
    return;
  }
#pragma GCC unroll 2
  for (ptrdiff_t i = 0; i < 2; i++) {
    Floats two[2];

#pragma GCC unroll 2
    for (ptrdiff_t j = 0; j < 2; j++)
      two[j] = (Floats) (sum_whole (shape, in, source, lines[0], x, 2 * i + j) +
          sum_whole (shape, in, source, lines[1], x, 2 * i + j));
    totals[i] = (Ints) MIX (two[0], two[1], 0, 2, 0, 2) +
        (Ints) MIX (two[0], two[1], 1, 3, 1, 3);
    if (run_of (shape, in) == 4)
      totals[i] = (Ints) collate ((Bytes) totals[i], 8);
  }
}

/* Halving goes from loads to stores in registers. It is so common, and so
 * cheap, that the totals of columns would take most of its time. */
CGS_INLINE void
halve (CgsShape shape, CgsSample in, const CgsJob *job, int32_t y)
{
  const int32_t in_y = cgs_field_row (job, y, 2 * (y >> job->interlaced));
  const ptrdiff_t stride = job->in[0].stride * (1 + job->interlaced);
  const ptrdiff_t size = cgs_sample_bytes (job->plan.out);
  const ptrdiff_t left = job->left, width = job->width;
  const float to_mean = job->area.field[0].to_mean_float;
  const uint8_t *upper = job->in[0].data + in_y * job->in[0].stride;
  const uint8_t *const lines[] = { upper, upper + stride };
  uint8_t *output = job->out + y * job->out_stride;
  Source source;

  prepare (shape, in, job, in_y, left, &source);
  for (ptrdiff_t next = 0; next < width; next += GROUP) {
    /* The last group may overlap the one before it. */
    const ptrdiff_t x = next + GROUP > width ? width - GROUP : next;
    Ints totals[PARTS];
    Group levels;

#pragma GCC unroll 2
    for (ptrdiff_t i = 0; i < 2; i++) {
      const ptrdiff_t in_x = left + 2 * x + i * GROUP;

      prefetch (shape, in, 0, lines[0], in_x, 2 * stride);
      prefetch (shape, in, 0, lines[1], in_x, 2 * stride);
      halve_group (shape, in, &source, lines, in_x, totals + 2 * i);
    }
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < PARTS; i++)
      levels.part[i] = to_floats (totals[i]) * to_mean * source.plan.scale +
          source.plan.offset;
    /* A mean is stored as a float is, whatever its size. */
    store_group (run_of (shape, in) == 16 ? 8 : 4, CGS_F32, &source.plan,
        output + x * size, levels);
  }
}

/* Packed samples are left out, since a group of those cannot start anywhere. */
#define HALVES(shape, in)                                                  \
  (CGS_##in <= CGS_U16 &&                                                  \
      (CGS_##shape == CGS_MONO ||                                          \
          (CGS_##in == CGS_U8 &&                                           \
              (CGS_##shape == CGS_PACKED3 || CGS_##shape == CGS_PACKED4 || \
                  CGS_##shape == CGS_ALPHA4))))

#define DEFINE_RESIZING(shape, in)                                          \
  static void add_##shape##_##in (const CgsJob *job, const CgsStack *stack, \
      CgsColumns columns, double *totals)                                   \
  {                                                                         \
    if (cgs_sum_is_whole (CGS_##shape, CGS_##in))                           \
      add_whole (CGS_##shape, CGS_##in, job, *stack, columns, totals);      \
    else                                                                    \
      add_row (CGS_##shape, CGS_##in, job, *stack, columns, totals);        \
  }                                                                         \
  static inline void halve_##shape##_##in (const CgsJob *job, int32_t y)    \
  {                                                                         \
    if (HALVES (shape, in))                                                 \
      halve (CGS_##shape, CGS_##in, job, y);                                \
  }
#define LIST_RESIZING(shape, in)  \
  add_##shape##_##in, filter_row, \
      HALVES (shape, in) ? halve_##shape##_##in : NULL
