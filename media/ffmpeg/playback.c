/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/playback.h"

#include "media/ffmpeg/copy.h"
#include "media/ffmpeg/cursor.h"
#include "media/ffmpeg/renderer.h"
#include "media/ffmpeg/sequence.h"

/* Stopping waits this long for the thread. One that is stuck in a user's pipe
 * or in a name lookup is then left behind. */
#define STOP_TIMEOUT G_TIME_SPAN_SECOND
#define POLL_INTERVAL (G_TIME_SPAN_SECOND / 20)

/* Larger files are not indexed, since that reads all of a file before its first
 * frame comes. */
#define MAX_INDEXED_BYTES (G_GINT64_CONSTANT (2) << 30)

typedef struct {
  CgsPlayback settings;
  CgsFeed *feed;
  guint64 next; /* the number of the first frame that is still to be pushed */
  gboolean nvdec_has_failed;
  CgsRenderer *renderer;
  const CgsIndex *index; /* while frames are picked by one */
} Job;

static int
is_stopped (void *data)
{
  return cgs_feed_is_stopped (((Job *) data)->feed);
}

static gboolean
push (Job *self, const CgsPicture *picture, gint64 time, GError **error)
{
  const CgsItem item = { .pixels = cgs_renderer_render (
                             self->renderer, picture, error),
    time,
    self->next };

  if (!item.pixels)
    return FALSE;
  cgs_feed_push (self->feed, item);
  self->next += self->settings.every;
  return TRUE;
}

static void
play_in_order (Job *self, CgsTrack *track, gint device, GError **error)
{
  const CgsPlayback *settings = &self->settings;
  g_autoptr (CgsSequence) frames = cgs_sequence_new (track, device,
      settings->output.options.n_threads, settings->tolerant, error);
  gboolean may_retry;

  if (!frames)
    return;
  may_retry =
      frames->decoder->is_nvdec && cgs_input_is_seekable (settings->input);
  while (!is_stopped (self) && cgs_sequence_next (frames) &&
      !(may_retry && frames->decoder->has_failed)) {
    cgs_feed_tick (self->feed);
    if (frames->count > self->next &&
        !push (self, &frames->picture, frames->time, error))
      return;
  }
  self->nvdec_has_failed = may_retry && frames->decoder->has_failed;
  if (frames->damage && !self->nvdec_has_failed)
    g_propagate_error (error, g_steal_pointer (&frames->damage));
}

static void
await_turn (Job *self)
{
  CgsFeed *after = self->settings.after;

  while (
      after && !is_stopped (self) && !cgs_feed_await_end (after, POLL_INTERVAL))
    continue;
}

static int
tick (void *data)
{
  cgs_feed_tick (((Job *) data)->feed);
  return is_stopped (data);
}

static gboolean
push_picked (
    gpointer data, gsize nth, const CgsPicture *picture, GError **error)
{
  Job *self = data;

  return push (self, picture,
      CGS_INDEXED (self->index, Frame, frames, self->next)->time, error);
}

/* Decodes only what every nth frame needs. Returns FALSE if frames are left for
 * play (), because the packets are not regular or something has failed. */
static gboolean
play_picked (Job *self)
{
  const CgsPlayback *settings = &self->settings;
  const AVIOInterruptCB interrupt = { tick, self };
  g_autoptr (CgsCursor) cursor = cgs_cursor_new (settings->input);
  g_autoptr (GError) error = NULL;
  g_autoptr (CgsIndex) index =
      cgs_cursor_index (cursor, FALSE, 0, interrupt, &error);
  g_autofree guint32 *numbers = NULL;
  gsize count;

  if (!index || index->frames->len == 0)
    return FALSE;
  count = (index->frames->len - 1) / settings->every + 1;
  numbers = g_new (guint32, count);
  for (gsize i = 0; i < count; i++)
    numbers[i] = i * settings->every;
  self->index = index;
  await_turn (self);
  return cgs_cursor_read (cursor, index,
      &(CgsRequest){ numbers, count,
          { .device = settings->output.device,
              index->frames->len,
              settings->output.options.n_threads },
          FALSE, push_picked, interrupt },
      &error);
}

/* Returns FALSE if the source has failed, or if a copy of it has been pushed.
 */
static gboolean
choose_track (Job *self, CgsTrack *track, GError **error)
{
  CGS_LOG_TO (&track->log);
  GBytes *copy =
      cgs_copy_if_needed (track->input, track->demuxer, &track->log, error);

  if (copy)
    cgs_feed_push (self->feed, (CgsItem){ .copy = copy });
  return !copy && !*error && cgs_track_choose (track, error);
}

static void
play (Job *self, gint device, GError **error)
{
  g_autoptr (CgsTrack) track = cgs_track_new (
      self->settings.input, (AVIOInterruptCB){ is_stopped, self }, error);

  self->nvdec_has_failed = FALSE;
  if (!track || !choose_track (self, track, error))
    return;
  await_turn (self);
  if (!is_stopped (self))
    play_in_order (self, track, device, error);
}

/* If NVDEC fails, the file is read again on the CPU, which pushes the frames
 * that are left. */
static gpointer
run (gpointer data)
{
  g_autofree Job *self = data;
  CgsInput *input = self->settings.input;
  GError *error = NULL;

  self->renderer = cgs_renderer_new (&self->settings.output);
  if (!(self->settings.every > 1 && cgs_input_is_seekable (input) &&
          input->size <= MAX_INDEXED_BYTES && play_picked (self)))
    play (self, self->settings.output.device, &error);
  if (self->nvdec_has_failed)
    play (self, CGS_ON_HOST, &error);
  cgs_renderer_free (self->renderer);
  cgs_input_unref (input);
  g_clear_pointer (&self->settings.after, cgs_feed_unref);
  cgs_feed_end (self->feed, error);
  cgs_feed_unref (self->feed);
  return NULL;
}

static void
await_thread (gpointer feed)
{
  cgs_feed_await_end (feed, STOP_TIMEOUT);
}

void
cgs_playback_start (const CgsPlayback *playback, CgsFeed *feed)
{
  Job *self = g_new0 (Job, 1);

  self->settings = *playback;
  self->settings.input = cgs_input_ref (playback->input);
  self->settings.after =
      playback->after ? cgs_feed_ref (playback->after) : NULL;
  self->feed = cgs_feed_ref (feed);
  cgs_feed_set_source (feed, feed, await_thread);
  g_thread_unref (g_thread_new ("cudagrayscale", run, self));
}
