/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of a tone step, for the CPU and the GPU alike. It does what
 * needs a curve, or alpha that no loader flattens:
 *
 *   level of each channel -> decode -> weigh -> curve -> flatten -> store
 *
 * A channel is what the input's own loader gives with other weights, so the
 * step reads every format. Each part of it may be left out. */

#pragma once

#include "core/light.h"
#include "core/pixel.h"

/* Where the alpha of an input lies. */
typedef struct {
  const uint8_t *data; /* its own plane, or NULL if it lies in the first */
  ptrdiff_t stride;
  int32_t offset, step; /* in bytes; the step is 0 if there is no alpha */
  CgsSample sample;
  bool big_endian;
  float unit; /* takes it to 0 to 1 */
  float background;
} CgsAlpha;

/* It goes with a job, whose plan reads the first channel. */
typedef struct {
  const CgsSegment *decode, *curve; /* or NULL */
  float to_curve;
  float to_fixed; /* if not 0, fixed point takes the place of the store */
  int32_t channels;
  float weight[3]; /* of the decoded channels */
  CgsPlan store; /* only its level and its store count */
  CgsPlan others[2];
  CgsAlpha alpha;
} CgsTone;

/* The row of alpha for row @y of the input. */
CGS_INLINE const uint8_t *
cgs_alpha_row (const CgsAlpha *alpha, const CgsJob *job, int32_t y)
{
  return alpha->offset +
      (alpha->data ? alpha->data + y * alpha->stride
                   : job->in[0].data + y * job->in[0].stride);
}

CGS_INLINE float
cgs_load_alpha (const CgsAlpha *alpha, const uint8_t *row, ptrdiff_t x)
{
  const uint8_t *at = row + x * alpha->step;

  if (alpha->sample == CGS_F16)
    return cgs_load (CGS_F16, NULL, at, 0, 0);
  if (alpha->sample == CGS_BF16)
    return cgs_load (CGS_BF16, NULL, at, 0, 0);
  if (alpha->sample == CGS_F32)
    return cgs_load (CGS_F32, NULL, at, 0, 0);
  if (alpha->sample == CGS_U8)
    return (float) at[0] * alpha->unit;
  return (float) (at[!alpha->big_endian] << 8 | at[alpha->big_endian]) *
      alpha->unit;
}

/* Adds channel @i, decoded and weighted, to those before it. */
CGS_INLINE float
cgs_tone_add (
    const CgsSegment *decode, float weight, int i, float before, float place)
{
  const float term = cgs_decode (decode, place) * weight;

  return i == 0 ? term : before + term;
}

/* The next step reads this as two fields of 16 bits, without a sign. */
CGS_INLINE void
cgs_store_fixed (const CgsTone *tone, uint8_t *line, ptrdiff_t x, float value)
{
  const uint32_t stored =
      (uint32_t) (int32_t) (value * tone->to_fixed) ^ 0x80000000;

  memcpy (line + 4 * x, &stored, sizeof (stored));
}
