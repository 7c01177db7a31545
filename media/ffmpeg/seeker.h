/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the packets of an indexed video from any key on, and checks each
 * against the index. One thread at a time may use it. */

#pragma once

#include "media/ffmpeg/index.h"

typedef struct {
  CgsInput *input;
  CgsTrack *track; /* NULL until it is needed */
  guint32 next; /* the packet that a read gives */

  /* Private */
  AVPacket *packet;
  gboolean holds_next; /* a seek has read that packet already */
} CgsSeeker;

/* Takes a reference to @input. */
void cgs_seeker_init (CgsSeeker *seeker, CgsInput *input);
void cgs_seeker_clear (CgsSeeker *seeker);

/* Opens the track anew, at its start. */
gboolean cgs_seeker_rewind (CgsSeeker *seeker, GError **error);

gboolean cgs_seeker_go_to (
    CgsSeeker *seeker, const CgsIndex *index, guint32 key, GError **error);

/* The caller may change the packet, which lasts until the next call. */
AVPacket *cgs_seeker_read (
    CgsSeeker *seeker, const CgsIndex *index, GError **error);
