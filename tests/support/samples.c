/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "samples.h"

#include "half.h"

#include <math.h>

/* The bits of a component. They differ between components only in 5-6-5. */
static gint
depth_of (const Picture *picture, gint c)
{
  return picture->info && picture->bits < 8 ? (gint) picture->info->depth[c]
                                            : picture->bits;
}

static void
set_levels (Samples *source, gint c)
{
  const gint bits =
      source->bits < 8 ? depth_of (source->picture, c) : source->bits;
  const gdouble step = (gdouble) (1ULL << bits) / 256;
  const gboolean chroma = source->yuv && c > 0 && c < 3;

  if (source->picture->is_float) {
    source->span[c] = 1;
  } else if (c < 3 &&
      source->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235) {
    source->black[c] = 16 * step;
    source->span[c] = (chroma ? 224 : 219) * step;
  } else {
    source->span[c] = 256 * step - 1;
  }
  if (chroma)
    source->black[c] = 128 * step;
}

Samples
samples_open (const Picture *picture, gint input_bits)
{
  Samples source = { .picture = picture, .bits = picture->bits };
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
  source.has_alpha = picture_has_alpha (picture);
  for (gint c = 0; c < 3 + source.has_alpha; c++)
    set_levels (&source, c);
  return source;
}

gdouble
samples_raw (const Picture *picture, gint plane, gsize i, gint y)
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

static gint
mirror (gint i, gint count)
{
  return i < count ? ABS (i) : 2 * count - 2 - i;
}

/* Bilinear interpolation is the mean of the nearest sites of a colour. */
static gdouble
demosaic (const Samples *source, gchar colour, gint x, gint y)
{
  const Picture *picture = source->picture;
  const gdouble white = (gdouble) (1ULL << source->bits) - 1;
  const gint reach = picture->format[y % 2 * 2 + x % 2] == colour ? 0 : 1;
  gdouble sum = 0, count = 0;

  for (gint j = y - reach; j <= y + reach; j++) {
    for (gint i = x - reach; i <= x + reach; i++) {
      const gint u = mirror (i, picture->width),
                 v = mirror (j, picture->height);

      if (picture->format[v % 2 * 2 + u % 2] == colour) {
        sum += fmin (samples_raw (picture, 0, u, v), white);
        count++;
      }
    }
  }
  return sum / count;
}

/* In GStreamer's default layout these rows end inside their last pixel's
 * chroma, so that pixel has a luma but no colour. */
gboolean
samples_lack_last_chroma (const Picture *picture)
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
unpack_row (const Samples *source, gint y, Pixel *codes)
{
  const Picture *picture = source->picture;
  const gint width = width_to_unpack (picture);
  const gint wide =
      (gint) gst_video_format_get_info (picture->info->unpack_format)->bits;
  g_autofree guint16 *line = g_new0 (guint16, 4 * (width + 1));
  g_autofree guint8 *roomy = NULL;
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  /* GStreamer reads the chroma that is cut off, even past the frame's end. */
  if (samples_lack_last_chroma (picture))
    roomy =
        memcpy (g_malloc0 (picture->size + 1024), picture->data, picture->size);
  for (gint i = 0; i < picture->n_planes; i++)
    planes[i] = (roomy ? roomy : picture->data) + picture->offset[i];
  picture->info->unpack_func (picture->info,
      source->interlaced ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, line, planes,
      picture->stride, 0, y, width);

  for (gint c = 0; c < 3 + source->has_alpha; c++) {
    const gint shift = wide - depth_of (picture, c);
    const gint most = (1 << MAX (source->bits, 8)) - 1;

    for (gint x = 0; x < picture->width; x++) {
      const gint i = 4 * x + (1 + c) % 4;
      const gint code = wide > 8 ? line[i] : ((guint8 *) line)[i];

      codes[x][c] = MIN (code >> shift, most);
    }
  }
}

static void
read_codes (const Samples *source, gint y, Pixel *codes)
{
  const Picture *picture = source->picture;
  const gsize samples =
      picture->row_bytes[0] / picture->width / picture->sample_bytes;

  if (picture->info) {
    unpack_row (source, y, codes);
    return;
  }
  for (gint x = 0; x < picture->width; x++) {
    for (gint c = 0; c < (source->gray ? 1 : 3 + source->has_alpha); c++) {
      if (picture->is_bayer)
        codes[x][c] = demosaic (source, "rgb"[c], x, y);
      else if (!picture->is_float)
        codes[x][c] = fmin (samples_raw (picture, 0, x, y), source->span[0]);
      else if (picture->n_planes == 3)
        codes[x][c] = samples_raw (picture, c, x, y);
      else
        codes[x][c] = samples_raw (picture, 0, x * samples + c, y);
    }
  }
}

void
samples_read_row (const Samples *source, gint y, Pixel *pixels)
{
  read_codes (source, y, pixels);
  for (gint x = 0; x < source->picture->width; x++) {
    gdouble *pixel = pixels[x];

    for (gint c = 0; c < (source->gray ? 1 : 3); c++)
      pixel[c] = (pixel[c] - source->black[c]) / source->span[c];
    /* fmin () makes NaN opaque. */
    pixel[3] =
        source->has_alpha ? fmax (fmin (pixel[3] / source->span[3], 1), 0) : 1;
  }
}

void
samples_to_rgb (const Samples *source, Pixel pixel)
{
  const gdouble luma = pixel[0], cb = pixel[1], cr = pixel[2];
  gdouble kr, kb;

  gst_video_color_matrix_get_Kr_Kb (source->colorimetry.matrix, &kr, &kb);
  pixel[0] = luma + (2 - 2 * kr) * cr;
  pixel[2] = luma + (2 - 2 * kb) * cb;
  pixel[1] = (luma - kr * pixel[0] - kb * pixel[2]) / (1 - kr - kb);
}
