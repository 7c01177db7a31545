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
  CGS_STEP_TURN,
  CGS_STEP_ENLARGE,
  CGS_STEP_BORDERS,
} CgsStepKind;

typedef struct {
  CgsStepKind kind;
  CgsBatch batch; /* the pointers below are those of its picture 0 */
  union {
    struct {
      CgsJob job; /* of a pass or a tone step */
      CgsTone tone;
    };
    CgsPlacement placement;
    CgsBorders borders;
  };
} CgsStep;

/* The rows that a step makes. Borders count those of the larger bar. */
static inline int32_t
cgs_step_rows (const CgsStep *step)
{
  if (step->kind == CGS_STEP_BORDERS)
    return step->borders.bar[1].height;
  return step->kind <= CGS_STEP_TONE ? step->job.height
                                     : step->placement.height;
}

/* Moves the pointers of @step, as from one picture to another. */
static inline void
cgs_step_move (CgsStep *step, CgsOffsets by)
{
  if (step->kind == CGS_STEP_BORDERS) {
    step->borders.out += by.out;
  } else if (step->kind > CGS_STEP_TONE) {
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
