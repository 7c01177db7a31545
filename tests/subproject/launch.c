/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs the pipeline in its arguments, with the plugin linked statically. */

#include <gst/gst.h>

GST_PLUGIN_STATIC_DECLARE (cudagrayscale);

int
main (int argc, char **argv)
{
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstMessage) end = NULL;

  gst_init (&argc, &argv);
  GST_PLUGIN_STATIC_REGISTER (cudagrayscale);

  pipeline = gst_parse_launchv ((const gchar **) argv + 1, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS ? 0 : 1;
}
