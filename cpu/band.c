/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/band.h"

#include "cpu/resize.h"
#include "cpu/rows.h"

size_t
cgs_band_scratch (const CgsJob *job)
{
  return cgs_job_resizes (job) ? cgs_resize_scratch (job) : 0;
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
    cgs_resize_rows (band, &own, flags);
  else
    convert_rows (band, &own, flags);
}
