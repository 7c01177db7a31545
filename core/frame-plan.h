/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All that the steps of a frame need to know about its formats and values. */

#pragma once

#include "core/step.h"

typedef struct {
  CgsPlan direct; /* from the input to the output */
  CgsPlan to_gray; /* from the input to float gray, which runs from 0 to 1 */
  CgsPlan from_gray; /* from float gray to the output */
  CgsPlan keep_gray; /* from float gray to float gray, unchanged */

  const CgsLight *light; /* NULL if coded values are weighed as they are */
  int channels; /* how many are decoded: 0, 1 or 3 */
  CgsPlan channel[3];
  float weight[3];

  CgsAlpha alpha; /* if the loader does not flatten it; without data */
  int alpha_plane; /* among the format's planes, or 0 */

  bool auto_contrast;
  CgsNarrowing narrowing;
  uint16_t neutral; /* the output's chroma, as two bytes of it */
} CgsFramePlan;

/* Returns false if no loader reads the input format. @light may be NULL, and
 * must last as long as the plan. */
bool cgs_frame_plan_init (CgsFramePlan *plan, const CgsImageInfo *in,
    const CgsImageInfo *out, const CgsValues *values, const CgsLight *light);

/* Whether a tone step reads the input, whatever its size. */
static inline bool
cgs_frame_plan_starts_with_tone (const CgsFramePlan *plan)
{
  return plan->channels > 0 || plan->alpha.step > 0;
}
