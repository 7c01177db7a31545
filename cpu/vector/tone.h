/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loops of CgsToneLoops, with the float operations of core/light.h,
 * core/pixel.h and core/contrast.h in the same order. */

#pragma once

#include "cpu/vector/samples.h"

#define FLOATS ((ptrdiff_t) (sizeof (Floats) / sizeof (float)))

CGS_INLINE Floats
all_floats (float value)
{
  return value - (Floats){ 0 };
}

CGS_INLINE Floats
load_values (const float *from)
{
  return (Floats) load_vector ((const uint8_t *) from);
}

CGS_INLINE void
store_values (void *to, Floats values)
{
  memcpy (to, &values, sizeof (values));
}

/* As cgs_clamp (). */
CGS_INLINE Floats
clamp (Floats values, float low, float high)
{
  return smaller (larger (values, all_floats (low)), all_floats (high));
}

/* The values at @places of the segments that @indices name. Those were stored
 * by an earlier loop, since the parts of a vector that was just stored load
 * slowly. */
CGS_INLINE Floats
look_up (const CgsSegment *table, const uint32_t *indices, const float *places)
{
  Floats front, back;

  load_segments (table, indices, &front, &back);
  return MIX (front, back, 0, 2, 0, 2) +
      MIX (front, back, 1, 3, 1, 3) * load_values (places);
}

static void
decode_values (const CgsSegment *table, float weight, bool starts,
    float *levels, float *light, ptrdiff_t count)
{
  uint32_t indices[CGS_TONE_STRIP] __attribute__ ((aligned (sizeof (Ints))));

  for (ptrdiff_t x = 0; x < count; x += FLOATS) {
    const Floats places = clamp (load_values (levels + x), 0, 1);

    store_values (levels + x, places);
    store_values (indices + x, (Floats) to_ints (places * CGS_DECODE_SEGMENTS));
  }
  for (ptrdiff_t x = 0; x < count; x += FLOATS) {
    const Floats terms = look_up (table, indices + x, levels + x) * weight;

    store_values (light + x, starts ? terms : load_values (light + x) + terms);
  }
}

static void
curve_values (
    const CgsSegment *table, float to_curve, float *values, ptrdiff_t count)
{
  uint32_t indices[CGS_TONE_STRIP] __attribute__ ((aligned (sizeof (Ints))));

  for (ptrdiff_t x = 0; x < count; x += FLOATS) {
    const Floats places =
        clamp (load_values (values + x) * to_curve + 1, 1, CGS_CURVE_TOP);

    store_values (values + x, places);
    store_values (indices + x,
        (Floats) (((Ints) places - CGS_ONE_BITS) >> CGS_CURVE_SHIFT));
  }
  for (ptrdiff_t x = 0; x < count; x += FLOATS)
    store_values (values + x, look_up (table, indices + x, values + x));
}

static void
contrast_values (CgsContrast contrast, float *values, ptrdiff_t count)
{
  for (ptrdiff_t x = 0; x < count; x += FLOATS) {
    const Floats within = smaller (all_floats (contrast.most),
        larger (all_floats (contrast.least),
            (load_values (values + x) - contrast.black) * contrast.gain));

    store_values (
        values + x, within * contrast.level.scale + contrast.level.offset);
  }
}

static void
flatten_values (
    CgsAlpha alpha, const uint8_t *row, float *values, ptrdiff_t count)
{
  ptrdiff_t x = 0;

  for (; x + FLOATS <= count; x += FLOATS) {
    const Floats shares = to_floats (load_bytes_as_ints (row + x)) * alpha.unit;

    store_values (values + x,
        load_values (values + x) * shares + alpha.background * (1 - shares));
  }
  for (; x < count; x++)
    values[x] =
        cgs_blend (values[x], (float) row[x] * alpha.unit, alpha.background);
}

#define LIST_TONE_LOOPS \
  decode_values, curve_values, contrast_values, flatten_values
