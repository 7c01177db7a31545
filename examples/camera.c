/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a camera gray, and prints the frame rate and the latency each second.
 *
 *   camera [DEVICE [SECONDS]]
 *
 * If DEVICE (/dev/video0) cannot be opened, it uses a live test source. */

#include <gst/app/gstappsink.h>

static GstElement *
new_source (const gchar *device)
{
  GstElement *camera = gst_element_factory_make ("v4l2src", NULL);

  if (camera) {
    g_object_set (camera, "device", device, NULL);
    if (gst_element_set_state (camera, GST_STATE_READY) !=
        GST_STATE_CHANGE_FAILURE)
      return camera;
    gst_object_unref (camera);
  }
  g_print ("Cannot open %s; using a test source\n", device);
  return gst_parse_bin_from_description (
      "videotestsrc is-live=true ! "
      "video/x-raw,format=YUY2,width=1280,height=720,framerate=60/1 ! identity",
      TRUE, NULL);
}

/* A live source stamps each frame with the running time of its capture. */
static gboolean
report_one_second (GstElement *pipeline, GstAppSink *sink)
{
  const gint64 start = g_get_monotonic_time ();
  GstClockTimeDiff total = 0;
  gint frames = 0;

  do {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (sink, 5 * GST_SECOND);

    if (!sample)
      return FALSE;
    total += GST_CLOCK_DIFF (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
        gst_element_get_current_running_time (pipeline));
    frames++;
  } while (g_get_monotonic_time () - start < G_TIME_SPAN_SECOND);

  g_print ("%.1f frames a second, %.2f ms from capture to gray\n",
      frames * 1e6 / (gdouble) (g_get_monotonic_time () - start),
      (gdouble) total / frames / GST_MSECOND);
  return TRUE;
}

static void
print_error (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message)
    gst_message_parse_error (message, &error, NULL);
  g_printerr ("%s\n", error ? error->message : "The camera sends no frames");
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) gray = NULL;
  g_autoptr (GstElement) sink = NULL;
  GstElement *source;
  gint64 seconds;
  gboolean ok = TRUE;

  gst_init (&argc, &argv);
  seconds = argc > 2 ? g_ascii_strtoll (argv[2], NULL, 10) : 10;
  /* A slow reader loses old frames, and never falls behind. */
  pipeline =
      gst_parse_launch ("cudagrayscale name=gray ! "
                        "appsink name=sink sync=false max-buffers=1 drop=true",
          &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  gray = gst_bin_get_by_name (GST_BIN (pipeline), "gray");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  source = new_source (argc > 1 ? argv[1] : "/dev/video0");
  gst_bin_add (GST_BIN (pipeline), source);
  gst_element_link (source, gray);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (ok && seconds-- > 0)
    ok = report_one_second (pipeline, GST_APP_SINK (sink));
  if (!ok)
    print_error (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok ? 0 : 1;
}
