/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

#include <time.h>

#define FRAME_US (G_USEC_PER_SEC / 30)

/* Only the thread of one chain touches this. */
typedef struct {
  Live *live;
  gint64 start, fed, arrived;
  gdouble entered; /* the thread's CPU time, when the element got its frame */
} Stream;

struct _Live {
  GstElement *pipeline;
  Stream *streams;

  GMutex lock; /* guards the rest */
  gint64 frames, latency_us;
  gdouble cpu_seconds;
};

static gdouble
thread_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (gdouble) now.tv_sec + (gdouble) now.tv_nsec / 1e9;
}

static GstPadProbeReturn
pace (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stream *self = data;
  const gint64 now = g_get_monotonic_time ();

  if (self->fed == 0)
    self->start = now;
  g_usleep (MAX (self->start + self->fed * FRAME_US - now, 0));
  self->fed++;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ((Stream *) data)->entered = thread_seconds ();
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
leave (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stream *self = data;
  const gdouble seconds = thread_seconds () - self->entered;
  const gint64 due = self->start + self->arrived++ * FRAME_US;

  g_mutex_lock (&self->live->lock);
  self->live->frames++;
  self->live->latency_us += g_get_monotonic_time () - due;
  self->live->cpu_seconds += seconds;
  g_mutex_unlock (&self->live->lock);
  return GST_PAD_PROBE_OK;
}

static void
watch (Live *self, gint stream, const gchar *element, const gchar *pad_name,
    GstPadProbeCallback probe)
{
  g_autofree gchar *name = g_strdup_printf ("%s%d", element, stream);
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (self->pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (found, pad_name);

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, probe, &self->streams[stream], NULL);
}

Live *
live_new (const gchar *description, gint count)
{
  Live *self = g_new0 (Live, 1);

  g_mutex_init (&self->lock);
  self->pipeline = gst_object_ref_sink (gst_parse_launch (description, NULL));
  self->streams = g_new0 (Stream, count);
  for (gint i = 0; i < count; i++) {
    self->streams[i].live = self;
    watch (self, i, "decoder", "sink", pace);
    watch (self, i, "gray", "sink", enter);
    watch (self, i, "gray", "src", leave);
  }
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  gst_element_get_state (self->pipeline, NULL, NULL, 30 * GST_SECOND);
  return self;
}

void
live_free (Live *live)
{
  gst_element_set_state (live->pipeline, GST_STATE_NULL);
  gst_object_unref (live->pipeline);
  g_mutex_clear (&live->lock);
  g_free (live->streams);
  g_free (live);
}

gboolean
live_measure (Live *live, gdouble seconds, gdouble *latency, gdouble *cores)
{
  gint64 frames;

  g_mutex_lock (&live->lock);
  live->frames = live->latency_us = 0;
  live->cpu_seconds = 0;
  g_mutex_unlock (&live->lock);
  g_usleep ((gulong) (seconds * G_USEC_PER_SEC));
  g_mutex_lock (&live->lock);
  frames = live->frames;
  *latency = (gdouble) live->latency_us / G_USEC_PER_SEC / (gdouble) frames;
  *cores = live->cpu_seconds / seconds;
  g_mutex_unlock (&live->lock);
  return frames > 0;
}
