/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/neighbours/passes.h"

#include "gst/common/video.h"
#include "gst/neighbours/walk.h"

#include <gst/base/gstbasetransform.h>

/* An element that takes and gives anything knows nothing of video. It can put
 * another label on frames, as capssetter does, but it cannot convert them. */
static gboolean
is_generic (GstPad *srcpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);

  for (const GList *item = element ? gst_element_get_pad_template_list (element)
                                   : NULL;
       item; item = item->next) {
    if (!gst_caps_is_any (GST_PAD_TEMPLATE_CAPS (item->data)))
      return FALSE;
  }
  return element != NULL;
}

/* Whether the element only stores or routes buffers, as a queue does. The caps
 * that enter such a one may be newer than those that leave it. */
static gboolean
only_routes (GstPad *srcpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);

  return is_generic (srcpad) && !GST_IS_BASE_TRANSFORM (element);
}

static const GstStructure *
first_of (const GstCaps *caps)
{
  return gst_caps_get_structure (caps, 0);
}

gboolean
cgs_keeps_media (GstPad *before, GstPad *after)
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (before);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (after);

  return only_routes (after) ||
      (in && out &&
          gst_structure_has_name (
              first_of (in), gst_structure_get_name (first_of (out))));
}

gboolean
cgs_keeps_bytes (GstPad *before, GstPad *after)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (after);

  return is_generic (after) ||
      (GST_IS_BASE_TRANSFORM (element) &&
          gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (element)));
}

static gboolean
same_field (const GstCaps *a, const GstCaps *b, const gchar *field)
{
  return g_strcmp0 (gst_structure_get_string (first_of (a), field),
             gst_structure_get_string (first_of (b), field)) == 0;
}

/* Whether the element has raw video on both sides, and either keeps its format
 * and colorimetry or makes a conversion that @is_harmless. The output of
 * another cudagrayscale needs no more correcting. */
static gboolean
keeps (GstPad *before, GstPad *after,
    gboolean (*is_harmless) (const CgsVideo *from, const CgsVideo *to))
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (before);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (after);
  CgsVideo from, to;

  if (only_routes (after))
    return TRUE;
  if (!in || !out || !cgs_keeps_media (before, after) ||
      CGS_IS_NAMED (after, "cudagrayscale"))
    return FALSE;
  if (same_field (in, out, "format") && same_field (in, out, "colorimetry"))
    return TRUE;
  return is_harmless && !is_generic (after) && cgs_video_parse (&from, in) &&
      cgs_video_parse (&to, out) && is_harmless (&from, &to);
}

gboolean
cgs_keeps_format (GstPad *before, GstPad *after)
{
  return keeps (before, after, NULL);
}

static gboolean
have_one_range (const CgsVideo *from, const CgsVideo *to)
{
  return from->format.model == to->format.model &&
      from->colorimetry.range == to->colorimetry.range;
}

gboolean
cgs_keeps_range (GstPad *before, GstPad *after)
{
  return keeps (before, after, have_one_range);
}

static gboolean
both_have_alpha (const CgsVideo *from, const CgsVideo *to)
{
  return from->format.alpha.depth > 0 && to->format.alpha.depth > 0;
}

gboolean
cgs_keeps_alpha (GstPad *before, GstPad *after)
{
  return keeps (before, after, both_have_alpha);
}
