/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loaders on the GPU. A thread copies its group of pixels into registers,
 * and runs the arithmetic of core/pixel.h on them. */

#pragma once

#include "cuda/vector.cuh"

/* A group's share of one row of a plane, which is BYTES long. */
template <CgsSample IN, int BYTES>
struct Line {
  /* Samples that need work are finished once, into a register each. */
  static constexpr int macropixel = cgs_macropixel_samples (IN);
  static constexpr CgsSample held =
      IN == CGS_U16 || macropixel > 1 ? CGS_U32 : IN;
  static constexpr int stored_regs = (BYTES + 3) / 4;
  static constexpr int count = macropixel > 1
      ? BYTES / (macropixel + 1) * macropixel
      : IN == CGS_U16 ? BYTES / 2
                      : stored_regs;

  /* The first and the last register are for Bayer's neighbouring columns. */
  uint32_t regs[1 + count + 1];

  __device__ __forceinline__ const uint8_t *bytes () const
  {
    return reinterpret_cast<const uint8_t *> (regs + 1);
  }

  /* Rotates and masks as cgs_load_integer () does, for two samples at once. */
  template <bool NEIGHBOURS>
  __device__ __forceinline__ void rotate (const CgsPlan &plan)
  {
#pragma unroll
    for (int i = NEIGHBOURS ? 0 : 1; i <= stored_regs; i++)
      regs[i] = rotate_two (plan, regs[i]);
    if constexpr (NEIGHBOURS)
      regs[1 + count] = rotate_two (plan, regs[1 + count]);
  }

  CGS_INLINE uint32_t rotate_two (const CgsPlan &plan, uint32_t two)
  {
    two = __byte_perm (two, 0, plan.rotation & 8 ? 0x2301 : 0x3210);
    return two >> (plan.rotation & 7) & plan.mask * 0x10001U;
  }

  template <bool ALIGNED>
  __device__ __forceinline__ void load (const uint8_t *from)
  {
    load_bytes<BYTES, ALIGNED> (regs + 1, from);
  }

  /* The sample @n places into the macropixel at @at. */
  template <bool ALIGNED>
  CGS_INLINE uint32_t neighbour (const CgsPlan &plan, const uint8_t *at, int n)
  {
    if constexpr (IN == CGS_U8)
      return __ldg (at);
    else if constexpr (macropixel > 1)
      return cgs_load_packed (IN, &plan, at, n);
    else
      return load_two_bytes<ALIGNED> (at);
  }

  template <bool ALIGNED>
  __device__ __forceinline__ void load_neighbours (
      const CgsPlan &plan, const uint8_t *from, Sides sides)
  {
    constexpr int step =
        macropixel > 1 ? macropixel + 1 : cgs_sample_bytes (IN);

    regs[0] =
        sides.left ? neighbour<ALIGNED> (plan, from - step, macropixel - 1) : 0;
    regs[1 + count] =
        sides.right ? neighbour<ALIGNED> (plan, from + BYTES, 0) : 0;
  }

  /* A macropixel lies within two registers, from which one instruction picks a
   * sample's two bytes. */
  __device__ __forceinline__ void unpack (const CgsPlan &plan)
  {
    uint32_t stored[stored_regs];

    memcpy (stored, regs + 1, sizeof (stored));
#pragma unroll
    for (int i = 0; i < count; i++) {
      const CgsPackedSample place = plan.packed[i % macropixel];
      const int byte = i / macropixel * (macropixel + 1), reg = byte / 4;

      regs[1 + i] = cgs_unpack (&plan, place,
          __byte_perm (stored[reg],
              stored[reg + 1 < stored_regs ? reg + 1 : reg],
              place.bytes + 0x11 * (byte % 4)));
    }
  }

  /* Call it after all loads of a thread, so that they are in flight
   * together. */
  __device__ __forceinline__ void finish (const CgsPlan &plan)
  {
    if constexpr (macropixel > 1) {
      unpack (plan);
    } else if constexpr (IN == CGS_U16) {
#pragma unroll
      for (int i = stored_regs - 1; i >= 0; i--) {
        const uint32_t two = regs[1 + i];

        regs[1 + 2 * i] = min (two & 0xffff, uint32_t{ plan.limit });
        regs[2 + 2 * i] = min (two >> 16, uint32_t{ plan.limit });
      }
    }
  }

  /* At the ends of a row, the neighbour is the mirror image of the second
   * pixel. */
  __device__ __forceinline__ void finish_neighbours (
      const CgsPlan &plan, Sides sides)
  {
    uint32_t &left = regs[0], &right = regs[1 + count];

    if constexpr (IN == CGS_U8) {
      left = sides.left ? left << 24 : regs[1] << 16;
      right = sides.right ? right : regs[count] >> 16;
      return;
    }
    if constexpr (IN == CGS_U16) {
      left = min (left, uint32_t{ plan.limit });
      right = min (right, uint32_t{ plan.limit });
    }
    left = sides.left ? left : regs[2];
    right = sides.right ? right : regs[count - 1];
  }
};

/* PIXELS columns of one row. Bayer comes here only to be resized, and is
 * otherwise converted by cuda/bayer.cuh. */
template <CgsShape SHAPE, CgsSample IN, int PIXELS>
struct Group {
  static constexpr bool bayer = SHAPE == CGS_BAYER;
  static constexpr bool packed_bytes =
      IN == CGS_U8 && (SHAPE == CGS_PACKED3 || cgs_has_four_samples (SHAPE));
  static constexpr bool alpha_bytes = IN == CGS_U8 && SHAPE == CGS_ALPHA4;
  static constexpr int period = cgs_period (SHAPE, IN);
  static constexpr int first_bytes = cgs_row_bytes (SHAPE, IN, 0, PIXELS);
  static constexpr int other_bytes = cgs_row_bytes (SHAPE, IN, 1, PIXELS);
  static constexpr int n_others = cgs_shape_lines (SHAPE) - 1;

  /* For Bayer, the first line is the row above the group. */
  Line<IN, first_bytes> first;
  Line<IN, other_bytes> others[n_others > 0 ? n_others : 1];
  int parity;
  Sides sides;

  /* Offsets in a row fit 32 bits, which takes fewer instructions. */
  template <int BYTES>
  CGS_INLINE uint32_t offset (uint32_t x)
  {
    return x / period * (BYTES * period / PIXELS);
  }

  template <bool ALIGNED>
  __device__ __forceinline__ void load_bayer (
      const CgsJob &job, uint32_t x, int32_t y)
  {
    sides = { x > 0, x + PIXELS < (uint32_t) job.in_width };
#pragma unroll
    for (int i = 0; i < 3; i++) {
      auto &line = i == 0 ? first : others[i > 0 ? i - 1 : 0];
      const int32_t wanted = i == 0 ? cgs_before (y)
          : i == 1                  ? y
                                    : cgs_after (y, job.in_height);
      const uint8_t *from =
          job.in[0].data + offset<first_bytes> (x) + wanted * job.in[0].stride;

      line.template load<ALIGNED> (from);
      line.template load_neighbours<ALIGNED> (job.plan, from, sides);
    }
  }

  template <bool ALIGNED>
  __device__ __forceinline__ void load (const CgsJob &job, CgsPoint start)
  {
    const uint32_t x = start.x;
    const int32_t y = start.y;

    parity = y & 1;
    if constexpr (bayer) {
      load_bayer<ALIGNED> (job, x, y);
    } else {
      const CgsRow row = cgs_row_in (SHAPE, &job, start.picture.in, y);

      first.template load<ALIGNED> (row.line[0] + offset<first_bytes> (x));
#pragma unroll
      for (int i = 0; i < n_others; i++) {
        others[i].template load<ALIGNED> (
            row.line[1 + i] + offset<other_bytes> (x));
      }
    }
  }

  /* Prefetches the group that lies about @rows below @start. */
  CGS_INLINE void prefetch_below (
      const CgsJob &job, CgsPoint start, int32_t rows)
  {
#pragma unroll
    for (int i = 0; i < cgs_shape_planes (SHAPE); i++) {
      prefetch (rows_below (job.in[i].data + start.picture.in +
              (i == 0 ? offset<first_bytes> (start.x)
                      : offset<other_bytes> (start.x)),
          (start.y + rows) >> (i > 0 && job.plan.half_height),
          job.in[i].stride));
    }
  }

  /* Where a column of groups starts in the top row of each plane. */
  struct Origin {
    const uint8_t *top[CGS_MAX_PLANES];
    uint32_t x;

    __device__ __forceinline__ Origin (
        const CgsJob &job, ptrdiff_t picture, uint32_t column)
        : x (column)
    {
#pragma unroll
      for (int i = 0; i < cgs_shape_planes (SHAPE); i++) {
        top[i] = job.in[i].data + picture +
            (i == 0 ? offset<first_bytes> (x) : offset<other_bytes> (x));
        /* This keeps the compiler from working it out again for each row. */
        asm("" : "+l"(top[i]));
      }
    }
  };

  /* Does what load () does, in fewer instructions where a thread loads many
   * rows. */
  template <bool ALIGNED>
  __device__ __forceinline__ void load_below (
      const CgsJob &job, const Origin &origin, int32_t y)
  {
    if constexpr (bayer) {
      load<ALIGNED> (job, { origin.x, y });
    } else {
      const int32_t chroma_y = cgs_plane_row (
          y, job.plan.half_height, job.interlaced, job.chroma_rows);

      parity = 0;
      first.template load<ALIGNED> (
          rows_below (origin.top[0], y, job.in[0].stride));
#pragma unroll
      for (int i = 0; i < n_others; i++) {
        others[i].template load<ALIGNED> (
            rows_below (origin.top[1 + i], chroma_y, job.in[1 + i].stride));
      }
    }
  }

  /* Comes between load () and sum (). */
  __device__ __forceinline__ void finish (const CgsPlan &plan)
  {
    /* Most planes of 16 bits are little-endian and need no shift. */
    if constexpr (IN == CGS_U16) {
      if (SHAPE == CGS_MONO || plan.rotation != 0) {
        first.template rotate<bayer> (plan);
#pragma unroll
        for (int i = 0; i < n_others; i++)
          others[i].template rotate<bayer> (plan);
      }
    }
    first.finish (plan);
    if constexpr (bayer)
      first.finish_neighbours (plan, sides);
#pragma unroll
    for (int i = 0; i < n_others; i++) {
      others[i].finish (plan);
      if constexpr (bayer)
        others[i].finish_neighbours (plan, sides);
    }
  }

  /* The integer sum of packed 8-bit pixel @x in two instructions. The dp2a
   * intrinsics have no form for signed weights and unsigned samples. */
  __device__ __forceinline__ int32_t whole_sum (
      const CgsPlan &plan, int x) const
  {
    const int byte = x * (first_bytes / PIXELS);
    const uint32_t *regs = first.regs + 1;
    const int reg = byte / 4;
    const uint32_t pixel = __funnelshift_r (regs[reg],
        regs[reg + 1 < first_bytes / 4 ? reg + 1 : reg], 8 * (byte % 4));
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

  CGS_INLINE uint32_t alpha_of (const CgsPlan &plan, uint32_t pixel)
  {
    return __byte_perm (pixel, 0, plan.flattening.first ? 0x4440 : 0x4443);
  }

  __device__ __forceinline__ bool is_opaque (const CgsPlan &plan) const
  {
    uint32_t common = ~0U;

#pragma unroll
    for (int i = 0; i < PIXELS; i++)
      common &= first.regs[1 + i];
    return alpha_of (plan, common) == UINT8_MAX;
  }

  __device__ __forceinline__ CgsRow row () const
  {
    CgsRow row = { { first.bytes () }, parity };

    if constexpr (bayer) {
      row.line[0] = others[0].bytes ();
      row.line[1] = first.bytes ();
      row.line[2] = others[1].bytes ();
    } else {
#pragma unroll
      for (int i = 0; i < n_others; i++)
        row.line[1 + i] = others[i].bytes ();
    }
    return row;
  }

  /* The weighted sum of pixel @x of the group. */
  __device__ __forceinline__ float sum (const CgsPlan &plan, int x) const
  {
    const CgsRow lines = row ();

    if constexpr (alpha_bytes)
      return cgs_blend (whole_sum (plan, x),
          alpha_of (plan, first.regs[1 + x]) * plan.flattening.unit,
          plan.flattening.background);
    else if constexpr (packed_bytes)
      return whole_sum (plan, x);
    else
      return cgs_sum (SHAPE, first.held, &plan, &lines, x - 1, x, x + 1);
  }

  /* The same in fixed point. */
  __device__ __forceinline__ int32_t fixed_sum (const CgsJob &job, int x) const
  {
    const CgsRow lines = row ();

    if constexpr (alpha_bytes)
      return cgs_flatten_whole (&job.plan.flattening, whole_sum (job.plan, x),
          alpha_of (job.plan, first.regs[1 + x]));
    else if constexpr (packed_bytes)
      return whole_sum (job.plan, x);
    else
      return cgs_fixed_sum (SHAPE, first.held, &job.plan, job.area.to_fixed,
          &lines, x - 1, x, x + 1);
  }
};
