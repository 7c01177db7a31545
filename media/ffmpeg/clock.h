/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives frames the times that FFmpeg's program would, and keeps them rising. */

#pragma once

#include "media/ffmpeg/track.h"

/* One of the two kinds of stamp that frames have. */
typedef struct {
  gint64 last;
  guint64 faults; /* how often it has failed to rise */
} CgsStamps;

/* Its times are in nanoseconds. A stamp is a pts or a dts, in the track's
 * unit. */
typedef struct {
  CgsStamps pts, dts;
  AVRational unit; /* of the stamps */
  gboolean may_jump; /* a gap of many seconds is a new start, and is closed */
  gboolean goes_by_arrival; /* a live source has no stamps */
  gint64 offset; /* from stamps to times, or AV_NOPTS_VALUE until the first */
  gint64 last; /* or -1 */
  gint64 step; /* between the last two frames */
} CgsClock;

CgsClock cgs_clock_new (const CgsTrack *track);

/* The time of the next frame, whose stamps may be AV_NOPTS_VALUE. */
gint64 cgs_clock_next (CgsClock *clock, gint64 pts, gint64 dts);
