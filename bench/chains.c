/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

struct _Chains {
  GstElement *pipeline;
  gint frames; /* that have reached any sink */
};

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer frames)
{
  g_atomic_int_inc ((gint *) frames);
  return GST_PAD_PROBE_OK;
}

static void
watch_sink (const GValue *sink, gpointer frames)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (g_value_get_object (sink), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_frame, frames, NULL);
}

static gboolean
reach (const Chains *self, GstState state)
{
  g_autoptr (GstMessage) error = NULL;

  gst_element_set_state (self->pipeline, state);
  if (gst_element_get_state (self->pipeline, NULL, NULL, 30 * GST_SECOND) !=
      GST_STATE_CHANGE_SUCCESS)
    return FALSE;
  error = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (self->pipeline), GST_MESSAGE_ERROR);
  return error == NULL;
}

Chains *
chains_new (const gchar *description, const Feed *host)
{
  Chains *self = g_new0 (Chains, 1);
  GstIterator *sinks;

  self->pipeline = gst_object_ref_sink (gst_parse_launch (description, NULL));
  if (host)
    feed_lend_context (host, self->pipeline);
  sinks = gst_bin_iterate_sinks (GST_BIN (self->pipeline));
  gst_iterator_foreach (sinks, watch_sink, &self->frames);
  gst_iterator_free (sinks);
  if (!reach (self, GST_STATE_PAUSED))
    g_clear_pointer (&self, chains_free);
  return self;
}

void
chains_free (Chains *chains)
{
  gst_element_set_state (chains->pipeline, GST_STATE_NULL);
  gst_object_unref (chains->pipeline);
  g_free (chains);
}

static Picture *
first_picture (const Chains *self)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (self->pipeline), "sink0");

  return feed_last_picture (sink);
}

static guint64
frames_from_host (const Chains *self)
{
  GstIterator *elements = gst_bin_iterate_all_by_element_factory_name (
      GST_BIN (self->pipeline), "cudagrayscale");
  g_auto (GValue) element = G_VALUE_INIT;
  guint64 total = 0;

  while (gst_iterator_next (elements, &element) == GST_ITERATOR_OK) {
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (g_value_get_object (&element), "stats", &stats, NULL);
    total +=
        g_value_get_uint64 (gst_structure_get_value (stats, "host-frames"));
  }
  gst_iterator_free (elements);
  return total;
}

gchar *
chains_compare (
    const Chains *in, const Chains *out, gdouble gain, gdouble offset)
{
  const Recipe recipe = {
    .resizes = TRUE, .adjusts = TRUE, .gain = gain, .offset = offset
  };
  Picture *from = first_picture (in), *to = first_picture (out);
  gchar *fault = frames_from_host (out) > 0
      ? g_strdup ("frames came through host memory")
      : reference_compare (from, to, &recipe);

  picture_free (from);
  picture_free (to);
  return fault;
}

gdouble
chains_rate (Chains *chains, gdouble seconds)
{
  gint64 micros;
  gint frames;

  if (!reach (chains, GST_STATE_PLAYING))
    return 0;
  /* The frames that were ready during the pause do not count. */
  g_usleep ((gulong) (seconds * G_USEC_PER_SEC / 4));
  micros = g_get_monotonic_time ();
  frames = g_atomic_int_get (&chains->frames);
  g_usleep ((gulong) (seconds * G_USEC_PER_SEC));
  frames = g_atomic_int_get (&chains->frames) - frames;
  micros = g_get_monotonic_time () - micros;
  return reach (chains, GST_STATE_PAUSED) ? frames * 1e6 / (gdouble) micros : 0;
}
