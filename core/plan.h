/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plan reduces two formats, their ranges and the settings to
 *
 *   level = (weights . samples) * scale + offset
 *
 * An integer store then saturates the level and truncates it. */

#pragma once

#include "core/info.h"
#include "core/loader.h"

typedef enum {
  CGS_WEIGHTS_AUTO,
  CGS_WEIGHTS_NTSC,
  CGS_WEIGHTS_BT601,
  CGS_WEIGHTS_BT709,
  CGS_WEIGHTS_BT2020,
  CGS_WEIGHTS_OPENCV,
  CGS_WEIGHTS_AVERAGE,
  CGS_WEIGHTS_CUSTOM,
} CgsWeights;

/* Custom weights are whole multiples of 1 / CGS_CUSTOM_UNIT. Their limit keeps
 * them within 16 signed bits, which the dot product instructions need. */
#define CGS_CUSTOM_UNIT 10000
#define CGS_CUSTOM_LIMIT 3

typedef enum {
  CGS_RANGE_AUTO,
  CGS_RANGE_FULL,
  CGS_RANGE_LIMITED,
} CgsRange;

typedef enum {
  CGS_BACKGROUND_WHITE,
  CGS_BACKGROUND_BLACK,
  CGS_BACKGROUND_NONE, /* alpha is ignored */
} CgsBackground;

/* What the user asks for. */
typedef struct {
  CgsWeights weights;
  int custom[3]; /* R, G, B in 1 / CGS_CUSTOM_UNIT */
  bool has_custom; /* @custom has been set, so auto means custom */
  int input_bits; /* 8 to 16, or 0 for the format's own */
  CgsRange input_range;
  double gain, offset; /* applied to gray that runs from 0 to 1 */
  CgsBackground background;
  int auto_contrast; /* a boolean */
} CgsValues;

/* Where one sample of a packed macropixel is. Two of its bytes make a 16-bit
 * number n. The sample is (n & kept_bits) | (n * factor & moved_bits), with the
 * two masks of the plan. It ends up in the top bits of 16. */
typedef struct {
  uint32_t bytes; /* the low byte's index in 4 bits, and the high one's above */
  uint32_t factor;
} CgsPackedSample;

/* A cheaper way from 8-bit luma to 8-bit gray, in 16-bit integers: with
 * a = luma - from, gray = to + a + a * factor / 2^15, rounded half up. */
typedef struct {
  int16_t from, to, factor;
  bool is_exact; /* it gives the plan's own result for every luma */
} CgsRescale;

/* The part of a plan that takes a sum to its level. */
typedef struct {
  float scale, offset;
} CgsLevel;

/* How the sum of a pixel with alpha is laid over the background. */
typedef struct {
  float unit; /* takes alpha to 0 to 1, and opaque to exactly 1 */
  float background; /* as a sum */
  bool first; /* alpha comes before the other samples */
} CgsFlattening;

/* The fields that most kernels read come first, so that they share one line of
 * the GPU's constant cache. */
typedef struct {
  float weight[4]; /* of each sample, in memory order */
  float scale, offset;
  int16_t whole[4]; /* the same weights, where they are integers */
  uint16_t centre[4]; /* what is subtracted from each sample */

  /* A 16-bit word is rotated to the right, masked, and clamped to the limit. A
   * rotation by 8 reads a big-endian word. */
  uint16_t mask, limit;
  uint8_t rotation;

  bool half_height; /* a row of chroma serves two rows of the frame */
  bool swap_output;
  bool green_first; /* Bayer: the top-left sample is green */
  bool unchanged; /* the output would equal the input */
  bool own_luma; /* the sum is the first component, as it stands */
  bool extreme; /* an integer input can give a level beyond 32 bits */

  CgsShape shape;
  CgsSample in, out;

  /* The fields of a 32-bit word, or the place of luma among 16-bit words. */
  uint8_t position[3];
  uint16_t field_mask[3];

  CgsRescale rescale;
  union {
    CgsPackedSample packed[4];
    CgsFlattening flattening;
  };
  uint32_t kept_bits, moved_bits;

  /* By row and column parity: the weights of a Bayer sample and of the sums of
   * its horizontal, vertical and diagonal neighbours. */
  int32_t bayer[2][2][4];

  float to_fixed; /* for resizing, or 0 to leave that to cgs_area () */
} CgsPlan;

CGS_INLINE float
cgs_level (const CgsPlan *plan, float sum)
{
  return sum * plan->scale + plan->offset;
}

/* NaN fails the first comparison and becomes 0. */
CGS_INLINE uint32_t
cgs_saturate (float level, float white)
{
  const float positive = level > 0 ? level : 0;

  return (uint32_t) (int32_t) (positive < white ? positive : white);
}

CgsValues cgs_values_default (void);

/* @tagged is the input before input-range overrides its range. Returns false if
 * no loader reads its format. */
bool cgs_plan_init (CgsPlan *plan, const CgsImageInfo *tagged,
    const CgsImageInfo *out, const CgsValues *values);

/* The preset that weights=auto means for RGB and Bayer. */
CgsWeights cgs_auto_weights (const CgsFormat *out);

/* The weights of R, G and B. */
void cgs_values_weights (
    const CgsValues *values, const CgsFormat *out, float *weights);

/* The bits of a sample. input-bits applies where cameras are known to use fewer
 * than the caps say. */
int cgs_significant_bits (const CgsFormat *format, const CgsValues *values);

/* A plan with the loader of @loading, and the level and the store of @storing.
 * That loader or that store must be for floats. */
CgsPlan cgs_plan_with_store (const CgsPlan *loading, const CgsPlan *storing);
