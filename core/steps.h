/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The steps that convert a frame. Opaque, upright SDR video takes only the
 * pass, unless it grows, becomes tiny, or gets borders, automatic contrast or
 * 10 bits. Any other leaves out those that would do nothing:
 *
 *   tone -> pass -> pass -> tone (the spots) -> percentiles
 *     -> tone (the curve and the contrast) -> turn or enlarge -> borders
 *
 * Between two steps, gray lies in scratch memory that the back end provides. */

#pragma once

#include "core/frame.h"

#define CGS_MAX_STEPS 8

typedef struct {
  guint count;
  gsize scratch_bytes;
  CgsStep step[CGS_MAX_STEPS];
} CgsSteps;

/* Plans the steps of a narrowed @frame. They can run only if @scratch has their
 * scratch_bytes, aligned as malloc () does; a first call with NULL finds that
 * size. @tables is the back end's copy of the tables of the frame's curves, if
 * it has curves. */
void cgs_steps_init (CgsSteps *steps, const CgsFrame *frame, gpointer scratch,
    const CgsTables *tables);
