/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The numbers that the Bayer kernels take beside the plan: the contract between
 * the host and cuda/bayer.cuh.
 *
 * Every group starts with a red or a blue sample, so the compiler knows which
 * of its pixels are green. Row 0 of the cell is here the row that starts that
 * way, whether it is even or odd in the picture. */

#pragma once

#include "core/job.h"

/* How two neighbouring samples come out of a packed macropixel. Two bytes for
 * each are picked and masked, and a sample is their dot product with two
 * weights. */
typedef struct {
  uint32_t bytes; /* four indices of four bits each */
  uint32_t mask;
  uint32_t weights[2]; /* two of 16 bits for each sample */
} CgsPick;

/* What a thread needs before its first load comes first. */
typedef struct {
  uint32_t in_width;
  int32_t lead; /* 1 if the groups start a row above the launch, or else 0 */
  int32_t last_y; /* the last input row that the launch converts */
  int32_t above, below; /* the rows that border on the launch, mirrored */

  /* For the packed samples to either side of a group. The first sample of a
   * macropixel lies in byte 0 and in @far_byte. The other two are selectors for
   * __byte_perm (), which order the bytes that were loaded on each side. */
  uint32_t far_byte, left_bytes, right_bytes;
  CgsPick pick[2];

  float scale; /* takes the place of the plan's */
  union {
    /* For bytes: the weight of each colour of the cell, in the low half of the
     * register for column 0 and in the high half for column 1. */
    uint32_t weights[2][2];
    /* For other samples: the plan's taps, scaled to suit subnormal floats. */
    float taps[2][2][4];
  };
} CgsMosaic;

#ifndef __CUDACC__
/* For a launch that converts input rows @first_y to @last_y of @job. */
CgsMosaic cgs_mosaic (const CgsJob *job, int32_t first_y, int32_t last_y);
#endif
