/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Caps for both sides of the element. */

#include "fuzz.h"

#include <string.h>

static const gchar *const modes[] = { "progressive", "interleaved", "mixed",
  "alternate", "fields", "nonsense" };

static void
add_format (GPtrArray *formats, const GstStructure *from, const GValue *name)
{
  GstStructure *format =
      gst_structure_new_empty (gst_structure_get_name (from));

  gst_structure_set_value (format, "format", name);
  if (g_ptr_array_find_with_equal_func (
          formats, format, (GEqualFunc) gst_structure_is_equal, NULL))
    gst_structure_free (format);
  else
    g_ptr_array_add (formats, format);
}

/* Returns a media type and a format from the template of @pad. */
static const GstStructure *
take_format (Input *input, GstPad *pad)
{
  static GPtrArray *lists[2];
  GPtrArray **formats = &lists[GST_PAD_IS_SRC (pad)];
  const GstCaps *caps = GST_PAD_TEMPLATE_CAPS (GST_PAD_PAD_TEMPLATE (pad));
  guint index;

  if (!*formats) {
    *formats = g_ptr_array_new ();
    for (guint i = 0; i < gst_caps_get_size (caps); i++) {
      const GstStructure *s = gst_caps_get_structure (caps, i);
      const GValue *names = gst_structure_get_value (s, "format");

      if (!GST_VALUE_HOLDS_LIST (names)) {
        add_format (*formats, s, names);
        continue;
      }
      for (guint j = 0; j < gst_value_list_get_size (names); j++)
        add_format (*formats, s, gst_value_list_get_value (names, j));
    }
  }
  index = take (input, 256);
  index += 256 * take (input, 256);
  return g_ptr_array_index (*formats, index % (*formats)->len);
}

static GstCapsFeatures *
take_features (Input *input)
{
  static const gchar *const names[] = { "format:Interlaced",
    "memory:CUDAMemory", "memory:CUDAMemory, format:Interlaced", "ANY",
    "memory:SystemMemory, format:Interlaced", "format:Interlaced",
    "memory:SystemMemory, meta:GstVideoOverlayComposition" };

  return take_rarely (input, 4)
      ? gst_caps_features_from_string (TAKE_FROM (input, names))
      : NULL;
}

/* One byte chooses both the content's levels and the display's. */
static void
take_light_levels (Input *input, GstStructure *s)
{
  static const gchar *const levels[] = { "1000:400", "0:0", "1:1", "203:9",
    "204:9", "10000:1", "65535:65535", "99999999999:1", "-1:-1", "nonsense" };
  static const gchar *const displays[] = { "9:1", "40000000:50", "50000:0",
    "2035000:1", "100000000:1", "4294967295:0", "50000:50000", "-1:-1" };
  const guint count = G_N_ELEMENTS (levels);
  const guint choice = take (input, count * G_N_ELEMENTS (displays));
  g_autofree gchar *display =
      g_strconcat ("1:2:3:4:5:6:7:8:", displays[choice / count], NULL);

  gst_structure_set (s, "content-light-level", G_TYPE_STRING,
      levels[choice % count], "mastering-display-info", G_TYPE_STRING, display,
      NULL);
}

static void
take_colorimetry (Input *input, GstStructure *s)
{
  static const gchar *const names[] = { "bt601", "bt709", "bt2020", "sRGB",
    "bt2100-pq", "smpte240m", "nonsense", "", "bt2100-hlg", "1:1:1:1" };
  g_autofree gchar *text = NULL;

  if (take (input, 2)) {
    const guint range = take (input, 5), matrix = take (input, 8);
    const guint transfer = take (input, 20), primaries = take (input, 14);

    text = g_strdup_printf ("%u:%u:%u:%u", range, matrix, transfer, primaries);
  }
  gst_structure_set (s, "colorimetry", G_TYPE_STRING,
      text ? text : TAKE_FROM (input, names), NULL);
  if (take_rarely (input, 3))
    take_light_levels (input, s);
}

/* Sets the fields that caps may leave out. */
static void
take_details (Input *input, GstStructure *s)
{
  static const gint terms[] = { 1, 2, 3, 30, 1001, G_MAXINT };
  static const gchar *const fractions[] = { "framerate", "pixel-aspect-ratio" };

  if (take_rarely (input, 3)) {
    gst_structure_set (
        s, "interlace-mode", G_TYPE_STRING, TAKE_FROM (input, modes), NULL);
    if (take_rarely (input, 4))
      gst_structure_set (
          s, "field-order", G_TYPE_STRING, "top-field-first", NULL);
  }
  if (take_rarely (input, 3))
    take_colorimetry (input, s);
  for (gsize i = 0; i < G_N_ELEMENTS (fractions); i++) {
    if (take_rarely (input, 8)) {
      const gint numerator = TAKE_FROM (input, terms);

      gst_structure_set (s, fractions[i], GST_TYPE_FRACTION, numerator,
          TAKE_FROM (input, terms), NULL);
    }
  }
}

static void
take_dimension (Input *input, GstStructure *s, const gchar *name)
{
  const gint64 value = take_number (input);

  gst_structure_set (s, name, G_TYPE_INT, value ? (gint) value : 16, NULL);
}

GstCaps *
take_input_caps (Input *input, GstPad *pad)
{
  static const gchar *const needed[] = { "format", "width", "height" };
  GstStructure *s = gst_structure_copy (take_format (input, pad));
  GstCapsFeatures *features = take_features (input);
  GstCaps *caps = gst_caps_new_empty ();

  take_dimension (input, s, "width");
  take_dimension (input, s, "height");
  take_details (input, s);
  if (take_rarely (input, 32))
    gst_structure_remove_field (s, TAKE_FROM (input, needed));
  /* Caps with any features are not fixed, so no event can carry them. */
  if (features && gst_caps_features_is_any (features))
    g_clear_pointer (&features, gst_caps_features_free);
  gst_caps_append_structure_full (caps, s, features);
  return caps;
}

/* Makes a list of the field's value and @other. */
static void
widen (GstStructure *s, const gchar *name, const gchar *other)
{
  g_auto (GValue) value = G_VALUE_INIT;
  GValue list = G_VALUE_INIT;

  if (!gst_structure_has_field (s, name))
    return;
  g_value_init (&value, G_TYPE_STRING);
  g_value_set_string (&value, other);
  gst_value_list_merge (&list, gst_structure_get_value (s, name), &value);
  gst_structure_take_value (s, name, &list);
}

static void
take_output_dimension (
    Input *input, GstStructure *s, const gchar *name, const GstCaps *upstream)
{
  gint value = 1;

  gst_structure_get_int (gst_caps_get_structure (upstream, 0), name, &value);
  switch (take (input, 8)) {
    case 4:
      gst_structure_set (s, name, G_TYPE_INT, value, NULL);
      break;
    case 5:
      gst_structure_set (s, name, G_TYPE_INT,
          (gint) ((gint64) value * (1 + take (input, 32)) / 16), NULL);
      break;
    case 6:
      take_dimension (input, s, name);
      break;
    case 7:
      value = 1 + (gint) take (input, 16);
      gst_structure_set (s, name, GST_TYPE_INT_RANGE, value,
          value + 1 + (gint) take (input, 256), NULL);
      break;
    default:
      break;
  }
}

GstCaps *
take_output_caps (Input *input, GstPad *pad, const GstCaps *upstream)
{
  const guint count = take (input, 4);
  GstCaps *caps = count ? gst_caps_new_empty () : gst_caps_new_any ();

  for (guint i = 0; i < count; i++) {
    GstStructure *s = gst_structure_copy (take_format (input, pad));

    take_output_dimension (input, s, "width", upstream);
    take_output_dimension (input, s, "height", upstream);
    take_details (input, s);
    if (take_rarely (input, 4))
      widen (s, "interlace-mode", TAKE_FROM (input, modes));
    if (take_rarely (input, 4))
      widen (s, "colorimetry", "bt709");
    if (take_rarely (input, 4)) {
      widen (s, "format",
          gst_structure_get_string (take_format (input, pad), "format"));
    }
    if (take_rarely (input, 8))
      gst_structure_remove_field (s, "format");
    gst_caps_append_structure_full (caps, s, take_features (input));
  }
  return caps;
}

gint64
count_pixels (const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  gint width = 0, height = 0;

  gst_structure_get_int (s, "width", &width);
  gst_structure_get_int (s, "height", &height);
  return (gint64) width * height;
}

static gint
guess_pixel_bytes (const gchar *name)
{
  gint samples = 1;

  if (g_str_has_prefix (name, "RGB"))
    samples = name[3] == 'A' ? 4 : 3;
  if (strstr (name, "_F32"))
    return 4 * samples;
  return strchr (name, '1') ? 2 * samples : samples;
}

gboolean
guess_layout (GstVideoInfo *info, const GstCaps *caps)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gchar *name = gst_structure_get_string (s, "format");
  const gchar *mode = gst_structure_get_string (s, "interlace-mode");
  GstVideoFormat format;
  gint width, height;

  gst_video_info_init (info);
  if (!name || !gst_structure_get_int (s, "width", &width) ||
      !gst_structure_get_int (s, "height", &height) || width < 1 ||
      height < 1 || width > 65536 || height > 65536)
    return FALSE;
  format = gst_video_format_from_string (name);
  if (!gst_video_info_set_interlaced_format (info,
          format ? format : GST_VIDEO_FORMAT_GRAY8,
          mode ? gst_video_interlace_mode_from_string (mode) : 0,
          format ? width : width * guess_pixel_bytes (name), height))
    return FALSE;
  if (!format) {
    info->finfo = gst_video_format_get_info (GST_VIDEO_FORMAT_UNKNOWN);
    info->width = width;
  }
  return TRUE;
}
