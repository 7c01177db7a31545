/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loops of CgsLoops, which each instruction set instantiates. */

#pragma once

#include "cpu/vector/loaders.h"
#include "cpu/vector/prefetch.h"
#include "cpu/vector/stores.h"

CGS_INLINE void
convert_batch (
    CgsShape shape, CgsSample in, Source *source, ptrdiff_t x, uint8_t *to)
{
  const Floats scale = sum_unit (shape, in) * source->plan.scale;
  Batch levels = sum_batch (shape, in, source, x);

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < PARTS; i++)
    levels.part[i] = levels.part[i] * scale + source->plan.offset;
  store_batch (run_of (shape, in), in, &source->plan, to, levels);
}

/* With @stretches, it takes the way of CgsStretch. */
CGS_INLINE void
convert (CgsShape shape, CgsSample in, bool stretches, const CgsJob *job,
    int32_t y, CgsColumns columns, uint8_t *output)
{
  const ptrdiff_t first = columns.first, last = columns.end - BATCH;
  const ptrdiff_t size = stretches ? 1 : cgs_sample_bytes (job->plan.out);
  Source source;

  prepare (shape, in, job, y, first, &source);
  /* A second pass takes what is left, with a batch that overlaps. */
  for (ptrdiff_t x = first;; x = last) {
    uint8_t *to = output + (x - first) * size;

    start_at (shape, in, &source, x);
    do {
      prefetch_row (shape, in, &source.row, x);
      if (stretches)
        stretch_batch (in, &source, x, to);
      else
        convert_batch (shape, in, &source, x, to);
      to += BATCH * size;
      x += BATCH;
    } while (x <= last);
    if (x == last + BATCH)
      break;
  }
}

#define DEFINE_CONVERT(shape, in)                                    \
  static void convert_##shape##_##in (                               \
      const CgsJob *job, int32_t y, CgsColumns columns, uint8_t *to) \
  {                                                                  \
    if (CGS_##shape == CGS_MONO && CGS_##in <= CGS_U16 &&            \
        job->plan.stretch.is_exact)                                  \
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
  DEFINE_CONVERT (shape, in) DEFINE_RESIZING (shape, in)
#define LIST_LOOPS(shape, in)                                \
  [CGS_##shape][CGS_##in] = { BATCH, convert_##shape##_##in, \
    LIST_RESIZING (shape, in) },
