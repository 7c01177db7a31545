/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include "half.h"

#include <math.h>

typedef gdouble Triple[3];

typedef struct {
  const Picture *picture;
  GstVideoColorimetry colorimetry;
  gboolean interlaced, yuv, gray;
  gint bits;
  Triple black, span; /* the black of chroma is its centre */
} Source;

static void
get_weights (const Recipe *recipe, const Picture *out, Triple weights)
{
  static const struct {
    const gchar *name;
    Triple weights;
  } presets[] = {
    { "ntsc", { 0.2989, 0.5870, 0.1140 } },
    { "bt601", { 0.299, 0.587, 0.114 } },
    { "bt709", { 0.2126, 0.7152, 0.0722 } },
    { "bt2020", { 0.2627, 0.6780, 0.0593 } },
    { "opencv", { 9798 / 32768., 19235 / 32768., 3735 / 32768. } },
    { "average", { 1 / 3., 1 / 3., 1 / 3. } },
  };
  const gchar *name = recipe->weights;

  if (!name || g_str_equal (name, "auto"))
    name = !out->is_float && out->bits == 16 ? "bt601" : "ntsc";
  memcpy (weights, recipe->custom, sizeof (Triple));
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    if (g_str_equal (presets[i].name, name))
      memcpy (weights, presets[i].weights, sizeof (Triple));
  }
}

/* The bits of a component. They differ between components only in 5-6-5. */
static gint
depth_of (const Picture *picture, gint c)
{
  return picture->info && picture->bits < 8 ? (gint) picture->info->depth[c]
                                            : picture->bits;
}

static void
set_levels (Source *source, gint c)
{
  const gint bits =
      source->bits < 8 ? depth_of (source->picture, c) : source->bits;
  const gdouble step = ldexp (1, bits - 8);
  const gboolean chroma = source->yuv && c > 0;

  if (source->picture->is_float) {
    source->span[c] = 1;
  } else if (source->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235) {
    source->black[c] = 16 * step;
    source->span[c] = (chroma ? 224 : 219) * step;
  } else {
    source->span[c] = 256 * step - 1;
  }
  if (chroma)
    source->black[c] = 128 * step;
}

static Source
open_source (const Picture *picture, gint input_bits)
{
  Source source = { .picture = picture, .bits = picture->bits };
  GstVideoInfo info;

  source.interlaced =
      g_strcmp0 ("interleaved",
          gst_structure_get_string (gst_caps_get_structure (picture->caps, 0),
              "interlace-mode")) == 0;
  source.gray = g_str_has_prefix (picture->format, "GRAY");
  if (picture->info && gst_video_info_from_caps (&info, picture->caps)) {
    source.colorimetry = info.colorimetry;
    source.yuv = GST_VIDEO_INFO_IS_YUV (&info);
  }
  if (input_bits && !source.yuv && !picture->packing &&
      (picture->bits == 16 || (picture->is_bayer && picture->bits > 8)))
    source.bits = input_bits;
  for (gint c = 0; c < 3; c++)
    set_levels (&source, c);
  return source;
}

static gdouble
raw_sample (const Picture *picture, gint plane, gsize i, gint y)
{
  const guint8 *row = picture_row (picture, plane, y), *at;
  gfloat value;
  guint16 word;

  if (picture->packing)
    return packing_read (picture->packing, picture->bits, row, (gint) i);
  at = row + i * picture->sample_bytes;
  if (picture->sample_bytes == 4)
    return *(gfloat *) memcpy (&value, at, sizeof (value));
  if (picture->sample_bytes == 1)
    return *at;
  word = picture->big_endian ? at[0] << 8 | at[1] : at[1] << 8 | at[0];
  return picture->is_float ? half_value (word) : word;
}

static gboolean
is_colour (const Picture *out)
{
  return out->info && GST_VIDEO_FORMAT_INFO_IS_RGB (out->info);
}

gdouble
reference_code (const Picture *out, gint x, gint y)
{
  return raw_sample (out, 0, (gsize) x * (is_colour (out) ? 4 : 1), y);
}

static gint
mirror (gint i, gint count)
{
  return i < count ? ABS (i) : 2 * count - 2 - i;
}

/* Bilinear interpolation is the mean of the nearest sites of a colour. */
static gdouble
demosaic (const Source *source, gchar colour, gint x, gint y)
{
  const Picture *picture = source->picture;
  const gdouble white = ldexp (1, source->bits) - 1;
  const gint reach = picture->format[y % 2 * 2 + x % 2] == colour ? 0 : 1;
  gdouble sum = 0, count = 0;

  for (gint j = y - reach; j <= y + reach; j++) {
    for (gint i = x - reach; i <= x + reach; i++) {
      const gint u = mirror (i, picture->width),
                 v = mirror (j, picture->height);

      if (picture->format[v % 2 * 2 + u % 2] == colour) {
        sum += fmin (raw_sample (picture, 0, u, v), white);
        count++;
      }
    }
  }
  return sum / count;
}

/* In GStreamer's default layout these rows end inside their last pixel's
 * chroma, so that pixel has a luma but no colour. */
static gboolean
last_chroma_is_cut (const Picture *picture)
{
  if (g_str_equal (picture->format, "UYVP"))
    return picture->row_bytes[0] < (picture->width + 1) / 2 * 5;
  if (g_str_equal (picture->format, "NV12_10BE_8L128"))
    return picture->width % 32 == 19 || picture->width % 32 == 25;
  return g_pattern_match_simple ("NV*_10LE32", picture->format) &&
      picture->width % 6 == 3;
}

/* GStreamer swaps the chroma of an odd last pixel of VYUY, and leaves out a
 * partial last tile of MT2110, so whole blocks are asked for. */
static gint
width_to_unpack (const Picture *picture)
{
  if (g_str_equal (picture->format, "VYUY"))
    return GST_ROUND_UP_2 (picture->width);
  if (g_str_has_prefix (picture->format, "MT2110"))
    return GST_ROUND_UP_16 (picture->width);
  return picture->width;
}

static void
unpack_row (const Source *source, gint y, Triple *codes)
{
  const Picture *picture = source->picture;
  const gint width = width_to_unpack (picture);
  const gint wide =
      (gint) gst_video_format_get_info (picture->info->unpack_format)->bits;
  g_autofree guint16 *line = g_new0 (guint16, 4 * (width + 1));
  g_autofree guint8 *roomy = NULL;
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  /* GStreamer reads the chroma that is cut off, even past the frame's end. */
  if (last_chroma_is_cut (picture))
    roomy =
        memcpy (g_malloc0 (picture->size + 1024), picture->data, picture->size);
  for (gint i = 0; i < picture->n_planes; i++)
    planes[i] = (roomy ? roomy : picture->data) + picture->offset[i];
  picture->info->unpack_func (picture->info,
      source->interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, line, planes,
      picture->stride, 0, y, width);

  for (gint c = 0; c < 3; c++) {
    const gint shift = wide - depth_of (picture, c);
    const gint most = (1 << MAX (source->bits, 8)) - 1;

    for (gint x = 0; x < picture->width; x++) {
      const gint i = 4 * x + 1 + c;
      const gint code = wide > 8 ? line[i] : ((guint8 *) line)[i];

      codes[x][c] = MIN (code >> shift, most);
    }
  }
}

static void
read_row (const Source *source, gint y, Triple *codes)
{
  const Picture *picture = source->picture;
  const gsize samples =
      picture->row_bytes[0] / picture->width / picture->sample_bytes;

  if (picture->info) {
    unpack_row (source, y, codes);
    return;
  }
  for (gint x = 0; x < picture->width; x++) {
    for (gint c = 0; c < (source->gray ? 1 : 3); c++) {
      if (picture->is_bayer)
        codes[x][c] = demosaic (source, "rgb"[c], x, y);
      else if (!picture->is_float)
        codes[x][c] = fmin (raw_sample (picture, 0, x, y), source->span[0]);
      else if (picture->n_planes == 3)
        codes[x][c] = raw_sample (picture, c, x, y);
      else
        codes[x][c] = raw_sample (picture, 0, x * samples + c, y);
    }
  }
}

static gdouble
gray_of (const Source *source, const Triple codes, const gdouble *weights)
{
  Triple rgb;
  gdouble kr, kb;

  for (gint c = 0; c < 3; c++)
    rgb[c] = (codes[c] - source->black[c]) / source->span[c];
  if (!weights)
    return rgb[0];
  if (source->yuv) {
    const gdouble luma = rgb[0], cb = rgb[1], cr = rgb[2];

    gst_video_color_matrix_get_Kr_Kb (source->colorimetry.matrix, &kr, &kb);
    rgb[0] = luma + (2 - 2 * kr) * cr;
    rgb[2] = luma + (2 - 2 * kb) * cb;
    rgb[1] = (luma - kr * rgb[0] - kb * rgb[2]) / (1 - kr - kb);
  }
  return weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
}

static gchar *
compare_chroma (const Picture *out)
{
  for (gint plane = 1; plane < out->n_planes; plane++) {
    for (gint y = 0; y < (out->height + 1) / 2; y++) {
      for (gint i = 0; i < out->row_bytes[plane]; i++) {
        if (picture_row (out, plane, y)[i] != 128)
          return g_strdup_printf (
              "plane %d is not neutral at %d,%d", plane, i, y);
      }
    }
  }
  return NULL;
}

static gchar *
compare_colour (const Picture *out)
{
  for (gint y = 0; y < out->height; y++) {
    const guint8 *pixel = picture_row (out, 0, y);

    for (gint x = 0; x < out->width; x++, pixel += 4) {
      if (pixel[1] != pixel[0] || pixel[2] != pixel[0] || pixel[3] != 255)
        return g_strdup_printf ("pixel %d,%d is not an opaque gray", x, y);
    }
  }
  return NULL;
}

static gboolean
is_near (const Picture *out, gdouble found, gdouble expected, gdouble tolerance)
{
  /* A half float is the rounding of some level within the tolerance. */
  if (out->is_float && out->sample_bytes == 2)
    return found >= half_value (half_nearest (expected - tolerance)) &&
        found <= half_value (half_nearest (expected + tolerance));
  return fabs (found - expected) <= tolerance;
}

/* How much of cell @i lies in part @n, when @cells are cut into @parts. */
static gdouble
share (gint i, gint cells, gint n, gint parts)
{
  const gdouble start = (gdouble) n * cells / parts;
  const gdouble end = (gdouble) (n + 1) * cells / parts;

  return fmax (fmin (i + 1, end) - fmax (i, start), 0) * parts / cells;
}

/* Replaces the first @parts of @values with the means of as many equal parts of
 * all its @cells. */
static void
shrink_row (gdouble *values, gint64 cells, gint parts)
{
  for (gint n = 0; parts < cells && n < parts; n++) {
    gdouble mean = 0;

    for (gint64 i = n * cells / parts; i * parts < (n + 1) * cells; i++)
      mean += share ((gint) i, (gint) cells, n, parts) * values[i];
    values[n] = mean;
  }
}

/* The mean gray of each pixel in row @y of @out. Each field is resized by
 * itself.
 */
static gdouble *
mean_row (const Source *from, const Picture *out, gint y, const Recipe *recipe,
    const gdouble *weights)
{
  const gint fields = from->interlaced ? 2 : 1, field = y % fields;
  const gint height = from->picture->height - recipe->top - recipe->bottom;
  const gint64 cells = (height - field + fields - 1) / fields;
  const gint parts = (out->height - field + fields - 1) / fields,
             n = y / fields;
  const gint width = from->picture->width - recipe->left - recipe->right;
  g_autofree Triple *codes = g_new0 (Triple, from->picture->width);
  gdouble *means = g_new0 (gdouble, width);

  for (gint64 i = n * cells / parts; i * parts < (n + 1) * cells; i++) {
    const gdouble weight = share ((gint) i, (gint) cells, n, parts);

    read_row (from, recipe->top + (gint) i * fields + field, codes);
    for (gint x = 0; x < width; x++)
      means[x] += weight * gray_of (from, codes[recipe->left + x], weights);
  }
  shrink_row (means, width, out->width);
  return means;
}

static gchar *
compare_row (const Source *from, const Source *to, gint y, const Recipe *recipe,
    const gdouble *weights, gdouble tolerance)
{
  const Picture *in = from->picture, *out = to->picture;
  g_autofree gdouble *means = mean_row (from, out, y, recipe, weights);
  const gint defined = out->width -
      (weights && recipe->right == 0 && last_chroma_is_cut (in) ? 1 : 0);

  for (gint x = 0; x < defined; x++) {
    const gdouble found = reference_code (out, x, y);
    gdouble expected = to->black[0] +
        to->span[0] *
            (recipe->adjusts ? means[x] * recipe->gain + recipe->offset
                             : means[x]);

    if (!out->is_float)
      expected = CLAMP (expected, 0, (1 << out->bits) - 1);
    if (!is_near (out, found, expected, tolerance)) {
      return g_strdup_printf ("%s %dx%d to %s: pixel %d,%d is %.9g, not %.9g",
          in->format, in->width, in->height, out->format, x, y, found,
          expected);
    }
  }
  return NULL;
}

gchar *
reference_compare (const Picture *in, const Picture *out, const Recipe *recipe)
{
  const Source from = open_source (in, recipe->input_bits);
  const Source to = open_source (out, 0);
  const gboolean luma = from.gray ||
      (from.yuv && (!recipe->weights || g_str_equal (recipe->weights, "auto")));
  const gint width = in->width - recipe->left - recipe->right;
  const gboolean resized = width != out->width ||
      in->height - recipe->top - recipe->bottom != out->height;
  gchar *fault = NULL;
  Triple weights;
  gdouble s, tolerance;

  if ((resized && !recipe->resizes) || out->width > width)
    return g_strdup ("the size is wrong");
  get_weights (recipe, out, weights);
  s = luma
      ? 1
      : fmax (1, fabs (weights[0]) + fabs (weights[1]) + fabs (weights[2]));
  if (recipe->adjusts)
    s = s * fmax (1, fabs (recipe->gain)) + fabs (recipe->offset);
  if (resized)
    s *= 2;
  tolerance = recipe->slack + (out->is_float ? 1e-6 * s : 0.5 + 0.05 * s);

  for (gint y = 0; !fault && y < out->height; y++) {
    if (y % MAX (recipe->row_step, 1) == 0 || y == out->height - 1)
      fault =
          compare_row (&from, &to, y, recipe, luma ? NULL : weights, tolerance);
  }
  if (fault || recipe->slack > 0)
    return fault;
  return is_colour (out) ? compare_colour (out) : compare_chroma (out);
}
