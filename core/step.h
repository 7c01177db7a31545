/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One of the few steps in which a frame is converted, with its pointers. This
 * needs only the C library. */

#pragma once

#include "core/batch.h"
#include "core/place.h"
#include "core/tone.h"

typedef enum {
  CGS_STEP_PASS, /* weighs, flattens packed alpha, shrinks and stores */
  CGS_STEP_TONE,
  CGS_STEP_PERCENTILES,
  CGS_STEP_TURN,
  CGS_STEP_ENLARGE,
  CGS_STEP_BORDERS,
} CgsStepKind;

typedef struct {
  CgsStepKind kind;
  bool reads_input; /* it reads the frame's input, and not scratch memory */
  CgsBatch batch; /* the pointers below are those of its picture 0 */
  union {
    struct {
      CgsJob job; /* of a pass or a tone step */
      CgsTone tone;
    };
    CgsPercentiles percentiles;
    CgsPlacement placement;
    CgsBorders borders;
  };
} CgsStep;

static inline bool
cgs_step_has_job (const CgsStep *step)
{
  return step->kind == CGS_STEP_PASS || step->kind == CGS_STEP_TONE;
}

/* The rows that a step makes. Borders count those of the larger bar. */
static inline int32_t
cgs_step_rows (const CgsStep *step)
{
  if (step->kind == CGS_STEP_BORDERS)
    return step->borders.bar[1].height;
  if (step->kind == CGS_STEP_PERCENTILES)
    return 1;
  return cgs_step_has_job (step) ? step->job.height : step->placement.height;
}

static inline bool
cgs_step_finds_spots (const CgsStep *step)
{
  return step->kind == CGS_STEP_TONE && step->tone.sampled_width > 0;
}

/* Whether the rows of a step can be made as the rows of its input come. */
static inline bool
cgs_step_follows_bands (const CgsStep *step)
{
  return cgs_step_has_job (step) && !cgs_step_finds_spots (step);
}

/* Moves the pointers of @step from one picture to another, except for the
 * pointer to the contrast. */
static inline void
cgs_step_move (CgsStep *step, CgsOffsets by)
{
  if (step->kind == CGS_STEP_BORDERS) {
    step->borders.out += by.out;
  } else if (step->kind == CGS_STEP_PERCENTILES) {
    step->percentiles.spots += by.in;
    step->percentiles.out += by.out;
  } else if (!cgs_step_has_job (step)) {
    step->placement.in += by.in;
    step->placement.out += by.out;
  } else {
    for (int i = 0; i < cgs_shape_planes (step->job.plan.shape); i++)
      step->job.in[i].data += by.in;
    if (step->kind == CGS_STEP_TONE && step->tone.alpha.data)
      step->tone.alpha.data += by.in;
    step->job.out += by.out;
  }
}
