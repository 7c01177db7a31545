/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps.h"

#include "gst/interop/interop.h"

#define FAMILY(family) (1U << (family))
#define ALL_RAW (~FAMILY (CGS_FAMILY_BAYER))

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

/* ANY contains every feature, but names none. */
static gboolean
names_feature (const GstCaps *caps, guint i, const gchar *feature)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, i);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, feature);
}

/* Appends each structure of @shapes with @format, a name or a list of them, in
 * each kind of memory. */
static void
append_formats (GstCaps *caps, const GstCaps *shapes, const CgsFormat *first,
    const GValue *format, gboolean with_cuda)
{
  const gboolean raw = first->family != CGS_FAMILY_BAYER;

  for (gint cuda = raw && with_cuda; cuda >= 0; cuda--) {
    for (guint i = 0; i < gst_caps_get_size (shapes); i++) {
      const gboolean fields =
          names_feature (shapes, i, GST_CAPS_FEATURE_FORMAT_INTERLACED);
      GstStructure *s;

      if (fields && !raw)
        continue;
      s = gst_structure_copy (gst_caps_get_structure (shapes, i));
      gst_structure_set_name (s, cgs_media_type (first));
      gst_structure_set_value (s, "format", format);
      gst_caps_append_structure_full (caps, s, new_features (cuda, fields));
    }
  }
}

static void
append_families (GstCaps *caps, const GstCaps *shapes, guint families,
    guint flags, gboolean with_cuda)
{
  g_auto (GValue) list = G_VALUE_INIT;
  g_auto (GValue) name = G_VALUE_INIT;
  const CgsFormat *first = NULL;

  g_value_init (&list, GST_TYPE_LIST);
  g_value_init (&name, G_TYPE_STRING);
  for (const CgsFormat *format = cgs_formats; format->name; format++) {
    if (families & FAMILY (format->family) &&
        (format->flags & flags) == flags) {
      first = first ? first : format;
      g_value_set_static_string (&name, format->name);
      gst_value_list_append_value (&list, &name);
    }
  }
  if (first)
    append_formats (caps, shapes, first, &list, with_cuda);
}

static void
append_outputs (GstCaps *caps, const GstCaps *shapes, gboolean with_cuda)
{
  append_families (
      caps, shapes, FAMILY (CGS_FAMILY_GRAY), CGS_FORMAT_OUTPUT, with_cuda);
  append_families (
      caps, shapes, FAMILY (CGS_FAMILY_YUV), CGS_FORMAT_OUTPUT, with_cuda);
}

/* A capsfilter upstream reorders a list of formats by the source's taste, but
 * leaves the order of structures alone. So the favourite format, and then each
 * family, has its own. */
static void
append_inputs (GstCaps *caps, const GstCaps *shapes, gboolean with_cuda)
{
  g_auto (GValue) favourite = G_VALUE_INIT;

  g_value_init (&favourite, G_TYPE_STRING);
  g_value_set_static_string (&favourite, cgs_formats[0].name);
  append_formats (caps, shapes, &cgs_formats[0], &favourite, with_cuda);
  for (guint family = 0; family < CGS_N_FAMILIES; family++)
    append_families (caps, shapes, FAMILY (family), 0, with_cuda);
}

GstCaps *
cgs_caps_template (GstPadDirection direction)
{
  g_autoptr (GstCaps) shapes = gst_caps_from_string (
      "video/x-raw, width=[1,MAX], height=[1,MAX]; "
      "video/x-raw(" GST_CAPS_FEATURE_FORMAT_INTERLACED "), "
      "width=[1,MAX], height=[1,MAX], interlace-mode=alternate");
  GstCaps *caps = gst_caps_new_empty ();
  const gboolean with_cuda = cgs_interop_is_built ();

  if (direction == GST_PAD_SRC) {
    append_outputs (caps, shapes, with_cuda);
  } else {
    append_families (caps, shapes, ALL_RAW, 0, with_cuda);
    append_families (caps, shapes, FAMILY (CGS_FAMILY_BAYER), 0, with_cuda);
  }
  return caps;
}

/* What is the same on both pads: all but format, colour and memory. */
static GstCaps *
get_shapes (const GstCaps *caps)
{
  GstCaps *shapes = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *s = gst_structure_copy (gst_caps_get_structure (caps, i));

    gst_structure_set_name (s, "video/x-raw");
    gst_structure_remove_fields (
        s, "format", "colorimetry", "chroma-site", NULL);
    shapes = gst_caps_merge_structure_full (shapes, s,
        new_features (FALSE,
            names_feature (caps, i, GST_CAPS_FEATURE_FORMAT_INTERLACED)));
  }
  return shapes;
}

GstCaps *
cgs_caps_transform (GstPadDirection direction, GstCaps *caps, GstCaps *filter,
    gboolean with_cuda)
{
  g_autoptr (GstCaps) usable = gst_caps_copy (caps);
  g_autoptr (GstCaps) result = gst_caps_new_empty ();
  g_autoptr (GstCaps) shapes = NULL;

  for (guint i = gst_caps_get_size (usable); !with_cuda && i-- > 0;) {
    if (names_feature (usable, i, CGS_CAPS_FEATURE_CUDA))
      gst_caps_remove_structure (usable, i);
  }
  shapes = get_shapes (usable);
  if (direction == GST_PAD_SINK)
    append_outputs (result, shapes, with_cuda);
  else
    append_inputs (result, shapes, with_cuda);

  if (filter)
    return gst_caps_intersect_full (result, filter, GST_CAPS_INTERSECT_FIRST);
  return g_steal_pointer (&result);
}

/* Lower is better: grays that lose nothing, from the narrowest, then the other
 * grays, from the widest, then the encoder formats. */
static gint
cost_of (const CgsFormat *in, const CgsFormat *out)
{
  const gint wider = (gint) out->sample - (gint) in->sample;

  if (out->family != CGS_FAMILY_GRAY)
    return 2 * CGS_N_SAMPLES;
  return wider >= 0 ? wider : CGS_N_SAMPLES - wider;
}

/* The first structure of @caps that allows @format in that memory, or -1. */
static gint
find_format (const GstCaps *caps, const CgsFormat *format, gboolean cuda)
{
  g_autoptr (GstStructure) wanted = gst_structure_new (
      "video/x-raw", "format", G_TYPE_STRING, format->name, NULL);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (names_feature (caps, i, CGS_CAPS_FEATURE_CUDA) == cuda &&
        gst_structure_can_intersect (gst_caps_get_structure (caps, i), wanted))
      return (gint) i;
  }
  return -1;
}

static gchar *
output_colorimetry (const CgsVideo *in, const CgsFormat *out)
{
  GstVideoColorimetry colorimetry = in->colorimetry;

  if (out->family == CGS_FAMILY_GRAY) {
    /* videoconvert turns gray with any other matrix into colours. */
    colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  } else {
    colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
    if (in->format->family != CGS_FAMILY_YUV)
      colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  }
  return gst_video_colorimetry_to_string (&colorimetry);
}

static GstCaps *
fixate_to (GstCaps *caps, const CgsVideo *in, const CgsFormat *format)
{
  GstStructure *s = gst_caps_get_structure (caps, 0);
  g_autofree gchar *colorimetry = output_colorimetry (in, format);

  gst_structure_set (s, "format", G_TYPE_STRING, format->name, NULL);
  if (gst_structure_has_field (s, "colorimetry"))
    gst_structure_fixate_field_string (s, "colorimetry", colorimetry);
  else
    gst_structure_set (s, "colorimetry", G_TYPE_STRING, colorimetry, NULL);

  /* These are open only if the input left them out, meaning the default. */
  if (gst_structure_has_field (s, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (s, "pixel-aspect-ratio", 1, 1);
  if (gst_structure_has_field (s, "interlace-mode"))
    gst_structure_fixate_field_string (s, "interlace-mode", "progressive");
  return gst_caps_fixate (caps);
}

GstCaps *
cgs_caps_fixate (const CgsVideo *in, GstCaps *allowed, GstCaps *downstream)
{
  const CgsFormat *best = NULL;
  gint best_index = -1;

  for (const CgsFormat *format = cgs_formats; format->name; format++) {
    gint index = -1;

    if (!(format->flags & CGS_FORMAT_OUTPUT) ||
        (best && cost_of (in->format, format) >= cost_of (in->format, best)))
      continue;
    if (find_format (downstream, format, TRUE) >= 0)
      index = find_format (allowed, format, TRUE);
    if (index < 0)
      index = find_format (allowed, format, FALSE);
    if (index >= 0) {
      best = format;
      best_index = index;
    }
  }
  if (!best)
    return gst_caps_new_empty ();
  return fixate_to (gst_caps_copy_nth (allowed, best_index), in, best);
}
