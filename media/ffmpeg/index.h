/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Says which packets each frame of a video needs, and how to know the frame
 * when it comes. The frames and their times are those of a CgsSequence. Several
 * threads may read an index.
 *
 * Where each packet gives exactly one frame, in the order of their pts, the
 * packets are *regular*, and are all that is read. Otherwise every frame is
 * decoded once, and is later known by a checksum. */

#pragma once

#include "media/ffmpeg/describe.h"

typedef struct {
  guint32 checksum;
  gint32 frame; /* that it gives, or -1 if there is none or it is not known */
} CgsIndexedPacket;

/* A packet at which decoding can start. The first packet always is one. */
typedef struct {
  gint64 position, pts;
  gint64 stamp; /* to seek to: that pts, or else the dts */
  guint32 packet;
} CgsIndexedKey;

typedef struct {
  gint64 time; /* in nanoseconds */
  guint32 key; /* the place among the keys of the one to start at */
  guint32 packet; /* the last that it needs */
} CgsIndexedFrame;

typedef struct {
  GArray *packets, *keys, *frames;
  GArray *checksums; /* a guint64 for each frame, or NULL for regular packets */
  gboolean may_skip; /* nothing needs a picture marked as unreferenced */
  gboolean has_open_keys; /* a key of H.264 is no IDR, and may look back */
  gdouble rate; /* that the track names, or 0 */
  guint peak_nits; /* the first read must be of frame 0, which sets this */
  gboolean has_peak;
} CgsIndex;

#define CGS_INDEXED(index, Type, array, n) \
  (&g_array_index ((index)->array, CgsIndexed##Type, n))

/* Reads all packets of a @track that is at its start. The result has no frames
 * unless the packets are regular. After an @interrupt it fails, but sets no
 * error. */
CgsIndex *cgs_index_new (
    CgsTrack *track, AVIOInterruptCB interrupt, GError **error);
void cgs_index_free (CgsIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsIndex, cgs_index_free)

/* Gives an index without frames its frames, by decoding a @track that is at its
 * start. */
gboolean cgs_index_decode (CgsIndex *index, CgsTrack *track, guint n_threads,
    AVIOInterruptCB interrupt, GError **error);

guint32 cgs_packet_checksum (const AVPacket *packet);

/* Covers all that the gray of a @picture in host memory depends on. */
guint64 cgs_picture_checksum (const CgsPicture *picture);
