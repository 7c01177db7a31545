/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/tone.h"

size_t
cgs_tone_scratch (const CgsJob *job)
{
  return 3 * sizeof (float) * job->width;
}

static void
decode_row (const CgsTone *tone, float *restrict values, ptrdiff_t width)
{
  const CgsSegment *restrict table = tone->decode;
  const float weight[] = { tone->weight[0], tone->weight[1], tone->weight[2] };

  for (ptrdiff_t x = 0; x < tone->channels * width; x++)
    values[x] = cgs_decode_place (values[x]);
  for (ptrdiff_t x = 0; tone->channels == 1 && x < width; x++)
    values[x] = cgs_tone_add (table, weight[0], 0, 0, values[x]);
  for (ptrdiff_t x = 0; tone->channels == 3 && x < width; x++) {
    float sum = 0;

    CGS_UNROLL
    for (int i = 0; i < 3; i++)
      sum = cgs_tone_add (table, weight[i], i, sum, values[i * width + x]);
    values[x] = sum;
  }
}

static void
curve_row (const CgsSegment *restrict table, float to_curve,
    float *restrict values, ptrdiff_t width)
{
  for (ptrdiff_t x = 0; x < width; x++)
    values[x] = cgs_curve_place (to_curve, values[x]);
  for (ptrdiff_t x = 0; x < width; x++)
    values[x] = cgs_curve (table, values[x]);
}

/* With a byte of alpha, gray is finite and alpha lies from 0 to 1. So blending
 * gives what cgs_flatten () does, and has no branch to keep it from vectors. */
CGS_INLINE void
flatten_bytes (ptrdiff_t step, CgsAlpha alpha, const uint8_t *restrict row,
    float *restrict values, ptrdiff_t width)
{
  for (ptrdiff_t x = 0; x < width; x++)
    values[x] = cgs_blend (
        values[x], (float) row[x * step] * alpha.unit, alpha.background);
}

static void
flatten_row (CgsAlpha alpha, const CgsJob *job, int32_t y, float *values)
{
  const uint8_t *row =
      cgs_alpha_row (&alpha, job, y) + (ptrdiff_t) job->left * alpha.step;
  const ptrdiff_t width = job->width;

  if (alpha.sample == CGS_U8 && alpha.step == 1) {
    flatten_bytes (1, alpha, row, values, width);
  } else if (alpha.sample == CGS_U8) {
    flatten_bytes (alpha.step, alpha, row, values, width);
  } else {
    for (ptrdiff_t x = 0; x < width; x++)
      values[x] = cgs_flatten (
          values[x], cgs_load_alpha (&alpha, row, x), alpha.background);
  }
}

void
cgs_tone_run (const CgsJob *job, const CgsTone *tone, const CgsBand *band,
    CgsCpuFlags flags)
{
  const ptrdiff_t width = job->width;
  float *values = band->scratch;
  const CgsJob storing = cgs_storing_job (
      &tone->store, values, job->out, job->out_stride, job->width);
  const CgsDivision of_values = cgs_divide_rows (&storing, flags);
  const CgsDivision of_input = cgs_divide_rows (job, flags);
  CgsJob loading = *job;

  /* With a stride of 0, one row of floats serves as any. */
  loading.out_stride = 0;
  for (int32_t y = band->first; y < band->end; y++) {
    if (band->fetch)
      band->fetch (&loading, job->top + y, band->data);
    for (int i = 0; i < tone->channels; i++) {
      loading.plan = i == 0 ? job->plan : tone->others[i - 1];
      loading.out = (uint8_t *) (values + i * width);
      cgs_convert_row (&loading, &of_input, y);
    }
    if (tone->decode)
      decode_row (tone, values, width);
    if (tone->curve)
      curve_row (tone->curve, tone->to_curve, values, width);
    if (tone->alpha.step > 0)
      flatten_row (tone->alpha, &loading, job->top + y, values);
    for (ptrdiff_t x = 0; tone->to_fixed > 0 && x < width; x++)
      cgs_store_fixed (tone, job->out + y * job->out_stride, x, values[x]);
    if (tone->to_fixed == 0)
      cgs_convert_row (&storing, &of_values, y);
  }
}
