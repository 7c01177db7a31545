/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loops of a CgsSet, which each instruction set instantiates. */

#pragma once

#include "cpu/vector/loaders.h"
#include "cpu/vector/prefetch.h"
#include "cpu/vector/stores.h"
#include "cpu/vector/tone.h"

CGS_INLINE Group
level_group (CgsShape shape, CgsSample in, Source *source, ptrdiff_t x)
{
  const Floats scale = sum_unit (shape, in) * source->plan.scale;
  Group levels = sum_group (shape, in, source, x);

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++)
    levels.part[i] = levels.part[i] * scale + source->plan.offset;
  return levels;
}

/* With @rescales, it uses the integer arithmetic of CgsRescale. */
CGS_INLINE void
convert (CgsShape shape, CgsSample in, bool rescales, const CgsJob *job,
    int32_t y, CgsColumns columns, uint8_t *output)
{
  const ptrdiff_t first = columns.first, last = columns.end - GROUP;
  const ptrdiff_t size = rescales ? 1 : cgs_sample_bytes (job->plan.out);
  Source source;

  prepare (shape, in, job, y, first, &source);
  /* If pixels are left over, a second round takes one overlapping group. */
  for (ptrdiff_t x = first;; x = last) {
    uint8_t *to = output + (x - first) * size;

    start_at (shape, in, &source, x);
    do {
      prefetch_row (shape, in, &source.row, x);
      if (rescales)
        rescale_group (in, &source, x, to);
      else
        store_group (run_of (shape, in), in, &source.plan, to,
            level_group (shape, in, &source, x));
      to += GROUP * size;
      x += GROUP;
    } while (x <= last);
    if (x == last + GROUP)
      break;
  }
}

/* The compiler unpacks the samples of a group once for all three jobs. */
CGS_INLINE void
convert_three (CgsShape shape, CgsSample in, const CgsJob *jobs, int32_t y,
    CgsColumns columns)
{
  const ptrdiff_t left = jobs->left;
  float weights[3][3];
  uint8_t *lines[3];
  Source source;

  for (int i = 0; i < 3; i++) {
    prepare (shape, in, &jobs[i], y, columns.first, &source);
    memcpy (weights[i], source.weight, sizeof (weights[i]));
    lines[i] = jobs[i].out + (y - jobs->top) * jobs[i].out_stride;
  }
  for (ptrdiff_t next = columns.first; next < columns.end; next += GROUP) {
    /* The last group may overlap the one before it. */
    const ptrdiff_t x = next + GROUP > columns.end ? columns.end - GROUP : next;
    Group levels[3];

    prefetch_row (shape, in, &source.row, x);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
      /* Luma has the same weight in every channel. */
#pragma GCC unroll 3
      for (int n = shape == CGS_FIELDS ? 0 : 1; n < 3; n++)
        source.weight[n] = weights[i][n];
      levels[i] = level_group (shape, in, &source, x);
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
      store_floats (run_of (shape, in), lines[i] + 4 * (x - left), levels[i]);
  }
}

#define HAS_THREE(shape)                                          \
  (CGS_##shape == CGS_FIELDS || CGS_##shape == CGS_PLANAR_HALF || \
      CGS_##shape == CGS_SEMIPLANAR)

#define DEFINE_THREE(shape, in)                                \
  static inline void three_##shape##_##in (                    \
      const CgsJob *jobs, int32_t y, CgsColumns columns)       \
  {                                                            \
    if (HAS_THREE (shape))                                     \
      convert_three (CGS_##shape, CGS_##in, jobs, y, columns); \
  }

#define DEFINE_CONVERT(shape, in)                                    \
  static void convert_##shape##_##in (                               \
      const CgsJob *job, int32_t y, CgsColumns columns, uint8_t *to) \
  {                                                                  \
    if (CGS_##shape == CGS_MONO && CGS_##in <= CGS_U16 &&            \
        job->plan.rescale.is_exact)                                  \
      convert (CGS_MONO, CGS_##in, true, job, y, columns, to);       \
    else                                                             \
      convert (CGS_##shape, CGS_##in, false, job, y, columns, to);   \
  }

#ifdef RESIZES
#include "cpu/vector/resize.h"
#else
#define DEFINE_RESIZING(shape, in)
#define LIST_RESIZING(shape, in) NULL, NULL, NULL
#endif

#define DEFINE_LOOPS(shape, in) \
  DEFINE_CONVERT (shape, in)    \
  DEFINE_THREE (shape, in) DEFINE_RESIZING (shape, in)
#define LIST_LOOPS(shape, in)                                \
  [CGS_##shape][CGS_##in] = { GROUP, convert_##shape##_##in, \
    HAS_THREE (shape) ? three_##shape##_##in : NULL,         \
    LIST_RESIZING (shape, in) },
