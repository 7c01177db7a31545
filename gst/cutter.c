/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/cutter.h"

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

/* Downstream or the application may end a stream in the middle of a frame. A
 * source that reaches its end numbers the EOS as it did the segment. */
static gboolean
was_stopped (GstBaseTransform *element, GstEvent *eos)
{
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (element->sinkpad, GST_EVENT_SEGMENT, 0);

  return gst_pad_get_last_flow_return (element->srcpad) != GST_FLOW_OK ||
      !segment || gst_event_get_seqnum (segment) != gst_event_get_seqnum (eos);
}

void
cgs_cutter_finish (GstAdapter *bytes, GstBaseTransform *element, GstEvent *end)
{
  const gsize left = gst_adapter_available (bytes);
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  gst_adapter_clear (bytes);
  if (left == 0 ||
      (GST_EVENT_TYPE (end) == GST_EVENT_EOS && was_stopped (element, end)))
    return;
  error = g_error_new (GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "%" G_GSIZE_FORMAT " bytes are left over at the end, and make no whole "
      "frame. The file is cut short, or the caps or input-stride do not "
      "describe it",
      left);
  /* An application stops at an error. So the sink posts it, once queues and
   * encoders have given up the frames before it. */
  message = gst_message_new_error (GST_OBJECT (element), error, NULL);
  gst_pad_push_event (element->srcpad,
      gst_event_new_sink_message ("cudagrayscale-error", message));
}
