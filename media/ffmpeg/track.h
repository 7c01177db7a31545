/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The packets of the video track that FFmpeg's program would pick. One thread
 * at a time may use it. */

#pragma once

#include "media/ffmpeg/input.h"

#include <libavcodec/avcodec.h>

/* The most pixels that a decoder may take memory for. */
#define CGS_MAX_DECODED_PIXELS (1 << 28)

typedef struct {
  CgsInput *input;
  AVFormatContext *demuxer;
  AVStream *stream; /* NULL until the track is chosen */
  CgsLog log;
  gboolean is_live; /* it comes from a server, and has no known end */
  gint64 end; /* of the last packet, in the file */
} CgsTrack;

/* Only opens the demuxer. */
CgsTrack *cgs_track_new (
    CgsInput *input, AVIOInterruptCB interrupt, GError **error);
void cgs_track_free (CgsTrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsTrack, cgs_track_free)

gboolean cgs_track_choose (CgsTrack *track, GError **error);

/* Whether each packet may carry a second one, with the alpha of its frame. */
gboolean cgs_track_has_side_alpha (const CgsTrack *track);

/* A decoder for the track, which is not open yet and leaves frames uncropped.
 */
AVCodecContext *cgs_track_new_codec (const CgsTrack *track, GError **error);

/* Returns FALSE at the end. With either result it sets @damage, unless that is
 * set, if packets are missing here or this one is incomplete. */
gboolean cgs_track_read (CgsTrack *track, AVPacket *packet, GError **damage);

/* The track's side data of a @type, if it has at least @size bytes, or NULL. */
gconstpointer cgs_track_side_data (
    const CgsTrack *track, enum AVPacketSideDataType type, gsize size);

/* Fails for a size that is past the limits. */
gboolean cgs_check_size (gint width, gint height, GError **error);
