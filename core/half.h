/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Conversions between float and the two floats of 16 bits, for the CPU and the
 * GPU alike. */

#pragma once

#include "core/loader.h"

#include <string.h>

/* The NaN that the GPU's conversion to bfloat16 gives, in the upper 16 bits. */
#define CGS_BFLOAT_NAN 0x7fff0000

CGS_INLINE uint32_t
cgs_float_bits (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof (bits));
  return bits;
}

CGS_INLINE float
cgs_bits_float (uint32_t bits)
{
  float value;

  memcpy (&value, &bits, sizeof (value));
  return value;
}

/* Gives bits whose upper half is the nearest bfloat16, with ties to even. */
CGS_INLINE uint32_t
cgs_round_to_bfloat (float value)
{
  const uint32_t bits = cgs_float_bits (value);

  return value == value ? bits + 0x7fff + (bits >> 16 & 1) : CGS_BFLOAT_NAN;
}

#ifdef __CUDACC__

CGS_INLINE float
cgs_half_to_float (uint16_t half)
{
  float value;

  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
}

CGS_INLINE uint16_t
cgs_float_to_half (float value)
{
  uint32_t half;

  /* The result goes through a 32-bit register. With a 16-bit one, ptxas 13.0
   * stores the low byte of the value instead of the low byte of its bits. */
  asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, { h, h }; }"
      : "=r"(half)
      : "f"(value));
  return half;
}

#else

/* Adding this to a float's bits changes its exponent bias from 15 to 127. */
#define CGS_HALF_REBIAS ((127U - 15) << 23)

/* Chooses without a branch, which would keep a loop from being vectorised. */
CGS_INLINE uint32_t
cgs_select (bool first, uint32_t a, uint32_t b)
{
  return (a & -(uint32_t) first) | (b & ~-(uint32_t) first);
}

CGS_INLINE float
cgs_half_to_float (uint16_t half)
{
  const int32_t magnitude = half & 0x7fff;
  const uint32_t normal = ((uint32_t) magnitude << 13) + CGS_HALF_REBIAS +
      cgs_select (magnitude >= 0x7c00, CGS_HALF_REBIAS, 0);
  const uint32_t subnormal = cgs_float_bits ((float) magnitude * 0x1p-24F);

  return cgs_bits_float ((uint32_t) (half & 0x8000) << 16 |
      cgs_select (magnitude < 0x400, subnormal, normal));
}

/* Rounds to nearest, and ties to even. */
CGS_INLINE uint16_t
cgs_float_to_half (float value)
{
  const uint32_t bits = cgs_float_bits (value);
  const int32_t magnitude = (int32_t) (bits & 0x7fffffff);
  const uint32_t normal =
      (magnitude - CGS_HALF_REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
  /* Floats near 0.5 are as far apart as subnormal halves, so the sum rounds. */
  const uint32_t subnormal =
      cgs_float_bits (cgs_bits_float (magnitude) + 0.5F) -
      cgs_float_bits (0.5F);
  uint32_t half = cgs_select (magnitude < 0x38800000, subnormal, normal);

  /* From 65536 up comes infinity, and above that NaN. */
  half = cgs_select (magnitude >= 0x47800000, 0x7c00, half);
  half = cgs_select (magnitude > 0x7f800000, 0x7e00, half);
  return (uint16_t) (half | (bits >> 16 & 0x8000));
}

#endif
