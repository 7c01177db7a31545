/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prefetches the input that a later group will read. */

#pragma once

#include "cpu/vector/samples.h"

/* Fetches what lies @distance bytes after the group at @x of a plane, into the
 * second-level cache, which can have more misses in flight. A prefetch cannot
 * fault, so it may point past the frame. */
CGS_INLINE void
prefetch (CgsShape shape, CgsSample in, int plane, const uint8_t *line,
    size_t x, ptrdiff_t distance)
{
  /* A multiple of every period. It is enough to be near the right byte. */
  const size_t pixels = 12,
               bytes = cgs_row_bytes (shape, in, plane, (ptrdiff_t) pixels);
  const uintptr_t ahead = (uintptr_t) line + distance +
      (bytes % pixels == 0 ? x * (bytes / pixels)
                           : x * (bytes * 1024 / pixels) / 1024);

#pragma GCC unroll 16
  for (ptrdiff_t i = 0; i < cgs_row_bytes (shape, in, plane, GROUP);
       i += CGS_CACHE_LINE)
    __builtin_prefetch ((void *) (ahead + i), 0, 2);
}

CGS_INLINE void
prefetch_row (CgsShape shape, CgsSample in, const CgsRow *row, ptrdiff_t x)
{
  /* Of a Bayer row's lines, only the one below is new. */
#pragma GCC unroll 3
  for (int i = 0; i < cgs_shape_planes (shape); i++) {
    prefetch (shape, in, i, row->line[shape == CGS_BAYER ? 2 : i], x,
        CGS_INPUT_DISTANCE);
  }
}
