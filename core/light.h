/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Curves, as tables of straight segments. The host makes them, so every back
 * end gives the same bytes.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include "core/loader.h"

#include <string.h>

/* Decoding has segments of equal length, for coded values from 0 to 1. */
#define CGS_DECODE_SEGMENTS 2048

/* A curve takes light, whose dark end needs shorter segments. So light is
 * mapped to the range from 1 to 2^16, where each octave has 2^6 segments. The
 * top bits of the float are then the index. */
#define CGS_CURVE_TOP 65536
#define CGS_CURVE_SEGMENTS 1024
#define CGS_CURVE_SHIFT (23 - 6)

#define CGS_ONE_BITS 0x3f800000

typedef struct __attribute__ ((aligned (8))) {
  float base, slope; /* the value at x is base + slope * x */
} CgsSegment;

typedef enum {
  CGS_CURVE_DISPLAY, /* from HLG's scene light to the light that is shown */
  CGS_CURVE_ENCODE, /* from the light that is shown to the output's values */
  CGS_CURVE_BOTH, /* whichever of those there are, in one */
  CGS_N_CURVES
} CgsCurve;

/* Each table has two more segments: a flat one for the largest input, and one
 * that pads it to a multiple of 16 bytes. */
typedef struct {
  CgsSegment decode[CGS_DECODE_SEGMENTS + 2];
  CgsSegment curve[CGS_N_CURVES][CGS_CURVE_SEGMENTS + 2];
} CgsTables;

/* All that the tables depend on. Back ends use it as the key to their
 * copies. */
typedef struct {
  uint32_t target; /* a CgsTransfer: keep, linear or srgb */
  uint32_t from, primaries, peak_nits; /* as a CgsImageInfo has them */
} CgsConversion;

/* A conversion of the input's curve, by way of luminance in linear light. */
typedef struct {
  CgsConversion conversion;
  bool decodes; /* the input is not linear already */
  float to_curve[CGS_N_CURVES]; /* the scale of light; 0 for no such curve */
  int luminance[3]; /* the weights of the primaries, in 1 / CGS_CUSTOM_UNIT */
  CgsTables tables;
} CgsLight;

/* A table is read with two calls, so that the CPU can clamp whole vectors. The
 * first, whose name ends in _place, clamps the input and treats NaN as 0. The
 * second gives the value at that place. */

CGS_INLINE float
cgs_clamp (float value, float low, float high)
{
#ifdef __CUDACC__
  return fminf (fmaxf (value, low), high);
#else
  const float above = value > low ? value : low;

  return above < high ? above : high;
#endif
}

CGS_INLINE float
cgs_decode_place (float value)
{
#ifdef __CUDACC__
  return __saturatef (value);
#else
  return cgs_clamp (value, 0, 1);
#endif
}

CGS_INLINE float
cgs_decode (const CgsSegment *table, float place)
{
#ifdef __CUDACC__
  /* The bits of a subnormal float are its multiple of 2^-149. */
  const CgsSegment segment = table[__float_as_uint (
      __fmul_rz (place, CGS_DECODE_SEGMENTS * 0x1p-149F))];
#else
  const CgsSegment segment = table[(int32_t) (place * CGS_DECODE_SEGMENTS)];
#endif

  return segment.base + segment.slope * place;
}

CGS_INLINE float
cgs_curve_place (float to_curve, float light)
{
  return cgs_clamp (light * to_curve + 1, 1, CGS_CURVE_TOP);
}

CGS_INLINE float
cgs_curve (const CgsSegment *table, float place)
{
  CgsSegment segment;
  uint32_t bits;

  memcpy (&bits, &place, sizeof (bits));
  segment = table[(int32_t) (bits >> CGS_CURVE_SHIFT) -
      (CGS_ONE_BITS >> CGS_CURVE_SHIFT)];
  return segment.base + segment.slope * place;
}

#ifndef __CUDACC__
static inline bool
cgs_conversion_equal (const CgsConversion *a, const CgsConversion *b)
{
  return memcmp (a, b, sizeof (*a)) == 0;
}

typedef double (*CgsFunction) (double x, const void *data);

void cgs_light_set_decode (
    CgsLight *light, CgsFunction function, const void *data);

/* The curve takes light from 0 to @top. */
void cgs_light_set_curve (CgsLight *light, CgsCurve curve, double top,
    CgsFunction function, const void *data);
#endif
