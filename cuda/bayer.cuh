/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts a group of Bayer pixels. Instructions limit these kernels as much as
 * memory does, so they take a shorter way to the sums of cgs_sum_bayer (). See
 * cuda/mosaic.h for the numbers that they use. */

#pragma once

#include "cuda/pack.cuh"
#include "cuda/vector.cuh"

/* The dot product of two 16-bit weights with the low or the high two of @bytes.
 * The intrinsics have no form for signed weights and unsigned bytes. */
CGS_INLINE int32_t
dot_two (uint32_t weights, uint32_t bytes, bool high = false)
{
  int32_t sum;

  if (high)
    asm("dp2a.hi.s32.u32 %0, %1, %2, 0;"
        : "=r"(sum)
        : "r"(weights), "r"(bytes));
  else
    asm("dp2a.lo.s32.u32 %0, %1, %2, 0;"
        : "=r"(sum)
        : "r"(weights), "r"(bytes));
  return sum;
}

/* A group's share of one input row, and the column to either side. */
template <CgsSample IN, int PIXELS>
struct BayerRow {
  static constexpr int macropixel = cgs_macropixel_samples (IN);
  static constexpr int macropixel_bytes =
      cgs_row_bytes (CGS_BAYER, IN, 0, macropixel);
  static constexpr int bytes = PIXELS / macropixel * macropixel_bytes;

  uint32_t regs[bytes / 4], left, right, far_right; /* as they were loaded */
  uint32_t samples[1 + PIXELS + 1];

  /* Sample @x, from -1 to PIXELS. Bytes come times their colour's weight. */
  __device__ __forceinline__ uint32_t &operator[] (int x)
  {
    return samples[1 + x];
  }

  /* In every packing, the last sample of a macropixel lies in its last two
   * bytes, and the first sample in its first byte and one other. */
  template <bool ALIGNED>
  __device__ __forceinline__ void load (
      const CgsMosaic &mosaic, const uint8_t *from, Sides sides)
  {
    const uint8_t *next = from + bytes;

    if constexpr (ALIGNED)
      load_bytes<bytes, true> (regs, from);
    else
      load_unaligned<4, bytes> (regs, from);

    if (sides.left)
      left =
          IN == CGS_U8 ? __ldg (from - 1) : load_two_bytes<ALIGNED> (from - 2);
    if (sides.right)
      right = IN == CGS_U16 ? load_two_bytes<ALIGNED> (next) : __ldg (next);
    if (sides.right && macropixel > 1)
      far_right = __ldg (next + mosaic.far_byte);
  }

  __device__ __forceinline__ void weigh (const uint32_t *weights)
  {
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      (*this)[x] = dot_two (weights[x % 2], regs[x / 4], x & 2);
    (*this)[-1] = dot_two (weights[1] >> 16, left);
    (*this)[PIXELS] = dot_two (weights[0], right);
  }

  __device__ __forceinline__ void split ()
  {
#pragma unroll
    for (int x = 0; x < PIXELS; x++)
      (*this)[x] = x % 2 ? regs[x / 2] >> 16 : regs[x / 2] & 0xffff;
    (*this)[-1] = left;
    (*this)[PIXELS] = right;
  }

  /* Sample @x plus @other. One instruction picks a word and adds it, so a row
   * that is only added need not be split. */
  __device__ __forceinline__ uint32_t plus (int x, uint32_t other)
  {
    if (IN == CGS_U16 && x >= 0 && x < PIXELS)
      return __dp2a_lo (regs[x / 2], x % 2 ? 0x100U : 1U, other);
    return (*this)[x] + other;
  }

  /* A macropixel lies within two registers, from which one instruction picks
   * the bytes of two samples. */
  __device__ __forceinline__ void unpack (const CgsMosaic &mosaic)
  {
    const CgsPick &first = mosaic.pick[0],
                  &last = mosaic.pick[macropixel / 2 - 1];

#pragma unroll
    for (int x = 0; x < PIXELS; x += 2) {
      const CgsPick &pick = mosaic.pick[x % macropixel / 2];
      const int byte = x / macropixel * macropixel_bytes, reg = byte / 4;
      const uint32_t four = pick.mask &
          __byte_perm (regs[reg], regs[reg + 1 < bytes / 4 ? reg + 1 : reg],
              pick.bytes + 0x1111 * (byte % 4));

      (*this)[x] = dot_two (pick.weights[0], four);
      (*this)[x + 1] = dot_two (pick.weights[1], four, true);
    }
    (*this)[-1] = dot_two (last.weights[1],
        __byte_perm (left, 0, mosaic.left_bytes) & last.mask, true);
    (*this)[PIXELS] = dot_two (first.weights[0],
        __byte_perm (right, far_right, mosaic.right_bytes) & first.mask);
  }

  /* Makes the samples of a row that is row @cell_row of the cell. */
  __device__ __forceinline__ void finish (
      const CgsGrid &grid, int cell_row, Sides sides)
  {
    if constexpr (IN == CGS_U8)
      weigh (grid.mosaic.weights[cell_row]);
    else if constexpr (IN == CGS_U16)
      split ();
    else
      unpack (grid.mosaic);
    if (!sides.left)
      (*this)[-1] = (*this)[1];
    if (!sides.right)
      (*this)[PIXELS] = (*this)[PIXELS - 2];
  }
};

/* Swaps and clamps the words of all @rows. Few inputs need either. No Bayer
 * format shifts its words. */
template <typename Row, int COUNT>
CGS_INLINE void
tidy_words (const CgsPlan &plan, Row (&rows)[COUNT])
{
  const uint32_t limits = plan.limit * 0x10001U;
  uint32_t bits = 0;
  const auto for_each_reg = [&] (auto function) {
#pragma unroll
    for (Row &row : rows) {
#pragma unroll
      for (uint32_t &reg : row.regs)
        function (reg);
      function (row.left);
      function (row.right);
    }
  };

  if (plan.rotation)
    for_each_reg ([] (uint32_t &reg) { reg = __byte_perm (reg, 0, 0x2301); });
  for_each_reg ([&] (uint32_t &reg) { bits |= reg; });
  if (__builtin_expect (bits & ~limits, 0))
    for_each_reg ([&] (uint32_t &reg) { reg = __vminu2 (reg, limits); });
}

/* The sum of pixel @x of @own, or half of it if the pixel is green. Integer
 * sums are exact in any order, so neighbours can share their columns. */
template <typename Row>
CGS_INLINE int32_t
sum_weighted (Row &up, Row &own, Row &down, int x, bool green)
{
  const auto column = [&] (int i) { return up[i] + own[i] + down[i]; };

  if (green)
    return column (x) + own[x - 1] + own[x] + own[x + 1];
  return column (x - 1) + column (x + 1) + up[x] + down[x] + 4 * own[x];
}

/* The sum of pixel @x of @own, with the roundings of cgs_sum_bayer (). Samples
 * serve as subnormal floats, which needs no conversion. Row @up is only added
 * if the pixel @is_top, and otherwise @down is. */
template <typename Row>
CGS_INLINE float
sum_taps (const float *taps, Row &up, Row &own, Row &down, int x, bool green,
    bool is_top)
{
  const auto vertical = [&] (int i) {
    return is_top ? up.plus (i, down[i]) : down.plus (i, up[i]);
  };
  const float across = __uint_as_float (own[x]) * taps[0] +
      __uint_as_float (own[x - 1] + own[x + 1]) * taps[1];

  /* Green's last term is +0, which matters only to a sum of -0. */
  if (green)
    return across + __fmaf_rn (__uint_as_float (vertical (x)), taps[2], 0);
  return across + __uint_as_float (vertical (x)) * taps[2] +
      __uint_as_float (vertical (x - 1) + vertical (x + 1)) * taps[3];
}

/* The level of pixel @x of the middle one of three @rows, which is the @nth
 * that its thread converts. */
template <CgsSample IN, int PIXELS>
CGS_INLINE float
bayer_level (const CgsGrid &grid, BayerRow<IN, PIXELS> *rows, int nth, int x)
{
  const CgsMosaic &mosaic = grid.mosaic;
  const int cell_row = nth % 2;
  const bool green = x % 2 != cell_row;
  float scaled;

  if constexpr (IN == CGS_U8) {
    scaled = (float) sum_weighted (rows[0], rows[1], rows[2], x, green) *
        (green ? 2 * mosaic.scale : mosaic.scale);
  } else {
    scaled = sum_taps (mosaic.taps[cell_row][x % 2], rows[0], rows[1], rows[2],
                 x, green, nth < 2) *
        mosaic.scale;
  }
  return scaled + grid.job.plan.offset;
}

/* Converts as many of the ROWS rows from @y down as belong to the launch. */
template <CgsSample IN, CgsSample OUT, int ROWS, bool ALIGNED>
CGS_INLINE void
convert_bayer_rows (const CgsGrid &grid, uint32_t x, int32_t y)
{
  constexpr int pixels = cgs_group_pixels (CGS_BAYER, IN, OUT);
  constexpr int out_size = cgs_sample_bytes (OUT);
  using Row = BayerRow<IN, pixels>;
  const CgsJob &job = grid.job;
  const CgsMosaic &mosaic = grid.mosaic;
  const Sides sides = { x > 0, x + pixels < mosaic.in_width };
  const uint8_t *in =
      opaque (job.in[0].data + x / Row::macropixel * Row::macropixel_bytes);
  Row rows[1 + ROWS + 1] = {};

#pragma unroll
  for (int i = -1; i <= ROWS; i++) {
    const int32_t wanted = i <= 0 && y + i < grid.first_y ? mosaic.above
        : i > 0 && y + i > mosaic.last_y                  ? mosaic.below
                                                          : y + i;

    rows[1 + i].template load<ALIGNED> (
        mosaic, rows_below (in, wanted, job.in[0].stride), sides);
  }
  /* With bytes, threads mostly wait for memory. So each prefetches the input of
   * the thread that will take its place on the multiprocessor. */
  if (IN == CGS_U8 && ALIGNED && y + grid.rows_ahead + ROWS <= mosaic.last_y) {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      prefetch (rows_below (in, y + grid.rows_ahead + i, job.in[0].stride));
  }
  if constexpr (IN == CGS_U16)
    tidy_words (job.plan, rows);
  rows[0].finish (grid, 1, sides);
  rows[1].finish (grid, 0, sides);

  uint8_t *out = opaque (job.out + (x - job.left) * out_size);

#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    uint8_t *to = rows_below (out, y + i - job.top, job.out_stride);
    float level[pixels];
    uint32_t regs[pixels * out_size / 4];

    rows[i + 2].finish (grid, (i + 1) % 2, sides);
#pragma unroll
    for (int n = 0; n < pixels; n++)
      level[n] = bayer_level (grid, rows + i, i, n);
    pack<OUT, pixels> (job.plan, level, regs);
    if (i == 0 ? y < grid.first_y : y + i > mosaic.last_y)
      continue;
    if constexpr (ALIGNED)
      store_aligned<sizeof (regs)> (to, regs);
    else
      store_bytes<sizeof (regs)> (to, regs);
  }
}

template <CgsSample IN, CgsSample OUT>
CGS_INLINE void
convert_bayer (const CgsGrid &grid, uint32_t x, int32_t y)
{
  constexpr int rows = cgs_group_rows (CGS_BAYER, IN);

  y -= grid.mosaic.lead;
  if (__builtin_expect (cgs_grid_is_aligned (&grid, CGS_BAYER), 1)) {
    convert_bayer_rows<IN, OUT, rows, true> (grid, x, y);
    return;
  }
  /* Unaligned rows take much more code, so that is compiled for only two rows,
   * and repeated. */
#pragma unroll 1
  for (int i = 0; i < rows && (i == 0 || y + i <= grid.mosaic.last_y); i += 2)
    convert_bayer_rows<IN, OUT, 2, false> (grid, x, y + i);
}
