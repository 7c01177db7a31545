/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What vector extensions cannot say, or compile badly, for NEON. x86.h has the
 * same functions, and says what each does. */

#pragma once

#include "cpu/vector/types.h"

#include <arm_neon.h>

#define DEFINE_BINARY(name, Type, Native, instruction)  \
  CGS_INLINE Type name (Type a, Type b)                 \
  {                                                     \
    return (Type) instruction ((Native) a, (Native) b); \
  }
#define DEFINE_PACK(name, Result, Operand, Native, narrow, narrow_high) \
  CGS_INLINE Result name (Operand a, Operand b)                         \
  {                                                                     \
    return (Result) narrow_high (narrow ((Native) a), (Native) b);      \
  }

DEFINE_BINARY (shuffle, Bytes, uint8x16_t, vqtbl1q_u8)
DEFINE_BINARY (zip_low_shorts, Shorts, uint16x8_t, vzip1q_u16)
DEFINE_BINARY (zip_high_shorts, Shorts, uint16x8_t, vzip2q_u16)
DEFINE_BINARY (zip_low, Floats, float32x4_t, vzip1q_f32)
DEFINE_BINARY (zip_high, Floats, float32x4_t, vzip2q_f32)
DEFINE_BINARY (least, Shorts, uint16x8_t, vminq_u16)
DEFINE_BINARY (scale_shorts, Shorts, int16x8_t, vqrdmulhq_s16)
DEFINE_PACK (
    pack_signed_shorts, Shorts, Ints, int32x4_t, vqmovn_s32, vqmovn_high_s32)
DEFINE_PACK (
    pack_shorts, Shorts, Ints, int32x4_t, vqmovun_s32, vqmovun_high_s32)
DEFINE_PACK (
    pack_bytes, Bytes, Shorts, int16x8_t, vqmovun_s16, vqmovun_high_s16)
DEFINE_PACK (
    pack_halves, Shorts, Floats, float32x4_t, vcvt_f16_f32, vcvt_high_f16_f32)

#ifdef __clang__
#define MIX(a, b, i, j, k, l) \
  __builtin_shufflevector (a, b, i, j, 4 + (k), 4 + (l))
#else
#define MIX(a, b, i, j, k, l) \
  __builtin_shuffle (a, b, (Ints){ i, j, 4 + (k), 4 + (l) })
#endif

CGS_INLINE Ints
dot_shorts (Shorts a, Shorts b)
{
  const int16x8_t first = (int16x8_t) a, second = (int16x8_t) b;

  return (Ints) vpaddq_s32 (
      vmull_s16 (vget_low_s16 (first), vget_low_s16 (second)),
      vmull_high_s16 (first, second));
}

/* Loads one byte for each int. */
CGS_INLINE Ints
load_bytes_as_ints (const uint8_t *from)
{
  uint32_t four;

  memcpy (&four, from, sizeof (four));
  return (Ints) vmovl_u16 (vget_low_u16 (vmovl_u8 (vcreate_u8 (four))));
}

CGS_INLINE Floats
to_floats (Ints ints)
{
  return (Floats) vcvtq_f32_s32 ((int32x4_t) ints);
}

CGS_INLINE Ints
to_ints (Floats floats)
{
  return (Ints) vcvtq_s32_f32 ((float32x4_t) floats);
}

CGS_INLINE bool
has_all (Bits bits, Bits mask)
{
  return vmaxvq_u32 ((uint32x4_t) (~bits & mask)) == 0;
}

/* The conversion saturates by itself. */
CGS_INLINE Floats
cap (Floats levels)
{
  return levels;
}

CGS_INLINE Floats
larger (Floats a, Floats b)
{
  return (Floats) vbslq_f32 (
      (uint32x4_t) (a > b), (float32x4_t) a, (float32x4_t) b);
}

CGS_INLINE Floats
smaller (Floats a, Floats b)
{
  return (Floats) vbslq_f32 (
      (uint32x4_t) (a < b), (float32x4_t) a, (float32x4_t) b);
}

CGS_INLINE void
load_segments (const CgsSegment *table, const uint32_t *indices, Floats *front,
    Floats *back)
{
  *front = (Floats) vcombine_f32 (
      vld1_f32 (&table[indices[0]].base), vld1_f32 (&table[indices[1]].base));
  *back = (Floats) vcombine_f32 (
      vld1_f32 (&table[indices[2]].base), vld1_f32 (&table[indices[3]].base));
}

CGS_INLINE Bytes
permute (Bytes vector, Ints order)
{
  return shuffle (vector, (Bytes) (order * 0x04040404 + 0x03020100));
}

CGS_INLINE Floats
slide (Floats before, Floats floats)
{
  return (Floats) vextq_f32 ((float32x4_t) before, (float32x4_t) floats, 3);
}

CGS_INLINE void
zip_lanes (Floats a, Floats b, Floats *two)
{
  two[0] = a;
  two[1] = b;
}

CGS_INLINE Bytes
collate (Bytes vector, ptrdiff_t bytes)
{
  return vector;
}

CGS_INLINE Bytes
load_lanes (const uint8_t *from, ptrdiff_t step)
{
  return load_vector (from);
}

CGS_INLINE void
store_lanes (uint8_t *to, ptrdiff_t step, Bytes vector)
{
  memcpy (to, &vector, sizeof (vector));
}

CGS_INLINE Shorts
load_bytes_widened (const uint8_t *from)
{
  return (Shorts) vmovl_u8 (vld1_u8 (from));
}

CGS_INLINE Shorts
load_shorts_widened (const uint8_t *from, ptrdiff_t step)
{
  return (Shorts) vmovl_u16 (vreinterpret_u16_u8 (vld1_u8 (from)));
}

CGS_INLINE Floats
load_halves (const uint8_t *from, ptrdiff_t step)
{
  return (Floats) vcvt_f32_f16 (vreinterpret_f16_u8 (vld1_u8 (from)));
}

#define RESIZES

CGS_INLINE Doubles
ints_to_doubles (Ints ints, int lane)
{
  return __builtin_convertvector(ints, Doubles);
}

CGS_INLINE Doubles
floats_to_doubles (Floats floats, int lane)
{
  return __builtin_convertvector(floats, Doubles);
}

CGS_INLINE Doubles
add_product (Doubles total, Doubles a, Doubles b)
{
  return total + a * b;
}

CGS_INLINE Doubles
load_pairs (const double *low, const double *high)
{
  return (Doubles){ low[0], low[1], high[0], high[1] };
}

CGS_INLINE Doubles
fold_to_pairs (Doubles a, Doubles b)
{
  return (Doubles){ a[0], a[1], b[0], b[1] } +
      (Doubles){ a[2], a[3], b[2], b[3] };
}

CGS_INLINE float64x2_t
add_pairs (Doubles even, Doubles odd, int i)
{
  return vpaddq_f64 ((float64x2_t){ even[i], even[i + 1] },
      (float64x2_t){ odd[i], odd[i + 1] });
}

CGS_INLINE void
store_sums (float *to, Doubles even, Doubles odd, float factor)
{
  vst1q_f32 (to,
      vcvt_high_f32_f64 (
          vcvt_f32_f64 (add_pairs (even, odd, 0)), add_pairs (even, odd, 2)) *
          factor);
}
