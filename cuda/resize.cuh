/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A block of a resizing kernel, which makes one tile. See cuda/tiling.h. */

#pragma once

#include "cuda/pack.cuh"
#include "cuda/strip.cuh"

/* The columns that a thread loads from shared memory at a time: when it makes a
 * pixel alone, and when it shares one with a team. */
#define COLUMNS_IN_FLIGHT 4
#define SHARED_IN_FLIGHT 3

/* Unlike with threadIdx.x, the compiler cannot move what depends on this ahead
 * of a thread's first load. */
CGS_INLINE uint32_t
late_thread_index ()
{
  uint32_t index;

  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

/* Takes the first column off @span, and adds it to the total of each strip. */
template <typename Total, typename Strips>
CGS_INLINE void
add_column (Total *totals, const CgsAxis &axis, Strips strips, CgsSpan &span)
{
  const uint32_t i = span.first;
  const int32_t weight = cgs_span_take (&axis, &span);

#pragma unroll
  for (int n = 0; n < CGS_TILE_STRIPS; n++) {
    /* A factor with no sign spares a product of 64 bits one multiplication. */
    if constexpr (sizeof (strips[n][i]) > sizeof (weight))
      totals[n] += strips[n][i] * (uint32_t) weight;
    else
      totals[n] += Total{ strips[n][i] } * weight;
  }
}

template <typename Total, typename Strips>
CGS_INLINE void
add_columns (Total *totals, const CgsAxis &axis, Strips strips, CgsSpan span)
{
  add_column (totals, axis, strips, span);
#pragma unroll 1
  while (span.end > (COLUMNS_IN_FLIGHT - 1) * (int32_t) axis.in_length) {
#pragma unroll
    for (int i = 0; i < COLUMNS_IN_FLIGHT; i++)
      add_column (totals, axis, strips, span);
  }
#pragma unroll 1
  while (span.end > 0)
    add_column (totals, axis, strips, span);
}

template <typename Strip>
CGS_INLINE uint8_t *
output_of_block (const CgsGrid &grid)
{
  return grid.job.out + Strip::picture_of_block (grid).out;
}

/* The rows of the output that a tile has. */
struct Lines {
  uint8_t *top;
  ptrdiff_t stride;
  int32_t step, count;
};

/* Stores column @x of a tile, which must be aligned. */
template <CgsSample OUT, typename Pixel>
CGS_INLINE void
store_as (
    const CgsPlan &plan, const Lines &lines, uint32_t x, const float *levels)
{
  uint8_t *top = opaque (lines.top + x * sizeof (Pixel));

#pragma unroll
  for (int n = 0; n < CGS_TILE_STRIPS; n++) {
    const Pixel pixel = pack_pixel<OUT> (plan, levels[n]);

    if (n < lines.count)
      *reinterpret_cast<Pixel *> (
          n == 0 ? top : rows_below (top, n * lines.step, lines.stride)) =
          pixel;
  }
}

CGS_INLINE void
store_column (
    const CgsPlan &plan, const Lines &lines, uint32_t x, const float *levels)
{
  if (plan.out == CGS_U8)
    store_as<CGS_U8, uint8_t> (plan, lines, x, levels);
  else if (plan.out == CGS_F16)
    store_as<CGS_F16, uint16_t> (plan, lines, x, levels);
  else if (plan.out == CGS_F32)
    store_as<CGS_F32, uint32_t> (plan, lines, x, levels);
  else if (plan.out == CGS_BF16)
    store_as<CGS_BF16, uint16_t> (plan, lines, x, levels);
  else if (plan.out == CGS_U16)
    store_as<CGS_U16, uint16_t> (plan, lines, x, levels);
  else
    store_as<CGS_U32, uint32_t> (plan, lines, x, levels);
}

/* Makes column @x of up to four rows, from the totals of their input columns.
 * Those start with input column @start. */
template <typename Total, typename Strips>
CGS_INLINE void
make_column (const CgsGrid &grid, const Lines &lines, Strips strips,
    uint32_t start, uint32_t x)
{
  const CgsJob &job = grid.job;
  CgsSpan span = cgs_span (&grid.tiling.columns, x);
  Total totals[CGS_TILE_STRIPS] = {};
  float levels[CGS_TILE_STRIPS];

  span.first += grid.tiling.left - start;
  add_columns (totals, grid.tiling.columns, strips, span);
#pragma unroll
  for (int n = 0; n < CGS_TILE_STRIPS; n++)
    levels[n] = cgs_level (
        &job.plan, mean_of (&job.area.field[blockIdx.z % 2], totals[n]));
  store_column (job.plan, lines, x, levels);
}

/* Makes a tile that has no teams. The strips start at input column @start. */
template <typename Total, typename Strip>
CGS_INLINE void
make_columns (
    const CgsGrid &grid, const CgsTile &tile, Strip *strips, uint32_t start)
{
  const CgsJob &job = grid.job;
  const CgsTiling &tiling = grid.tiling;
  const uint32_t end = min (tile.x + tiling.width, job.width);
  const Lines lines = { rows_below (output_of_block<Strip> (grid),
                            cgs_tile_y (&tiling, &tile, 0), job.out_stride),
    job.out_stride, (int32_t) tiling.step,
    (int32_t) (tile.field->end - tile.row) };

#pragma unroll 1
  for (uint32_t x = tile.x + threadIdx.x; x < end; x += CGS_BLOCK_THREADS)
    make_column<Total> (grid, lines, strips, start, x);
}

/* Adds a member's share of @span, as far as the strips hold it. COUNT strips
 * make up its row. */
template <int COUNT, typename Total, typename Strip>
CGS_INLINE void
add_share (Total &total, const CgsTiling &tiling, Strip *strips, CgsSpan span,
    uint32_t member)
{
  const int32_t length = tiling.columns.in_length;
  const int32_t before = max (-(int32_t) span.first, 0) + member;
  int32_t i = span.first + before, start = before == 0 ? span.start : 0;
  int32_t rest =
      min (span.end, (Strip::width - (int32_t) span.first) * length) -
      before * length;
  /* Past the end, the last column is taken again with weight 0. That would turn
   * an infinite float into NaN. */
  constexpr int in_flight = Strip::real ? 1 : SHARED_IN_FLIGHT;

#pragma unroll 1
  while (rest > 0) {
#pragma unroll
    for (int load = 0; load < in_flight; load++) {
      typename Strip::Column column = 0;

#pragma unroll
      for (int n = 0; n < COUNT; n++)
        column += strips[n][i];
      total += Total{ column } * (min (max (rest, 0), length) - start);
      start = 0;
      rest -= length << tiling.team_bits;
      i += rest > 0 ? 1 << tiling.team_bits : 0;
    }
  }
}

/* Returns whether the tile is made. If not, it needs the next strips too, and
 * @total is kept for then. */
template <typename Total, typename Strip>
CGS_INLINE bool
work_in_teams (Total &total, const CgsGrid &grid, const CgsTile &tile,
    Strip *strips, uint32_t start)
{
  const CgsJob &job = grid.job;
  const CgsTiling &tiling = grid.tiling;
  const CgsTeam team = cgs_team (&tiling, late_thread_index ());
  const bool busy = cgs_tile_has (&tiling, &job, &tile, team.x, team.row);
  CgsSpan span = cgs_span (&tiling.columns, tile.x + team.x);

  span.first += tiling.left - start;
  if (busy && !Strip::real && tiling.share_bits > 0)
    add_share<CGS_TILE_STRIPS> (total, tiling, strips, span, team.member);
  else if (busy)
    add_share<1> (total, tiling, strips + team.row, span, team.member);
  if (start + Strip::width < tile.end)
    return false;

#pragma unroll 1
  for (uint32_t apart = 1U << tiling.team_bits >> 1; !Strip::real && apart > 0;
       apart >>= 1)
    total += __shfl_xor_sync (ALL_LANES, total, apart);
  if (busy && team.member == 0) {
    cgs_store (job.plan.out, &job.plan,
        rows_below (output_of_block<Strip> (grid),
            cgs_tile_y (&tiling, &tile, team.row), job.out_stride),
        tile.x + team.x, mean_of (&job.area.field[blockIdx.z % 2], total));
  }
  return true;
}

template <typename Total, typename Strip>
CGS_INLINE void
make_tile (const CgsGrid &grid, Strip *strips)
{
  const CgsTile tile =
      cgs_tile (&grid.tiling, blockIdx.x, blockIdx.y, blockIdx.z);
  const uint32_t strip = threadIdx.x / WARP;
  uint32_t start = tile.first / Strip::pixels * Strip::pixels;
  Total total = 0;

  /* Only a tile that is one pixel wide can be wider than a strip. */
  for (;; start += Strip::width) {
    strips[strip].fill (
        grid, tile, rows_of_strip (grid.tiling, tile, strip), start);
    __syncthreads ();
    if (!grid.tiling.has_teams)
      break;
    if (work_in_teams (total, grid, tile, strips, start))
      return;
    __syncthreads ();
  }
  make_columns<Total> (grid, tile, strips, start);
}

template <CgsShape SHAPE, CgsSample IN, bool BATCHES = true>
CGS_INLINE void
resize (const CgsGrid &grid)
{
  using Strip = Strip<SHAPE, IN, BATCHES>;
  __shared__ Strip strips[CGS_TILE_STRIPS];

  /* Only with bytes is the kernel so fast that 64-bit totals would slow it. */
  if constexpr (Strip::bytes) {
    if (grid.tiling.bytes_fit_32) {
      make_tile<int32_t> (grid, strips);
      return;
    }
  }
  make_tile<typename Strip::Total> (grid, strips);
}
