/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Judges whether the packets of a track are regular: each gives exactly one
 * frame, unless it is marked to be discarded, and the frames come out in the
 * order of their pts. In doubt they are not. */

#pragma once

#include "media/ffmpeg/nal.h"
#include "media/ffmpeg/track.h"

/* H.264 and H.265 store no picture further than this from where it is shown. */
#define CGS_MOST_REORDERED 16

typedef struct {
  gboolean is_regular;
  CgsNalFlags later_units; /* of all packets but the first */

  /* Of the last packet. */
  CgsNalFlags units;
  gboolean is_key; /* decoding can start there */

  /* Private */
  const CgsTrack *track;
  AVCodecContext *codec; /* with the parser, for H.264 and H.265 */
  AVCodecParserContext *parser;
  guint64 count;
  guint sps; /* the hash of the last, or 0 */
  gint64 latest_pts; /* of the packets that are shown */
  guint64 n_recent; /* of those, since pictures were last counted from 0 */
  struct {
    gint64 pts;
    gint order;
  } recent[CGS_MOST_REORDERED];
} CgsSurvey;

void cgs_survey_init (CgsSurvey *survey, const CgsTrack *track);
void cgs_survey_clear (CgsSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CgsSurvey, cgs_survey_clear)

/* Takes each packet in turn. */
void cgs_survey_add (CgsSurvey *survey, const AVPacket *packet);
