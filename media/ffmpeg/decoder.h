/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A track's decoder, on NVDEC or on the CPU. Only one thread at a time may use
 * it. */

#pragma once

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
  gint has_concealed; /* set atomically by its threads */
  gboolean is_draining;
  guint failures_in_drain;
  CgsLog log;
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

/* Whether its threads have made up a part of any frame since the last call.
 * That frame may come out later. */
gboolean cgs_decoder_has_concealed (CgsDecoder *decoder);

gboolean cgs_frame_is_key (const AVFrame *frame);

/* Whether the decoder has made up a part of the picture. */
gboolean cgs_frame_is_concealed (const AVFrame *frame);
