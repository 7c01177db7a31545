/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NVIDIA's library may crash if one of its decoders ends while another starts
 * or ends. FFmpeg starts and ends them inside its ordinary calls. A guard makes
 * those calls for one codec context, and holds a lock of the whole process only
 * during the few that may do so. */

#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>

/* It starts as zeros. */
typedef struct {
  gboolean is_locked;
  gboolean has_packets; /* has been sent some since the last flush */
  gboolean may_restart; /* at any packet up to the next key frame */
  guint parameters; /* a hash of the last extradata or SPS */
  /* For so many more packets, frames may keep a replaced decoder alive. */
  guint locked_packets;
} CgsGuard;

/* These do what FFmpeg's calls of like names do. @track describes the packets.
 * @stays_warm says that FFmpeg keeps its decoder after a flush. */
gint cgs_guard_send (CgsGuard *guard, AVCodecContext *codec,
    const AVCodecParameters *track, const AVPacket *packet);
gint cgs_guard_receive (CgsGuard *guard, AVCodecContext *codec, AVFrame *frame);
void cgs_guard_flush (
    CgsGuard *guard, AVCodecContext *codec, gboolean stays_warm);
void cgs_guard_free_context (CgsGuard *guard, AVCodecContext *codec);

/* For a frame that may be the last to refer to a replaced decoder. */
void cgs_guard_free_frame (AVFrame *frame);

/* Call it from get_format (), after which FFmpeg starts a decoder. It takes the
 * lock, which the send or receive around it releases. */
void cgs_guard_note_start (CgsGuard *guard);

/* For the child of a fork, which lacks the thread that may hold the lock. */
void cgs_guard_note_fork (void);
