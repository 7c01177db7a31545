/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/index.h"

#include "media/device.h"
#include "media/ffmpeg/packets.h"
#include "media/ffmpeg/sequence.h"
#include "media/ffmpeg/survey.h"

#include <libavutil/imgutils.h>
#include <libavutil/murmur3.h>
#include <libavutil/pixdesc.h>

/* The decoder of MPEG-4 may keep a frame's data until so many packets later. */
#define LATE_PACKETS 2

/* Checksums */

static guint64
end_checksum (struct AVMurMur3 *state)
{
  guint64 halves[2];

  av_murmur3_final (state, (guint8 *) halves);
  av_free (state);
  return halves[0];
}

static struct AVMurMur3 *
begin_checksum (gconstpointer data, gsize size)
{
  struct AVMurMur3 *state = av_murmur3_alloc ();

  av_murmur3_init (state);
  av_murmur3_update (state, data, size);
  return state;
}

guint32
cgs_packet_checksum (const AVPacket *packet)
{
  return (guint32) end_checksum (begin_checksum (packet->data, packet->size));
}

guint64
cgs_picture_checksum (const CgsPicture *picture)
{
  const AVFrame *frame = picture->frame;
  const AVPixFmtDescriptor *format = av_pix_fmt_desc_get (frame->format);
  const gint64 tags[] = { frame->format, frame->width, frame->height,
    frame->color_range, frame->colorspace, frame->color_trc,
    frame->color_primaries, frame->sample_aspect_ratio.num,
    frame->sample_aspect_ratio.den, picture->turn };
  struct AVMurMur3 *state = begin_checksum (tags, sizeof (tags));

  for (gint i = 0; i < av_pix_fmt_count_planes (frame->format); i++) {
    const gint bytes = av_image_get_linesize (frame->format, frame->width, i);
    const gint rows =
        AV_CEIL_RSHIFT (frame->height, i % 3 ? format->log2_chroma_h : 0);

    for (gssize y = 0; y < rows; y++)
      av_murmur3_update (state, frame->data[i] + y * frame->linesize[i], bytes);
  }
  if (format && format->flags & AV_PIX_FMT_FLAG_PAL)
    av_murmur3_update (state, frame->data[1], AVPALETTE_SIZE);
  return end_checksum (state);
}

/* From packets */

void
cgs_index_free (CgsIndex *index)
{
  g_array_unref (index->packets);
  g_array_unref (index->keys);
  g_array_unref (index->frames);
  g_clear_pointer (&index->checksums, g_array_unref);
  g_free (index);
}

/* Where parameter sets change within a file, decoding can start only at a key
 * that repeats each @changing kind. This drops the other keys. */
static void
keep_complete_keys (
    CgsIndex *self, const GArray *sets_of_keys, CgsNalFlags changing)
{
  guint count = 0;

  for (guint i = 0; i < self->keys->len; i++) {
    if (i == 0 || !(changing & ~g_array_index (sets_of_keys, CgsNalFlags, i)))
      *CGS_INDEXED (self, Key, keys, count++) =
          *CGS_INDEXED (self, Key, keys, i);
  }
  g_array_set_size (self->keys, count);
}

/* Until the frames are numbered, the time of each is its pts. */
static gboolean
read_packets (CgsIndex *self, CgsTrack *track, CgsSurvey *survey,
    AVIOInterruptCB interrupt, GError **error)
{
  g_autoptr (GArray) sets_of_keys =
      g_array_new (FALSE, FALSE, sizeof (CgsNalFlags));
  AVPacket *packet = av_packet_alloc ();
  gboolean is_interrupted = FALSE;

  while (!is_interrupted && cgs_track_read (track, packet, error) && !*error) {
    const guint32 n = self->packets->len;

    cgs_survey_add (survey, packet);
    g_array_append_vals (self->packets,
        &(CgsIndexedPacket){ cgs_packet_checksum (packet), -1 }, 1);
    if (n == 0 || survey->is_key) {
      g_array_append_vals (self->keys,
          &(CgsIndexedKey){ packet->pos, packet->pts,
              packet->pts == AV_NOPTS_VALUE ? packet->dts : packet->pts, n },
          1);
      g_array_append_vals (sets_of_keys, &survey->units, 1);
      self->has_open_keys |=
          track->stream->codecpar->codec_id == AV_CODEC_ID_H264 &&
          !(survey->units & CGS_NAL_IDR);
    }
    if (!(packet->flags & AV_PKT_FLAG_DISCARD))
      g_array_append_vals (
          self->frames, &(CgsIndexedFrame){ packet->pts, 0, n }, 1);
    is_interrupted = interrupt.callback (interrupt.opaque);
  }
  av_packet_free (&packet);
  keep_complete_keys (
      self, sets_of_keys, survey->later_units & (CGS_NAL_SPS | CGS_NAL_PPS));
  return !is_interrupted && !*error;
}

/* Gives each frame the key to start at. One that is shown before its key frame
 * needs the key before that. Returns FALSE if even that one is too late. */
static gboolean
find_keys (CgsIndex *self)
{
  guint last = 0;

  for (guint i = 0; i < self->frames->len; i++) {
    CgsIndexedFrame *frame = CGS_INDEXED (self, Frame, frames, i);

    while (last + 1 < self->keys->len &&
        CGS_INDEXED (self, Key, keys, last + 1)->packet <= frame->packet)
      last++;
    frame->key = last;
    if (frame->time < CGS_INDEXED (self, Key, keys, last)->pts &&
        (frame->key-- == 0 ||
            frame->time < CGS_INDEXED (self, Key, keys, frame->key)->pts))
      return FALSE;
  }
  return TRUE;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  const gint64 first = ((const CgsIndexedFrame *) a)->time,
               second = ((const CgsIndexedFrame *) b)->time;

  return (first > second) - (first < second);
}

/* Sorts the frames and gives them their times. Returns FALSE if two have one
 * pts, or if their keys are out of order. */
static gboolean
number_frames (CgsIndex *self, const CgsTrack *track)
{
  CgsClock clock = cgs_clock_new (track);

  g_array_sort (self->frames, compare_times);
  for (guint i = 1; i < self->frames->len; i++) {
    const CgsIndexedFrame *frame = CGS_INDEXED (self, Frame, frames, i);

    if (frame[-1].time == frame->time || frame[-1].key > frame->key)
      return FALSE;
  }
  for (guint i = 0; i < self->frames->len; i++) {
    CgsIndexedFrame *frame = CGS_INDEXED (self, Frame, frames, i);

    frame->time = cgs_clock_next (&clock, frame->time, AV_NOPTS_VALUE);
    CGS_INDEXED (self, Packet, packets, frame->packet)->frame = (gint32) i;
  }
  return TRUE;
}

CgsIndex *
cgs_index_new (CgsTrack *track, AVIOInterruptCB interrupt, GError **error)
{
  g_autoptr (CgsIndex) self = g_new0 (CgsIndex, 1);
  const AVRational rate =
      av_guess_frame_rate (track->demuxer, track->stream, NULL);
  g_auto (CgsSurvey) survey = { 0 };

  cgs_survey_init (&survey, track);
  self->packets = g_array_new (FALSE, FALSE, sizeof (CgsIndexedPacket));
  self->keys = g_array_new (FALSE, FALSE, sizeof (CgsIndexedKey));
  self->frames = g_array_new (FALSE, FALSE, sizeof (CgsIndexedFrame));
  self->rate = rate.den > 0 ? av_q2d (rate) : 0;
  if (!read_packets (self, track, &survey, interrupt, error))
    return NULL;
  if (survey.is_regular && find_keys (self) && number_frames (self, track))
    self->may_skip = survey.later_units & CGS_NAL_SLICE &&
        !(survey.later_units & CGS_NAL_UPPER_LAYER);
  else
    g_array_set_size (self->frames, 0);
  return g_steal_pointer (&self);
}

/* By decoding */

/* Guesses which of the keys, from @key on, the decoder's latest key frame has
 * come from. A wrong guess only costs time: if it is too late, no checksum
 * matches, and the cursor starts earlier. */
static guint32
guess_key (const CgsIndex *self, const CgsSequence *frames, guint32 key)
{
  const AVCodecContext *codec = frames->decoder->codec;
  const guint64 delay = codec->has_b_frames +
      (codec->active_thread_type == FF_THREAD_FRAME ? codec->thread_count : 1);

  while (key + 1 < self->keys->len &&
      CGS_INDEXED (self, Key, keys, key + 1)->packet + delay <=
          frames->n_packets)
    key++;
  return key;
}

gboolean
cgs_index_decode (CgsIndex *index, CgsTrack *track, guint n_threads,
    AVIOInterruptCB interrupt, GError **error)
{
  g_autoptr (CgsSequence) frames =
      cgs_sequence_new (track, CGS_ON_HOST, n_threads, FALSE, error);
  CgsIndexedFrame frame = { 0 };

  index->checksums = g_array_new (FALSE, FALSE, sizeof (guint64));
  while (frames && cgs_sequence_next (frames)) {
    frame.time = frames->time;
    frame.packet =
        MIN (frames->n_packets + LATE_PACKETS, index->packets->len) - 1;
    if (cgs_frame_is_key (frames->picture.frame))
      frame.key = guess_key (index, frames, frame.key);
    g_array_append_vals (index->frames, &frame, 1);
    g_array_append_vals (index->checksums,
        &(guint64){ cgs_picture_checksum (&frames->picture) }, 1);
    if (interrupt.callback (interrupt.opaque))
      return FALSE;
  }
  if (frames && frames->damage)
    g_propagate_error (error, g_steal_pointer (&frames->damage));
  return !*error;
}
