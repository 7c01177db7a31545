/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole pipelines for the rig. */

#include "rig.h"

#include <gst/app/gstappsink.h>

static void
set_backend (const GValue *item, gpointer unused)
{
  gst_util_set_object_arg (
      g_value_get_object (item), "backend", rig_backend ());
}

GstElement *
rig_pipeline_new (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;
  GstElement *pipeline;
  GstIterator *elements;
  va_list arguments;

  va_start (arguments, format);
  description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  pipeline = rig_parse (description);
  elements = gst_bin_iterate_all_by_element_factory_name (
      GST_BIN (pipeline), "cudagrayscale");
  gst_iterator_foreach (elements, set_backend, NULL);
  gst_iterator_free (elements);
  return pipeline;
}

void
rig_pipeline_run (GstElement *pipeline)
{
  g_autoptr (GstMessage) message = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      120 * GST_SECOND, RIG_COMPLAINTS | GST_MESSAGE_EOS);
  fail_unless (message != NULL, "the pipeline never ended");
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_EOS) {
    ck_abort_msg ("%s: %s", GST_MESSAGE_SRC_NAME (message),
        rig_complaint (message)->message);
  }
}

GstSample *
rig_pipeline_pull (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), name);
  GstSample *sample =
      gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 30 * GST_SECOND);

  rig_expect_silence (GST_ELEMENT_BUS (pipeline));
  fail_unless (sample != NULL, "no frame came to %s", name);
  return sample;
}

void
rig_pipeline_free (GstElement *pipeline)
{
  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
      GST_STATE_CHANGE_SUCCESS);
  gst_object_unref (pipeline);
}

void
rig_expect_caps (GstElement *pipeline, const gchar *pad, const gchar *caps)
{
  g_autoptr (GstElement) element = GST_IS_BIN (pipeline)
      ? gst_bin_get_by_name (GST_BIN (pipeline), "gray")
      : gst_object_ref (pipeline);
  g_autoptr (GstPad) found = gst_element_get_static_pad (element, pad);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (found);
  g_autoptr (GstCaps) expected = gst_caps_from_string (caps);
  g_autofree gchar *text = gst_caps_to_string (current);

  fail_unless (current && gst_caps_is_subset (current, expected),
      "%s has %s, not %s", pad, text, caps);
}
