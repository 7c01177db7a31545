/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

typedef gdouble Triple[3];

typedef struct {
  const Picture *picture;
  GstVideoColorimetry colorimetry;
  gboolean interlaced, yuv, gray;
  gint bits;
  gdouble black, span, centre, chroma_span;
} Source;

static void
get_weights (const Recipe *recipe, Triple weights)
{
  static const struct {
    const gchar *name;
    Triple weights;
  } presets[] = {
    { "auto", { 0.2989, 0.5870, 0.1140 } },
    { "ntsc", { 0.2989, 0.5870, 0.1140 } },
    { "bt601", { 0.299, 0.587, 0.114 } },
    { "bt709", { 0.2126, 0.7152, 0.0722 } },
    { "bt2020", { 0.2627, 0.6780, 0.0593 } },
    { "opencv", { 9798 / 32768., 19235 / 32768., 3735 / 32768. } },
    { "average", { 1 / 3., 1 / 3., 1 / 3. } },
  };

  memcpy (weights, recipe->custom, sizeof (Triple));
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    if (g_str_equal (
            presets[i].name, recipe->weights ? recipe->weights : "auto"))
      memcpy (weights, presets[i].weights, sizeof (Triple));
  }
}

static Source
open_source (const Picture *picture, gint input_bits)
{
  Source source = { .picture = picture, .bits = picture->bits };
  GstVideoInfo info;
  gdouble step;

  source.gray = g_str_has_prefix (picture->format, "GRAY");
  if (picture->info && gst_video_info_from_caps (&info, picture->caps)) {
    source.colorimetry = info.colorimetry;
    source.yuv = GST_VIDEO_INFO_IS_YUV (&info);
    source.interlaced =
        info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  }
  if (input_bits && !source.yuv &&
      (picture->bits == 16 || (picture->is_bayer && picture->bits > 8)))
    source.bits = input_bits;

  step = ldexp (1, source.bits - 8);
  source.centre = 128 * step;
  if (picture->is_float) {
    source.span = 1;
  } else if (source.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235) {
    source.black = 16 * step;
    source.span = 219 * step;
    source.chroma_span = 224 * step;
  } else {
    source.span = source.chroma_span = 256 * step - 1;
  }
  return source;
}

static gdouble
raw_sample (const Picture *picture, gint plane, gsize i, gint y)
{
  const guint8 *at =
      picture_row (picture, plane, y) + i * picture->sample_bytes;

  gfloat value;

  if (picture->is_float)
    return *(gfloat *) memcpy (&value, at, sizeof (value));
  if (picture->sample_bytes == 1)
    return *at;
  return g_str_has_suffix (picture->format, "BE") ? at[0] << 8 | at[1]
                                                  : at[1] << 8 | at[0];
}

gdouble
reference_code (const Picture *out, gint x, gint y)
{
  return raw_sample (out, 0, x, y);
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

static void
unpack_row (const Source *source, gint y, Triple *codes)
{
  const Picture *picture = source->picture;
  const gboolean deep = picture->bits > 8;
  g_autofree guint16 *line = g_new0 (guint16, 4 * (picture->width + 1));
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (gint i = 0; i < picture->n_planes; i++)
    planes[i] = picture_row (picture, i, 0);
  picture->info->unpack_func (picture->info,
      source->interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, line, planes,
      picture->stride, 0, y, picture->width);

  for (gint x = 0; x < picture->width; x++) {
    for (gint c = 0; c < 3; c++) {
      const gint i = 4 * x + 1 + c;
      const gint code =
          deep ? line[i] >> (16 - picture->bits) : ((guint8 *) line)[i];

      codes[x][c] = MIN (code, (1 << source->bits) - 1);
    }
  }
}

static void
read_row (const Source *source, gint y, Triple *codes)
{
  const Picture *picture = source->picture;
  const gsize samples = picture->row_bytes[0] / picture->width / 4;

  if (picture->info) {
    unpack_row (source, y, codes);
    return;
  }
  for (gint x = 0; x < picture->width; x++) {
    for (gint c = 0; c < (source->gray ? 1 : 3); c++) {
      if (picture->is_bayer)
        codes[x][c] = demosaic (source, "rgb"[c], x, y);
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
  const gdouble first = (codes[0] - source->black) / source->span;
  Triple rgb = { first };
  gdouble kr, kb;

  if (!weights)
    return first;
  if (source->yuv) {
    gst_video_color_matrix_get_Kr_Kb (source->colorimetry.matrix, &kr, &kb);
    rgb[0] += (2 - 2 * kr) * (codes[2] - source->centre) / source->chroma_span;
    rgb[2] = first +
        (2 - 2 * kb) * (codes[1] - source->centre) / source->chroma_span;
    rgb[1] = (first - kr * rgb[0] - kb * rgb[2]) / (1 - kr - kb);
  } else {
    rgb[1] = (codes[1] - source->black) / source->span;
    rgb[2] = (codes[2] - source->black) / source->span;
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
compare_row (const Source *from, const Source *to, gint y,
    const gdouble *weights, gdouble tolerance)
{
  const Picture *in = from->picture, *out = to->picture;
  g_autofree Triple *codes = g_new0 (Triple, in->width);

  read_row (from, y, codes);
  for (gint x = 0; x < in->width; x++) {
    const gdouble found = reference_code (out, x, y);
    gdouble expected = to->black + to->span * gray_of (from, codes[x], weights);

    if (!out->is_float)
      expected = CLAMP (expected, 0, (1 << out->bits) - 1);
    if (!(fabs (found - expected) <= tolerance)) {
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
  gchar *fault = NULL;
  Triple weights;
  gdouble s, tolerance;

  if (in->width != out->width || in->height != out->height)
    return g_strdup ("the size changed");
  get_weights (recipe, weights);
  s = luma
      ? 1
      : fmax (1, fabs (weights[0]) + fabs (weights[1]) + fabs (weights[2]));
  tolerance = recipe->slack + (out->is_float ? 1e-6 * s : 0.5 + 0.05 * s);

  for (gint y = 0; !fault && y < in->height; y++) {
    if (y % MAX (recipe->row_step, 1) == 0 || y == in->height - 1)
      fault = compare_row (&from, &to, y, luma ? NULL : weights, tolerance);
  }
  return fault || recipe->slack > 0 ? fault : compare_chroma (out);
}
