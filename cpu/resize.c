/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The two steps of core/mean.h, a row at a time. The total of a column is a
 * double, which holds every total in fixed point exactly. */

#include "cpu/resize.h"

#include "cpu/rows.h"

/* The bits of a whole sum, of any sum in fixed point, and of a double. */
#define WHOLE_BITS 25
#define FIXED_BITS 30
#define DOUBLE_BITS 53

static int32_t
round_up (int32_t count)
{
  return (count + CGS_QUAD - 1) / CGS_QUAD * CGS_QUAD;
}

/* A pixel may cover a part of a column at either end. */
static int32_t
taps_of (const CgsAxis *axis)
{
  return round_up ((int32_t) axis->ratio + (axis->in_length > 1 ? 2 : 0));
}

size_t
cgs_resize_scratch (const CgsJob *job)
{
  const size_t taps = taps_of (&job->area.columns);

  return (job->area.source_width + taps) * sizeof (double) +
      round_up (job->width) * (sizeof (int32_t) + (1 + taps) * sizeof (float));
}

/* Whether doubles hold the totals of whole pixels exactly too, so that the
 * columns can be added in any order. */
static bool
adds_exactly (const CgsJob *job)
{
  const CgsArea *area = &job->area;
  const int bits = cgs_sum_is_whole (job->plan.shape, job->plan.in)
      ? WHOLE_BITS
      : FIXED_BITS;

  return !cgs_is_float (job->plan.in) &&
      (uint64_t) area->columns.out_length * area->field[0].rows.out_length <= 1U
          << (DOUBLE_BITS - bits) &&
      (uint64_t) area->columns.out_length * area->field[1].rows.out_length <= 1U
          << (DOUBLE_BITS - bits);
}

static CgsFilter
make_filter (const CgsJob *job, int32_t *first)
{
  const CgsAxis *axis = &job->area.columns;
  const ptrdiff_t width = round_up (job->width), taps = taps_of (axis);
  float *weights = (float *) (first + width);

  memset (first, 0, width * (sizeof (*first) + taps * sizeof (*weights)));
  for (int32_t x = 0; x < job->width; x++) {
    CgsSpan span = cgs_span (axis, x);

    first[x] = (int32_t) span.first;
    for (float *weight = weights + x * taps; span.end > 0; weight++)
      *weight = (float) cgs_span_take (axis, &span);
  }
  return (CgsFilter){ width, taps, first, weights };
}

/* Serves every job, a column at a time. */
static void
find_means (const CgsJob *job, const CgsField *field, const double *columns,
    float *means)
{
  const CgsAxis axis = job->area.columns;
  const bool is_real = cgs_is_float (job->plan.in);

  for (int32_t x = 0; x < job->width; x++) {
    CgsSpan span = cgs_span (&axis, x);
    const double *column = columns + span.first;
    int64_t fixed = 0;
    double real = 0;

    while (is_real && span.end > 0)
      real += *column++ * cgs_span_take (&axis, &span);
    while (span.end > 0)
      fixed += (int64_t) *column++ * cgs_span_take (&axis, &span);
    means[x] = is_real ? cgs_mean_of_real (field, real)
                       : cgs_mean_of_fixed (field, fixed);
  }
}

/* Takes up to @most rows off the span of output row @y. */
static CgsStack
take_stack (const CgsJob *job, int32_t y, CgsSpan *span, int32_t most)
{
  const CgsAxis *axis = &cgs_field_of (job, y)->rows;
  CgsStack stack = { .y = cgs_field_row (job, y, span->first), .count = 1 };

  stack.weight = cgs_span_take (axis, span);
  for (CgsSpan rest = *span; stack.count < most && rest.end > 0 &&
       cgs_span_take (axis, &rest) == stack.weight;
       stack.count++)
    *span = rest;
  return stack;
}

static void
total_columns (const CgsBand *band, CgsJob *job, const CgsDivision *division,
    int32_t y, double *columns)
{
  CgsSpan span = cgs_span (&cgs_field_of (job, y)->rows, y >> job->interlaced);

  for (bool starts = true; span.end > 0; starts = false) {
    /* Only one row at a time can be fetched. */
    CgsStack stack =
        take_stack (job, y, &span, band->fetch ? 1 : CGS_MAX_STACK);

    stack.starts = starts;
    if (band->fetch)
      band->fetch (job, stack.y, band->data);
    cgs_add_rows (job, division, stack, columns);
  }
}

static void
shrink_rows (const CgsBand *band, CgsJob *job, const CgsDivision *of_source,
    CgsCpuFlags flags)
{
  const ptrdiff_t taps = taps_of (&job->area.columns);
  const CgsLoops *loops = adds_exactly (job) ? of_source->loops : NULL;
  double *columns = band->scratch;
  float *means = (float *) (columns + job->area.source_width + taps);
  const CgsFilter filter = loops
      ? make_filter (job, (int32_t *) (means + round_up (job->width)))
      : (CgsFilter){ 0 };
  const CgsJob storing = cgs_storing_job (
      &job->plan, means, job->out, job->out_stride, job->width);
  const CgsDivision of_means = cgs_divide_rows (&storing, flags);

  /* The last pixels' taps reach past the source, with a weight of 0. */
  memset (columns + job->area.source_width, 0, taps * sizeof (*columns));
  for (int32_t y = band->first; y < band->end; y++) {
    const CgsField *field = cgs_field_of (job, y);

    total_columns (band, job, of_source, y, columns);
    if (loops)
      loops->filter (&filter, columns, field->to_mean_float, means);
    else
      find_means (job, field, columns, means);
    cgs_convert_row (&storing, &of_means, y);
  }
}

static bool
can_halve (const CgsJob *job, const CgsLoops *loops)
{
  return loops && loops->halve && job->width >= loops->batch &&
      cgs_axis_halves (&job->area.columns) &&
      cgs_axis_halves (&job->area.field[0].rows) &&
      cgs_axis_halves (&job->area.field[job->interlaced].rows);
}

void
cgs_resize_rows (const CgsBand *band, CgsJob *job, CgsCpuFlags flags)
{
  const CgsDivision division = cgs_divide_rows (job, flags);

  if (band->fetch || !can_halve (job, division.loops)) {
    shrink_rows (band, job, &division, flags);
    return;
  }
  for (int32_t y = band->first; y < band->end; y++)
    division.loops->halve (job, y);
}
