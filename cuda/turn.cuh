/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel that turns finished pixels. In these functions, a pixel has @size
 * bytes, and a tile starts at @x and @y. */

#pragma once

#include "cuda/vector.cuh"

CGS_INLINE void
turn_pixel (int size, const CgsPlacement *job, ptrdiff_t x, ptrdiff_t y)
{
  uint64_t pixel = 0;

  memcpy (&pixel, cgs_placed_pixel (job, x, y), size);
  if (size == 2 && job->narrowing.limit)
    pixel = cgs_narrow (job->narrowing, pixel);
  memcpy (job->out + y * job->out_stride + x * size, &pixel, size);
}

/* Where the bytes of row @i of a tile start in the input. */
CGS_INLINE const uint8_t *
tile_in (int size, bool transposes, const CgsPlacement *job, ptrdiff_t x,
    ptrdiff_t y, int i)
{
  const int last = CGS_TILE_BYTES / size - 1;

  if (transposes)
    return cgs_placed_pixel (job, x + i, job->down > 0 ? y : y + last);
  return cgs_placed_pixel (job, job->across > 0 ? x : x + last, y + i);
}

/* Where row @i of a tile goes, after turn_tile (). */
CGS_INLINE uint8_t *
tile_out (int size, bool transposes, const CgsPlacement *job, ptrdiff_t x,
    ptrdiff_t y, int i)
{
  const int row =
      transposes && job->down < 0 ? CGS_TILE_BYTES / size - 1 - i : i;

  return job->out + (y + row) * job->out_stride + x * size;
}

/* A mask of eight bytes, which has the lower one of every two runs of
 * @bytes. */
CGS_INLINE uint64_t
lower_runs (int bytes)
{
  return UINT64_MAX / (((uint64_t) 1 << 8 * bytes) + 1);
}

/* Transposing and mirroring both swap ever longer runs of pixels. */
CGS_INLINE void
turn_tile (int size, bool transposes, const CgsPlacement *job, uint64_t *rows)
{
  const int side = CGS_TILE_BYTES / size;

#pragma unroll
  for (int bytes = size; bytes < CGS_TILE_BYTES; bytes *= 2) {
    const uint64_t lower = lower_runs (bytes);
    const int apart = bytes / size, bits = 8 * bytes;

#pragma unroll
    for (int i = 0; i < side; i++) {
      if (transposes && !(i & apart)) {
        const uint64_t change = (rows[i] >> bits ^ rows[i + apart]) & lower;

        rows[i] ^= change << bits;
        rows[i + apart] ^= change;
      } else if (!transposes && job->across < 0) {
        rows[i] = (rows[i] >> bits & lower) | (rows[i] & lower) << bits;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < side; i++) {
    if (size == 2 && job->narrowing.limit)
      rows[i] = cgs_narrow (job->narrowing, rows[i]);
  }
}

/* A thread takes one tile. In a transposition the tiles of a warp lie four down
 * and eight across, so its loads and its stores fill whole sectors. */
template <int SIZE, bool TRANSPOSES>
CGS_INLINE void
turn_as (const CgsPlacement &job)
{
  constexpr int side = CGS_TILE_BYTES / SIZE;
  constexpr int across = cgs_turn_tiles_across (TRANSPOSES);
  int32_t x = (blockIdx.x * across + threadIdx.x % across) * side;
  int32_t y =
      (blockIdx.y * (CGS_BLOCK_THREADS / across) + threadIdx.x / across) * side;
  uint64_t rows[side];
  uint32_t regs[2];

  if (__builtin_expect (x + side > job.width || y + side > job.height, 0)) {
    if (x >= job.width || y >= job.height)
      return;
    if (job.width < side || job.height < side) {
#pragma unroll 1
      for (int32_t i = y; i < min (y + side, job.height); i++) {
#pragma unroll 1
        for (int32_t j = x; j < min (x + side, job.width); j++)
          turn_pixel (SIZE, &job, j, i);
      }
      return;
    }
    /* The last tiles overlap those before them, and write the same bytes. */
    x = min (x, job.width - side);
    y = min (y, job.height - side);
  }

  /* The input's rows are aligned, so all rows of a tile have the same
   * misalignment. */
  if (reinterpret_cast<uintptr_t> (tile_in (SIZE, TRANSPOSES, &job, x, y, 0)) %
          CGS_TILE_BYTES ==
      0) {
#pragma unroll
    for (int i = 0; i < side; i++) {
      load_bytes<CGS_TILE_BYTES, true> (
          regs, tile_in (SIZE, TRANSPOSES, &job, x, y, i));
      memcpy (&rows[i], regs, CGS_TILE_BYTES);
    }
  } else {
#pragma unroll
    for (int i = 0; i < side; i++) {
      load_bytes<CGS_TILE_BYTES, false> (
          regs, tile_in (SIZE, TRANSPOSES, &job, x, y, i));
      memcpy (&rows[i], regs, CGS_TILE_BYTES);
    }
  }
  turn_tile (SIZE, TRANSPOSES, &job, rows);
#pragma unroll
  for (int i = 0; i < side; i++) {
    memcpy (regs, &rows[i], CGS_TILE_BYTES);
    store_bytes<CGS_TILE_BYTES> (
        tile_out (SIZE, TRANSPOSES, &job, x, y, i), regs);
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
