/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/reframe.h"

#include "core/error.h"
#include "gst/debug.h"

gboolean
cgs_reframe_is_due (const CgsOptions *options)
{
  return !options->settling &&
      memcmp (&options->wanted, &options->geometry, sizeof (CgsGeometry)) != 0;
}

/* The output caps that negotiation would give, or NULL if it would fail. */
static GstCaps *
try_geometry (
    GstPad *srcpad, const CgsCapsRules *rules, GstCaps *in, GError **error)
{
  g_autoptr (GstCaps) possible =
      cgs_caps_transform (rules, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (srcpad, possible);
  g_autoptr (GstCaps) out = cgs_caps_fixate (rules, srcpad, in, allowed);
  CgsVideo from, to;

  if (!cgs_video_from_caps (&from, in, error) ||
      !cgs_geometry_check_crop (&rules->geometry, &from, error))
    return NULL;
  if (gst_caps_is_empty (out)) {
    const CgsRectangle crop = cgs_geometry_crop (&rules->geometry, &from);

    cgs_error_set (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        CGS_HERE,
        "The crop leaves %dx%d, and downstream takes no size that resize can "
        "make of that",
        crop.width, crop.height);
    return NULL;
  }
  if (!cgs_video_from_caps (&to, out, error) ||
      !cgs_geometry_check (&rules->geometry, &from, &to, error))
    return NULL;
  return g_steal_pointer (&out);
}

/* Whether two geometries give the same caps for @in. */
static gboolean
only_moves (const CgsGeometry *a, const CgsGeometry *b, const CgsVideo *in)
{
  return a->resize == b->resize &&
      (in->field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
          cgs_geometry_swaps_fields (a) == cgs_geometry_swaps_fields (b)) &&
      (gint64) a->left + a->right == (gint64) b->left + b->right &&
      (gint64) a->top + a->bottom == (gint64) b->top + b->bottom;
}

void
cgs_reframe (GstBaseTransform *element, CgsProperties *properties,
    gboolean with_cuda, GstCaps *in)
{
  const CgsOptions options = cgs_properties_read (properties);
  const CgsCapsRules rules = { GST_ELEMENT (element), options.wanted,
    with_cuda };
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (element->srcpad);
  g_autoptr (GstCaps) out = NULL;
  g_autoptr (GError) refusal = NULL;
  CgsVideo video;

  /* Before the first caps there is no last geometry to keep. */
  if (!options.agreed || !cgs_video_parse (&video, in)) {
    cgs_properties_agree (properties, &options.wanted);
    return;
  }
  if (!cgs_reframe_is_due (&options))
    return;

  if (only_moves (&options.wanted, &options.geometry, &video))
    cgs_geometry_check_crop (&options.wanted, &video, &refusal);
  else
    out = try_geometry (element->srcpad, &rules, in, &refusal);
  if (refusal) {
    cgs_properties_refuse_geometry (properties, &options.wanted, refusal);
    return;
  }
  cgs_properties_agree (properties, &options.wanted);
  if (out && !(current && gst_caps_is_equal (out, current))) {
    GST_DEBUG_OBJECT (
        element, "the new crop or resize needs %" GST_PTR_FORMAT, out);
    gst_base_transform_reconfigure_src (element);
  }
}
