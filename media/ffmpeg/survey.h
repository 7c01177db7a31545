/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Judges whether the packets of a track tell its frames: each gives one frame,
 * unless it is marked to be discarded, and they are shown in the order of their
 * pts. In doubt they do not. */

#pragma once

#include "media/ffmpeg/nal.h"
#include "media/ffmpeg/track.h"

/* It starts out zeroed. */
typedef struct {
  CgsNalFlags later_units; /* of all packets but the first */

  /* Private */
  guint64 count;
  gint64 latest_pts; /* of the packets that are shown */
  gboolean has_shown, is_reordered, is_doubtful;
  CgsNalFlags last_units;
  guint sps; /* the hash of the last, or 0 */
} CgsSurvey;

/* Takes each packet in turn. Returns what its NAL units have, if it has any. */
CgsNalFlags cgs_survey_add (
    CgsSurvey *survey, const CgsTrack *track, const AVPacket *packet);

gboolean cgs_survey_tells_frames (
    const CgsSurvey *survey, const CgsTrack *track);
