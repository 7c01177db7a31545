/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pipelines that are stopped at random moments must post no error or warning.
 */

#include "tests/gst/stopping.h"

#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>
#include <unistd.h>

/* A pipeline empties its bus on the way to NULL, so complaints are counted as
 * they are posted. */
static GstBusSyncReply
count_complaint (GstBus *bus, GstMessage *message, gpointer count)
{
  if (GST_MESSAGE_TYPE (message) & RIG_COMPLAINTS) {
    g_autoptr (GError) error = rig_complaint (message);

    g_printerr ("%s from %s: %s\n", GST_MESSAGE_TYPE_NAME (message),
        GST_MESSAGE_SRC_NAME (message), error->message);
    g_atomic_int_inc ((gint *) count);
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static gchar *
new_raw_file (void)
{
  gchar *path = NULL;
  const gint file = g_file_open_tmp (NULL, &path, NULL);

  fail_unless (file >= 0 && ftruncate (file, 100 * FRAME_SIZE) == 0);
  close (file);
  return path;
}

/* This stands in for a capsfilter, which ends the stream with an error if it is
 * stopped or flushed just as it sends its caps. */
static GstPadProbeReturn
send_caps_first (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) == GST_EVENT_SEGMENT) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (INPUT);

    gst_pad_send_event (GST_PAD_PEER (pad), gst_event_new_caps (caps));
  }
  return GST_PAD_PROBE_OK;
}

#define FILE_SOURCE "filesrc name=file"

typedef struct {
  const gchar *before, *after;
  GstFormat seek;
} Neighbours;

/* The stops go to NULL and to @other in turn. */
static void
stop_early (const Neighbours *neighbours, GstState other)
{
  GstElement *pipeline = rig_pipeline_new (
      "%s ! cudagrayscale ! %s", neighbours->before, neighbours->after);
  g_autoptr (GstElement) file =
      gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autofree gchar *path = new_raw_file ();
  gint complaints = 0;

  if (file) {
    g_object_set (file, "location", path, NULL);
    gst_pad_add_probe (file->srcpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        send_caps_first, NULL, NULL);
  }
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_complaint, &complaints, NULL);
  for (guint i = count_stops (); i > 0; i--) {
    set_state (pipeline, GST_STATE_PLAYING);
    wait_up_to_2_ms ();
    if (neighbours->seek) {
      gst_element_seek_simple (
          pipeline, neighbours->seek, GST_SEEK_FLAG_FLUSH, 0);
      g_usleep (g_random_int_range (0, 500));
    }
    set_state (pipeline, i % 2 ? other : GST_STATE_NULL);
  }
  rig_pipeline_free (pipeline);
  unlink (path);
  fail_unless_equals_int (complaints, 0);
}

GST_START_TEST (an_early_stop_is_silent)
{
  stop_early (&(Neighbours){ .before = "videotestsrc", .after = "fakesink" },
      GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (stops_beside_queues_files_and_seeks_are_silent)
{
  static const Neighbours cases[] = {
    { "videotestsrc ! queue", "queue ! fakesink", GST_FORMAT_UNDEFINED },
    { FILE_SOURCE, "fakesink", GST_FORMAT_UNDEFINED },
    { "videotestsrc", "fakesink", GST_FORMAT_TIME },
    { FILE_SOURCE, "fakesink", GST_FORMAT_BYTES },
  };

  stop_early (&cases[__i__], GST_STATE_READY);
}
GST_END_TEST;

/* The crop moves at every frame, so a stop often meets a new negotiation. */
GST_START_TEST (a_stop_during_a_ramp_is_silent)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc ! " INPUT " ! cudagrayscale name=gray ! fakesink");
  g_autoptr (GstElement) gray =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  gint complaints = 0, crop;

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  for (guint second = 0; second < 100; second++) {
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp),
        second * GST_SECOND, second % 2 ? 40 : 10);
  }
  gst_object_add_control_binding (GST_OBJECT (gray),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (gray), "crop-left", ramp));
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_complaint, &complaints, NULL);
  for (guint i = count_stops (); i > 0; i--) {
    set_state (pipeline, GST_STATE_PLAYING);
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
    wait_up_to_2_ms ();
    set_state (pipeline, GST_STATE_READY);
  }
  g_object_get (gray, "crop-left", &crop, NULL);
  rig_pipeline_free (pipeline);
  fail_unless (crop > 0);
  fail_unless_equals_int (complaints, 0);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, an_early_stop_is_silent);
  tcase_add_loop_test (
      tcase, stops_beside_queues_files_and_seeks_are_silent, 0, 4);
  tcase_add_test (tcase, a_stop_during_a_ramp_is_silent);
}

RIG_MAIN ("stops", FALSE)
