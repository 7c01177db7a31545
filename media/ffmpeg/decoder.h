/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A track's decoder, on NVDEC or on the CPU. Only one thread at a time may use
 * it. */

#pragma once

#include "media/ffmpeg/losses.h"
#include "media/ffmpeg/track.h"

/* What a decoder is wanted for. */
typedef struct {
  gint device; /* a GPU whose NVDEC may do the work, or CGS_ON_HOST */
  gint64 frames; /* about how many it will decode */
  guint n_threads; /* the most on the CPU, or 0 to leave that to the decoder */
  gboolean fails_early; /* fails at any flaw in a packet, however harmless */
} CgsDemand;

typedef struct {
  AVCodecContext *codec;
  gboolean is_nvdec;
  gboolean has_failed; /* on any packet */
  gboolean is_draining;
  guint failures_in_drain;
  CgsLosses *losses;
  CgsLog log;
  CgsLog ignored_log; /* for packets that may lack references */
  CgsLog *packet_log; /* the one of those two that is for the last packet */
} CgsDecoder;

CgsDecoder *cgs_decoder_new (
    const CgsTrack *track, CgsDemand demand, GError **error);
void cgs_decoder_free (CgsDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsDecoder, cgs_decoder_free)

/* These return what avcodec_send_packet () and avcodec_receive_frame () do. */
gint cgs_decoder_send (CgsDecoder *decoder, AVPacket *packet);
gint cgs_decoder_receive (CgsDecoder *decoder, AVFrame *frame);

/* Makes it ready for a packet from another place. */
void cgs_decoder_flush (CgsDecoder *decoder);

/* Whether it has hidden damage since the last call, and may not flag the
 * frame. That frame may come out later, or never. */
gboolean cgs_decoder_has_concealed (CgsDecoder *decoder);

/* Whether it has found a reference frame to be lost since the last call. It
 * then makes one up, or drops the frames that need it. */
gboolean cgs_decoder_has_lost_reference (CgsDecoder *decoder);

gboolean cgs_frame_is_key (const AVFrame *frame);

/* Whether the decoder has made up a part of the picture. */
gboolean cgs_frame_is_concealed (const AVFrame *frame);
