/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/rows.h"

#include "cpu/portable.h"

/* Rows are joined only while the index of a sample fits 32 bits with ease. */
#define MAX_JOINED_PIXELS (1 << 24)

/* How many pixels past a group a vector loader may read. */
static ptrdiff_t
reach_of (const CgsPlan *plan)
{
  if (plan->shape == CGS_BAYER)
    return cgs_macropixel_samples (plan->in);
  /* These load 16 bytes for eight samples that take fewer. */
  if (plan->in == CGS_QUADS)
    return 5;
  if (plan->in == CGS_PAIRS)
    return 3;
  /* This one loads a whole vector, and needs two thirds of it. */
  return plan->shape == CGS_V210 ? 8 : 0;
}

/* The part of @all that groups can take without reading outside @all. It is
 * empty if not even one group fits. */
static CgsColumns
inner_columns (const CgsJob *job, ptrdiff_t group, int parity, CgsColumns all)
{
  const CgsPlan *plan = &job->plan;
  const bool bayer = plan->shape == CGS_BAYER;
  /* A group starts where a period does, or in v210 at any pair of pixels. */
  const ptrdiff_t step =
      plan->shape == CGS_V210 ? 2 : cgs_period (plan->shape, plan->in);
  /* A group of 8-bit Bayer starts at a red or blue site. */
  const ptrdiff_t phase =
      bayer && plan->in == CGS_U8 ? plan->green_first ^ parity : 0;
  /* Divisions would take a tenth of the time of a small picture. */
  const ptrdiff_t first = step == 1
      ? all.first
      : (all.first + bayer - phase + step - 1) / step * step + phase;
  const ptrdiff_t width = all.end - reach_of (plan) - first;

  if (width < group)
    return (CgsColumns){ all.end, all.end };
  if (step == 1 && !cgs_job_resizes (job))
    return (CgsColumns){ first, first + width };
  /* The last group may convert a pixel again, but must not add it again. */
  return (CgsColumns){ first,
    first + width - width % (cgs_job_resizes (job) ? group : step) };
}

CgsDivision
cgs_divide_rows (const CgsJob *job, CgsCpuFlags flags)
{
  const ptrdiff_t end =
      job->left + (cgs_job_resizes (job) ? job->area.source_width : job->width);
  CgsDivision division = { cgs_cpu_loops (job, flags), { job->left, end },
    { { end, end }, { end, end } } };

  for (int parity = 0; division.loops && parity < 2; parity++) {
    division.inner[parity] =
        inner_columns (job, division.loops->group, parity, division.all);
  }
  return division;
}

CgsDivision
cgs_divide_strip (CgsDivision division, CgsColumns strip)
{
  division.all = strip;
  for (int parity = 0; division.loops && parity < 2; parity++) {
    const ptrdiff_t group = division.loops->group;
    CgsColumns *inner = &division.inner[parity];

    while (inner->first < inner->end && inner->first + group <= strip.first)
      inner->first += group;
    while (inner->first < inner->end && inner->end - group >= strip.end)
      inner->end -= group;
  }
  return division;
}

/* Converts what the vector loops leave of output row @y. */
CGS_INLINE void
convert_ends (const CgsJob *job, CgsColumns all, CgsColumns inner, int32_t y)
{
  uint8_t *line = job->out + y * job->out_stride;

  if (all.first < inner.first)
    cgs_portable_convert (
        job, job->top + y, (CgsColumns){ all.first, inner.first }, line);
  if (inner.end < all.end)
    cgs_portable_convert (
        job, job->top + y, (CgsColumns){ inner.end, all.end }, line);
}

void
cgs_convert_row (const CgsJob *job, const CgsDivision *division, int32_t y)
{
  const int32_t in_y = job->top + y;
  const CgsColumns all = division->all, inner = division->inner[in_y & 1];

  if (inner.first < inner.end)
    division->loops->convert (job, in_y, inner,
        job->out + y * job->out_stride +
            (inner.first - all.first) * cgs_sample_bytes (job->plan.out));
  convert_ends (job, all, inner, y);
}

void
cgs_convert_channels (
    const CgsJob *jobs, int count, const CgsDivision *division, int32_t y)
{
  const CgsColumns inner = division->inner[(jobs->top + y) & 1];
  const bool together =
      count == 3 && inner.first < inner.end && division->loops->convert_three;

  if (together)
    division->loops->convert_three (jobs, jobs->top + y, inner);
  for (int i = 0; i < count; i++) {
    if (together)
      convert_ends (&jobs[i], division->all, inner, y);
    else
      cgs_convert_row (&jobs[i], division, y);
  }
}

/* Whether each row goes straight on into the next, in input and output. */
static bool
rows_abut (const CgsJob *job)
{
  const CgsPlan *plan = &job->plan;

  return cgs_shape_lines (plan->shape) == 1 && job->left == 0 &&
      job->width % cgs_period (plan->shape, plan->in) == 0 &&
      job->in[0].stride ==
      cgs_row_bytes (plan->shape, plan->in, 0, job->width) &&
      job->out_stride == job->width * cgs_sample_bytes (plan->out);
}

void
cgs_convert_rows (const CgsBand *band, CgsJob job, CgsCpuFlags flags)
{
  const int64_t pixels = (int64_t) job.width * (band->end - band->first);
  int32_t end = band->end;
  CgsDivision division;

  /* As one long row, the band starts its loops once and has only two ends. */
  if (pixels > 0 && pixels <= MAX_JOINED_PIXELS && !band->fetch &&
      rows_abut (&job)) {
    job.width = job.in_width = (int32_t) pixels;
    end = band->first + 1;
  }
  division = cgs_divide_rows (&job, flags);
  for (int32_t y = band->first; y < end; y++) {
    if (band->fetch)
      band->fetch (&job, job.top + y, band->data);
    cgs_convert_row (&job, &division, y);
  }
}

static void
add_end (
    const CgsJob *job, const CgsStack *row, CgsColumns columns, double *totals)
{
  if (columns.first >= columns.end)
    return;
  for (int i = 0; i <= (row->carry != 0); i++, totals += row->carry) {
    if (row->starts || i > 0)
      memset (totals + (columns.first - job->left), 0,
          (columns.end - columns.first) * sizeof (*totals));
    cgs_portable_add (job, row->y, columns, (int32_t) row->weights[i], totals);
  }
}

void
cgs_add_rows (const CgsJob *job, const CgsDivision *division,
    const CgsStack *stack, double *totals)
{
  const bool at_once = cgs_sum_is_whole (job->plan.shape, job->plan.in);

  for (int32_t n = 0; n < stack->count; n++) {
    const int32_t y = stack->y + (n << job->interlaced);
    const CgsColumns all = division->all, inner = division->inner[y & 1];
    const CgsStack row = { y, 1, stack->weights + n, stack->starts && n == 0,
      n + 1 == stack->count ? stack->carry : 0 };

    if (inner.first < inner.end && (n == 0 || !at_once)) {
      division->loops->add (job, at_once ? stack : &row, inner,
          totals + (inner.first - job->left));
    }
    add_end (job, &row, (CgsColumns){ all.first, inner.first }, totals);
    add_end (job, &row, (CgsColumns){ inner.end, all.end }, totals);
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
  storing.plan.rescale.is_exact = false;
  return storing;
}
