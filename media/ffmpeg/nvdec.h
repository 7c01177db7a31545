/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decoders that run on NVDEC. Starting one takes 60 ms or more, one at a time
 * in a process, so the last few that have been used are kept. Any thread may
 * call these. */

#pragma once

#include "media/ffmpeg/track.h"

/* Returns a decoder on @device, or NULL if the CPU should decode: because NVDEC
 * is missing, might give other bytes, or is not worth its start for so many
 * @pixels. */
AVCodecContext *cgs_nvdec_take (
    const CgsTrack *track, gint device, gint64 pixels);

/* Whether a decoder keeps its NVDEC when it is flushed. */
gboolean cgs_nvdec_stays_warm (enum AVCodecID codec);

/* With @is_sound, which says that it has never failed, the decoder is kept for
 * another track. Otherwise it is freed. */
void cgs_nvdec_give_back (AVCodecContext *codec, gboolean is_sound);

/* Call these in place of FFmpeg's calls of like names. */
gint cgs_nvdec_send (AVCodecContext *codec, AVPacket *packet);
gint cgs_nvdec_receive (AVCodecContext *codec, AVFrame *frame);
void cgs_nvdec_flush (AVCodecContext *codec);

/* The CUDA stream that a frame in device memory comes on. */
gpointer cgs_nvdec_stream (const AVFrame *frame);

/* For tests: makes every track worth a decoder, or restores the rule. Returns
 * how many decoders have been started. */
guint cgs_nvdec_force (gboolean forces);

/* For the child of a fork, which cannot use its parent's devices. */
void cgs_nvdec_note_fork (void);
