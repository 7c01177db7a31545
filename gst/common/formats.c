/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/common/formats.h"

#include "core/loader.h"

#define CELLS(suffix) "bggr" suffix, "gbrg" suffix, "grbg" suffix, "rggb" suffix

/* No component's first sample lies further into a row than this. */
#define PROBED_BYTES 8

/* The formats that are most common, or that GStreamer may not know. Each comes
 * before the others of its rank. */
static const gchar *const named_inputs[] = { "RGB", "BGR", "RGBx", "BGRx",
  "xRGB", "xBGR", "RGBA", "BGRA", "ARGB64", "RGBA64_LE", "NV12", "NV21", "I420",
  "YV12", "Y42B", "Y444", "YUY2", "UYVY", "P010_10LE", "RGB_F32LE",
  "RGBA_F32LE", "RGBP_F32LE", "RGB_F16LE", "RGBA_F16LE", "RGBP_F16LE",
  CELLS (""), CELLS ("10le"), CELLS ("12le"), CELLS ("14le"), CELLS ("16le"),
  CELLS ("10be"), CELLS ("12be"), CELLS ("14be"), CELLS ("16be"), CELLS ("10"),
  CELLS ("12"), CELLS ("16"), CELLS ("10m"), CELLS ("10sp"), CELLS ("12m"),
  CELLS ("12p"), CELLS ("12sp"), "GRAY8", "GRAY16_LE", "GRAY16_BE",
  "GRAY_F32LE", "GRAY_F16LE", "GRAY10", "GRAY10m", "GRAY10sp", "GRAY12",
  "GRAY12m", "GRAY12p", "GRAY12sp", NULL };

static GstStaticCaps outputs = GST_STATIC_CAPS (
    "video/x-raw, format={GRAY8,GRAY16_LE,GRAY16_BE,GRAY_F32LE,GRAY_F16LE}; "
    "video/x-raw, format={NV12,I420}; "
    "video/x-raw, format={I420_10LE,P010_10LE}; "
    "video/x-raw, format={RGBx,BGRx,RGBA,BGRA}");

const gchar *const *
cgs_output_order (gint precision, gboolean is_float)
{
#define GRAY16 "GRAY16_LE", "GRAY16_BE"
#define NOT_GRAY \
  "NV12", "I420", "P010_10LE", "I420_10LE", "RGBx", "BGRx", "RGBA", "BGRA", NULL
  static const gchar *const orders[][14] = {
    { "GRAY8", GRAY16, "GRAY_F32LE", "GRAY_F16LE", NOT_GRAY },
    { GRAY16, "GRAY_F32LE", "GRAY_F16LE", "GRAY8", NOT_GRAY },
    { "GRAY_F16LE", "GRAY_F32LE", GRAY16, "GRAY8", NOT_GRAY },
    { "GRAY_F32LE", GRAY16, "GRAY_F16LE", "GRAY8", NOT_GRAY },
  };

  return is_float ? orders[2 + (precision > 16)] : orders[precision > 8];
}

gint
cgs_format_precision (const CgsFormat *format)
{
  if (format->is_float)
    return format->word_bytes == 2 ? 11 : 24;
  return format->component[0].depth;
}

/* Ranks inputs that lose the same precision. A lower number is preferred. */
static gint
family_of (const CgsFormat *format)
{
  const gboolean deep = cgs_format_precision (format) > 8;
  CgsLoader loader;

  if (!cgs_loader_find (&loader, format, format->model != CGS_MODEL_RGB))
    return 7;
  if (format->model == CGS_MODEL_BAYER)
    return 6;
  if (format->is_float)
    return 5;
  if (format->model == CGS_MODEL_YUV)
    return 3 + deep;
  return g_str_equal (format->name, "RGB") ? 0 : 1 + deep;
}

/* Ranks an input for an output of @precision; lower is better. Colour comes
 * before gray, and then the input that lacks the fewest bits. */
static gint
rank_of (const CgsFormat *format, gint precision)
{
  const gint lacking = MAX (precision - cgs_format_precision (format), 0);

  return (format->model == CGS_MODEL_GRAY) << 16 | lacking << 8 |
      family_of (format);
}

static gint
compare_ranks (gconstpointer a, gconstpointer b, gpointer precision)
{
  return rank_of (a, GPOINTER_TO_INT (precision)) -
      rank_of (b, GPOINTER_TO_INT (precision));
}

static GArray *
describe_inputs (void)
{
  GArray *inputs = g_array_new (FALSE, FALSE, sizeof (CgsFormat));
  guint count;
  const GstVideoFormat *known = gst_video_formats_raw (&count);
  CgsFormat format;

  for (const gchar *const *name = named_inputs; *name; name++) {
    cgs_format_describe (&format, *name);
    g_array_append_val (inputs, format);
  }
  for (guint i = 0; i < count; i++) {
    const gchar *name = gst_video_format_get_info (known[i])->name;

    if (!g_strv_contains (named_inputs, name) &&
        cgs_format_describe (&format, name))
      g_array_append_val (inputs, format);
  }
  return inputs;
}

static gpointer
list_inputs (gpointer precision)
{
  g_autoptr (GArray) inputs = describe_inputs ();
  const CgsFormat *format = (CgsFormat *) inputs->data;
  const CgsFormat *end = format + inputs->len;
  GstCaps *ranks = gst_caps_new_empty ();

  g_array_sort_with_data (inputs, compare_ranks, precision);
  while (format < end) {
    const CgsFormat *first = format;
    GstStructure *s = gst_structure_new_empty (
        first->model == CGS_MODEL_BAYER ? "video/x-bayer" : "video/x-raw");
    GValue names = G_VALUE_INIT;

    g_value_init (&names, GST_TYPE_LIST);
    for (; format < end && !compare_ranks (first, format, precision);
         format++) {
      GValue name = G_VALUE_INIT;

      g_value_set_string (g_value_init (&name, G_TYPE_STRING), format->name);
      gst_value_list_append_and_take_value (&names, &name);
    }
    gst_structure_take_value (s, "format", &names);
    gst_caps_append_structure (ranks, s);
  }
  GST_MINI_OBJECT_FLAG_SET (ranks, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return ranks;
}

GstCaps *
cgs_input_formats (gint precision)
{
  static GOnce lists[25];

  return gst_caps_ref (
      g_once (&lists[precision], list_inputs, GINT_TO_POINTER (precision)));
}

GstCaps *
cgs_output_formats (void)
{
  return gst_static_caps_get (&outputs);
}

/* Describes planes in which a pixel is @words words, one for each component. */
static void
describe_plain (CgsFormat *format, gint n_planes, gint words, gint depth)
{
  format->word_bytes = (depth + 7) / 8;
  format->n_planes = n_planes;
  for (gint i = 0; i < n_planes; i++)
    format->plane[i] = (CgsPlaneFormat){ 1, words * format->word_bytes, 0 };
  for (gint i = 0; i < MIN (n_planes * words, 3); i++) {
    format->component[i] = (CgsComponent){ .plane = i % n_planes,
      .offset = i % words * format->word_bytes,
      .step = format->plane[0].bytes,
      .depth = depth };
  }
  if (words == 4) {
    format->alpha = format->component[0];
    format->alpha.offset = 3 * format->word_bytes;
  }
}

/* GStreamer has no float formats before 1.30. */
static gboolean
describe_float (CgsFormat *format, const gchar *name)
{
  static const struct {
    const gchar *name;
    CgsModel model;
    gint n_planes, words, depth;
  } floats[] = {
    { "GRAY_F32LE", CGS_MODEL_GRAY, 1, 1, 32 },
    { "RGB_F32LE", CGS_MODEL_RGB, 1, 3, 32 },
    { "RGBA_F32LE", CGS_MODEL_RGB, 1, 4, 32 },
    { "RGBP_F32LE", CGS_MODEL_RGB, 3, 1, 32 },
    { "GRAY_F16LE", CGS_MODEL_GRAY, 1, 1, 16 },
    { "RGB_F16LE", CGS_MODEL_RGB, 1, 3, 16 },
    { "RGBA_F16LE", CGS_MODEL_RGB, 1, 4, 16 },
    { "RGBP_F16LE", CGS_MODEL_RGB, 3, 1, 16 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (floats); i++) {
    if (g_str_equal (name, floats[i].name)) {
      format->model = floats[i].model;
      format->is_float = TRUE;
      describe_plain (
          format, floats[i].n_planes, floats[i].words, floats[i].depth);
      return TRUE;
    }
  }
  return FALSE;
}

void
cgs_format_pack (CgsFormat *format, CgsPacking packing, gint depth)
{
  const gint pixels = depth == 10 && packing != CGS_PACKING_GIGE ? 4 : 2;

  format->packing = packing;
  format->big_endian = FALSE;
  format->plane[0] = (CgsPlaneFormat){ pixels, pixels + 1, 0 };
  format->component[0] = (CgsComponent){ .depth = depth };
}

/* GStreamer names Bayer formats, but does not describe them. The suffixes
 * without a byte order are tcamsrc's, for both Bayer and gray. */
static gboolean
describe_camera (CgsFormat *format, const gchar *name)
{
  static const struct {
    const gchar *suffix;
    gint depth;
    CgsPacking packing;
  } kinds[] = {
    { "", 8, CGS_PACKING_NONE },
    { "10", 10, CGS_PACKING_NONE },
    { "12", 12, CGS_PACKING_NONE },
    { "14", 14, CGS_PACKING_NONE },
    { "16", 16, CGS_PACKING_NONE },
    { "10m", 10, CGS_PACKING_MIPI },
    { "12m", 12, CGS_PACKING_MIPI },
    { "10sp", 10, CGS_PACKING_PFNC },
    { "12sp", 12, CGS_PACKING_PFNC },
    { "12p", 12, CGS_PACKING_GIGE },
  };
  const gsize prefix = sizeof (format->cell);
  const gboolean bayer = strspn (name, "rgb") == prefix;
  const gboolean big_endian = g_str_has_suffix (name, "be");
  g_autofree gchar *suffix = NULL;

  if (!bayer && !g_str_has_prefix (name, "GRAY"))
    return FALSE;
  suffix = g_strdup (name + prefix);
  if (g_str_has_suffix (suffix, "le") || g_str_has_suffix (suffix, "be"))
    suffix[strlen (suffix) - 2] = '\0';
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (!g_str_equal (suffix, kinds[i].suffix))
      continue;
    format->model = bayer ? CGS_MODEL_BAYER : CGS_MODEL_GRAY;
    format->big_endian = big_endian;
    memcpy (format->cell, name, prefix);
    describe_plain (format, 1, 1, kinds[i].depth);
    if (kinds[i].packing != CGS_PACKING_NONE)
      cgs_format_pack (format, kinds[i].packing, kinds[i].depth);
    return TRUE;
  }
  return FALSE;
}

/* The bit of a row that GStreamer unpacks to @value in component @c of the
 * first pixel, or -1. */
static gint
find_bit (const GstVideoFormatInfo *info, gint c, guint value)
{
  const guint unpacked_depth =
      gst_video_format_get_info (info->unpack_format)->depth[c];
  const gint strides[GST_VIDEO_MAX_PLANES] = { 0 };

  for (gint bit = 0; bit < 8 * PROBED_BYTES; bit++) {
    guint64 rows[GST_VIDEO_MAX_PLANES][4] = { { 0 } };
    const gpointer planes[] = { rows[0], rows[1], rows[2], rows[3] };
    union {
      guint8 narrow[8];
      guint16 wide[8];
    } pixels;
    guint found;

    rows[info->plane[c]][0] = (guint64) 1 << bit;
    info->unpack_func (info, 0, &pixels, planes, strides, 0, 0, 2);
    /* Alpha is unpacked first. */
    found = unpacked_depth == 8 ? pixels.narrow[(1 + c) % 4]
                                : pixels.wide[(1 + c) % 4];
    if (found >> (unpacked_depth - info->depth[c]) == value)
      return bit;
  }
  return -1;
}

/* The offsets, shifts and byte order in GstVideoFormatInfo are wrong for P010,
 * RGB10A2, Y210, VYUY and others. Its unpack_func is right, so we ask that. */
static void
locate_component (CgsFormat *format, CgsComponent *component,
    const GstVideoFormatInfo *info, gint c)
{
  const gint lowest = find_bit (info, c, 1);
  const gint highest = find_bit (info, c, 1U << (component->depth - 1));
  const gint size = format->word_bytes, byte = lowest / 8 % size;

  if (lowest < 0 || highest < 0)
    return;
  format->big_endian = highest / 8 < lowest / 8;
  component->step = info->pixel_stride[c];
  component->offset = lowest / 8 - byte;
  component->shift =
      8 * (format->big_endian ? size - 1 - byte : byte) + lowest % 8;
}

/* Whether each component is an integer that recurs at a fixed step. Any flag
 * that we do not know may mean that it is not. */
static gboolean
lies_evenly (const GstVideoFormatInfo *info)
{
  const guint harmless = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB |
      GST_VIDEO_FORMAT_FLAG_GRAY | GST_VIDEO_FORMAT_FLAG_ALPHA |
      GST_VIDEO_FORMAT_FLAG_LE | GST_VIDEO_FORMAT_FLAG_UNPACK;

  return !(info->flags & ~harmless) && info->pixel_stride[0] > 0 &&
      info->depth[0] <= 16;
}

/* Hardware leaves the alpha of some formats undefined, as padding. */
static gboolean
has_alpha (const GstVideoFormatInfo *info)
{
  static const gchar *const padded[] = { "VUYA", "Y410", "Y412_LE", "Y412_BE",
    "Y416_LE", "Y416_BE", "RGB10A2_LE", "BGR10A2_LE", NULL };

  return GST_VIDEO_FORMAT_INFO_HAS_ALPHA (info) &&
      !g_strv_contains (padded, info->name);
}

static void
describe_known (CgsFormat *format, const GstVideoFormatInfo *info)
{
  const gboolean even = lies_evenly (info);

  if (GST_VIDEO_FORMAT_INFO_IS_GRAY (info))
    format->model = CGS_MODEL_GRAY;
  else
    format->model =
        GST_VIDEO_FORMAT_INFO_IS_YUV (info) ? CGS_MODEL_YUV : CGS_MODEL_RGB;
  /* The flag for float is newer than most of the versions that we build with.
   */
  format->is_float = strstr (info->name, "_F16") || strstr (info->name, "_F32");
  format->n_planes = (gint) info->n_planes;
  format->word_bytes = (gint) (info->depth[0] + 7) / 8;
  /* Components share one word if the pixel is too small for a word each. */
  if (even && info->n_planes == 1 && info->n_components >= 3 &&
      info->w_sub[1] == 0 && info->pixel_stride[0] < 3 * format->word_bytes)
    format->word_bytes = info->pixel_stride[0];

  for (gint c = 0; c < (gint) info->n_components; c++) {
    CgsPlaneFormat *plane = &format->plane[info->plane[c]];
    CgsComponent *component = c < 3 ? &format->component[c] : &format->alpha;
    const gboolean indices = c == 0 && GST_VIDEO_FORMAT_INFO_HAS_PALETTE (info);

    if (1 << info->w_sub[c] > plane->pixels) {
      *plane = (CgsPlaneFormat){ 1 << info->w_sub[c],
        even || indices ? info->pixel_stride[c] : 0, (gint) info->h_sub[c] };
    }
    if (c == 3 && !has_alpha (info))
      continue;
    *component = (CgsComponent){ .plane = (gint) info->plane[c],
      .depth = (gint) info->depth[c],
      .x_shift = (gint) info->w_sub[c] };
    if (even)
      locate_component (format, component, info, c);
  }
}

gboolean
cgs_format_describe (CgsFormat *format, const gchar *name)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (gst_video_format_from_string (name));

  memset (format, 0, sizeof (*format));
  g_strlcpy (format->name, name, sizeof (format->name));
  if (describe_float (format, name) || describe_camera (format, name))
    return TRUE;
  if (!info->unpack_func)
    return FALSE;
  describe_known (format, info);
  /* This is the one complex format that has a loader. */
  if (info->format == GST_VIDEO_FORMAT_v210) {
    format->packing = CGS_PACKING_V210;
    format->word_bytes = 4;
    format->plane[0] = (CgsPlaneFormat){ 6, 16, 0 };
  }
  return TRUE;
}

void
cgs_format_describe_unpacked (CgsFormat *unpacked, GstVideoFormat format)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (format);

  cgs_format_describe (
      unpacked, gst_video_format_to_string (info->unpack_format));
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY (info))
    unpacked->model = CGS_MODEL_GRAY;
  if (!has_alpha (info))
    unpacked->alpha = (CgsComponent){ 0 };
  /* Unpacking widens a sample by repeating its bits, which would move the black
   * and white of limited range. So only the original bits are read. */
  for (guint c = 0; !unpacked->is_float && c < 3; c++) {
    CgsComponent *component = &unpacked->component[c];
    const gint depth = (gint) info->depth[info->n_components < 3 ? 0 : c];
    const gint added = MAX (component->depth - depth, 0);

    component->depth -= added;
    component->shift += added;
  }
}
