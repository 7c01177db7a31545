/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shrinks batches of narrow pictures, a row of which would leave much of a warp
 * idle. A block makes whole rows of one picture, in the two phases of
 * core/mean.h. In each, its threads go on from one row into the next. */

#pragma once

#include "cuda/resize.cuh"

/* The totals of the columns of a row, and of the rows below it. A gap after
 * each group avoids bank conflicts in shared memory. */
template <typename Strip>
struct NarrowRows {
  static constexpr int group_length = Strip::pixels + 1;

  struct Row {
    typename Strip::Column *columns;

    __device__ __forceinline__ typename Strip::Column operator[] (
        uint32_t i) const
    {
      return columns[i + i / Strip::pixels];
    }
  };

  typename Strip::Column *top;
  uint32_t row_groups;

  __device__ __forceinline__ Row operator[] (int n) const
  {
    return { top + n * row_groups * group_length };
  }
};

template <CgsShape SHAPE, CgsSample IN>
CGS_INLINE void
shrink_narrow (const CgsGrid &grid)
{
  using Strip = Strip<SHAPE, IN, true, cgs_sum_is_whole (SHAPE, IN)>;
  constexpr int length = NarrowRows<Strip>::group_length;
  __shared__ typename Strip::Column columns[CGS_NARROW_GROUPS * length];
  const CgsJob &job = grid.job;
  const CgsTiling &tiling = grid.tiling;
  const CgsFieldRows &field = tiling.field[0];
  const uint32_t top = field.first + blockIdx.y * tiling.block_rows;
  const uint32_t rows = min (field.end - top, tiling.block_rows);
  const uint32_t start = tiling.left / Strip::pixels * Strip::pixels;

#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < rows * tiling.row_groups;
       i += CGS_BLOCK_THREADS) {
    const uint32_t row = cgs_quotient (i, tiling.per_row_group);
    const CgsSpan span = cgs_span (&field.axis, top + row);
    typename Strip::Column totals[Strip::pixels] = {};

    Strip::template add_groups<true> (totals, grid,
        { field.axis, span, field.in_y + (int32_t) span.first, 1 },
        start + (i - row * tiling.row_groups) * Strip::pixels);
#pragma unroll
    for (int n = 0; n < Strip::pixels; n++)
      columns[i * length + n] = totals[n];
  }
  __syncthreads ();

  /* A thread takes a column of four rows. Those past the last are not
   * stored. */
#pragma unroll 1
  for (uint32_t i = threadIdx.x;; i += CGS_BLOCK_THREADS) {
    const uint32_t nth_four = cgs_quotient (i, tiling.per_column),
                   row = nth_four * CGS_TILE_STRIPS;

    if (row >= rows)
      return;
    make_column<int64_t> (grid,
        { rows_below (output_of_block<Strip> (grid), top + row, job.out_stride),
            job.out_stride, 1, (int32_t) (rows - row) },
        NarrowRows<Strip>{
            columns + row * tiling.row_groups * length, tiling.row_groups },
        start, i - nth_four * job.width);
  }
}
