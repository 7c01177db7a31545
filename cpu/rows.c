/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/rows.h"

CGS_INLINE void
convert_row (
    CgsShape shape, CgsSample in, CgsSample out, const CgsJob *job, int32_t y)
{
  /* Copies, so that the compiler knows that stores leave them alone. */
  const CgsPlan plan = job->plan;
  const CgsRow row = cgs_row (shape, job, y);
  const ptrdiff_t width = job->width;
  uint8_t *restrict line = job->out + y * job->out_stride;
  /* Pairs have a known parity, and those inside the row need no mirroring. */
  const ptrdiff_t first = shape == CGS_BAYER ? 1 : 0;
  const ptrdiff_t last = (width - first) / 2;

  for (ptrdiff_t pair = first; pair < last; pair++) {
    const ptrdiff_t x = 2 * pair;
    const float even = cgs_sum (shape, in, &plan, &row, x - 1, x, x + 1);
    const float odd = cgs_sum (shape, in, &plan, &row, x, x + 1, x + 2);

    cgs_store (out, &plan, line, x, even);
    cgs_store (out, &plan, line, x + 1, odd);
  }
  for (ptrdiff_t x = 0; x < 2 * first; x++)
    cgs_convert_pixel (shape, in, out, &plan, &row, line, x, width);
  for (ptrdiff_t x = 2 * last; x < width; x++)
    cgs_convert_pixel (shape, in, out, &plan, &row, line, x, width);
}

CGS_FOR_EACH_LOADER (CGS_DEFINE_ROWS)

static const CgsRowTable rows = { CGS_FOR_EACH_LOADER (CGS_LIST_ROWS) };

CgsCpuLevel
cgs_cpu_level (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2"))
    return CGS_CPU_AVX2;
#endif
  return CGS_CPU_PORTABLE;
}

CgsRowFunc
cgs_row_func (const CgsJob *job, CgsCpuLevel level)
{
  CgsRowFunc func = NULL;

#ifdef __x86_64__
  if (level >= CGS_CPU_AVX2)
    func = cgs_row_func_avx2 (job);
#endif
  return func ? func : rows[job->plan.shape][job->plan.in][job->plan.out];
}
