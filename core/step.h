/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One of the few steps in which a frame is converted, with its pointers. This
 * needs only the C library. */

#pragma once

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
  ptrdiff_t in_stride, out_stride; /* from one picture of a batch to the next */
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

/* Moves the pointers of @step on by @n pictures. */
static inline void
cgs_step_advance (CgsStep *step, ptrdiff_t n)
{
  if (step->kind == CGS_STEP_BORDERS) {
    step->borders.out += n * step->out_stride;
  } else if (step->kind > CGS_STEP_TONE) {
    step->placement.in += n * step->in_stride;
    step->placement.out += n * step->out_stride;
  } else {
    for (int i = 0; i < cgs_shape_planes (step->job.plan.shape); i++)
      step->job.in[i].data += n * step->in_stride;
    if (step->kind == CGS_STEP_TONE && step->tone.alpha.data)
      step->tone.alpha.data += n * step->in_stride;
    step->job.out += n * step->out_stride;
  }
}
