/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first phase of resizing on the GPU: a warp adds up the columns of a
 * strip, and leaves their totals in shared memory. */

#pragma once

#include "cuda/group.cuh"

template <bool FIRST, typename A, typename B>
struct Choose {
  using Type = A;
};
template <typename A, typename B>
struct Choose<false, A, B> {
  using Type = B;
};

/* The input rows that a warp has yet to add up. */
struct Rows {
  CgsAxis axis;
  CgsSpan span;
  int32_t y, step; /* in the input */
  /* Whether there are more than @n. */
  __device__ __forceinline__ bool exceed (int n) const
  {
    return span.end > n * (int32_t) axis.in_length;
  }

  /* Returns the weight of the first. */
  __device__ __forceinline__ int32_t take ()
  {
    y += step;
    return cgs_span_take (&axis, &span);
  }
};

CGS_INLINE Rows
rows_of_strip (const CgsTiling &tiling, const CgsTile &tile, uint32_t strip)
{
  const CgsSpan span = cgs_strip_span (&tiling, &tile, strip);

  return { tile.field->axis, span,
    tile.field->in_y + (int32_t) (span.first * tiling.step),
    (int32_t) tiling.step };
}

/* This is what cgs_mean_of_fixed () gives for the same total. */
CGS_INLINE float
mean_of (const CgsField *field, int32_t total)
{
  return (float) total * field->to_mean_float;
}

CGS_INLINE float
mean_of (const CgsField *field, int64_t total)
{
  return cgs_mean_of_fixed (field, total);
}

CGS_INLINE float
mean_of (const CgsField *field, double total)
{
  return cgs_mean_of_real (field, total);
}

/* Without BATCHES it takes only single pictures. FITS_32 promises that the
 * total of each column fits 32 bits. */
template <CgsShape SHAPE, CgsSample IN, bool BATCHES = true,
    bool FITS_32 = SHAPE == CGS_MONO && !cgs_is_float (IN)>
struct Strip {
  static constexpr bool real = cgs_is_float (IN);
  static constexpr bool bytes = SHAPE == CGS_MONO && IN == CGS_U8;
  static constexpr int pixels = cgs_strip_pixels (SHAPE, IN);
  static constexpr int width = WARP * pixels;

  /* A column of samples of 16 bits fits 32, with any weights. */
  using Total = typename Choose<real, double, int64_t>::Type;
  using Column = typename Choose<FITS_32, int32_t, Total>::Type;
  using Pixels = Group<SHAPE, IN, pixels>;

  /* The rows that a thread has in flight, as many as its registers hold. */
  static constexpr int row_bytes =
      Pixels::first_bytes + Pixels::n_others * Pixels::other_bytes;
  static constexpr int in_flight = Pixels::bayer || row_bytes > 32 ? 1
      : cgs_sum_is_whole (SHAPE, IN) && row_bytes <= 24            ? 4
                                                                   : 2;

  /* A gap after every 128 bytes avoids bank conflicts in shared memory. */
  static constexpr uint32_t per_gap = 128 / sizeof (Column);
  Column columns[width + width / per_gap];

  __device__ __forceinline__ Column &operator[] (uint32_t i)
  {
    return columns[i + i / per_gap];
  }

  /* Each picture of a batch has a layer of blocks. Threads have no registers to
   * keep its offsets in, so each use finds them anew. */
  CGS_INLINE CgsOffsets picture_of_block (const CgsGrid &grid)
  {
    uint32_t layer;

    if (!BATCHES || !cgs_grid_is_batched (&grid, SHAPE))
      return {};
    asm volatile("mov.u32 %0, %%ctaid.z;" : "=r"(layer));
    return cgs_batch_offsets (&grid.batch, layer);
  }

  /* A float times a weight is exact as a double, so fusing changes nothing. */
  template <typename Sum>
  CGS_INLINE void add (Column &column, Sum sum, int32_t weight)
  {
    if constexpr (real)
      column = fma (double{ sum }, double (weight), column);
    else
      column += Column{ sum } * weight;
  }

  CGS_INLINE void add_group (
      Column *totals, const CgsJob &job, Pixels &group, int32_t weight)
  {
    group.finish (job.plan);
    if constexpr (Pixels::alpha_bytes) {
      if (__builtin_expect (group.is_opaque (job.plan), 1)) {
#pragma unroll
        for (int i = 0; i < pixels; i++)
          add (totals[i], group.whole_sum (job.plan, i), weight);
        return;
      }
    }
#pragma unroll
    for (int i = 0; i < pixels; i++) {
      if constexpr (real) {
        add (totals[i], group.sum (job.plan, i), weight);
      } else {
        add (totals[i], group.fixed_sum (job, i), weight);
      }
    }
  }

  /* Bytes of two rows are paired, so that one instruction weights and adds
   * both. A row that is not there has weight 0. */
  CGS_INLINE void add_byte_rows (Column *totals, const Pixels *two, Rows &rows)
  {
    const uint32_t upper = rows.take ();
    const uint32_t weights = upper | max (rows.take (), 0) << 16;

#pragma unroll
    for (int i = 0; i < pixels; i += 2) {
      const uint32_t pairs = __byte_perm (two[0].first.regs[1 + i / 4],
          two[1].first.regs[1 + i / 4], i % 4 ? 0x7362 : 0x5140);

      totals[i] = __dp2a_lo (weights, pairs, (uint32_t) totals[i]);
      totals[i + 1] = __dp2a_hi (weights, pairs, (uint32_t) totals[i + 1]);
    }
  }

  /* A branch around each unaligned load would make it wait for the one before.
   * So where there are too few rows, the first is loaded again. */
  template <bool ALIGNED>
  CGS_INLINE void load_rows (Pixels *groups, const CgsGrid &grid,
      const typename Pixels::Origin &origin, const Rows &rows)
  {
    if (ALIGNED ||
        __builtin_expect (
            (BATCHES ? cgs_grid_is_aligned (&grid, SHAPE) : grid.flags != 0),
            1)) {
#pragma unroll
      for (int i = 0; i < in_flight; i++) {
        if (i == 0 || rows.exceed (i))
          groups[i].template load_below<true> (
              grid.job, origin, rows.y + i * rows.step);
      }
    } else {
#pragma unroll
      for (int i = 0; i < in_flight; i++)
        groups[i].template load_below<false> (
            grid.job, origin, rows.y + (rows.exceed (i) ? i * rows.step : 0));
    }
  }

  /* ALIGNED leaves out the code for unaligned input. */
  template <bool ALIGNED = false>
  CGS_INLINE void add_groups (
      Column *totals, const CgsGrid &grid, Rows rows, uint32_t x)
  {
    const typename Pixels::Origin origin (
        grid.job, picture_of_block (grid).in, x);

#pragma unroll 1
    while (rows.exceed (0)) {
      Pixels groups[in_flight];

      load_rows<ALIGNED> (groups, grid, origin, rows);
#pragma unroll
      for (int i = 0; i < in_flight; i += bytes ? 2 : 1) {
        if (i > 0 && !rows.exceed (0))
          return;
        if constexpr (bytes)
          add_byte_rows (totals, groups + i, rows);
        else
          add_group (totals, grid.job, groups[i], rows.take ());
      }
    }
  }

  /* The total of a column that no group holds. */
  CGS_INLINE Column lone_column (const CgsGrid &grid, Rows rows, uint32_t x)
  {
    const CgsJob &job = grid.job;
    const ptrdiff_t left = cgs_before (x), right = cgs_after (x, job.in_width);
    Column total = 0;

#pragma unroll 1
    while (rows.exceed (0)) {
      const CgsRow row =
          cgs_row_in (SHAPE, &job, picture_of_block (grid).in, rows.y);

      if constexpr (real) {
        add (total, cgs_sum (SHAPE, IN, &job.plan, &row, left, x, right),
            rows.take ());
      } else {
        add (total,
            cgs_fixed_sum (
                SHAPE, IN, &job.plan, job.area.to_fixed, &row, left, x, right),
            rows.take ());
      }
    }
    return total;
  }

  /* The strip starts at input column @start. It gets the totals of those of its
   * columns that the tile covers. */
  __device__ __forceinline__ void fill (const CgsGrid &grid,
      const CgsTile &tile, const Rows &rows, uint32_t start)
  {
    const CgsTiling &tiling = grid.tiling;
    const uint32_t lane = threadIdx.x % WARP, x = start + lane * pixels;
    const uint32_t end = min (tile.end, start + width);

    if (x >= tiling.first_grouped && x < min (end, tiling.end_grouped)) {
      Column totals[pixels] = {};

      add_groups (totals, grid, rows, x);
#pragma unroll
      for (int i = 0; i < pixels; i++) {
        if constexpr (per_gap % pixels == 0)
          (&(*this)[lane * pixels])[i] = totals[i];
        else
          (*this)[lane * pixels + i] = totals[i];
      }
    }
    if (__builtin_expect (
            start >= tiling.first_grouped && end <= tiling.end_grouped, 1))
      return;
#pragma unroll 1
    for (uint32_t lone = max (start, tile.first) + lane; lone < end;
         lone += WARP) {
      if (lone < tiling.first_grouped || lone >= tiling.end_grouped)
        (*this)[lone - start] = lone_column (grid, rows, lone);
    }
  }
};
