/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/guard.h"

#include "media/ffmpeg/nal.h"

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

/* Returns whether @packet changes the extradata or the SPS. */
static gboolean
note_parameters (
    CgsGuard *self, const AVCodecParameters *track, const AVPacket *packet)
{
  const guint before = self->parameters;
  size_t size;
  const guint8 *extradata =
      av_packet_get_side_data (packet, AV_PKT_DATA_NEW_EXTRADATA, &size);

  if (extradata)
    self->parameters = av_adler32_update (1, extradata, size);
  if (packet->flags & AV_PKT_FLAG_KEY &&
      (track->codec_id == AV_CODEC_ID_H264 ||
          track->codec_id == AV_CODEC_ID_HEVC))
    cgs_nal_scan (track, packet->data, packet->size, &self->parameters);
  return self->parameters != before;
}

/* If no frame refers to the old decoder, FFmpeg ends it before it calls
 * get_format (). So a restart has to be foreseen, except in VP9, which keeps
 * some frames even through a flush. */
gint
cgs_guard_send (CgsGuard *guard, AVCodecContext *codec,
    const AVCodecParameters *track, const AVPacket *packet)
{
  gint result;

  if (packet && note_parameters (guard, track, packet))
    guard->may_restart = TRUE;
  lock_if (guard, guard->may_restart || guard->packets_left > 0);
  result = avcodec_send_packet (codec, packet);
  unlock (guard);
  guard->has_frames = TRUE;
  if (packet && packet->flags & AV_PKT_FLAG_KEY)
    guard->may_restart = FALSE;
  if (guard->packets_left > 0)
    guard->packets_left--;
  return result;
}

gint
cgs_guard_receive (CgsGuard *guard, AVCodecContext *codec, AVFrame *frame)
{
  gint result;

  lock_if (guard, guard->packets_left > 0);
  result = avcodec_receive_frame (codec, frame);
  unlock (guard);
  return result;
}

void
cgs_guard_flush (CgsGuard *guard, AVCodecContext *codec, gboolean stays_warm)
{
  lock_if (guard, guard->packets_left > 0);
  avcodec_flush_buffers (codec);
  unlock (guard);
  guard->has_frames = FALSE;
  guard->packets_left = 0;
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
cgs_guard_note_start (CgsGuard *guard)
{
  lock_if (guard, TRUE);
  guard->may_restart = FALSE;
  if (guard->has_frames)
    guard->packets_left = PACKETS_TO_FREE_ALL_FRAMES;
}

void
cgs_guard_note_fork (void)
{
  memset (&lock, 0, sizeof (lock));
}
