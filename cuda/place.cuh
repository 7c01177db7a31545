/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that enlarge and add borders. */

#pragma once

#include "cuda/pack.cuh"

/* Each picture has a layer of blocks. */
CGS_INLINE CgsPlacement
placement_of_block (CgsPlacement job, const CgsBatch &batch)
{
  const CgsOffsets picture = cgs_batch_offsets (&batch, blockIdx.z);

  job.in += picture.in;
  job.out += picture.out;
  return job;
}

/* The input rows that a thread has in flight when it enlarges. */
#define ROWS_IN_FLIGHT 9

/* An input row of a block's tile, once it has been enlarged across. A gap after
 * every 16 values avoids bank conflicts in shared memory. */
struct __align__ (16) WideRow
{
  float values[CGS_BLOCK_THREADS / 4 * 5];

  __device__ __forceinline__ float *at (uint32_t x)
  {
    return values + x + x / 16 * 4;
  }
};

/* Makes a thread's column of the @wide rows up to @last, from the input's @row
 * down. A round that goes past the last row loads that one again. */
template <typename Pixel>
CGS_INLINE void
enlarge_across (const CgsPlacement &job, WideRow *wide, CgsTaps columns,
    const uint8_t *row, int32_t last)
{
  const uint8_t *left = opaque (rows_below (row, columns.first, job.across));
  const uint8_t *right = opaque (rows_below (row, columns.second, job.across));
  const auto load = [&] (const uint8_t *top, int32_t i) -> float {
    const Pixel pixel = __ldg (reinterpret_cast<const Pixel *> (
        rows_below (top, min (i, last) << job.interlaced, job.down)));

    if constexpr (sizeof (Pixel) == 1)
      return cgs_gray_of_byte (&job, pixel);
    else
      return pixel;
  };

#pragma unroll 1
  for (int32_t i = 0; i <= last; i += ROWS_IN_FLIGHT) {
#pragma unroll
    for (int n = 0; n < ROWS_IN_FLIGHT; n++)
      *wide[i + n].at (threadIdx.x) =
          cgs_between (load (left, i + n), load (right, i + n), columns.share);
  }
}

/* Makes the @count rows of a tile from @line down, a vector for each thread.
 * Thread n of each warp has the taps of row n among the @wide ones. */
template <CgsSample OUT>
CGS_INLINE void
enlarge_down (const CgsPlacement &job, WideRow *wide, CgsTaps own,
    uint8_t *line, ptrdiff_t stride, int32_t count)
{
  constexpr int pixels = CGS_VECTOR_BYTES / cgs_sample_bytes (OUT);
  constexpr int per_row = CGS_BLOCK_THREADS / pixels;
  const int32_t column = threadIdx.x % per_row * pixels;
  const int32_t x = blockIdx.x * CGS_BLOCK_THREADS + column;

#pragma unroll 1
  for (int32_t i = threadIdx.x / per_row; i < CGS_ENLARGED_ROWS; i += pixels) {
    const float share = __shfl_sync (ALL_LANES, own.share, i);
    const float *first =
        wide[__shfl_sync (ALL_LANES, own.first, i)].at (column);
    const float *second =
        wide[__shfl_sync (ALL_LANES, own.second, i)].at (column);
    uint8_t *to = rows_below (line + x * cgs_sample_bytes (OUT), i, stride);
    const auto level = [&] (float upper, float lower) {
      return cgs_level (&job.store, cgs_between (upper, lower, share));
    };

    if (__builtin_expect (i < count && x + pixels <= job.width, 1)) {
      float levels[pixels];

#pragma unroll
      for (int n = 0; n < pixels; n += 4) {
        const float4 upper = *reinterpret_cast<const float4 *> (first + n);
        const float4 lower = *reinterpret_cast<const float4 *> (second + n);

#pragma unroll
        for (int k = 0; k < 4; k++)
          levels[n + k] = level ((&upper.x)[k], (&lower.x)[k]);
      }
      store_levels<OUT, pixels> (job.store, levels, to, job.narrowing);
      continue;
    }
#pragma unroll 1
    for (int n = 0; i < count && x + n < job.width; n++) {
      cgs_store_level (store_like<OUT> (job.store), &job.store, to, n,
          level (first[n], second[n]));
      if (OUT == CGS_U16 && job.narrowing.limit)
        cgs_narrow_stored (job.narrowing, to, n);
    }
  }
}

/* A block makes a tile of one field, with a column for each thread. It enlarges
 * each input row across once, and then interpolates between those. */
CGS_INLINE void
enlarge (const CgsPlacement &job)
{
  __shared__ WideRow
      wide[(CGS_ENLARGED_ROWS / ROWS_IN_FLIGHT + 1) * ROWS_IN_FLIGHT];
  const int32_t fields = job.interlaced, step = 1 + fields;
  const int32_t field = blockIdx.y & fields;
  const int32_t height = (job.height - field + fields) >> fields;
  const int32_t top = (blockIdx.y >> fields) * CGS_ENLARGED_ROWS;
  const int32_t count = min (height - top, CGS_ENLARGED_ROWS);

  if (count <= 0)
    return;

  const CgsTaps columns = cgs_taps (job.in_width, job.width,
      min (blockIdx.x * CGS_BLOCK_THREADS + threadIdx.x, job.width - 1));
  CgsTaps own = cgs_taps ((job.in_height - field + fields) >> fields, height,
      top + min (threadIdx.x % WARP, count - 1));
  const int32_t first = __shfl_sync (ALL_LANES, own.first, 0);
  const int32_t last = __shfl_sync (ALL_LANES, own.second, WARP - 1);
  const uint8_t *row = rows_below (job.in, first * step + field, job.down);

  if (job.reads_bytes)
    enlarge_across<uint8_t> (job, wide, columns, row, last - first);
  else
    enlarge_across<float> (job, wide, columns, row, last - first);
  __syncthreads ();

  uint8_t *line = job.out + (top * step + field) * job.out_stride;

  own.first -= first;
  own.second -= first;
  if (job.store.out == CGS_U8)
    enlarge_down<CGS_U8> (job, wide, own, line, step * job.out_stride, count);
  else if (cgs_sample_bytes (job.store.out) == 2)
    enlarge_down<CGS_U16> (job, wide, own, line, step * job.out_stride, count);
  else
    enlarge_down<CGS_F32> (job, wide, own, line, step * job.out_stride, count);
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
