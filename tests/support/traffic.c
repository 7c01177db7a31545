/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "traffic.h"

#include <gst/video/video.h>

static GPtrArray *
new_array (const gpointer *items, gsize count)
{
  GPtrArray *array =
      g_ptr_array_new_full (count, (GDestroyNotify) gst_mini_object_unref);

  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (array, items[i]);
  return array;
}

GPtrArray *
traffic_queries (GstCaps *caps)
{
  const gpointer queries[] = {
    gst_query_new_allocation (caps, TRUE),
    gst_query_new_allocation (caps, FALSE),
    gst_query_new_drain (),
    gst_query_new_caps (NULL),
    gst_query_new_caps (caps),
    gst_query_new_accept_caps (caps),
    gst_query_new_context ("gst.cuda.context"),
    gst_query_new_context ("other"),
    gst_query_new_position (GST_FORMAT_TIME),
    gst_query_new_position (GST_FORMAT_BYTES),
    gst_query_new_duration (GST_FORMAT_TIME),
    gst_query_new_duration (GST_FORMAT_BYTES),
    gst_query_new_convert (GST_FORMAT_BYTES, 1, GST_FORMAT_TIME),
    gst_query_new_latency (),
    gst_query_new_seeking (GST_FORMAT_TIME),
    gst_query_new_segment (GST_FORMAT_TIME),
    gst_query_new_formats (),
    gst_query_new_buffering (GST_FORMAT_TIME),
    gst_query_new_uri (),
    gst_query_new_scheduling (),
    gst_query_new_bitrate (),
#if GST_CHECK_VERSION(1, 22, 0)
    gst_query_new_selectable (),
#endif
    gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty ("a")),
  };

  return new_array (queries, G_N_ELEMENTS (queries));
}

static GstEvent *
new_segment (GstFormat format)
{
  GstSegment segment;

  gst_segment_init (&segment, format);
  return gst_event_new_segment (&segment);
}

static GstEvent *
new_custom (GstEventType type)
{
  return gst_event_new_custom (type, gst_structure_new_empty ("a"));
}

static GstEvent *
new_seek (GstFormat format)
{
  return gst_event_new_seek (1, format, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
      0, GST_SEEK_TYPE_NONE, 0);
}

static GstEvent *
new_toc (void)
{
  GstToc *toc = gst_toc_new (GST_TOC_SCOPE_GLOBAL);
  GstEvent *event = gst_event_new_toc (toc, FALSE);

  gst_toc_unref (toc);
  return event;
}

GPtrArray *
traffic_events (GstCaps *caps)
{
  g_autoptr (GstStreamCollection) collection = gst_stream_collection_new ("a");
  g_autoptr (GstMessage) message = gst_message_new_eos (NULL);
  g_autoptr (GstBuffer) key = gst_buffer_new ();
  GList streams = { .data = (gpointer) "a" };
  const gpointer events[] = {
    gst_event_new_eos (),
    gst_event_new_flush_start (),
    gst_event_new_flush_stop (TRUE),
    gst_event_new_stream_start ("a"),
    gst_event_new_caps (caps),
    new_segment (GST_FORMAT_TIME),
    new_segment (GST_FORMAT_BYTES),
    gst_event_new_stream_collection (collection),
    gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "a", NULL)),
    gst_event_new_tag (
        gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)),
    gst_event_new_buffer_size (GST_FORMAT_BYTES, 1, 2, FALSE),
    gst_event_new_sink_message ("a", message),
    gst_event_new_stream_group_done (1),
    new_toc (),
    gst_event_new_protection ("a", key, "b"),
    gst_event_new_segment_done (GST_FORMAT_TIME, 0),
    gst_event_new_gap (0, GST_SECOND),
    gst_event_new_instant_rate_change (2, GST_SEGMENT_FLAG_NONE),
    gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 1, 0),
    new_seek (GST_FORMAT_TIME),
    new_seek (GST_FORMAT_BYTES),
    gst_event_new_navigation (gst_structure_new ("application/x-gst-navigation",
        "event", G_TYPE_STRING, "mouse-move", "pointer_x", G_TYPE_DOUBLE, 1.0,
        "pointer_y", G_TYPE_DOUBLE, 2.0, NULL)),
    gst_event_new_latency (GST_MSECOND),
    gst_event_new_step (GST_FORMAT_BUFFERS, 1, 1, TRUE, FALSE),
    gst_event_new_reconfigure (),
    gst_event_new_toc_select ("a"),
    gst_event_new_select_streams (&streams),
    gst_event_new_instant_rate_sync_time (2, 0, 0),
    new_custom (GST_EVENT_CUSTOM_UPSTREAM),
    new_custom (GST_EVENT_CUSTOM_DOWNSTREAM),
    new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_OOB),
    new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY),
    new_custom (GST_EVENT_CUSTOM_BOTH),
    new_custom (GST_EVENT_CUSTOM_BOTH_OOB),
  };

  return new_array (events, G_N_ELEMENTS (events));
}

gboolean
traffic_query_suits (GstQuery *query, GstPad *pad)
{
  return GST_PAD_IS_SINK (pad) ? GST_QUERY_IS_DOWNSTREAM (query)
                               : GST_QUERY_IS_UPSTREAM (query);
}

gboolean
traffic_event_suits (GstEvent *event, GstPad *pad)
{
  return GST_PAD_IS_SINK (pad) ? GST_EVENT_IS_DOWNSTREAM (event)
                               : GST_EVENT_IS_UPSTREAM (event);
}

gboolean
traffic_event_is_ordered (GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
      GST_EVENT_TYPE (event) == GST_EVENT_CAPS ||
      GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT;
}
