/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/negotiation.h"

#include "core/curves.h"
#include "gst/caps/colorimetry.h"
#include "gst/common/formats.h"
#include "gst/common/report.h"
#include "gst/memory/cuda/interop.h"
#include "gst/neighbours/consumers.h"

static GstCapsFeatures *
new_features (gboolean cuda, gboolean fields)
{
  GstCapsFeatures *features = gst_caps_features_new_empty ();

  if (cuda)
    gst_caps_features_add (features, CGS_CAPS_FEATURE_CUDA);
  else if (!fields)
    gst_caps_features_add (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  if (fields)
    gst_caps_features_add (features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
  return features;
}

/* Unlike gst_caps_features_contains (), this is FALSE for ANY. */
static gboolean
names_feature (const GstCaps *caps, guint i, const gchar *feature)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, i);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, feature);
}

/* A family is a structure with a list of equally good formats. This appends
 * those of @family with each structure of @common, in each kind of memory. */
static void
append_family (GstCaps *caps, const GstCaps *common, const GstStructure *family,
    gboolean with_cuda)
{
  const gboolean raw = gst_structure_has_name (family, "video/x-raw");

  for (gint cuda = raw && with_cuda; cuda >= 0; cuda--) {
    for (guint i = 0; i < gst_caps_get_size (common); i++) {
      const gboolean fields =
          names_feature (common, i, GST_CAPS_FEATURE_FORMAT_INTERLACED);
      GstStructure *s;

      if (fields && !raw)
        continue;
      s = gst_structure_copy (gst_caps_get_structure (common, i));
      gst_structure_set_name (s, gst_structure_get_name (family));
      gst_structure_set_value (
          s, "format", gst_structure_get_value (family, "format"));
      gst_caps_append_structure_full (caps, s, new_features (cuda, fields));
    }
  }
}

static void
append_families (GstCaps *caps, const GstCaps *common, const GstCaps *families,
    gboolean with_cuda)
{
  for (guint i = 0; i < gst_caps_get_size (families); i++)
    append_family (
        caps, common, gst_caps_get_structure (families, i), with_cuda);
}

/* Joins the families of each media type into one, in their order. */
static GstCaps *
join_families (const GstCaps *families)
{
  GstCaps *joined = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (families); i++) {
    const GstStructure *family = gst_caps_get_structure (families, i);
    const guint place = gst_structure_has_name (family, "video/x-raw") ? 0 : 1;
    GValue formats = G_VALUE_INIT;
    GstStructure *s;

    if (place == gst_caps_get_size (joined)) {
      gst_caps_append_structure (joined, gst_structure_copy (family));
      continue;
    }
    s = gst_caps_get_structure (joined, place);
    gst_value_list_concat (&formats, gst_structure_get_value (s, "format"),
        gst_structure_get_value (family, "format"));
    gst_structure_take_value (s, "format", &formats);
  }
  return joined;
}

GstCaps *
cgs_caps_template (GstPadDirection direction)
{
  g_autoptr (GstCaps) common = gst_caps_from_string (
      "video/x-raw, width=[1,MAX], height=[1,MAX]; "
      "video/x-raw(" GST_CAPS_FEATURE_FORMAT_INTERLACED "), "
      "width=[1,MAX], height=[1,MAX], interlace-mode=alternate");
  g_autoptr (GstCaps) families =
      direction == GST_PAD_SINK ? cgs_input_formats (8) : cgs_output_formats ();
  g_autoptr (GstCaps) joined = join_families (families);
  GstCaps *caps = gst_caps_new_empty ();

  append_families (caps, common, joined, HAVE_GST_CUDA);
  return caps;
}

/* The first structure of @caps that allows @format in that memory, or -1. */
static gint
find_format (const GstCaps *caps, const gchar *format, gboolean cuda)
{
  g_autoptr (GstStructure) wanted =
      gst_structure_new ("video/x-raw", "format", G_TYPE_STRING, format, NULL);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (names_feature (caps, i, CGS_CAPS_FEATURE_CUDA) == cuda &&
        gst_structure_can_intersect (gst_caps_get_structure (caps, i), wanted))
      return (gint) i;
  }
  return -1;
}

/* The precision of the format that 8-bit input would get among @outputs. */
static gint
least_precision (const GstCaps *outputs)
{
  for (const gchar *const *name = cgs_output_order (8, FALSE); *name; name++) {
    CgsFormat format;

    if (find_format (outputs, *name, FALSE) >= 0 ||
        find_format (outputs, *name, TRUE) >= 0) {
      cgs_format_describe (&format, *name);
      return cgs_format_precision (&format);
    }
  }
  return 8;
}

/* The other pad's caps, apart from format, colour and memory. */
static GstCaps *
transform_common_fields (const CgsView *view, gboolean may_enlarge,
    GstPadDirection direction, const GstCaps *caps)
{
  GstCaps *common = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *s = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_set_name (s, "video/x-raw");
    gst_structure_remove_fields (
        s, "format", "colorimetry", "chroma-site", "depth", "bpp", NULL);
    cgs_sizes_transform (view, may_enlarge, direction, s);
    common = gst_caps_merge_structure_full (common, s,
        new_features (FALSE,
            names_feature (caps, i, GST_CAPS_FEATURE_FORMAT_INTERLACED)));
  }
  return common;
}

GstCaps *
cgs_caps_transform (const CgsCapsRules *rules, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  const gboolean with_cuda = rules->with_cuda;
  g_autoptr (GstCaps) families = direction == GST_PAD_SINK
      ? cgs_output_formats ()
      : cgs_input_formats (least_precision (caps));
  g_autoptr (GstCaps) usable = gst_caps_copy (caps);
  g_autoptr (GstCaps) result = gst_caps_new_empty ();
  GstCaps *possible;

  for (guint i = gst_caps_get_size (usable); !with_cuda && i-- > 0;) {
    if (names_feature (usable, i, CGS_CAPS_FEATURE_CUDA))
      gst_caps_remove_structure (usable, i);
  }
  /* Sizes that need no enlarging come first, in any format. */
  for (gint enlarges = 0; enlarges <=
       (rules->view.resize != CGS_RESIZE_NONE && !rules->never_enlarges);
       enlarges++) {
    g_autoptr (GstCaps) common =
        transform_common_fields (&rules->view, enlarges, direction, usable);

    append_families (result, common, families, with_cuda);
  }

  possible = filter
      ? gst_caps_intersect_full (result, filter, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&result);
  if (gst_caps_is_empty (possible)) {
    GST_DEBUG_OBJECT (rules->element,
        "refused: %" GST_PTR_FORMAT " on the %s pad, with %" GST_PTR_FORMAT
        " on the other",
        caps, direction == GST_PAD_SINK ? "sink" : "src", filter);
  }
  return possible;
}

static GstCaps *
fixate_to (GstCaps *caps, const CgsView *view, const CgsVideo *in,
    const CgsFormat *format, const CgsNeeds *needs)
{
  GstStructure *s = gst_caps_get_structure (caps, 0);

  gst_structure_set (s, "format", G_TYPE_STRING, format->name, NULL);
  cgs_colorimetry_fixate (s, view->transfer, in, format, needs->full_range);
  cgs_sizes_fixate (view, in, format, s);
  /* This is open only if the input left it out, which means the default. */
  if (gst_structure_has_field (s, "interlace-mode"))
    gst_structure_fixate_field_string (s, "interlace-mode", "progressive");
  return gst_caps_fixate (caps);
}

/* @downstream is the peer's answer to an unfiltered query, which shows whether
 * it names CUDAMemory or just takes anything. */
static GstCaps *
choose_format (const CgsView *view, const CgsVideo *in, GstCaps *allowed,
    GstCaps *downstream, const CgsNeeds *needs)
{
  const gchar *const *name = cgs_output_order (
      cgs_format_precision (&in->format), in->format.is_float);
  CgsFormat format;

  for (; *name; name++) {
    gint index = -1;

    if (needs->format && !g_str_equal (*name, needs->format))
      continue;
    if (find_format (downstream, *name, TRUE) >= 0)
      index = find_format (allowed, *name, TRUE);
    if (index < 0)
      index = find_format (allowed, *name, FALSE);
    if (index >= 0) {
      cgs_format_describe (&format, *name);
      return fixate_to (
          gst_caps_copy_nth (allowed, index), view, in, &format, needs);
    }
  }
  return gst_caps_new_empty ();
}

/* Narrows @caps to @part, which it takes over, unless that is empty. */
static void
prefer (GstCaps **caps, GstCaps *part)
{
  if (!gst_caps_is_empty (part))
    gst_caps_replace (caps, part);
  gst_caps_unref (part);
}

/* The part of @caps that has the @held size. */
static GstCaps *
with_size (GstCaps *caps, CgsOutputSize held)
{
  g_autoptr (GstCaps) sized =
      gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT, held.size.width,
          "height", G_TYPE_INT, held.size.height, "pixel-aspect-ratio",
          GST_TYPE_FRACTION, held.pixel.width, held.pixel.height, NULL);

  gst_caps_set_features (sized, 0, gst_caps_features_new_any ());
  return gst_caps_intersect_full (caps, sized, GST_CAPS_INTERSECT_FIRST);
}

/* Narrows @allowed by these wishes in turn, and skips any that leaves nothing:
 * a colorimetry that the output can have, the held size, no enlarging, and no
 * resizing. */
static GstCaps *
find_best (const CgsCapsRules *rules, GstCaps *in, const CgsVideo *video,
    GstCaps *allowed)
{
  GstCaps *best = gst_caps_ref (allowed), *valid = gst_caps_copy (allowed);
  CgsCapsRules stricter = *rules;

  for (guint i = gst_caps_get_size (valid); i-- > 0;) {
    if (!cgs_colorimetry_is_possible (
            gst_caps_get_structure (valid, i), rules->view.transfer, video))
      gst_caps_remove_structure (valid, i);
  }
  prefer (&best, valid);
  if (rules->held.size.width > 0)
    prefer (&best, with_size (best, rules->held));
  if (rules->view.resize != CGS_RESIZE_NONE) {
    stricter.never_enlarges = TRUE;
    prefer (&best, cgs_caps_transform (&stricter, GST_PAD_SINK, in, best));
    stricter.view.resize = CGS_RESIZE_NONE;
    prefer (&best, cgs_caps_transform (&stricter, GST_PAD_SINK, in, best));
  }
  return best;
}

static gboolean
has_even_size (const GstCaps *caps)
{
  CgsVideo video;

  return !gst_caps_is_empty (caps) && cgs_video_parse (&video, caps) &&
      video.width % 2 == 0 && video.height % 2 == 0;
}

/* Whether @out would change only because other branches of a tee have come or
 * gone, while one branch is recording. The change would end that recording, so
 * @needs is then set to what the output has now. */
static gboolean
protects_recording (GstBaseTransform *element, const GstCaps *in,
    const GstCaps *out, CgsNeeds *needs)
{
  g_autoptr (GstCaps) present_in = gst_pad_get_current_caps (element->sinkpad);
  g_autoptr (GstCaps) present = gst_pad_get_current_caps (element->srcpad);
  CgsVideo now, next;

  if (!present_in || !present || gst_caps_is_empty (out) ||
      gst_caps_is_equal (out, present) || !gst_caps_is_equal (in, present_in) ||
      !cgs_video_parse (&now, present) || !cgs_video_parse (&next, out) ||
      now.width != next.width || now.height != next.height ||
      !cgs_consumers_have_begun (element->srcpad))
    return FALSE;
  *needs = (CgsNeeds){ .format = g_intern_string (now.format.name),
    .full_range = now.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 };
  return TRUE;
}

GstCaps *
cgs_caps_fixate (const CgsCapsRules *rules, GstCaps *in, GstCaps *allowed)
{
  GstPad *srcpad = rules->element->srcpad;
  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GstCaps) unlinked = NULL;
  g_autoptr (GstCaps) preferred = NULL;
  CgsNeeds needs = cgs_consumers_need (srcpad);
  CgsVideo video;
  GstCaps *out;

  if (!cgs_video_parse (&video, in) || video.width < 1 || video.height < 1)
    return gst_caps_new_empty ();
  /* Without a peer, the base class offers the input's own caps. */
  if (!gst_pad_is_linked (srcpad))
    unlinked = cgs_caps_transform (rules, GST_PAD_SINK, in, NULL);
  preferred = find_best (rules, in, &video, unlinked ? unlinked : allowed);
  out = choose_format (&rules->view, &video, preferred, downstream, &needs);
  if (needs.format &&
      (needs.even_size ? !has_even_size (out) : gst_caps_is_empty (out))) {
    needs.format = NULL;
    gst_caps_take (&out,
        choose_format (&rules->view, &video, preferred, downstream, &needs));
  }
  if (protects_recording (rules->element, in, out, &needs))
    prefer (&out,
        choose_format (&rules->view, &video, preferred, downstream, &needs));
  return out;
}

/* Transforms the part of @caps that @pad's template allows. */
static GstCaps *
transform_from (
    const CgsCapsRules *rules, GstPad *pad, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) allowed =
      gst_caps_intersect_full (caps, template, GST_CAPS_INTERSECT_FIRST);

  return cgs_caps_transform (rules, GST_PAD_DIRECTION (pad), allowed, filter);
}

GstCaps *
cgs_caps_query (
    const CgsCapsRules *rules, GstPadDirection direction, GstCaps *filter)
{
  GstBaseTransform *element = rules->element;
  GstPad *pad = direction == GST_PAD_SINK ? element->sinkpad : element->srcpad;
  GstPad *other =
      direction == GST_PAD_SINK ? element->srcpad : element->sinkpad;
  g_autoptr (GstCaps) peer_filter =
      filter ? transform_from (rules, pad, filter, NULL) : NULL;
  g_autoptr (GstCaps) peer = NULL;

  if (peer_filter && gst_caps_is_empty (peer_filter))
    return g_steal_pointer (&peer_filter);
  peer = gst_pad_peer_query_caps (other, peer_filter);
  return transform_from (rules, other, peer, filter);
}

/* Whether two views give the same caps for @in. */
static gboolean
only_moves (const CgsView *a, const CgsView *b, const CgsVideo *in)
{
  return a->resize == b->resize && a->direction == b->direction &&
      a->add_borders == b->add_borders && a->transfer == b->transfer &&
      (in->field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
          a->top % 2 == b->top % 2) &&
      (gint64) a->left + a->right == (gint64) b->left + b->right &&
      (gint64) a->top + a->bottom == (gint64) b->top + b->bottom;
}

gboolean
cgs_caps_check (const CgsView *view, const CgsVideo *in, const CgsVideo *out,
    GError **error)
{
  CgsConversion conversion;

  return cgs_sizes_check (view, in, out, error) &&
      cgs_curves_choose (&conversion, view->transfer, cgs_video_info (in),
          cgs_video_info (out).curve, error);
}

gboolean
cgs_caps_try (const CgsCapsRules *rules, const CgsView *in_force, GstCaps *in,
    gboolean *changes, GError **error)
{
  GstPad *srcpad = rules->element->srcpad;
  g_autoptr (GstCaps) possible = NULL;
  g_autoptr (GstCaps) allowed = NULL;
  g_autoptr (GstCaps) out = NULL;
  g_autoptr (GstCaps) present = NULL;
  CgsVideo from, to;

  /* Caps that cannot be read are refused whatever the view. */
  if (!cgs_video_parse (&from, in))
    return TRUE;
  if (!cgs_sizes_check_direction (&rules->view, &from, error) ||
      !cgs_view_check_crop (&rules->view, cgs_video_info (&from), error))
    return FALSE;
  if (in_force && only_moves (&rules->view, in_force, &from))
    return TRUE;

  possible = cgs_caps_transform (rules, GST_PAD_SINK, in, NULL);
  allowed = gst_pad_peer_query_caps (srcpad, possible);
  out = cgs_caps_fixate (rules, in, allowed);
  if (gst_caps_is_empty (out)) {
    const CgsSize size = cgs_view_size (&rules->view, cgs_video_info (&from));

    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The crop, after any video-direction, leaves %dx%d, and downstream "
        "takes no size that resize can make of that",
        size.width, size.height);
  }
  if (!cgs_video_from_caps (&to, out, error) ||
      !cgs_caps_check (&rules->view, &from, &to, error))
    return FALSE;
  present = gst_pad_get_current_caps (srcpad);
  if (changes)
    *changes = !present || !gst_caps_is_equal (out, present);
  return TRUE;
}
