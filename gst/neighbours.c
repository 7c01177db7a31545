/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours.h"

#include "gst/debug.h"
#include "gst/formats.h"

static gboolean
is_named (GstElement *element, const gchar *const *names)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return g_strv_contains (names,
      factory ? GST_OBJECT_NAME (factory) : G_OBJECT_TYPE_NAME (element));
}

#define IS_NAMED(element, ...) \
  is_named (element, (const gchar *const[]){ __VA_ARGS__, NULL })

/* The pad of the element that @pad is linked to, past the borders of bins. */
static GstPad *
real_peer (GstPad *pad)
{
  GstPad *peer = gst_pad_get_peer (pad);

  while (peer && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) proxy = peer;
    g_autoptr (GstPad) other_side =
        (GstPad *) gst_proxy_pad_get_internal (GST_PROXY_PAD (proxy));

    peer = other_side ? gst_pad_get_peer (other_side) : NULL;
  }
  return peer;
}

static gint
compare_stream (gconstpointer item, gconstpointer id)
{
  g_autofree gchar *own = gst_pad_get_stream_id (g_value_get_object (item));

  return g_strcmp0 (own, id);
}

/* The pad on the other side of its element that carries the stream of @pad. */
static GstPad *
other_side (GstPad *pad)
{
  g_autoptr (GstIterator) links = gst_pad_iterate_internal_links (pad);
  g_autofree gchar *id = gst_pad_get_stream_id (pad);
  g_auto (GValue) found = G_VALUE_INIT;
  GstPad *only = gst_pad_get_single_internal_link (pad);

  if (only || !links ||
      !gst_iterator_find_custom (links, compare_stream, &found, id))
    return only;
  return g_value_dup_object (&found);
}

/* The source pad that feeds the element of @srcpad. */
static GstPad *
step_upstream (GstPad *srcpad)
{
  g_autoptr (GstPad) sinkpad = other_side (srcpad);

  return sinkpad ? real_peer (sinkpad) : NULL;
}

static gboolean
same_field (const GstCaps *a, const GstCaps *b, const gchar *field)
{
  return g_strcmp0 (
             gst_structure_get_string (gst_caps_get_structure (a, 0), field),
             gst_structure_get_string (gst_caps_get_structure (b, 0), field)) ==
      0;
}

/* It compares source pads, since a sink pad gets its caps only after they have
 * gone downstream. A queue's input may be ahead of its output. */
static gboolean
leaves_alone (GstPad *before, GstPad *after)
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (before);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (after);

  return GST_PAD_IS_PROXY_CAPS (after) || !in ||
      (out && same_field (in, out, "format") &&
          same_field (in, out, "colorimetry"));
}

/* The source pad of the element that made the format and the colorimetry. */
static GstPad *
find_source (GstPad *sinkpad)
{
  GstPad *pad = real_peer (sinkpad);

  while (pad) {
    g_autoptr (GstPad) before = step_upstream (pad);

    if (!before || !leaves_alone (before, pad))
      break;
    gst_object_replace ((GstObject **) &pad, GST_OBJECT (before));
  }
  return pad;
}

static gboolean
is_kind (GstElement *element, GstElementFactoryListType kind,
    GstPadDirection direction, const gchar *media)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstCaps) caps = gst_caps_from_string (media);

  return factory && gst_element_factory_list_is_type (factory, kind) &&
      (direction == GST_PAD_SINK
              ? gst_element_factory_can_sink_any_caps (factory, caps)
              : gst_element_factory_can_src_any_caps (factory, caps));
}

gboolean
cgs_neighbours_correct (CgsVideo *video, GstPad *sinkpad, GError **error)
{
  g_autoptr (GstPad) pad = find_source (sinkpad);
  g_autoptr (GstElement) source = pad ? gst_pad_get_parent_element (pad) : NULL;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sinkpad);
  const CgsModel model = video->format.model;
  gboolean is_full;

  if (!source || !caps)
    return TRUE;
  is_full = (model == CGS_MODEL_GRAY && IS_NAMED (source, "v4l2src")) ||
      (model == CGS_MODEL_YUV &&
          !gst_structure_has_field (
              gst_caps_get_structure (caps, 0), "colorimetry") &&
          IS_NAMED (source, "aravissrc", "pylonsrc", "vmbsrc"));
  if (is_kind (source, GST_ELEMENT_FACTORY_TYPE_DECODER, GST_PAD_SINK,
          "image/jpeg")) {
    is_full = TRUE;
    video->colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  }
  if (is_full) {
    GST_INFO_OBJECT (sinkpad, "%" GST_PTR_FORMAT " sends full range", source);
    video->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  }
  return TRUE;
}

gboolean
cgs_neighbours_send_bytes (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = find_source (sinkpad);
  g_autoptr (GstElement) source = pad ? gst_pad_get_parent_element (pad) : NULL;

  return source && IS_NAMED (source, "filesrc", "fdsrc");
}

static gboolean
takes (GstPad *sinkpad, const gchar *format)
{
  g_autoptr (GstCaps) wanted = gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, format, NULL);
  g_autoptr (GstCaps) taken = gst_pad_query_caps (sinkpad, wanted);

  return !gst_caps_is_empty (taken);
}

CgsNeeds
cgs_neighbours_needs (GstPad *srcpad)
{
  g_autoptr (GstPad) pad = real_peer (srcpad);
  gboolean nv12 = TRUE, i420 = TRUE;

  while (pad) {
    g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
    g_autoptr (GstPad) next = NULL;

    if (!element)
      break;
    nv12 = nv12 && takes (pad, "NV12");
    i420 = i420 && takes (pad, "I420");
    if (is_kind (element, GST_ELEMENT_FACTORY_TYPE_ENCODER, GST_PAD_SRC,
            "image/jpeg"))
      return (CgsNeeds){ .full_range = TRUE };
    if (is_kind (element, GST_ELEMENT_FACTORY_TYPE_ENCODER, GST_PAD_SRC,
            "video/x-h264; video/x-h265"))
      return (CgsNeeds){ .format = nv12 ? "NV12" : i420 ? "I420" : NULL };
    if (!IS_NAMED (element, "queue", "capsfilter", "videoconvert"))
      break;
    next = other_side (pad);
    gst_object_unref (pad);
    pad = next ? real_peer (next) : NULL;
  }
  return (CgsNeeds){ 0 };
}
