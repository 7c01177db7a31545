/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/sequence.h"

#include "media/ffmpeg/guard.h"
#include "media/ffmpeg/packets.h"

/* For guessing the frames of a file that does not say how long it is. */
#define USUAL_FRAME_BYTES 10000

static gint64
guess_frames (const CgsTrack *track, const CgsClock *clock)
{
  const gint64 micros = track->demuxer->duration;

  if (track->stream->nb_frames > 0)
    return track->stream->nb_frames;
  if (micros > 0)
    return micros / MAX (clock->step / 1000, 1);
  return cgs_input_is_seekable (track->input)
      ? track->input->size / USUAL_FRAME_BYTES
      : G_MAXINT;
}

CgsSequence *
cgs_sequence_new (CgsTrack *track, gint device, guint n_threads,
    gboolean tolerant, GError **error)
{
  g_autoptr (CgsSequence) self = g_new0 (CgsSequence, 1);

  self->track = track;
  self->tolerant = tolerant;
  self->clock = cgs_clock_new (track);
  self->picture.frame = av_frame_alloc ();
  self->packet = av_packet_alloc ();
  self->decoder = cgs_decoder_new (track,
      (CgsDemand){
          .device = device, guess_frames (track, &self->clock), n_threads },
      error);
  return self->decoder ? g_steal_pointer (&self) : NULL;
}

void
cgs_sequence_free (CgsSequence *sequence)
{
  g_clear_pointer (&sequence->picture.frame, cgs_guard_free_frame);
  av_packet_free (&sequence->packet);
  g_clear_pointer (&sequence->decoder, cgs_decoder_free);
  g_clear_error (&sequence->damage);
  g_free (sequence);
}

/* Whether the first frames may lack their references. A file that was cut from
 * another may start before a key frame, or at one whose leading frames refer to
 * earlier ones. */
static gboolean
may_start_incomplete (const CgsSequence *self)
{
  const AVCodecDescriptor *codec =
      avcodec_descriptor_get (self->decoder->codec->codec_id);

  return !(self->packet->flags & AV_PKT_FLAG_KEY) ||
      codec->props & AV_CODEC_PROP_REORDER;
}

/* A live source loses packets, and recovers at its next key frame. */
static gboolean
ignores_failures (const CgsSequence *self)
{
  return self->track->is_live || self->may_lack_references;
}

static gint
feed_decoder (CgsSequence *self)
{
  const gboolean has_packet =
      cgs_track_read (self->track, self->packet, &self->damage);

  if (!has_packet || (self->damage && !self->tolerant))
    return cgs_decoder_send (self->decoder, NULL);
  if (self->n_packets == 0) {
    if (self->track->is_live && !(self->packet->flags & AV_PKT_FLAG_KEY))
      return 0;
    self->may_lack_references = may_start_incomplete (self);
  }
  self->n_packets++;
  return cgs_decoder_send (self->decoder, self->packet);
}

/* Returns 0, AVERROR_EOF, or why a frame is missing or incomplete. @has_frame
 * tells those two apart. */
static gint
decode (CgsSequence *self, gboolean *has_frame)
{
  AVFrame *frame = self->picture.frame;
  gint result;

  while ((result = cgs_decoder_receive (self->decoder, frame)) ==
      AVERROR (EAGAIN)) {
    result = self->decoder->is_draining ? AVERROR_EOF : feed_decoder (self);
    if (result < 0)
      break;
  }
  *has_frame = result == 0;
  if (cgs_decoder_has_lost_reference (self->decoder)) {
    self->may_lack_references = FALSE;
    return AVERROR_INVALIDDATA;
  }
  if (cgs_decoder_has_concealed (self->decoder) && !self->may_lack_references)
    return AVERROR_INVALIDDATA;
  if (!*has_frame)
    return result;
  if (cgs_frame_is_key (frame))
    self->may_lack_references = FALSE;
  return cgs_frame_is_concealed (frame) ? AVERROR_INVALIDDATA : 0;
}

static void
note_failure (CgsSequence *self, gint result)
{
  g_autofree gchar *what = g_strdup_printf (
      "It is damaged, or cannot be decoded, near frame %" G_GUINT64_FORMAT,
      self->count);

  if (!self->damage)
    cgs_log_fail (&self->decoder->log, result, what, &self->damage);
}

gboolean
cgs_sequence_next (CgsSequence *sequence)
{
  AVFrame *frame = sequence->picture.frame;
  gboolean has_frame = FALSE;
  gint result = 0;

  while (!has_frame && result != AVERROR_EOF) {
    result = decode (sequence, &has_frame);
    if (result == 0 || result == AVERROR_EOF || ignores_failures (sequence))
      continue;
    note_failure (sequence, result);
    if (!sequence->tolerant)
      return FALSE;
  }
  if (!has_frame && sequence->count == 0 && !sequence->damage)
    g_set_error (&sequence->damage, CGS_SOURCE_ERROR, 0,
        "It has no frame that could be decoded");
  if (!has_frame)
    return FALSE;
  sequence->picture = cgs_describe_picture (sequence->track, frame,
      sequence->count++ == 0 ? cgs_describe_peak (sequence->track, frame)
                             : sequence->picture.peak_nits);
  sequence->time =
      cgs_clock_next (&sequence->clock, frame->pts, frame->pkt_dts);
  return TRUE;
}
