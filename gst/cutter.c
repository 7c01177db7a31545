/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/cutter.h"

#include "gst/debug.h"

GstBuffer *
cgs_cutter_take (GstAdapter *bytes, gsize size)
{
  guint64 past_pts, past_dts;
  const GstClockTime pts = gst_adapter_prev_pts (bytes, &past_pts);
  const GstClockTime dts = gst_adapter_prev_dts (bytes, &past_dts);
  GstBuffer *frame;

  if (gst_adapter_available (bytes) < size)
    return NULL;
  frame = gst_buffer_make_writable (gst_adapter_take_buffer (bytes, size));
  GST_BUFFER_PTS (frame) = past_pts == 0 ? pts : GST_CLOCK_TIME_NONE;
  GST_BUFFER_DTS (frame) = past_dts == 0 ? dts : GST_CLOCK_TIME_NONE;
  /* The base class sets this on the one frame that follows a discontinuity. */
  GST_BUFFER_FLAG_UNSET (frame, GST_BUFFER_FLAG_DISCONT);
  return frame;
}

/* Downstream or the application may end a stream in the middle of a file. */
static gboolean
was_stopped (GstBaseTransform *element)
{
  gint64 position, length;

  return gst_pad_get_last_flow_return (element->srcpad) != GST_FLOW_OK ||
      (gst_pad_peer_query_position (
           element->sinkpad, GST_FORMAT_BYTES, &position) &&
          gst_pad_peer_query_duration (
              element->sinkpad, GST_FORMAT_BYTES, &length) &&
          position < length);
}

void
cgs_cutter_finish (GstAdapter *bytes, GstBaseTransform *element, GstEvent *end)
{
  const gsize left = gst_adapter_available (bytes);
  g_autoptr (GstQuery) drain = NULL;

  if (left == 0)
    return;
  gst_adapter_clear (bytes);
  if (GST_EVENT_TYPE (end) == GST_EVENT_EOS && was_stopped (element))
    return;
  /* An application stops at an error, and queues would lose their frames. */
  drain = gst_query_new_drain ();
  gst_pad_peer_query (element->srcpad, drain);
  GST_ELEMENT_ERROR (element, STREAM, FORMAT,
      ("%" G_GSIZE_FORMAT " bytes are left over at the end, and make no whole "
       "frame. The file is cut short, or the caps or input-stride do not "
       "describe it",
          left),
      (NULL));
}
