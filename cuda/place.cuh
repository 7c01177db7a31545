/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that enlarge and add borders. */

#pragma once

#include "cuda/vector.cuh"

/* Each picture has a layer of blocks. */
CGS_INLINE CgsPlacement
placement_of_block (CgsPlacement job, const CgsBatch &batch)
{
  const CgsOffsets picture = cgs_batch_offsets (&batch, blockIdx.z);

  job.in += picture.in;
  job.out += picture.out;
  return job;
}

/* A thread takes some pixels of one column, which share their taps across. Taps
 * take divisions, so each thread of a warp finds those of one row for all. */
CGS_INLINE void
enlarge (const CgsPlacement &job)
{
  const int32_t x = blockIdx.x * CGS_BLOCK_THREADS + threadIdx.x;
  const int32_t top = blockIdx.y * CGS_ENLARGED_ROWS;
  const int32_t count = min (job.height - top, CGS_ENLARGED_ROWS);
  const CgsTaps columns =
      cgs_taps (job.in_width, job.width, min (x, job.width - 1));
  const CgsTaps own = cgs_row_taps (&job, top + threadIdx.x % WARP);
  int32_t first_row = -1, last_row = -1;
  float first = 0, second = 0;

#pragma unroll 1
  for (int32_t i = 0; i < count; i++) {
    const CgsTaps rows = { __shfl_sync (ALL_LANES, own.first, i),
      __shfl_sync (ALL_LANES, own.second, i),
      __shfl_sync (ALL_LANES, own.share, i) };
    uint8_t *line = job.out + (top + i) * job.out_stride;

    if (rows.first != first_row)
      first = rows.first == last_row
          ? second
          : cgs_enlarge_across (&job, columns, rows.first);
    if (rows.second != last_row)
      second = cgs_enlarge_across (&job, columns, rows.second);
    first_row = rows.first;
    last_row = rows.second;
    if (x >= job.width)
      continue;
    cgs_store (job.store.out, &job.store, line, x,
        cgs_between (first, second, rows.share));
    if (job.narrowing.limit)
      cgs_narrow_stored (job.narrowing, line, x);
  }
}

/* A warp takes a part of a row, and each of its threads a vector. Each picture
 * has a layer of blocks for each bar. */
CGS_INLINE void
add_borders (const CgsBorders &borders, const CgsBatch &batch)
{
  const CgsRectangle &bar = borders.bar[blockIdx.z % 2];
  const int32_t bytes = bar.width * borders.pixel_bytes;
  const int32_t first =
      (blockIdx.x * WARP + threadIdx.x % WARP) * CGS_VECTOR_BYTES;
  const int32_t y =
      blockIdx.y * (CGS_BLOCK_THREADS / WARP) + threadIdx.x / WARP;
  const uint32_t pattern = borders.pattern,
                 regs[] = { pattern, pattern, pattern, pattern };
  uint8_t *line = borders.out + cgs_batch_offsets (&batch, blockIdx.z / 2).out +
      (bar.top + y) * borders.out_stride + bar.left * borders.pixel_bytes;

  if (y >= bar.height)
    return;
  if (first + CGS_VECTOR_BYTES <= bytes) {
    store_bytes<CGS_VECTOR_BYTES> (line + first, regs);
    return;
  }
#pragma unroll 1
  for (int32_t i = first; i < bytes; i++)
    line[i] = pattern >> i % 4 * 8;
}
