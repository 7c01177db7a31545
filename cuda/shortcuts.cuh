/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Two shorter ways to make a tile from aligned bytes, such as a decoder's luma.
 * Bytes load so fast that adding across a strip in the general way would limit
 * the speed. Totals are exact, so the result is the same. */

#pragma once

#include "cuda/pack.cuh"
#include "cuda/strip.cuh"

using ByteStrip = Strip<CGS_MONO, CGS_U8, false>;

/* Each thread makes a run of pixels of 2 by 2, without shared memory. */
CGS_INLINE void
halve (const CgsGrid &grid)
{
  constexpr int pixels = CGS_HALVED_PIXELS;
  const CgsJob &job = grid.job;
  const CgsTiling &tiling = grid.tiling;
  const uint32_t x = (blockIdx.x * WARP + threadIdx.x % WARP) * pixels;
  const uint32_t y =
      tiling.field[0].first + blockIdx.y * CGS_TILE_STRIPS + threadIdx.x / WARP;
  const uint32_t in_x = tiling.left + 2 * x;
  const uint8_t *from = rows_below (
      job.in[0].data + in_x, tiling.field[0].in_y + 2 * y, job.in[0].stride);
  uint32_t upper[pixels / 2], lower[pixels / 2], regs[pixels / 4];
  float level[pixels];

  if (in_x >= tiling.right || y >= tiling.field[0].end)
    return;
  load_bytes<sizeof (upper), true> (upper, from);
  load_bytes<sizeof (lower), true> (lower, from + job.in[0].stride);
#pragma unroll
  for (int i = 0; i < pixels; i++) {
    const uint32_t ones = i % 2 ? 0x01010000 : 0x0101;
    const int32_t total =
        __dp4a (upper[i / 2], ones, __dp4a (lower[i / 2], ones, 0U));

    level[i] = cgs_level (&job.plan, mean_of (&job.area.field[0], total));
  }
  pack<CGS_U8, pixels> (job.plan, level, regs);
  store_bytes<sizeof (regs)> (
      rows_below (job.out + x, y, job.out_stride), regs);
}

/* Gives each column of a warp's strip the total of all up to it. @totals are a
 * thread's own columns. */
CGS_INLINE void
fill_running (ByteStrip &strip, int32_t *totals)
{
  constexpr int pixels = ByteStrip::pixels;
  const uint32_t lane = threadIdx.x % WARP;
  uint32_t own[pixels], running;

#pragma unroll
  for (int i = 0; i < pixels; i++)
    own[i] = (i > 0 ? own[i - 1] : 0) + totals[i];
  running = running_total (own[pixels - 1]);
#pragma unroll
  for (int i = 0; i < pixels; i++)
    (&strip[lane * pixels])[i] = running - own[pixels - 1] + own[i];
}

/* The weighted total of all that lies in a running strip before @span. It may
 * wrap around, but the difference of two does not. */
CGS_INLINE uint32_t
total_before (ByteStrip &strip, const CgsAxis &axis, CgsSpan span)
{
  const uint32_t without = span.first > 0 ? strip[span.first - 1] : 0;
  const uint32_t with = strip[min (span.first, ByteStrip::width - 1U)];

  return without * (axis.in_length - span.start) + with * span.start;
}

/* Makes each pixel from the running totals at its two ends, however wide it
 * is. */
CGS_INLINE void
subtract_ends (const CgsGrid &grid)
{
  __shared__ ByteStrip strips[CGS_TILE_STRIPS];
  const CgsJob &job = grid.job;
  const CgsTiling &tiling = grid.tiling;
  const CgsTile tile = cgs_tile (&tiling, blockIdx.x, blockIdx.y, 0);
  const uint32_t strip = threadIdx.x / WARP, lane = threadIdx.x % WARP;
  const uint32_t start = tile.first / ByteStrip::pixels * ByteStrip::pixels;
  const uint32_t in_x = start + lane * ByteStrip::pixels;
  const bool shared = tiling.share_bits > 0;
  const uint32_t row = shared ? 0 : strip;
  int32_t totals[ByteStrip::pixels] = {};

  if (in_x < tile.end)
    ByteStrip::add_groups<true> (
        totals, grid, rows_of_strip (tiling, tile, strip), in_x);
  fill_running (strips[strip], totals);
  if (shared)
    __syncthreads ();
  else
    __syncwarp ();

#pragma unroll 1
  for (uint32_t x = shared ? threadIdx.x : lane;
       cgs_tile_has (&tiling, &job, &tile, x, row);
       x += WARP << tiling.share_bits) {
    CgsSpan own = cgs_span (&tiling.columns, tile.x + x);
    CgsSpan next = cgs_span (&tiling.columns, tile.x + x + 1);
    int32_t total = 0;

    own.first += tiling.left - start;
    next.first += tiling.left - start;
#pragma unroll
    for (int n = 0; n < CGS_TILE_STRIPS && (n == 0 || shared); n++) {
      total += total_before (strips[row + n], tiling.columns, next) -
          total_before (strips[row + n], tiling.columns, own);
    }
    cgs_store (job.plan.out, &job.plan,
        rows_below (job.out, cgs_tile_y (&tiling, &tile, row), job.out_stride),
        tile.x + x, mean_of (&job.area.field[0], total));
  }
}
