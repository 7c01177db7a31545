/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/band.h"

#include "cpu/rows.h"

size_t
cgs_band_scratch (const CgsJob *job)
{
  if (!cgs_job_resizes (job))
    return 0;
  return job->area.source_width * sizeof (CgsTotal) +
      job->width * sizeof (float);
}

static void
find_real_means (const CgsJob *job, const CgsField *field,
    const CgsTotal *columns, float *means)
{
  const CgsAxis *axis = &job->area.columns;

  for (int32_t x = 0; x < job->width; x++) {
    CgsSpan span = cgs_span (axis, x);
    double total = 0;

    for (const CgsTotal *column = columns + span.first; span.end > 0; column++)
      total += column->real * cgs_span_take (axis, &span);
    means[x] = cgs_mean_of_real (field, total);
  }
}

/* A pixel's total is the difference of two running totals of the row. They may
 * wrap around, which leaves the difference exact. It destroys @columns. */
static void
find_fixed_means (const CgsJob *job, const CgsField *shared, CgsTotal *columns,
    float *restrict means)
{
  const CgsAxis axis = job->area.columns;
  const CgsField field = *shared;
  const int32_t source_width = job->area.source_width, width = job->width;
  const uint32_t rest = axis.out_length % axis.in_length;
  uint64_t running = 0, before = 0;
  /* A pixel ends so far beyond the last column that it covers to the end. */
  ptrdiff_t last = -1;
  uint32_t beyond = 0;

#pragma GCC unroll 8
  for (int32_t i = 0; i < source_width; i++) {
    running += columns[i].fixed;
    columns[i].fixed = (int64_t) running;
  }
  for (int32_t x = 0; x < width; x++) {
    uint64_t through;

    last += axis.ratio;
    beyond += rest;
    if (beyond >= axis.in_length) {
      beyond -= axis.in_length;
      last++;
    }
    through = (uint64_t) columns[last].fixed * axis.in_length;
    if (beyond > 0)
      through +=
          ((uint64_t) columns[last + 1].fixed - columns[last].fixed) * beyond;
    means[x] = cgs_mean_of_fixed (&field, (int64_t) (through - before));
    before = through;
  }
}

CgsJob
cgs_storing_job (const CgsPlan *store, const float *values, uint8_t *out,
    ptrdiff_t out_stride, int32_t width)
{
  CgsJob storing = { .in = { { .data = (const uint8_t *) values } },
    .out_stride = out_stride,
    .in_width = width,
    .in_height = 1,
    .width = width,
    .plan = *store };

  storing.out = out;
  storing.plan.shape = CGS_MONO;
  storing.plan.in = CGS_F32;
  storing.plan.stretch.is_exact = false;
  return storing;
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
resize_rows (const CgsBand *band, CgsJob *job, CgsCpuFlags flags)
{
  CgsTotal *columns = band->scratch;
  float *means = (float *) (columns + job->area.source_width);
  const CgsJob storing = cgs_storing_job (
      &job->plan, means, job->out, job->out_stride, job->width);
  const CgsDivision of_source = cgs_divide_rows (job, flags);
  const CgsDivision of_means = cgs_divide_rows (&storing, flags);

  for (int32_t y = band->first; y < band->end; y++) {
    const CgsField *field = cgs_field_of (job, y);
    CgsSpan span = cgs_span (&field->rows, y >> job->interlaced);

    memset (columns, 0, job->area.source_width * sizeof (*columns));
    while (span.end > 0) {
      /* Only one row at a time can be fetched. */
      const CgsStack stack =
          take_stack (job, y, &span, band->fetch ? 1 : CGS_MAX_STACK);

      if (band->fetch)
        band->fetch (job, stack.y, band->data);
      cgs_add_rows (job, &of_source, stack, columns);
    }
    if (cgs_is_float (job->plan.in))
      find_real_means (job, field, columns, means);
    else
      find_fixed_means (job, field, columns, means);
    cgs_convert_row (&storing, &of_means, y);
  }
}

static void
convert_rows (const CgsBand *band, CgsJob *job, CgsCpuFlags flags)
{
  const CgsDivision division = cgs_divide_rows (job, flags);

  for (int32_t y = band->first; y < band->end; y++) {
    if (band->fetch)
      band->fetch (job, job->top + y, band->data);
    cgs_convert_row (job, &division, y);
  }
}

void
cgs_band_convert (const CgsBand *band, const CgsJob *job, CgsCpuFlags flags)
{
  CgsJob own = *job;

  if (cgs_job_resizes (job))
    resize_rows (band, &own, flags);
  else
    convert_rows (band, &own, flags);
}
