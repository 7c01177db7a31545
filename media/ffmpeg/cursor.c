/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A run is a stretch of packets that is decoded from a key on. */

#include "media/ffmpeg/cursor.h"

#include "media/device.h"
#include "media/ffmpeg/nvdec.h"

/* A run goes on through a gap of up to so many unwanted packets, since that is
 * quicker than starting another. */
#define JOINED_PACKETS 8
#define JOINED_PACKETS_IF_NVDEC_RESTARTS 64

#define NO_FRAME G_MAXUINT32

typedef enum {
  GOING,
  DONE,
  MISSED, /* a frame has not come, but may from an earlier key */
  DAMAGED, /* the decoder has failed, or has made up a part of a frame */
  ABORTED, /* there is an error or an interrupt */
} Outcome;

typedef struct {
  CgsCursor *cursor;
  CgsIndex *index;
  const CgsRequest *request;
  gsize nth, end; /* of the request's frames: the next, and the run's end */
  guint32 last_packet; /* that the run needs */
  gboolean goes_on, may_skip;
  GError **error;
} Run;

CgsCursor *
cgs_cursor_new (CgsInput *input)
{
  CgsCursor *self = g_new0 (CgsCursor, 1);

  cgs_seeker_init (&self->seeker, input);
  self->frame = av_frame_alloc ();
  self->next_frame = NO_FRAME;
  return self;
}

void
cgs_cursor_rest (CgsCursor *cursor)
{
  av_frame_unref (cursor->frame);
  g_clear_pointer (&cursor->decoder, cgs_decoder_free);
  cursor->next_frame = NO_FRAME;
}

void
cgs_cursor_free (CgsCursor *cursor)
{
  cgs_cursor_rest (cursor);
  av_frame_free (&cursor->frame);
  cgs_seeker_clear (&cursor->seeker);
  g_free (cursor);
}

CgsIndex *
cgs_cursor_index (CgsCursor *cursor, gboolean may_decode, guint n_threads,
    AVIOInterruptCB interrupt, GError **error)
{
  CgsSeeker *seeker = &cursor->seeker;
  g_autoptr (CgsIndex) index = cgs_seeker_rewind (seeker, error)
      ? cgs_index_new (seeker->track, interrupt, error)
      : NULL;
  const gboolean ok = index &&
      (index->frames->len > 0 || !may_decode ||
          (cgs_seeker_rewind (seeker, error) &&
              cgs_index_decode (
                  index, seeker->track, n_threads, interrupt, error)));

  seeker->next = G_MAXUINT32;
  return ok ? g_steal_pointer (&index) : NULL;
}

/* Packets */

static const CgsIndexedFrame *
frame_at (const Run *self, gsize nth)
{
  return CGS_INDEXED (self->index, Frame, frames, self->request->numbers[nth]);
}

static guint32
packet_of_key (const Run *self, guint32 key)
{
  return CGS_INDEXED (self->index, Key, keys, key)->packet;
}

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const guint32 *) a > *(const guint32 *) b) -
      (*(const guint32 *) a < *(const guint32 *) b);
}

static gboolean
may_be_wanted (const Run *self, guint32 packet)
{
  const CgsRequest *request = self->request;
  const gint32 frame =
      CGS_INDEXED (self->index, Packet, packets, packet)->frame;

  return frame >= 0 &&
      ((self->goes_on &&
           (guint32) frame > request->numbers[request->count - 1]) ||
          bsearch (&frame, request->numbers, request->count, sizeof (frame),
              compare_numbers));
}

/* Whether the decoder may still be at frames that are stored after the run's
 * key but shown before it. They lack their references, which is no damage. */
static gboolean
is_in_leading_frames (const Run *self)
{
  const guint32 key = packet_of_key (self, self->cursor->key);
  const CgsIndexedPacket *packet =
      CGS_INDEXED (self->index, Packet, packets, key);

  return !self->cursor->has_met_key && key + 1 < self->index->packets->len &&
      (packet[1].frame < 0 || packet[1].frame < packet->frame);
}

/* Judges the decoder's @result. In an index with checksums of frames, a failure
 * may be ignored, since no wrong frame can match. */
static Outcome
outcome_of (const Run *self, gint result)
{
  return result >= 0 || self->index->checksums || is_in_leading_frames (self)
      ? GOING
      : DAMAGED;
}

/* Regular packets get their number as their pts, which identifies their frames.
 * FFmpeg 5.1 needs AV_CODEC_FLAG2_SHOW_ALL, or a drain soon after a key frame
 * that is no IDR would drop frames. */
static Outcome
send_packet (Run *self)
{
  CgsCursor *cursor = self->cursor;
  const guint32 n = cursor->seeker.next;
  const AVIOInterruptCB *interrupt = &self->request->interrupt;
  AVPacket *packet = NULL;

  if (interrupt->callback (interrupt->opaque))
    return ABORTED;
  if (cursor->decoder->is_draining)
    return MISSED;
  if (n < self->index->packets->len &&
      (n <= self->last_packet || self->goes_on) &&
      !(packet = cgs_seeker_read (&cursor->seeker, self->index, self->error)))
    return ABORTED;
  if (packet && !self->index->checksums) {
    packet->pts = packet->dts = n;
    packet->flags &= ~AV_PKT_FLAG_DISCARD;
    cursor->decoder->codec->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    cursor->decoder->codec->skip_frame =
        self->may_skip && !may_be_wanted (self, n) ? AVDISCARD_NONREF
                                                   : AVDISCARD_DEFAULT;
  }
  return outcome_of (self, cgs_decoder_send (cursor->decoder, packet));
}

/* Frames */

static Outcome
deliver (Run *self, CgsPicture *picture)
{
  const CgsRequest *request = self->request;
  CgsIndex *index = self->index;

  if (!index->has_peak) {
    index->peak_nits =
        cgs_describe_peak (self->cursor->seeker.track, picture->frame);
    index->has_peak = TRUE;
  }
  picture->peak_nits = index->peak_nits;
  if (!request->deliver (
          request->interrupt.opaque, self->nth, picture, self->error))
    return ABORTED;
  self->cursor->next_frame = request->numbers[self->nth++] + 1;
  return GOING;
}

/* Delivers @picture as each of the next wanted frames that has its checksum. */
static Outcome
take_by_checksum (Run *self, CgsPicture *picture)
{
  const guint64 checksum = cgs_picture_checksum (picture);
  Outcome outcome = GOING;

  while (outcome == GOING && self->nth < self->end &&
      g_array_index (self->index->checksums, guint64,
          self->request->numbers[self->nth]) == checksum)
    outcome = deliver (self, picture);
  return outcome;
}

/* Delivers @picture if its packet's frame is wanted. A file may mark any packet
 * as a key, so the run counts only once the decoder calls that frame a key
 * frame. */
static Outcome
take_by_packet (Run *self, CgsPicture *picture)
{
  CgsCursor *cursor = self->cursor;
  const guint32 *numbers = self->request->numbers;
  const guint64 packet = picture->frame->pts;
  const gint64 number = packet < self->index->packets->len
      ? CGS_INDEXED (self->index, Packet, packets, packet)->frame
      : -1;
  Outcome outcome = GOING;

  if (cgs_decoder_has_lost_reference (cursor->decoder) ||
      (cgs_decoder_has_concealed (cursor->decoder) &&
          !is_in_leading_frames (self)))
    return DAMAGED;
  if (packet == packet_of_key (self, cursor->key)) {
    if (cursor->key > 0 && !cgs_frame_is_key (picture->frame))
      return MISSED;
    cursor->has_met_key = TRUE;
  }
  if (cursor->has_met_key && cgs_frame_is_concealed (picture->frame))
    return DAMAGED;
  while (
      outcome == GOING && self->nth < self->end && number >= numbers[self->nth])
    outcome = number == numbers[self->nth] && cursor->has_met_key
        ? deliver (self, picture)
        : MISSED;
  return outcome;
}

/* It checks all frames to the end of the run, since a wanted frame may refer to
 * a damaged one that comes out after it. */
static Outcome
decode_run (Run *self)
{
  CgsCursor *cursor = self->cursor;
  Outcome outcome = GOING;

  while (outcome == GOING && !(self->goes_on && self->nth == self->end)) {
    const gint result = cgs_decoder_receive (cursor->decoder, cursor->frame);
    CgsPicture picture;

    if (result == AVERROR_EOF)
      return self->nth == self->end ? DONE : MISSED;
    if (result < 0) {
      outcome = result == AVERROR (EAGAIN) ? send_packet (self)
                                           : outcome_of (self, result);
      continue;
    }
    picture = cgs_describe_picture (cursor->seeker.track, cursor->frame, 0);
    outcome = self->index->checksums ? take_by_checksum (self, &picture)
                                     : take_by_packet (self, &picture);
  }
  return outcome == GOING ? DONE : outcome;
}

/* Runs */

static guint32
joined_packets (const CgsCursor *cursor)
{
  return cursor->decoder->is_nvdec &&
          !cgs_nvdec_stays_warm (cursor->decoder->codec->codec_id)
      ? JOINED_PACKETS_IF_NVDEC_RESTARTS
      : JOINED_PACKETS;
}

static void
find_end (Run *self)
{
  const gsize count = self->request->count;

  self->last_packet = frame_at (self, self->nth)->packet;
  for (self->end = self->nth; self->end < count; self->end++) {
    const CgsIndexedFrame *frame = frame_at (self, self->end);

    if (packet_of_key (self, frame->key) >
        self->last_packet + joined_packets (self->cursor))
      break;
    self->last_packet = MAX (self->last_packet, frame->packet);
  }
  self->goes_on = self->request->goes_on && self->end == count;
}

static gboolean
can_go_on (const Run *self)
{
  const CgsCursor *cursor = self->cursor;

  return cursor->decoder &&
      cursor->next_frame <= self->request->numbers[self->nth] &&
      packet_of_key (self, frame_at (self, self->nth)->key) <=
      cursor->seeker.next + joined_packets (cursor);
}

static gboolean
start_at (Run *self, guint32 key, CgsDemand demand)
{
  CgsCursor *cursor = self->cursor;

  if (!cgs_seeker_go_to (&cursor->seeker, self->index, key, self->error))
    return FALSE;
  /* The first key may rely on parameter sets that later packets have replaced,
   * so it needs a new decoder. */
  if (key == 0)
    cgs_cursor_rest (cursor);
  if (cursor->decoder)
    cgs_decoder_flush (cursor->decoder);
  else
    cursor->decoder =
        cgs_decoder_new (cursor->seeker.track, demand, self->error);
  cursor->key = key;
  cursor->has_met_key = FALSE;
  return cursor->decoder != NULL;
}

/* Decodes what is left of a run again, from an earlier key or @from_start, with
 * a new decoder on one thread of the CPU. It skips no frame, since H.265 may
 * list a skipped one among its references. */
static Outcome
retry (Run *self, gboolean from_start, guint32 keys_back)
{
  const guint32 key = frame_at (self, MIN (self->nth, self->end - 1))->key;
  Outcome outcome = ABORTED;

  cgs_cursor_rest (self->cursor);
  self->goes_on = self->may_skip = FALSE;
  if (from_start && self->index->checksums)
    self->last_packet = self->index->packets->len;
  if ((!from_start || cgs_seeker_rewind (&self->cursor->seeker, self->error)) &&
      start_at (self, from_start ? 0 : key - MIN (key, keys_back),
          (CgsDemand){ .device = CGS_ON_HOST, .n_threads = 1 }))
    outcome = decode_run (self);
  cgs_cursor_rest (self->cursor);
  return outcome;
}

/* After a miss it starts a key earlier, and then at the start of the file, from
 * which every frame must come. */
static gboolean
read_run (Run *self, CgsDemand demand)
{
  CgsCursor *cursor = self->cursor;
  Outcome outcome;

  if (!can_go_on (self) &&
      !start_at (self, frame_at (self, self->nth)->key, demand))
    return FALSE;
  find_end (self);
  self->may_skip = self->index->may_skip;
  outcome = decode_run (self);
  if (outcome == MISSED || outcome == DAMAGED)
    outcome = retry (self, FALSE, outcome == MISSED);
  if (outcome == MISSED)
    outcome = retry (self, TRUE, 0);
  if (!self->goes_on)
    cursor->next_frame = NO_FRAME;
  if (outcome == MISSED || outcome == DAMAGED)
    g_set_error (self->error, CGS_SOURCE_ERROR, 0,
        "It is damaged, or cannot be decoded, near frame %u",
        self->request->numbers[MIN (self->nth, self->end - 1)]);
  return outcome == DONE;
}

gboolean
cgs_cursor_read (CgsCursor *cursor, CgsIndex *index, const CgsRequest *request,
    GError **error)
{
  Run run = { cursor, index, request, .error = error };
  CgsDemand demand = request->demand;
  gboolean ok = TRUE;

  /* A frame may come out before a damaged one that it refers to, so the damage
   * must be reported with its packet. */
  demand.fails_early = !index->checksums && !index->has_open_keys;
  if (index->checksums)
    demand.device = CGS_ON_HOST;
  while (ok && run.nth < request->count)
    ok = read_run (&run, demand);
  av_frame_unref (cursor->frame);
  if (!ok || !run.goes_on)
    cgs_cursor_rest (cursor);
  return ok;
}
