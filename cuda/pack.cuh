/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stores on the GPU. Stores of one size share a kernel, and the plan
 * chooses between them. The conversions saturate and turn NaN into 0, as
 * cgs_saturate () does. */

#pragma once

#include "cuda/vector.cuh"

CGS_INLINE uint8_t *
output_row (const CgsJob &job, CgsPoint point)
{
  return job.out + point.picture.out + (point.y - job.top) * job.out_stride;
}

/* Shifts @reg up by two bytes, and puts two levels below it. */
CGS_INLINE uint32_t
pack_bytes (uint32_t reg, float low, float high)
{
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
      : "+r"(reg)
      : "r"(__float2int_rz (high)), "r"(__float2int_rz (low)));
  return reg;
}

/* One register of output. */
template <CgsSample OUT>
CGS_INLINE uint32_t
pack_reg (const CgsPlan &plan, const float *level)
{
  uint32_t reg;

  if constexpr (OUT == CGS_F32) {
    reg = __float_as_uint (level[0]);
  } else if constexpr (OUT == CGS_U32) {
    reg = __byte_perm (pack_bytes (0, level[0], 255), 0, 0x1000);
  } else if constexpr (OUT == CGS_F16) {
    asm("{ .reg .b16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; "
        "mov.b32 %0, { a, b }; }"
        : "=r"(reg)
        : "f"(level[0]), "f"(level[1]));
  } else if constexpr (OUT == CGS_BF16) {
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
        : "=r"(reg)
        : "f"(level[1]), "f"(level[0]));
#else
    reg = __byte_perm (
        cgs_round_to_bfloat (level[0]), cgs_round_to_bfloat (level[1]), 0x7632);
#endif
  } else if constexpr (OUT == CGS_U16) {
    asm("cvt.pack.sat.u16.s32 %0, %1, %2;"
        : "=r"(reg)
        : "r"(__float2int_rz (level[1])), "r"(__float2int_rz (level[0])));
    reg = __byte_perm (reg, 0, plan.swap_output ? 0x2301 : 0x3210);
  } else {
    reg = pack_bytes (pack_bytes (0, level[2], level[3]), level[0], level[1]);
  }
  return reg;
}

/* One pixel of output, in the low bits of a register. */
template <CgsSample OUT>
CGS_INLINE uint32_t
pack_pixel (const CgsPlan &plan, float level)
{
  const float levels[2] = { level };
  uint32_t reg;

  if constexpr (OUT == CGS_U8)
    asm("cvt.rzi.u8.f32 %0, %1;" : "=r"(reg) : "f"(level));
  else
    reg = pack_reg<OUT> (plan, levels);
  return reg;
}

template <CgsSample OUT, int PIXELS>
CGS_INLINE void
pack_regs (const CgsPlan &plan, const float *level, uint32_t *regs)
{
  constexpr int per_reg = 4 / cgs_sample_bytes (OUT);

#pragma unroll
  for (int i = 0; i < PIXELS / per_reg; i++)
    regs[i] = pack_reg<OUT> (plan, level + i * per_reg);
}

/* The plan's store, given that it has the size of OUT. */
template <CgsSample OUT>
CGS_INLINE CgsSample
store_like (const CgsPlan &plan)
{
  if (OUT == CGS_U8 || __builtin_expect (plan.out == OUT, 1))
    return OUT;
  if (OUT == CGS_F32)
    return CGS_U32;
  return plan.out == CGS_F16 ? CGS_F16 : CGS_BF16;
}

/* Packs PIXELS levels with that store. */
template <CgsSample OUT, int PIXELS>
CGS_INLINE void
pack (const CgsPlan &plan, const float *level, uint32_t *regs)
{
  if (OUT == CGS_U8 || __builtin_expect (plan.out == OUT, 1))
    pack_regs<OUT, PIXELS> (plan, level, regs);
  else if constexpr (OUT == CGS_F32)
    pack_regs<CGS_U32, PIXELS> (plan, level, regs);
  else if constexpr (OUT == CGS_U16)
    (plan.out == CGS_F16 ? pack_regs<CGS_F16, PIXELS> (plan, level, regs)
                         : pack_regs<CGS_BF16, PIXELS> (plan, level, regs));
}

/* Stores PIXELS levels at any address, a vector at a time. */
template <CgsSample OUT, int PIXELS>
CGS_INLINE void
store_levels (const CgsPlan &plan, const float *levels, uint8_t *to,
    CgsNarrowing narrowing = {})
{
  constexpr int bytes = PIXELS * cgs_sample_bytes (OUT);
  constexpr int piece = cgs_access_bytes (bytes);
  uint32_t regs[bytes / 4];

  pack<OUT, PIXELS> (plan, levels, regs);
#pragma unroll
  for (int i = 0; OUT == CGS_U16 && narrowing.limit && i < bytes / 4; i++)
    regs[i] = cgs_narrow (narrowing, regs[i]);
#pragma unroll
  for (int i = 0; i < bytes; i += piece)
    store_bytes<piece> (to + i, regs + i / 4);
}
