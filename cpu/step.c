/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/step.h"

#include "cpu/narrow.h"
#include "cpu/percentiles.h"
#include "cpu/place.h"
#include "cpu/resize.h"
#include "cpu/tone.h"
#include "cpu/turn.h"

size_t
cgs_step_scratch (const CgsStep *step)
{
  if (step->kind == CGS_STEP_ENLARGE)
    return cgs_enlarge_scratch (&step->placement);
  if (step->kind == CGS_STEP_TONE)
    return cgs_tone_scratch (&step->job);
  return step->kind == CGS_STEP_PASS && cgs_job_resizes (&step->job)
      ? cgs_resize_scratch (&step->job)
      : 0;
}

void
cgs_step_run (const CgsStep *step, const CgsBand *band, CgsCpuFlags flags)
{
  switch (step->kind) {
    case CGS_STEP_PASS:
      if (cgs_job_resizes (&step->job))
        cgs_resize_rows (band, step->job, flags);
      else if (cgs_rows_are_narrow (band, &step->job, flags))
        cgs_convert_narrow_rows (band, &step->job, &(CgsBatch){ 0 }, flags);
      else
        cgs_convert_rows (band, step->job, flags);
      break;
    case CGS_STEP_TONE:
      cgs_tone_run (&step->job, &step->tone, band, flags);
      break;
    case CGS_STEP_PERCENTILES:
      cgs_percentiles_run (&step->percentiles);
      break;
    case CGS_STEP_TURN:
      cgs_turn_run (&step->placement, band);
      break;
    case CGS_STEP_ENLARGE:
      cgs_enlarge_run (&step->placement, band, flags);
      break;
    case CGS_STEP_BORDERS:
      cgs_borders_run (&step->borders, band);
      break;
  }
}
