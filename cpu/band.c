/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/band.h"

#include "cpu/resize.h"

/* Rows are joined only while the index of a sample fits 32 bits with ease. */
#define MAX_JOINED_PIXELS (1 << 24)

size_t
cgs_band_scratch (const CgsJob *job)
{
  return cgs_job_resizes (job) ? cgs_resize_scratch (job) : 0;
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

static void
convert_rows (const CgsBand *band, CgsJob *job, CgsCpuFlags flags)
{
  const int64_t pixels = (int64_t) job->width * (band->end - band->first);
  int32_t end = band->end;
  CgsDivision division;

  /* As one long row, the band starts its loops once and has only two ends. */
  if (pixels > 0 && pixels <= MAX_JOINED_PIXELS && !band->fetch &&
      rows_abut (job)) {
    job->width = job->in_width = (int32_t) pixels;
    end = band->first + 1;
  }
  division = cgs_divide_rows (job, flags);
  for (int32_t y = band->first; y < end; y++) {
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
    cgs_resize_rows (band, &own, flags);
  else
    convert_rows (band, &own, flags);
}
