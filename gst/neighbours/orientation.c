/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/orientation.h"

#include "gst/neighbours/walk.h"

gboolean
cgs_orientation_tag_at (GstPad *pad, GstVideoOrientationMethod *method)
{
  gboolean found = FALSE;

  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    GstTagList *tags;

    if (!event)
      return found;
    gst_event_parse_tag (event, &tags);
    if (!found || gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_STREAM)
      found = gst_video_orientation_from_tag (tags, method) || found;
  }
}

/* The ghost pad through which @srcpad leaves its bin, or NULL. */
static GstPad *
way_out (GstPad *srcpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  return GST_IS_PROXY_PAD (peer) && !GST_IS_GHOST_PAD (peer)
      ? (GstPad *) gst_proxy_pad_get_internal (GST_PROXY_PAD (peer))
      : NULL;
}

/* glvideoflip is a bin, and a walk sees only the elements within it. */
GstVideoOrientationMethod
cgs_orientation_setting_at (GstPad *pad)
{
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  g_autoptr (GstPad) at = gst_object_ref (pad);

  while (at && direction == GST_VIDEO_ORIENTATION_IDENTITY) {
    g_autoptr (GstPad) inner = at;
    g_autoptr (GstElement) element = gst_pad_get_parent_element (inner);

    if (GST_IS_VIDEO_DIRECTION (element))
      g_object_get (element, "video-direction", &direction, NULL);
    at = way_out (inner);
  }
  return direction;
}

/* The tag that an element has followed and passed on, or else identity. Another
 * cudagrayscale passes on only a tag that it has not followed. */
static GstVideoOrientationMethod
followed_at (GstPad *pad)
{
  GstVideoOrientationMethod tag, direction;

  if (CGS_IS_NAMED (pad, "cudagrayscale") ||
      !cgs_orientation_tag_at (pad, &tag))
    return GST_VIDEO_ORIENTATION_IDENTITY;
  direction = cgs_orientation_setting_at (pad);
  return direction == tag || direction == GST_VIDEO_ORIENTATION_AUTO
      ? tag
      : GST_VIDEO_ORIENTATION_IDENTITY;
}

static gboolean
has_followed_no_tag (GstPad *before, GstPad *after)
{
  return followed_at (after) == GST_VIDEO_ORIENTATION_IDENTITY;
}

gboolean
cgs_orientation_is_followed (GstPad *sinkpad, GstVideoOrientationMethod tag)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, has_followed_no_tag);

  return pad && followed_at (pad) == tag;
}

static gboolean
has_fixed_turn (GstPad *pad)
{
  const GstVideoOrientationMethod direction = cgs_orientation_setting_at (pad);

  return direction != GST_VIDEO_ORIENTATION_IDENTITY &&
      direction != GST_VIDEO_ORIENTATION_AUTO;
}

static gboolean
has_no_fixed_turn (GstPad *before, GstPad *after)
{
  return !has_fixed_turn (after);
}

gboolean
cgs_orientation_has_fixed_turn (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, has_no_fixed_turn);

  return pad && has_fixed_turn (pad);
}
