/* SPDX-License-Identifier: LGPL-2.1-or-later */

#define _GNU_SOURCE /* for memmem () */

#include "media/ffmpeg/packets.h"

#include <string.h>

/* An AVI file that was written to a pipe claims at least so many frames. */
#define UNKNOWN_AVI_FRAMES (1 << 30)

/* A recording over RTSP may end so many microseconds before its duration. */
#define EARLY_END 2000000

/* Where transport streams are joined, an intact packet is marked as corrupt.
 * That is no damage if a key frame follows within so many packets. */
#define JOIN_PACKETS 2

/* The end */

static gboolean
ends_within_a_ts_packet (gint64 size)
{
  return size > 0 && size % 188 != 0 && size % 192 != 0 && size % 204 != 0;
}

static gboolean
is_cut_short (const CgsTrack *self)
{
  const AVFormatContext *demuxer = self->demuxer;
  const gint64 size = cgs_track_size (self);
  AVStream *stream = self->stream;
  const AVIndexEntry *last = avformat_index_get_entry (
      stream, avformat_index_get_entries_count (stream) - 1);

  if (cgs_demuxer_is (demuxer, "yuv4mpegpipe"))
    return self->count > 0 && avio_tell (demuxer->pb) > self->end;
  if (cgs_demuxer_is (demuxer, "mpegts"))
    return ends_within_a_ts_packet (size) &&
        ends_within_a_ts_packet (size - self->start);
  /* Its demuxer scales the duration by the share of the file that is there. */
  if (cgs_demuxer_is (demuxer, "avi"))
    return stream->duration < stream->nb_frames &&
        stream->nb_frames < UNKNOWN_AVI_FRAMES;
  return last && demuxer->pb &&
      last->pos + last->size > (size > 0 ? size : avio_tell (demuxer->pb));
}

/* Whether the end means that the server has gone away. HTTP of unknown length
 * may be a download that ends, unless it is a camera's MJPEG. */
static gboolean
should_not_have_ended (const CgsTrack *self)
{
  const AVFormatContext *demuxer = self->demuxer;

  if (cgs_demuxer_is (demuxer, "rtsp") && !self->is_live)
    return av_rescale_q (self->dts, self->stream->time_base, AV_TIME_BASE_Q) <
        demuxer->duration - EARLY_END;
  return self->is_live &&
      (!g_str_has_prefix (self->input->uri, "http") ||
          cgs_demuxer_is (demuxer, "mpjpeg"));
}

/* Why the demuxer has ended, which for a good end is AVERROR_EOF. */
static gint
cause_of_end (const CgsTrack *self, gint result)
{
  AVIOContext *bytes = self->demuxer->pb;
  const gboolean can_tell_its_end = self->demuxer->duration > 0 ||
      (self->count == 1 &&
          g_str_has_suffix (self->demuxer->iformat->name, "_pipe"));

  if (!bytes)
    return result;
  /* This demuxer fails if no part follows the last boundary. */
  if (bytes->eof_reached && cgs_demuxer_is (self->demuxer, "mpjpeg"))
    result = AVERROR_EOF;
  if (result == AVERROR_EOF && bytes->error < 0)
    result = bytes->error;
  return can_tell_its_end && cgs_input_was_closed (self->input, bytes, result)
      ? AVERROR_EOF
      : result;
}

static void
check_end (CgsTrack *self, gint result, GError **damage)
{
  if (result != AVERROR_INVALIDDATA && should_not_have_ended (self))
    cgs_log_fail (&self->log, result, "The server has gone away", damage);
  else if (is_cut_short (self))
    g_set_error (damage, CGS_SOURCE_ERROR, 0, "It is cut short");
  else if (result != AVERROR_EOF)
    cgs_log_fail (&self->log, result, "It cannot be read to its end", damage);
  else if (*self->log.damage)
    g_set_error (damage, CGS_SOURCE_ERROR, 0, "It is damaged or cut short (%s)",
        self->log.damage);
}

/* Packets */

static gboolean
is_incomplete (CgsTrack *self, const AVPacket *packet)
{
  const AVFormatContext *demuxer = self->demuxer;
  const gboolean is_corrupt = packet->flags & AV_PKT_FLAG_CORRUPT;

  /* NUT marks no packet, but a whole file ends with its index. */
  if (cgs_demuxer_is (demuxer, "nut"))
    return packet->pos + packet->size == self->input->size;
  if (av_match_name (demuxer->iformat->name, "mjpeg,jpeg_pipe"))
    return self->count > 1 &&
        !memmem (packet->data, packet->size, "\xff\xd9", 2);
  if (!(demuxer->iformat->flags & AVFMT_TS_DISCONT))
    return is_corrupt;
  if (is_corrupt && self->suspect_at == 0)
    self->suspect_at = self->count;
  if (packet->flags & AV_PKT_FLAG_KEY)
    self->suspect_at = 0;
  return self->suspect_at > 0 && self->count >= self->suspect_at + JOIN_PACKETS;
}

static void
check_packet (CgsTrack *self, const AVPacket *packet, GError **damage)
{
  if (*self->log.damage && packet->pos >= self->log.damage_at)
    g_set_error (
        damage, CGS_SOURCE_ERROR, 0, "It is damaged (%s)", self->log.damage);
  else if (is_incomplete (self, packet))
    g_set_error (damage, CGS_SOURCE_ERROR, 0, "It is damaged or cut short");
}

gboolean
cgs_track_read (CgsTrack *track, AVPacket *packet, GError **damage)
{
  CGS_LOG_TO (&track->log);
  gint result;

  do {
    av_packet_unref (packet);
    *track->log.cause = '\0';
    result = av_read_frame (track->demuxer, packet);
  } while (result == AVERROR (EAGAIN) ||
      (result >= 0 &&
          (packet->stream_index != track->stream->index || packet->size == 0)));
  if (result < 0 && !*damage)
    check_end (track, cause_of_end (track, result), damage);
  if (result < 0)
    return FALSE;
  track->count++;
  track->start = MAX (packet->pos, track->start);
  track->end = track->start + packet->size;
  track->dts = packet->dts == AV_NOPTS_VALUE ? track->dts : packet->dts;
  if (!*damage && !track->is_live)
    check_packet (track, packet, damage);
  return TRUE;
}
