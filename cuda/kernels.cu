/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One kernel for each loader and store. A thread copies its group of pixels
 * into registers and runs the arithmetic of core/pixel.h on them. */

#include "cuda/vector.cuh"

/* A group's share of each input line. Bayer lines have a word on either side
 * for the neighbouring columns. */
template <CgsShape SHAPE, CgsSample IN, int PIXELS>
struct Group {
  static constexpr bool bayer = SHAPE == CGS_BAYER;
  static constexpr int lines = bayer ? 3 : cgs_shape_planes (SHAPE);
  static constexpr int margin = bayer ? 1 : 0;
  static constexpr int bytes = cgs_row_bytes (SHAPE, IN, 0, PIXELS);

  uint32_t words[lines][bytes / 4 + 2 * margin];

  template <bool ALIGNED>
  __device__ __forceinline__ void load (
      const CgsRow &row, uint32_t x, uint32_t width)
  {
    constexpr int other_bytes = cgs_row_bytes (SHAPE, IN, 1, PIXELS);
    const uint32_t index = x / PIXELS;

    load_bytes<bytes, ALIGNED> (words[0] + margin, row.line[0] + index * bytes);
#pragma unroll
    for (int i = 1; i < lines; i++) {
      load_bytes<other_bytes, ALIGNED> (
          words[i] + margin, row.line[i] + index * other_bytes);
    }
    if constexpr (bayer) {
#pragma unroll
      for (int i = 0; i < lines; i++) {
        words[i][0] = sample<ALIGNED> (row.line[i], cgs_before (x))
            << (IN == CGS_U8 ? 24 : 16);
        words[i][1 + bytes / 4] =
            sample<ALIGNED> (row.line[i], cgs_after (x + PIXELS - 1, width));
      }
    }
  }

  template <bool ALIGNED>
  CGS_INLINE uint32_t sample (const uint8_t *line, ptrdiff_t x)
  {
    if constexpr (IN == CGS_U8)
      return __ldg (line + x);
    else if constexpr (ALIGNED)
      return __ldg (reinterpret_cast<const uint16_t *> (line) + x);
    else
      return __ldg (line + 2 * x) | __ldg (line + 2 * x + 1) << 8;
  }

  /* The integer sum of packed 8-bit pixel @x in two instructions. The dp2a
   * intrinsics have no form for signed weights and unsigned samples. */
  __device__ __forceinline__ float sum_packed (const CgsPlan &plan, int x) const
  {
    const int byte = x * (bytes / PIXELS);
    const int word = byte / 4;
    const uint32_t pixel = __funnelshift_r (words[0][word],
        words[0][word + 1 < bytes / 4 ? word + 1 : word], 8 * (byte % 4));
    const uint32_t *weights = reinterpret_cast<const uint32_t *> (plan.whole);
    int32_t sum;

    asm("dp2a.lo.s32.u32 %0, %1, %2, 0;"
        : "=r"(sum)
        : "r"(weights[0]), "r"(pixel));
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;"
        : "+r"(sum)
        : "r"(weights[1]), "r"(pixel));
    return sum;
  }

  __device__ __forceinline__ float sum (
      const CgsPlan &plan, int parity, int x) const
  {
    if constexpr (IN == CGS_U8 &&
        (SHAPE == CGS_PACKED3 || SHAPE == CGS_PACKED4)) {
      return sum_packed (plan, x);
    } else {
      CgsRow row = { {}, parity };

#pragma unroll
      for (int i = 0; i < lines; i++)
        row.line[i] = reinterpret_cast<const uint8_t *> (words[i] + margin);
      return cgs_sum (SHAPE, IN, &plan, &row, x - 1, x, x + 1);
    }
  }
};

/* One word of output. The conversions saturate and turn NaN into 0, like
 * cgs_saturate (). */
template <CgsSample OUT>
CGS_INLINE uint32_t
pack (const CgsPlan &plan, const float *level)
{
  uint32_t word;

  if constexpr (OUT == CGS_F32) {
    word = __float_as_uint (level[0]);
  } else if constexpr (OUT == CGS_U16) {
    asm("cvt.pack.sat.u16.s32 %0, %1, %2;"
        : "=r"(word)
        : "r"(__float2int_rz (level[1])), "r"(__float2int_rz (level[0])));
    word = __byte_perm (word, 0, plan.swap_output ? 0x2301 : 0x3210);
  } else {
    word = 0;
#pragma unroll
    for (int i = 2; i >= 0; i -= 2) {
      asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
          : "+r"(word)
          : "r"(__float2int_rz (level[i + 1])), "r"(__float2int_rz (level[i])));
    }
  }
  return word;
}

template <CgsShape SHAPE, CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert_group (const CgsGrid &grid, uint32_t index)
{
  constexpr int pixels = cgs_group_pixels (SHAPE, IN, OUT);
  constexpr int out_size = cgs_sample_bytes (OUT);
  const CgsJob &job = grid.job;
  const uint32_t nth_row = index * grid.reciprocal >> CGS_RECIPROCAL_BITS;
  const uint32_t x =
      grid.first_x + (index - nth_row * grid.groups_per_row) * pixels;
  const int32_t y = grid.first_row + nth_row;
  const CgsRow row = cgs_row (SHAPE, &job, y);
  Group<SHAPE, IN, pixels> group;
  float level[pixels];
  uint32_t words[pixels * out_size / 4];

  if (__builtin_expect (grid.first_x == 0, 1))
    group.template load<true> (row, x, job.width);
  else
    group.template load<false> (row, x, job.width);

#pragma unroll
  for (int i = 0; i < pixels; i++)
    level[i] = cgs_level (&job.plan, group.sum (job.plan, row.parity, i));
#pragma unroll
  for (int i = 0; i < pixels * out_size / 4; i++)
    words[i] = pack<OUT> (job.plan, level + i * 4 / out_size);
  store_bytes<sizeof (words)> (
      job.out + y * job.out_stride + x * out_size, words);
}

template <CgsShape SHAPE, CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert_edge (const CgsGrid &grid, uint32_t index)
{
  const CgsJob &job = grid.job;
  const uint32_t grouped =
      grid.groups_per_row * cgs_group_pixels (SHAPE, IN, OUT);
  const uint32_t per_row = job.width - grouped;
  const uint32_t nth_row = index / per_row, nth = index % per_row;
  const int32_t y = grid.first_row + nth_row;

  if (nth_row < (uint32_t) grid.rows) {
    const CgsRow row = cgs_row (SHAPE, &job, y);

    cgs_convert_pixel (SHAPE, IN, OUT, &job.plan, &row,
        job.out + y * job.out_stride, nth < grid.first_x ? nth : nth + grouped,
        job.width);
  }
}

template <CgsShape SHAPE, CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert (const CgsGrid &grid)
{
  const uint32_t index = blockIdx.x * CGS_BLOCK_THREADS + threadIdx.x;
  /* Wraps around, to more than any count, in the edge blocks. */
  const uint32_t group = index - grid.edge_blocks * CGS_BLOCK_THREADS;

  if (__builtin_expect (group < grid.groups, 1))
    convert_group<SHAPE, IN, OUT> (grid, group);
  else if (blockIdx.x < grid.edge_blocks)
    convert_edge<SHAPE, IN, OUT> (grid, index);
}

#define DEFINE_KERNEL(shape, in, out)                                   \
  extern "C" __global__ void __launch_bounds__ (CGS_BLOCK_THREADS)      \
      cgs_##shape##_##in##_##out (const __grid_constant__ CgsGrid grid) \
  {                                                                     \
    convert<CGS_##shape, CGS_##in, CGS_##out> (grid);                   \
  }
#define DEFINE_KERNELS(shape, in) CGS_FOR_EACH_STORE (DEFINE_KERNEL, shape, in)
CGS_FOR_EACH_LOADER (DEFINE_KERNELS)
