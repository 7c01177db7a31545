/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/cutter.h"

#include "gst/neighbours/source.h"

void
cgs_cutter_clear (CgsCutter *cutter)
{
  g_clear_object (&cutter->bytes);
  cutter->count = 0;
}

gboolean
cgs_cutter_has_bytes (const CgsCutter *cutter)
{
  return cutter->bytes && gst_adapter_available (cutter->bytes) > 0;
}

static GstClockTime
next_time (const CgsCutter *self)
{
  return gst_util_uint64_scale (
      self->count, GST_SECOND * self->rate_d, self->rate_n);
}

GstBuffer *
cgs_cutter_take (CgsCutter *cutter, gsize size)
{
  GstBuffer *frame;

  if (gst_adapter_available (cutter->bytes) < size)
    return NULL;
  frame =
      gst_buffer_make_writable (gst_adapter_take_buffer (cutter->bytes, size));
  cutter->has_cut = TRUE;
  /* The base class sets this on the one frame that follows a discontinuity. */
  GST_BUFFER_FLAG_UNSET (frame, GST_BUFFER_FLAG_DISCONT);
  if (cutter->rate_n > 0) {
    frame->dts = GST_CLOCK_TIME_NONE;
    frame->pts = next_time (cutter);
    frame->offset = cutter->count++;
    frame->offset_end = cutter->count;
    frame->duration = next_time (cutter) - frame->pts;
  }
  return frame;
}

static void
read_rate (CgsCutter *self, GstPad *sinkpad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sinkpad);
  CgsVideo video;

  if (!caps || !cgs_video_parse (&video, caps) ||
      !gst_structure_get_fraction (gst_caps_get_structure (caps, 0),
          "framerate", &self->rate_n, &self->rate_d) ||
      !gst_util_fraction_multiply (self->rate_n, self->rate_d,
          cgs_video_fields (&video), 1, &self->rate_n, &self->rate_d))
    self->rate_n = 0;
}

/* Begins to cut if the segment @event is that of a raw file. Muxers drop frames
 * that have no time, so a file with a frame rate gets a segment in time. */
static GstEvent *
start (CgsCutter *self, GstPad *sinkpad, GstEvent *event)
{
  GstSegment segment;
  GstEvent *timed;

  g_clear_object (&self->bytes);
  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_BYTES || !cgs_source_sends_bytes (sinkpad))
    return event;
  self->bytes = gst_adapter_new ();
  read_rate (self, sinkpad);
  if (self->rate_n <= 0)
    return event;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  timed = gst_event_new_segment (&segment);
  gst_event_set_seqnum (timed, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return timed;
}

/* Whether downstream or the application caused @eos, which may then come in the
 * middle of a frame. A source that reaches its end gives the EOS the sequence
 * number of its segment. */
static gboolean
was_stopped (GstBaseTransform *element, GstEvent *eos)
{
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (element->sinkpad, GST_EVENT_SEGMENT, 0);

  return gst_pad_get_last_flow_return (element->srcpad) != GST_FLOW_OK ||
      !segment || gst_event_get_seqnum (segment) != gst_event_get_seqnum (eos);
}

/* Reports the bytes that are left at @end, which is EOS or the start of the
 * next file. After a frame it is only a warning: an application stops at an
 * error, and a muxer would then never finish its file. */
static void
finish (CgsCutter *self, GstBaseTransform *element, GstEvent *end)
{
  const gsize left = gst_adapter_available (self->bytes);

  gst_adapter_clear (self->bytes);
  if (GST_EVENT_TYPE (end) == GST_EVENT_EOS && was_stopped (element, end))
    return;
  gst_element_message_full_with_details (GST_ELEMENT (element),
      self->has_cut ? GST_MESSAGE_WARNING : GST_MESSAGE_ERROR, GST_STREAM_ERROR,
      GST_STREAM_ERROR_FORMAT,
      g_strdup_printf (
          "%" G_GSIZE_FORMAT " bytes are left over at the end, "
          "and make no whole frame. The file is cut short, or the caps or "
          "input-stride do not describe it",
          left),
      NULL, __FILE__, GST_FUNCTION, __LINE__,
      gst_structure_new_empty (CGS_LEFTOVER_DETAILS));
}

GstEvent *
cgs_cutter_follow (
    CgsCutter *cutter, GstBaseTransform *element, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      return start (cutter, element->sinkpad, event);
    case GST_EVENT_FLUSH_STOP:
      cgs_cutter_clear (cutter);
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_EOS:
      if (cgs_cutter_has_bytes (cutter))
        finish (cutter, element, event);
      break;
    default:
      break;
  }
  return event;
}
