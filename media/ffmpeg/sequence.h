/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All frames of a track, from its start. This defines which frames a file has,
 * and their times. One thread at a time may use it. */

#pragma once

#include "media/ffmpeg/clock.h"
#include "media/ffmpeg/decoder.h"
#include "media/ffmpeg/describe.h"

typedef struct {
  /* Of the current frame, which lasts until the next call. */
  CgsPicture picture;
  gint64 time; /* in nanoseconds */
  guint64 count; /* of the frames up to it */

  GError *damage; /* the first, or NULL */
  CgsDecoder *decoder;
  guint64 n_packets; /* that it has been sent */

  /* Private */
  CgsTrack *track;
  gboolean tolerant;
  CgsClock clock;
  AVPacket *packet;
  gboolean may_lack_references; /* no key frame has come out yet */
} CgsSequence;

/* @track must be at its start, and outlive the result. With @tolerant, damage
 * does not end the frames. */
CgsSequence *cgs_sequence_new (CgsTrack *track, gint device, guint n_threads,
    gboolean tolerant, GError **error);
void cgs_sequence_free (CgsSequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsSequence, cgs_sequence_free)

/* Returns FALSE after the last frame. A track that has no frame at all counts
 * as damaged. */
gboolean cgs_sequence_next (CgsSequence *sequence);
