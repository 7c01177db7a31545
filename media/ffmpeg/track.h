/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The video track that the ffmpeg program would pick. One thread at a time may
 * use it. */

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

  /* Of the packets that have been read. */
  guint64 count;
  gint64 start, end; /* the bytes of the last */
  gint64 dts; /* the last that is known */
  guint64 suspect_at; /* the count at one that may be incomplete, or 0 */
} CgsTrack;

/* Opens the demuxer. Call cgs_track_choose () before reading. */
CgsTrack *cgs_track_new (
    CgsInput *input, AVIOInterruptCB interrupt, GError **error);
void cgs_track_free (CgsTrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsTrack, cgs_track_free)

gboolean cgs_track_choose (CgsTrack *track, GError **error);

/* Whether each packet may carry a second one, with the alpha of its frame. */
gboolean cgs_track_has_side_alpha (const CgsTrack *track);

/* Makes a decoder for the track. It is not open yet, and it leaves frames
 * uncropped. */
AVCodecContext *cgs_track_new_codec (const CgsTrack *track, GError **error);

/* Makes a decoder forget all its packets and frames. */
void cgs_codec_flush (AVCodecContext *codec);

/* The bytes of the source, or not positive if that is not known. */
gint64 cgs_track_size (const CgsTrack *track);

/* The track's side data of a @type, if it has at least @size bytes, or NULL. */
gconstpointer cgs_track_side_data (
    const CgsTrack *track, enum AVPacketSideDataType type, gsize size);

/* Fails for a size that is past the limits. */
gboolean cgs_check_size (gint width, gint height, GError **error);
