/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/consumers.h"

#include "gst/neighbours/codec-data.h"
#include "gst/neighbours/walk.h"
#include "gst/report.h"

#include <gst/video/gstvideofilter.h>

/* What may lie between us and a consumer. encodebin has the last. */
static gboolean
is_on_the_way (GstPad *sinkpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (sinkpad);

  return GST_IS_VIDEO_FILTER (element) ||
      CGS_IS_NAMED (sinkpad, "queue", "queue2", "multiqueue", "capsfilter",
          "identity", "valve", "videorate", "textoverlay", "timeoverlay",
          "clockoverlay", "jpegparse", "GstStreamSplitter");
}

/* The caps that each pad on the @way takes. */
static GPtrArray *
ask_each (GPtrArray *way)
{
  GPtrArray *answers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_caps_unref);

  for (guint i = 0; i < way->len; i++)
    g_ptr_array_add (answers, gst_pad_query_caps (way->pdata[i], NULL));
  return answers;
}

/* Whether each of the @answers allows some raw video with these @fields. */
static gboolean
all_take (GPtrArray *answers, const gchar *fields)
{
  g_autofree gchar *text = g_strconcat ("video/x-raw(ANY), ", fields, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  for (guint i = 0; i < answers->len; i++) {
    if (!gst_caps_can_intersect (answers->pdata[i], wanted))
      return FALSE;
  }
  return TRUE;
}

/* rtpjpegpay drops gray JPEG without an error. */
static gboolean
feeds_rtp (GstPad *encoder)
{
  g_autoptr (GstPad) srcpad = gst_pad_get_single_internal_link (encoder);
  g_autoptr (GPtrArray) way = cgs_walk_downstream (srcpad, is_on_the_way);

  return way->len > 0 && CGS_IS_NAMED (way->pdata[way->len - 1], "rtpjpegpay");
}

/* videoconvert makes limited-range YUV of any gray that the encoder does not
 * take, but keeps the range of YUV. */
static const gchar *
format_for_jpeg (GPtrArray *way)
{
  g_autoptr (GPtrArray) answers = ask_each (way);

  if (all_take (answers, "format=GRAY8") &&
      !feeds_rtp (way->pdata[way->len - 1]))
    return "GRAY8";
  if (!all_take (answers, "format={I420,YV12,NV12,NV21,Y42B,Y444,YUY2,UYVY}"))
    return NULL;
  return all_take (answers, "format=NV12") ? "NV12" : "I420";
}

/* The 4:2:0 that reaches the encoder unconverted, if there is one. */
static const gchar *
format_for_h26x (GPtrArray *way)
{
  static const gchar *const formats[] = { "NV12", "I420", "P010_10LE",
    "I420_10LE" };
  g_autoptr (GPtrArray) answers = ask_each (way);

  if (!all_take (answers, "width=[2,32768,2], height=[2,32768,2]"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *field = g_strconcat ("format=", formats[i], NULL);

    if (all_take (answers, field))
      return formats[i];
  }
  return NULL;
}

static gboolean
encodes (GstPad *pad, const gchar *media)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (media);

  return cgs_walk_is_a (pad, GST_ELEMENT_FACTORY_TYPE_ENCODER) &&
      gst_element_factory_can_src_any_caps (cgs_walk_factory (pad), caps);
}

CgsNeeds
cgs_consumers_need (GstPad *srcpad)
{
  g_autoptr (GPtrArray) way = cgs_walk_downstream (srcpad, is_on_the_way);
  GstPad *consumer = way->len > 0 ? way->pdata[way->len - 1] : NULL;
  CgsNeeds needs = { 0 };

  if (consumer && encodes (consumer, "image/jpeg"))
    needs = (CgsNeeds){ .format = format_for_jpeg (way), .full_range = TRUE };
  else if (consumer && encodes (consumer, CGS_H26X_CAPS))
    needs.format = format_for_h26x (way);
  if (needs.format || needs.full_range) {
    GST_INFO_OBJECT (srcpad, "neighbour %" GST_PTR_FORMAT ": it needs %s",
        consumer, needs.full_range ? "full range" : "4:2:0");
  }
  return needs;
}
