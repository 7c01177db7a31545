/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A loader leaves its sums in a small array, and a store takes them from there.
 * So each is compiled once, rather than once for every pair. */

#include "cpu/portable.h"

/* The sums that are held at a time: a multiple of every period. */
#define MAX_SUMS 384
/* Fewer pixels than this do not repay the start of a vectorised loop. */
#define MIN_SUMS 8

typedef struct {
  float (*sum_pixel) (const CgsJob *job, int32_t y, ptrdiff_t x);
  /* This takes whole periods, and not the edge pixels of Bayer. */
  void (*sum_periods) (
      const CgsJob *job, int32_t y, CgsColumns columns, float *sums);
} Loader;

/* The sum of a pixel whose chroma has no weight, without reading that
 * chroma. */
CGS_INLINE float
luma_of (CgsShape shape, const CgsPlan *plan, const uint8_t *line, ptrdiff_t x)
{
  if (shape == CGS_V210)
    return cgs_load_v210 (line, 2 * x + 1, 0);
  return cgs_load (CGS_U16, plan, line + 2 * (ptrdiff_t) plan->position[0],
      x * (shape == CGS_PACKED4 ? 4 : 2), 0);
}

/* Within a period, the place of each pixel's samples is a constant. */
CGS_INLINE void
sum_periods (CgsShape shape, CgsSample in, bool only_luma, const CgsJob *job,
    int32_t y, CgsColumns columns, float *restrict sums)
{
  /* The compiler may load from a local copy ahead of a condition, which lets it
   * vectorise the loop. */
  const CgsPlan plan = job->plan;
  const CgsRow row = cgs_row (shape, job, y);
  const ptrdiff_t period = cgs_period (shape, in);
  const ptrdiff_t first = columns.first / period, end = columns.end / period;

  for (ptrdiff_t n = first; n < end; n++) {
    CgsRow part = row;

#pragma GCC unroll 3
    for (int i = 0; i < cgs_shape_lines (shape); i++)
      part.line[i] += n * cgs_row_bytes (shape, in, i, period);
#pragma GCC unroll 6
    for (ptrdiff_t x = 0; x < period; x++) {
      sums[(n - first) * period + x] = only_luma
          ? luma_of (shape, &plan, part.line[0], x)
          : cgs_sum (shape, in, &plan, &part, x - 1, x, x + 1);
    }
  }
}

#define DEFINE_LOADER(shape, in)                                              \
  static float pixel_##shape##_##in (                                         \
      const CgsJob *job, int32_t y, ptrdiff_t x)                              \
  {                                                                           \
    const CgsRow row = cgs_row (CGS_##shape, job, y);                         \
                                                                              \
    return cgs_sum (CGS_##shape, CGS_##in, &job->plan, &row, cgs_before (x),  \
        x, cgs_after (x, job->in_width));                                     \
  }                                                                           \
  static void periods_##shape##_##in (                                        \
      const CgsJob *job, int32_t y, CgsColumns columns, float *restrict sums) \
  {                                                                           \
    if (cgs_interleaves_luma (CGS_##shape, CGS_##in) && job->plan.own_luma)   \
      sum_periods (CGS_##shape, CGS_##in, true, job, y, columns, sums);       \
    else                                                                      \
      sum_periods (CGS_##shape, CGS_##in, false, job, y, columns, sums);      \
  }
#define LIST_LOADER(shape, in) \
  [CGS_##shape][CGS_##in] = { pixel_##shape##_##in, periods_##shape##_##in },

CGS_FOR_EACH_LOADER (DEFINE_LOADER)

static const Loader loaders[CGS_N_SHAPES][CGS_N_SAMPLES] = {
  CGS_FOR_EACH_LOADER (LIST_LOADER)
};

#define STORE_CASE(shape, in, out)                 \
  case CGS_##out:                                  \
    for (ptrdiff_t x = 0; x < count; x++)          \
      cgs_store (CGS_##out, plan, to, x, sums[x]); \
    break;

static void
store_sums (const CgsPlan *restrict plan, const float *restrict sums,
    ptrdiff_t count, uint8_t *restrict to)
{
  switch (plan->out) {
    CGS_FOR_EACH_STORE (STORE_CASE, , )
    default:
      break;
  }
}

/* Sums one or more of @columns, from the first on, and returns how many. */
CGS_INLINE ptrdiff_t
sum_some (
    const CgsJob *job, int32_t y, CgsColumns columns, float sums[MAX_SUMS])
{
  const CgsPlan *plan = &job->plan;
  const Loader *loader = &loaders[plan->shape][plan->in];
  /* Only single pixels mirror their neighbours at the ends of a Bayer row. */
  const int32_t margin = plan->shape == CGS_BAYER ? 1 : 0;
  const int32_t period = cgs_period (plan->shape, plan->in);
  const int32_t first = (int32_t) columns.first;
  int32_t count = (int32_t) columns.end - margin - first;

  if (count < MIN_SUMS || first < margin || first % period != 0) {
    sums[0] = loader->sum_pixel (job, y, first);
    return 1;
  }
  count = count < MAX_SUMS ? count - count % period : MAX_SUMS;
  loader->sum_periods (job, y, (CgsColumns){ first, first + count }, sums);
  return count;
}

void
cgs_portable_convert (
    const CgsJob *job, int32_t y, CgsColumns columns, uint8_t *line)
{
  const CgsPlan *plan = &job->plan;

  while (columns.first < columns.end) {
    float sums[MAX_SUMS];
    const ptrdiff_t x = columns.first - job->left;
    const ptrdiff_t count = sum_some (job, y, columns, sums);

    if (count == 1)
      cgs_store (plan->out, plan, line, x, sums[0]);
    else
      store_sums (plan, sums, count, line + x * cgs_sample_bytes (plan->out));
    columns.first += count;
  }
}

float
cgs_portable_level (const CgsJob *job, int32_t x, int32_t y)
{
  const CgsPlan *plan = &job->plan;

  return cgs_level (plan, loaders[plan->shape][plan->in].sum_pixel (job, y, x));
}

/* The sums of bytes stay integers, since a float would round the largest. */
CGS_INLINE void
add_bytes (CgsShape shape, const CgsJob *job, int32_t y, CgsColumns columns,
    int32_t weight, double *restrict totals)
{
  const CgsRow row = cgs_row (shape, job, y);

  for (ptrdiff_t x = columns.first; x < columns.end; x++) {
    totals[x - job->left] += (double) weight *
        cgs_fixed_sum (shape, CGS_U8, &job->plan, 1, &row, x, x, x);
  }
}

CGS_INLINE void
add_sums (const CgsJob *job, const float *sums, ptrdiff_t count, int32_t weight,
    double *restrict totals)
{
  if (cgs_is_float (job->plan.in)) {
    for (ptrdiff_t x = 0; x < count; x++)
      totals[x] += (double) sums[x] * weight;
  } else {
    for (ptrdiff_t x = 0; x < count; x++)
      totals[x] += (double) weight * (int32_t) (sums[x] * job->area.to_fixed);
  }
}

void
cgs_portable_add (const CgsJob *job, int32_t y, CgsColumns columns,
    int32_t weight, double *totals)
{
  const CgsPlan *plan = &job->plan;

  if (plan->in == CGS_U8 && plan->shape == CGS_MONO) {
    add_bytes (CGS_MONO, job, y, columns, weight, totals);
  } else if (plan->in == CGS_U8 && plan->shape == CGS_PACKED3) {
    add_bytes (CGS_PACKED3, job, y, columns, weight, totals);
  } else if (plan->in == CGS_U8 && plan->shape == CGS_PACKED4) {
    add_bytes (CGS_PACKED4, job, y, columns, weight, totals);
  } else if (plan->in == CGS_U8 && plan->shape == CGS_ALPHA4) {
    add_bytes (CGS_ALPHA4, job, y, columns, weight, totals);
  } else {
    while (columns.first < columns.end) {
      float sums[MAX_SUMS];
      const ptrdiff_t count = sum_some (job, y, columns, sums);

      add_sums (job, sums, count, weight, totals + (columns.first - job->left));
      columns.first += count;
    }
  }
}
