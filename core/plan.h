/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The conversion plan: formats, ranges and weights reduced to
 *
 *   level = (weights . samples) * scale + offset
 *
 * which an integer store saturates and truncates. */

#pragma once

#include "core/format.h"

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

/* What the user asks for. */
typedef struct {
  CgsWeights weights;
  int custom[3]; /* R, G, B in 1 / CGS_CUSTOM_UNIT */
  int input_bits; /* 8 to 16, or 0 for the format's own */
} CgsSettings;

/* What the samples on one pad mean. */
typedef struct {
  const CgsFormat *format;
  bool limited; /* 16 to 235 in 8-bit terms; float is never limited */
  double kr, kb; /* the matrix, for YUV */
} CgsCoding;

typedef struct {
  float weight[4]; /* of each sample, in memory order */
  float scale, offset;
  int16_t whole[4]; /* RGB: the same weights, which are whole numbers */

  int32_t centre; /* subtracted from chroma samples */
  uint32_t shift, mask, limit; /* how a 16-bit sample is read */
  uint8_t position[3]; /* CGS_PACKED422: the lowest bit of Y, U and V */
  bool half_height;
  bool green_first; /* Bayer: the top-left sample is green */
  bool swap_output;
  bool identity; /* the output would equal the input */

  CgsShape shape;
  CgsSample in, out;

  /* By row and column parity: the weights of a Bayer sample and of the sums of
   * its horizontal, vertical and diagonal neighbours. */
  int32_t bayer[2][2][4];
} CgsPlan;

CgsSettings cgs_settings_default (void);

void cgs_plan_init (CgsPlan *plan, const CgsCoding *in, const CgsCoding *out,
    const CgsSettings *settings);
