/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/clock.h"

#define SECOND G_GINT64_CONSTANT (1000000000)
#define NANOSECONDS ((AVRational){ 1, SECOND })
#define USUAL_RATE ((AVRational){ 25, 1 })

/* A stamp that is further from the expected one starts another recording. */
#define MOST_AHEAD (10 * SECOND)
#define MOST_BEHIND (SECOND / 10)

/* Times are clamped to this, so that no sum of a few overflows. */
#define MOST_TIME (G_MAXINT64 / 4)

static gint64
to_nanoseconds (gint64 stamp, AVRational unit)
{
  const gint64 time = av_rescale_q (stamp, unit, NANOSECONDS);

  return CLAMP (time, -MOST_TIME, MOST_TIME);
}

/* Time 0 is the start of the file. In formats whose stamps may jump, it is the
 * start of this track, and for a live source the first frame. */
CgsClock
cgs_clock_new (const CgsTrack *track)
{
  AVFormatContext *demuxer = track->demuxer;
  const AVRational rate = av_guess_frame_rate (demuxer, track->stream, NULL);
  CgsClock self = { .pts.last = AV_NOPTS_VALUE,
    .dts.last = AV_NOPTS_VALUE,
    .unit = track->stream->time_base,
    .may_jump = demuxer->iformat->flags & AVFMT_TS_DISCONT,
    .goes_by_arrival =
        track->is_live && demuxer->iformat->flags & AVFMT_NOTIMESTAMPS,
    .offset = AV_NOPTS_VALUE,
    .last = -1,
    .step = to_nanoseconds (
        1, av_inv_q (rate.num > 0 && rate.den > 0 ? rate : USUAL_RATE)) };

  if (self.may_jump && track->stream->start_time != AV_NOPTS_VALUE)
    self.offset = -to_nanoseconds (track->stream->start_time, self.unit);
  else if (demuxer->start_time != AV_NOPTS_VALUE)
    self.offset = -to_nanoseconds (demuxer->start_time, AV_TIME_BASE_Q);
  if (track->is_live)
    self.offset = AV_NOPTS_VALUE;
  return self;
}

static gint64
follow_stamp (CgsClock *self, gint64 stamp, gint64 expected)
{
  const gint64 behind = self->may_jump ? MOST_BEHIND : MOST_AHEAD;

  if (self->offset == AV_NOPTS_VALUE ||
      (self->last >= 0 &&
          (stamp + self->offset < self->last - behind ||
              (self->may_jump &&
                  stamp + self->offset > expected + MOST_AHEAD))))
    self->offset = expected - stamp;
  return stamp + self->offset;
}

static void
count_faults (CgsStamps *stamps, gint64 stamp, gint64 other)
{
  stamps->faults += stamp != AV_NOPTS_VALUE && stamp <= stamps->last;
  if (stamp != AV_NOPTS_VALUE || other != AV_NOPTS_VALUE)
    stamps->last = stamp == AV_NOPTS_VALUE ? other : stamp;
}

/* Chooses as FFmpeg does for best_effort_timestamp. That field cannot serve,
 * since a reused decoder still counts the faults of earlier files. */
static gint64
choose_stamp (CgsClock *self, gint64 pts, gint64 dts)
{
  count_faults (&self->pts, pts, dts);
  count_faults (&self->dts, dts, pts);
  return pts == AV_NOPTS_VALUE ||
          (dts != AV_NOPTS_VALUE && self->pts.faults > self->dts.faults)
      ? dts
      : pts;
}

gint64
cgs_clock_next (CgsClock *clock, gint64 pts, gint64 dts)
{
  const gint64 stamp = choose_stamp (clock, pts, dts);
  gint64 time = clock->last < 0 ? 0 : clock->last + clock->step;

  if (clock->goes_by_arrival)
    time = follow_stamp (clock, g_get_monotonic_time () * 1000, time);
  else if (stamp != AV_NOPTS_VALUE)
    time = follow_stamp (clock, to_nanoseconds (stamp, clock->unit), time);
  /* The start of a file is known only to a microsecond. */
  if (clock->last < 0)
    time = time < 1000 ? 0 : time;
  else if (time <= clock->last)
    time = clock->last + 1000;
  else
    clock->step = MIN (time - clock->last, MOST_TIME / 2);
  return clock->last = MIN (time, MOST_TIME);
}
