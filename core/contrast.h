/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of automatic contrast, for the CPU and the GPU alike. A tone
 * step first finds the gray of an evenly spread sample of pixels, which are
 * called spots. The next step finds two percentiles of those, and the tone step
 * then runs on the whole picture and stretches it by them. */

#pragma once

#include "core/half.h"
#include "core/plan.h"

#include <float.h>
#include <math.h>

#define CGS_MAX_SPOTS 16384

/* At most one spot in this many lies beyond each percentile. */
#define CGS_SPOTS_PER_OUTLIER 200

/* Rounding, as with Bayer or alpha, can make the grays of a flat picture differ
 * by this fraction of their value. Stretching that would show a pattern. */
#define CGS_ROUNDING_NOISE 0x1p-21F

/* The fraction of the golden ratio, in 32 bits. */
#define CGS_GOLDEN_STEP 0x9e3779b9U

/* How the grays of one picture are stretched. */
typedef struct __attribute__ ((aligned (16))) {
  float black, gain; /* the value is (gray - black) * gain */
  float least, most; /* the limits that the value is clamped to */
  CgsLevel level;
} CgsContrast;

/* The step that turns the spots of each picture into its contrast. */
typedef struct {
  const uint8_t *spots; /* floats */
  uint8_t *out; /* a CgsContrast */
  uint32_t count; /* of the spots */
  CgsLevel stretched, flat; /* for a stretched and for a flat picture */
} CgsPercentiles;

/* How many spots there are of each kind. NaN is not counted. */
typedef struct {
  uint32_t finite;
  uint32_t infinite[2]; /* negative and positive */
} CgsSpotCounts;

/* The pixel that is spot @i, counted row by row. The picture is cut into equal
 * runs, each of which has one spot. Its place in the run moves on by the golden
 * ratio, so that no stripes or columns can line up with the spots. */
CGS_INLINE uint32_t
cgs_spot_pixel (uint32_t pixels, uint32_t i)
{
  const uint64_t all = pixels > CGS_MAX_SPOTS ? pixels : CGS_MAX_SPOTS;
  const uint64_t start = i * all / CGS_MAX_SPOTS;
  const uint64_t length = (i + 1) * all / CGS_MAX_SPOTS - start;
  const uint32_t fraction = i * CGS_GOLDEN_STEP;

  return (uint32_t) (start + (fraction * length >> 32));
}

/* A key is an unsigned integer that sorts as its float does. */
CGS_INLINE uint32_t
cgs_key_of (float gray)
{
  const uint32_t bits = cgs_float_bits (gray);

  return bits >> 31 ? ~bits : bits | 1U << 31;
}

CGS_INLINE float
cgs_gray_of (uint32_t key)
{
  return cgs_bits_float (key >> 31 ? key ^ 1U << 31 : ~key);
}

/* How many finite spots lie beyond the low or the @high percentile. At least
 * one spot must be finite. Where the percentile is infinite, the nearest finite
 * spot takes its place. */
CGS_INLINE uint32_t
cgs_finite_outliers (const CgsSpotCounts *counts, int high)
{
  const uint32_t outliers =
      (counts->finite + counts->infinite[0] + counts->infinite[1]) /
      CGS_SPOTS_PER_OUTLIER;
  const uint32_t finite =
      outliers > counts->infinite[high] ? outliers - counts->infinite[high] : 0;

  return finite < counts->finite ? finite : counts->finite - 1;
}

/* The contrast that takes @low to exactly 0 and @high to exactly 1. If they are
 * equal, it changes nothing. */
CGS_INLINE CgsContrast
cgs_contrast (const CgsPercentiles *job, float low, float high)
{
  const float span = high - low < FLT_MAX ? high - low : FLT_MAX;
  CgsContrast contrast = { 0, 1, -INFINITY, INFINITY, job->flat };

  if (span >= FLT_MIN && span > fabsf (high) * CGS_ROUNDING_NOISE) {
    const float gain = 1 / span;
    /* If the gain was rounded down too far, the next larger float is taken. */
    const CgsContrast stretch = { low,
      cgs_bits_float (cgs_float_bits (gain) + (span * gain < 1)), 0, 1,
      job->stretched };

    contrast = stretch;
  }
  return contrast;
}

/* Gives the level of a gray. NaN stays NaN. */
CGS_INLINE float
cgs_apply_contrast (const CgsContrast *contrast, float gray)
{
  const float value = (gray - contrast->black) * contrast->gain;
  const float above = value < contrast->least ? contrast->least : value;
  const float within = above > contrast->most ? contrast->most : above;

  return within * contrast->level.scale + contrast->level.offset;
}
