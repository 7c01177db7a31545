/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/seeker.h"

#include "media/ffmpeg/packets.h"

/* Reading past so many packets is quicker than a seek. */
#define NEAR_PACKETS 16

/* Demuxers seek by pts or by dts, and some overshoot. So a seek that misses is
 * tried again from this many keys before. */
#define EARLIER_KEYS 2

void
cgs_seeker_init (CgsSeeker *seeker, CgsInput *input)
{
  *seeker = (CgsSeeker){ .input = cgs_input_ref (input),
    .packet = av_packet_alloc () };
}

void
cgs_seeker_clear (CgsSeeker *seeker)
{
  g_clear_pointer (&seeker->track, cgs_track_free);
  av_packet_free (&seeker->packet);
  cgs_input_unref (seeker->input);
}

gboolean
cgs_seeker_rewind (CgsSeeker *seeker, GError **error)
{
  g_clear_pointer (&seeker->track, cgs_track_free);
  seeker->next = 0;
  seeker->holds_next = FALSE;
  seeker->track = cgs_track_new (seeker->input, (AVIOInterruptCB){ 0 }, error);
  if (seeker->track && !cgs_track_choose (seeker->track, error))
    g_clear_pointer (&seeker->track, cgs_track_free);
  return seeker->track != NULL;
}

/* Ignores the demuxer's reports of damage, which any seek may bring. The
 * checksums show real damage. */
static gboolean
read_unchecked (CgsSeeker *self)
{
  g_autoptr (GError) complaint = NULL;

  return cgs_track_read (self->track, self->packet, &complaint);
}

static gboolean
holds_packet (const CgsSeeker *self, const CgsIndex *index, guint32 n)
{
  return cgs_packet_checksum (self->packet) ==
      CGS_INDEXED (index, Packet, packets, n)->checksum;
}

AVPacket *
cgs_seeker_read (CgsSeeker *seeker, const CgsIndex *index, GError **error)
{
  const gboolean ok = seeker->holds_next ||
      (read_unchecked (seeker) && holds_packet (seeker, index, seeker->next));

  seeker->holds_next = FALSE;
  seeker->next = ok ? seeker->next + 1 : G_MAXUINT32;
  if (!ok)
    g_set_error (
        error, CGS_SOURCE_ERROR, 0, "It has changed since it was opened");
  return ok ? seeker->packet : NULL;
}

/* Stamps may repeat or be missing in formats that can start at any byte. */
static gboolean
seeks_by_bytes (const AVFormatContext *demuxer)
{
  return demuxer->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS) &&
      !(demuxer->iformat->flags & AVFMT_NO_BYTE_SEEK);
}

/* Seeks to @from, and reads on until it holds the packet of @to. An edit list
 * may show one packet twice, with different stamps. */
static gboolean
seek (CgsSeeker *self, const CgsIndex *index, const CgsIndexedKey *from,
    const CgsIndexedKey *to)
{
  const CgsTrack *track = self->track;
  const gboolean by_bytes = seeks_by_bytes (track->demuxer);
  CGS_LOG_TO (&(CgsLog){ 0 });

  self->next = G_MAXUINT32;
  self->holds_next = FALSE;
  if (to->position < 0 ||
      av_seek_frame (track->demuxer, track->stream->index,
          by_bytes ? from->position : from->stamp,
          by_bytes ? AVSEEK_FLAG_BYTE : AVSEEK_FLAG_BACKWARD) < 0)
    return FALSE;
  while (!self->holds_next && read_unchecked (self) &&
      self->packet->pos <= to->position) {
    self->holds_next = self->packet->pos == to->position &&
        (self->packet->pts == to->pts ||
            !cgs_demuxer_is (track->demuxer, "mp4")) &&
        holds_packet (self, index, to->packet);
  }
  if (self->holds_next)
    self->next = to->packet;
  return self->holds_next;
}

gboolean
cgs_seeker_go_to (
    CgsSeeker *seeker, const CgsIndex *index, guint32 key, GError **error)
{
  const CgsIndexedKey *to = CGS_INDEXED (index, Key, keys, key);
  gboolean is_near;

  if (!seeker->track && !cgs_seeker_rewind (seeker, error))
    return FALSE;
  is_near =
      seeker->next <= to->packet && to->packet - seeker->next <= NEAR_PACKETS;
  for (guint32 back = 0; !is_near && back <= MIN (key, EARLIER_KEYS); back++)
    is_near = seek (seeker, index, to - back, to);
  if (!is_near && !cgs_seeker_rewind (seeker, error))
    return FALSE;
  while (seeker->next < to->packet) {
    if (!cgs_seeker_read (seeker, index, error))
      return FALSE;
  }
  return TRUE;
}
