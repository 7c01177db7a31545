/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a video from its start to its end, on a thread of its own. */

#pragma once

#include "media/feed.h"
#include "media/ffmpeg/input.h"

typedef struct {
  CgsInput *input;
  CgsOutput output;
  guint every;
  gboolean tolerant; /* the error for damage comes after all frames */
  CgsFeed *after; /* decoding starts once that has ended; it may be NULL */
} CgsPlayback;

/* Makes the video the source of @feed. It takes references of its own. */
void cgs_playback_start (const CgsPlayback *playback, CgsFeed *feed);
