/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/guard.h"

#include "media/ffmpeg/nal.h"
#include "media/ffmpeg/track.h"

#include <libavutil/adler32.h>

/* A codec holds back at most 16 frames, and each may come as two fields. It
 * frees a frame a few packets after that has come out. */
#define PACKETS_TO_FREE_ALL_FRAMES 36

static GMutex lock;

static void
lock_if (CgsGuard *self, gboolean is_needed)
{
  if (is_needed && !self->is_locked) {
    g_mutex_lock (&lock);
    self->is_locked = TRUE;
  }
}

static void
unlock (CgsGuard *self)
{
  if (self->is_locked)
    g_mutex_unlock (&lock);
  self->is_locked = FALSE;
}

static void
set_parameters (CgsGuard *self, guint hash)
{
  self->may_restart |= hash != self->parameters;
  self->parameters = hash;
}

/* The extradata counts even if an SPS in the same packet undoes it. */
static void
note_parameters (
    CgsGuard *self, const AVCodecParameters *track, const AVPacket *packet)
{
  size_t size;
  const guint8 *extradata =
      av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
  guint sps;

  if (extradata)
    set_parameters (self, av_adler32_update (1, extradata, size));
  if (packet->flags & AV_PKT_FLAG_KEY &&
      (track->codec_id == AV_CODEC_ID_H264 ||
          track->codec_id == AV_CODEC_ID_HEVC) &&
      cgs_nal_scan (track, packet->data, packet->size, &sps) & CGS_NAL_SPS)
    set_parameters (self, sps);
}

/* If no frame refers to the old decoder, FFmpeg ends it before it calls
 * get_format (). So a restart has to be foreseen, except in VP9, which keeps
 * some frames even through a flush. */
gint
cgs_guard_send (CgsGuard *guard, AVCodecContext *codec,
    const AVCodecParameters *track, const AVPacket *packet)
{
  gint result;

  if (packet)
    note_parameters (guard, track, packet);
  lock_if (guard, guard->may_restart || guard->locked_packets > 0);
  result = avcodec_send_packet (codec, packet);
  unlock (guard);
  guard->has_packets = TRUE;
  if (packet && packet->flags & AV_PKT_FLAG_KEY)
    guard->may_restart = FALSE;
  if (guard->locked_packets > 0)
    guard->locked_packets--;
  return result;
}

gint
cgs_guard_receive (CgsGuard *guard, AVCodecContext *codec, AVFrame *frame)
{
  gint result;

  lock_if (guard, guard->locked_packets > 0);
  result = avcodec_receive_frame (codec, frame);
  unlock (guard);
  return result;
}

void
cgs_guard_flush (CgsGuard *guard, AVCodecContext *codec, gboolean stays_warm)
{
  lock_if (guard, guard->locked_packets > 0);
  cgs_codec_flush (codec);
  unlock (guard);
  guard->has_packets = FALSE;
  guard->locked_packets = 0;
  guard->may_restart |= !stays_warm;
}

void
cgs_guard_free_context (CgsGuard *guard, AVCodecContext *codec)
{
  lock_if (guard, TRUE);
  avcodec_free_context (&codec);
  unlock (guard);
}

void
cgs_guard_free_frame (AVFrame *frame)
{
  CgsGuard guard = { 0 };

  lock_if (&guard, frame->hw_frames_ctx != NULL);
  av_frame_free (&frame);
  unlock (&guard);
}

void
cgs_guard_note_start (CgsGuard *guard)
{
  lock_if (guard, TRUE);
  guard->may_restart = FALSE;
  if (guard->has_packets)
    guard->locked_packets = PACKETS_TO_FREE_ALL_FRAMES;
}

void
cgs_guard_note_fork (void)
{
  memset (&lock, 0, sizeof (lock));
}
