/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of a tone step, for the CPU and the GPU alike. It does what
 * needs a curve, alpha that no loader flattens, or automatic contrast:
 *
 *   level of each channel -> decode -> weigh -> curve -> flatten
 *     -> mean of rows -> contrast -> store
 *
 * A channel is what the input's own loader gives with other weights, so the
 * step reads every format. Each part of it may be left out. */

#pragma once

#include "core/contrast.h"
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

/* A tone step is this and a job, whose plan is that of the first channel. If
 * the job resizes, it is progressive and keeps its width. A mean then starts as
 * a float of 0, to which each row is added from the top down, times its
 * share. */
typedef struct {
  const CgsSegment *decode, *curve; /* or NULL */
  const CgsContrast *contrast; /* of each picture of the batch, or NULL */
  /* If not 0, the job makes one row: the spots of a source of this size. */
  int32_t sampled_width, sampled_height;
  float to_curve;
  float to_fixed; /* if not 0, fixed point takes the place of the store */
  int32_t channels;
  float weight[3]; /* of the decoded channels */
  CgsAlpha alpha;
  CgsPlan store; /* only its scale, offset and store are used */
  CgsPlan channel[3];
} CgsTone;

/* Finds spot @i in the input. */
CGS_INLINE void
cgs_find_spot (
    const CgsJob *job, const CgsTone *tone, uint32_t i, int32_t *x, int32_t *y)
{
  const uint32_t width = tone->sampled_width;
  const uint32_t pixel = cgs_spot_pixel (width * tone->sampled_height, i);

  *x = job->left + (int32_t) (pixel % width);
  *y = job->top + (int32_t) (pixel / width);
}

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

/* Takes the first row off a @span, and returns its share of the mean. */
CGS_INLINE float
cgs_take_row_share (const CgsField *field, CgsSpan *span)
{
  return (float) cgs_span_take (&field->rows, span) * field->to_mean_float;
}

/* The sum of decoded channels starts at -0, since -0 + x is x for every x. */
#define CGS_NO_LIGHT (-0.0F)

/* Takes @value to fixed point, with a bias of 2^31. The float only carries
 * those bits: the next step reads them as two unsigned fields of 16. */
CGS_INLINE float
cgs_as_fixed (const CgsTone *tone, float value)
{
  return cgs_bits_float (
      (uint32_t) (int32_t) (value * tone->to_fixed) ^ 0x80000000);
}
