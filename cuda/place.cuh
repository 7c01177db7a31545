/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that turn, enlarge and add borders. */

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

/* A thread takes one tile. In a transposition the tiles of a warp lie four down
 * and eight across, so its loads and its stores fill whole sectors. */
template <int SIZE, bool TRANSPOSES>
CGS_INLINE void
turn_as (const CgsPlacement &job)
{
  constexpr int side = CGS_TILE_BYTES / SIZE;
  constexpr int across = cgs_turn_tiles_across (TRANSPOSES);
  const int32_t x = (blockIdx.x * across + threadIdx.x % across) * side;
  const int32_t y =
      (blockIdx.y * (CGS_BLOCK_THREADS / across) + threadIdx.x / across) * side;
  uint64_t rows[side];
  uint32_t regs[2];

  if (__builtin_expect (x + side > job.width || y + side > job.height, 0)) {
#pragma unroll 1
    for (int32_t i = y; i < min (y + side, job.height); i++) {
#pragma unroll 1
      for (int32_t j = x; j < min (x + side, job.width); j++)
        cgs_turn_pixel (SIZE, &job, j, i);
    }
    return;
  }

  /* The input's rows are aligned, so all of a tile's have one skew. */
  if (reinterpret_cast<uintptr_t> (
          cgs_tile_in (SIZE, TRANSPOSES, &job, x, y, 0)) %
          CGS_TILE_BYTES ==
      0) {
#pragma unroll
    for (int i = 0; i < side; i++) {
      load_bytes<CGS_TILE_BYTES, true> (
          regs, cgs_tile_in (SIZE, TRANSPOSES, &job, x, y, i));
      memcpy (&rows[i], regs, CGS_TILE_BYTES);
    }
  } else {
#pragma unroll
    for (int i = 0; i < side; i++) {
      load_bytes<CGS_TILE_BYTES, false> (
          regs, cgs_tile_in (SIZE, TRANSPOSES, &job, x, y, i));
      memcpy (&rows[i], regs, CGS_TILE_BYTES);
    }
  }
  cgs_turn_tile (SIZE, TRANSPOSES, &job, rows);
#pragma unroll
  for (int i = 0; i < side; i++) {
    memcpy (regs, &rows[i], CGS_TILE_BYTES);
    store_bytes<CGS_TILE_BYTES> (
        cgs_tile_out (SIZE, TRANSPOSES, &job, x, y, i), regs);
  }
}

template <int SIZE>
CGS_INLINE void
turn_size (const CgsPlacement &job)
{
  if (job.transposes)
    turn_as<SIZE, true> (job);
  else
    turn_as<SIZE, false> (job);
}

CGS_INLINE void
turn (const CgsPlacement &job)
{
  if (job.store.out == CGS_U8)
    turn_size<1> (job);
  else if (cgs_sample_bytes (job.store.out) == 2)
    turn_size<2> (job);
  else
    turn_size<4> (job);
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
