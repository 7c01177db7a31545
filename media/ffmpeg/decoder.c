/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/decoder.h"

#include "core/workers.h"
#include "media/ffmpeg/nvdec.h"

/* A thread is not worth its start and its frame of memory for fewer pixels. */
#define PIXELS_PER_THREAD 4000000

/* While it drains, FFmpeg 8 with threads may return errors for ever, and no
 * end. */
#define MOST_FAILURES_IN_DRAIN 64

static gint n_on_cpu;

/* Threads cost CPU time, so decoders that run at once share the processors. */
static gint
count_threads (CgsDemand demand, gint64 pixels, guint n_decoders)
{
  const guint share = demand.n_threads > 0
      ? demand.n_threads
      : g_get_num_processors () / n_decoders;
  const gint64 worth = MIN (pixels / PIXELS_PER_THREAD, demand.frames);

  return (gint) MAX (
      MIN (MIN (share, cgs_workers_limit (demand.n_threads)), worth), 1);
}

static gboolean
open_on_cpu (CgsDecoder *self, const CgsTrack *track, CgsDemand demand,
    gint64 pixels, GError **error)
{
  const guint n_decoders = g_atomic_int_add (&n_on_cpu, 1) + 1;
  gint result;

  self->codec = cgs_track_new_codec (track, error);
  if (!self->codec)
    return FALSE;
  self->codec->opaque = &self->log;
  self->codec->thread_count = count_threads (demand, pixels, n_decoders);
  self->codec->err_recognition = demand.fails_early ? AV_EF_EXPLODE : 0;
  /* Each thread that takes whole frames delays them by one. */
  if (track->is_live)
    self->codec->thread_type = FF_THREAD_SLICE;
  result = avcodec_open2 (self->codec, NULL, NULL);
  return result >= 0 ||
      cgs_log_fail (&self->log, result, "Its decoder does not start", error);
}

CgsDecoder *
cgs_decoder_new (const CgsTrack *track, CgsDemand demand, GError **error)
{
  const AVCodecParameters *of = track->stream->codecpar;
  const gint64 pixels = track->is_live
      ? G_MAXINT64
      : (gint64) of->width * of->height * MIN (demand.frames, G_MAXINT);
  g_autoptr (CgsDecoder) self = g_new0 (CgsDecoder, 1);
  CGS_LOG_TO (&self->log);

  self->losses = cgs_losses_new (of);
  self->packet_log = &self->log;
  self->codec = cgs_nvdec_take (track, demand.device, pixels);
  self->is_nvdec = self->codec != NULL;
  return self->is_nvdec || open_on_cpu (self, track, demand, pixels, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
cgs_decoder_free (CgsDecoder *decoder)
{
  CGS_LOG_TO (&(CgsLog){ 0 });

  if (decoder->is_nvdec) {
    cgs_nvdec_give_back (decoder->codec, !decoder->has_failed);
  } else {
    avcodec_free_context (&decoder->codec);
    g_atomic_int_add (&n_on_cpu, -1);
  }
  cgs_losses_free (decoder->losses);
  g_free (decoder);
}

static gint
note_failure (CgsDecoder *self, gint result)
{
  if (result < 0 && result != AVERROR (EAGAIN) && result != AVERROR_EOF)
    self->has_failed = TRUE;
  return result;
}

/* Returns the log for the decoder's messages about @packet. */
static CgsLog *
note_packet (CgsDecoder *self, const AVPacket *packet)
{
  const CgsPacketState state = cgs_losses_judge (self->losses, packet);

  if (state == CGS_PACKET_FOLLOWS_LOSS)
    g_atomic_int_set (&self->log.lacks_reference, TRUE);
  self->packet_log =
      state == CGS_PACKET_MAY_LACK_REFERENCES ? &self->ignored_log : &self->log;
  if (!self->is_nvdec)
    self->codec->opaque = self->packet_log;
  return self->packet_log;
}

gint
cgs_decoder_send (CgsDecoder *decoder, AVPacket *packet)
{
  CGS_LOG_TO (packet ? note_packet (decoder, packet) : decoder->packet_log);

  decoder->is_draining = !packet;
  return note_failure (decoder,
      decoder->is_nvdec ? cgs_nvdec_send (decoder->codec, packet)
                        : avcodec_send_packet (decoder->codec, packet));
}

gint
cgs_decoder_receive (CgsDecoder *decoder, AVFrame *frame)
{
  CGS_LOG_TO (decoder->packet_log);
  const gint result = decoder->is_nvdec
      ? cgs_nvdec_receive (decoder->codec, frame)
      : avcodec_receive_frame (decoder->codec, frame);

  if (result < 0 && decoder->is_draining &&
      ++decoder->failures_in_drain > MOST_FAILURES_IN_DRAIN)
    return AVERROR_EOF;
  return note_failure (decoder, result);
}

void
cgs_decoder_flush (CgsDecoder *decoder)
{
  CGS_LOG_TO (&decoder->log);

  if (decoder->is_nvdec)
    cgs_nvdec_flush (decoder->codec);
  else
    cgs_codec_flush (decoder->codec);
  decoder->is_draining = FALSE;
  decoder->failures_in_drain = 0;
  g_atomic_int_set (&decoder->log.lacks_reference, FALSE);
  cgs_losses_restart (decoder->losses);
}

gboolean
cgs_decoder_has_concealed (CgsDecoder *decoder)
{
  return g_atomic_int_compare_and_exchange (
      &decoder->log.has_concealed, TRUE, FALSE);
}

gboolean
cgs_decoder_has_lost_reference (CgsDecoder *decoder)
{
  if (!g_atomic_int_compare_and_exchange (
          &decoder->log.lacks_reference, TRUE, FALSE))
    return FALSE;
  decoder->has_failed = TRUE;
  g_strlcpy (decoder->log.cause, "a frame that others refer to is missing",
      sizeof (decoder->log.cause));
  return TRUE;
}

gboolean
cgs_frame_is_key (const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
  return (frame->flags & AV_FRAME_FLAG_KEY) != 0;
#else
  return frame->key_frame;
#endif
}

gboolean
cgs_frame_is_concealed (const AVFrame *frame)
{
  return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
}
