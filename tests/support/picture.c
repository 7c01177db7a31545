/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include "half.h"

#include <stdlib.h>

/* Before 1.22, the tiles of all planes have one size. */
#ifndef GST_VIDEO_FORMAT_INFO_TILE_SIZE
#define GST_VIDEO_FORMAT_INFO_TILE_SIZE(info, plane) \
  (1 << ((info)->tile_ws + (info)->tile_hs))
#endif

#define PALETTE_BYTES 1024

static gboolean
has_rows (const Picture *self, gint plane)
{
  return !self->info ||
      !(GST_VIDEO_FORMAT_INFO_IS_TILED (self->info) ||
          (GST_VIDEO_FORMAT_INFO_HAS_PALETTE (self->info) && plane == 1));
}

static void
describe_plane (Picture *self, const GstVideoInfo *info, gint plane)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gint stride = info->stride[plane];

  self->offset[plane] = info->offset[plane];
  self->stride[plane] = stride;
  if (!has_rows (self, plane)) {
    self->rows[plane] = 1;
    self->row_bytes[plane] = GST_VIDEO_FORMAT_INFO_IS_TILED (format)
        ? GST_VIDEO_TILE_X_TILES (stride) * GST_VIDEO_TILE_Y_TILES (stride) *
            (gint) GST_VIDEO_FORMAT_INFO_TILE_SIZE (format, plane)
        : PALETTE_BYTES;
    return;
  }

  self->rows[plane] = self->height;
  for (guint c = 0; c < format->n_components; c++) {
    if (format->plane[c] != (guint) plane)
      continue;
    self->row_bytes[plane] = MAX (self->row_bytes[plane],
        GST_VIDEO_INFO_COMP_WIDTH (info, c) * format->pixel_stride[c]);
    self->rows[plane] =
        GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, c, self->height);
    if (GST_VIDEO_INFO_IS_INTERLACED (info) && format->h_sub[c])
      self->rows[plane] = GST_ROUND_UP_2 (self->rows[plane]);
  }
  /* Pixels of a complex format have no size. A row of v210 is blocks of six,
   * and any other is the default one. */
  if (format->format == GST_VIDEO_FORMAT_v210)
    self->row_bytes[plane] = (self->width + 5) / 6 * 16;
  if (self->row_bytes[plane] == 0)
    self->row_bytes[plane] = stride;
  /* GStreamer unpacks that last row of P010 without allocating it. */
  self->size = MAX (
      self->size, info->offset[plane] + (gsize) stride * self->rows[plane]);
}

static void
describe_known (Picture *self)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, self->caps))
    g_error ("GStreamer cannot describe this %s frame", self->format);
  self->info = info.finfo;
  self->height = (gint) GST_VIDEO_INFO_FIELD_HEIGHT (&info);
  self->bits = MIN ((gint) GST_VIDEO_INFO_COMP_DEPTH (&info, 0), 16);
  self->sample_bytes = self->bits > 8 ? 2 : 1;
  self->n_planes = (gint) GST_VIDEO_INFO_N_PLANES (&info);
  self->size = info.size;
  for (gint i = 0; i < self->n_planes; i++)
    describe_plane (self, &info, i);
}

static void
stack_planes (Picture *self, gint n_planes, gint row_bytes, gint stride)
{
  self->n_planes = n_planes;
  self->size = 0;
  for (gint i = 0; i < n_planes; i++) {
    self->offset[i] = self->size;
    self->stride[i] = stride;
    self->row_bytes[i] = row_bytes;
    self->rows[i] = self->height;
    self->size += (gsize) stride * self->height;
  }
}

static void
describe_float (Picture *self)
{
  gint row_bytes;

  self->sample_bytes = strstr (self->format, "F16") ? 2 : 4;
  row_bytes = self->width * self->sample_bytes;
  if (g_str_has_prefix (self->format, "RGB_"))
    row_bytes *= 3;
  else if (g_str_has_prefix (self->format, "RGBA_"))
    row_bytes *= 4;
  stack_planes (self, g_str_has_prefix (self->format, "RGBP_") ? 3 : 1,
      row_bytes, GST_ROUND_UP_4 (row_bytes));
}

static void
describe_packed (Picture *self, Packing packing, gint bits)
{
  const gint row_bytes = packing_row_bytes (packing, bits, self->width);

  self->info = NULL;
  self->packing = packing;
  self->bits = bits;
  stack_planes (self, 1, row_bytes, row_bytes);
}

/* Four letters, a depth, and then a byte order or one of tcamsrc's packings. */
static void
describe_camera (Picture *self)
{
  gchar *suffix;
  const gint bits = (gint) strtol (self->format + 4, &suffix, 10);

  self->bits = bits ? bits : 8;
  self->sample_bytes = bits ? 2 : 1;
  if (g_str_equal (suffix, "m"))
    describe_packed (self, PACKING_MIPI, bits);
  else if (g_str_equal (suffix, "sp"))
    describe_packed (self, PACKING_PFNC, bits);
  else if (g_str_equal (suffix, "p"))
    describe_packed (self, PACKING_GIGE, bits);
  else
    stack_planes (self, 1, self->width * self->sample_bytes,
        self->is_bayer ? GST_ROUND_UP_4 (self->width) * self->sample_bytes
                       : GST_ROUND_UP_4 (self->width * self->sample_bytes));
}

static Picture *
describe (GstCaps *caps)
{
  Picture *self = g_new0 (Picture, 1);
  const GstStructure *s = gst_caps_get_structure (caps, 0);

  self->caps = gst_caps_ref (caps);
  self->format = gst_structure_get_string (s, "format");
  gst_structure_get_int (s, "width", &self->width);
  gst_structure_get_int (s, "height", &self->height);
  self->is_bayer = gst_structure_has_name (s, "video/x-bayer");
  self->is_float = g_str_has_suffix (self->format, "_F32LE") ||
      g_str_has_suffix (self->format, "_F16LE");
  self->big_endian = strstr (self->format, "BE") || strstr (self->format, "be");
  if (self->is_float)
    describe_float (self);
  else if (gst_video_format_from_string (self->format) ==
      GST_VIDEO_FORMAT_UNKNOWN)
    describe_camera (self);
  else
    describe_known (self);
  return self;
}

static void
allocate (Picture *self)
{
  g_free (self->data);
  self->data = memset (g_malloc (self->size), PICTURE_POISON, self->size);
}

static Picture *
picture_new_for_caps (GstCaps *caps)
{
  Picture *self = describe (caps);

  allocate (self);
  return self;
}

Picture *
picture_new (const gchar *format, gint width, gint height, const gchar *fields)
{
  const gboolean bayer = strspn (format, "rgb") == 4;
  const gboolean alternate = fields && strstr (fields, "alternate");
  g_autofree gchar *text = g_strdup_printf (
      "video/x-%s%s, format=%s, width=%d, height=%d, framerate=30/1%s%s",
      bayer ? "bayer" : "raw", alternate ? "(format:Interlaced)" : "", format,
      width, height, fields ? ", " : "", fields ? fields : "");
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  return picture_new_for_caps (caps);
}

Picture *
picture_new_random (
    const gchar *format, gint width, gint height, const gchar *fields)
{
  Picture *picture = picture_new (format, width, height, fields);

  picture_randomise (picture, width);
  return picture;
}

Picture *
picture_new_packed (
    const gchar *format, gint width, gint height, Packing packing, gint bits)
{
  Picture *self = picture_new (format, width, height, NULL);

  describe_packed (self, packing, bits);
  allocate (self);
  return self;
}

Picture *
picture_new_from_buffer (GstCaps *caps, GstBuffer *buffer, gint pitch)
{
  Picture *self = describe (caps);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer),
      (gpointer *) &self->data, &self->size);
  self->needs_meta = meta != NULL;
  for (gint i = 0; meta && i < self->n_planes; i++) {
    self->offset[i] = meta->offset[i];
    self->stride[i] = meta->stride[i];
  }
  /* P010 and CUDA memory have no spare chroma row for the second field. */
  if (pitch || g_str_equal (self->format, "P010_10LE"))
    self->rows[1] = self->rows[2] = (self->height + 1) / 2;
  if (!meta && pitch)
    self->stride[0] = pitch;
  return self;
}

void
picture_free (Picture *picture)
{
  gst_caps_unref (picture->caps);
  g_free (picture->data);
  g_free (picture);
}

void
picture_lay_out (Picture *picture, gint lead, gint padding, gboolean flip)
{
  picture->size = 0;
  for (gint i = 0; i < picture->n_planes; i++) {
    const gint stride = picture->row_bytes[i] + padding;
    const gsize reach = (gsize) stride * (picture->rows[i] - 1);

    if (has_rows (picture, i))
      picture->stride[i] = flip ? -stride : stride;
    picture->offset[i] = picture->size + lead + (flip ? reach : 0);
    picture->size += lead + reach + picture->row_bytes[i];
  }
  picture->needs_meta = TRUE;
  allocate (picture);
}

guint8 *
picture_row (const Picture *picture, gint plane, gint y)
{
  return picture->data + picture->offset[plane] +
      (gssize) y * picture->stride[plane];
}

/* The bits that a valid sample may have set, for four samples. */
static guint64
sample_mask (const Picture *picture)
{
  const GstVideoFormatInfo *info = picture->info;
  const guint16 mask = (1U << picture->bits) - 1;

  if (picture->is_float || picture->packing || picture->bits <= 8 ||
      (info && (info->pixel_stride[0] != 2 || info->shift[0] != 0)))
    return G_MAXUINT64;
  return (picture->big_endian ? GUINT16_TO_BE (mask) : GUINT16_TO_LE (mask)) *
      0x0001000100010001U;
}

static guint64
next_bytes (guint64 *state, const Picture *picture)
{
  guint64 bits;

  *state = *state * 6364136223846793005U + 1442695040888963407U;
  bits = *state ^ *state >> 32;
  if (picture->is_float && picture->sample_bytes == 2) {
    guint16 halves[4];

    for (gint i = 0; i < 4; i++)
      halves[i] = half_nearest ((guint16) (bits >> 16 * i) * 0x1p-16);
    memcpy (&bits, halves, sizeof (bits));
  } else if (picture->is_float) {
    const gfloat pair[] = { (gfloat) (gint) (bits >> 40) * 0x1p-24F,
      (gfloat) (gint) (bits & 0xffffff) * 0x1p-24F };

    memcpy (&bits, pair, sizeof (bits));
  }
  return bits;
}

void
picture_randomise (Picture *picture, guint64 seed)
{
  const guint64 mask = sample_mask (picture);

  for (gint i = 0; i < picture->n_planes; i++) {
    for (gint y = 0; y < picture->rows[i]; y++) {
      guint8 *row = picture_row (picture, i, y);

      for (gint left = picture->row_bytes[i]; left > 0; left -= 8, row += 8) {
        const guint64 bytes = next_bytes (&seed, picture) & mask;

        if (left >= 8)
          memcpy (row, &bytes, 8);
        else
          memcpy (row, &bytes, left);
      }
    }
  }
}

void
picture_fill (Picture *picture, gint plane, gconstpointer pattern, gsize length)
{
  for (gint y = 0; y < picture->rows[plane]; y++) {
    guint8 *row = picture_row (picture, plane, y);

    for (gint i = 0; i < picture->row_bytes[plane]; i++)
      row[i] = ((const guint8 *) pattern)[i % length];
  }
}

gboolean
picture_has_alpha (const Picture *picture)
{
  static const gchar *const padded[] = { "VUYA", "Y410", "Y412_LE", "Y412_BE",
    "Y416_LE", "Y416_BE", "RGB10A2_LE", "BGR10A2_LE", NULL };

  if (!picture->info)
    return g_str_has_prefix (picture->format, "RGBA_");
  return GST_VIDEO_FORMAT_INFO_HAS_ALPHA (picture->info) &&
      !g_strv_contains (padded, picture->format);
}

void
picture_make_opaque (Picture *picture)
{
  const GstVideoFormatInfo *info = picture->info;
  const gint bytes = picture->sample_bytes;
  gint plane = 0, first = 3 * bytes, step = 4 * bytes;
  guint32 one = bytes == 4 ? 0x3f800000 : 0x3c00;

  if (info && GST_VIDEO_FORMAT_INFO_HAS_PALETTE (info)) {
    plane = 1;
    one = 255;
  } else if (info) {
    plane = (gint) info->plane[3];
    first = (gint) info->poffset[3];
    step = info->pixel_stride[3];
    one = ((1U << info->depth[3]) - 1) << info->shift[3];
  }
  for (gint y = 0; y < picture->rows[plane]; y++) {
    guint8 *row = picture_row (picture, plane, y);

    for (gint i = first; i < picture->row_bytes[plane]; i += step) {
      for (gint b = 0; b < bytes; b++)
        row[i + b] = one >> 8 * (picture->big_endian ? bytes - 1 - b : b);
    }
  }
}

gboolean
picture_equal (const Picture *a, const Picture *b)
{
  if (!g_str_equal (a->format, b->format) || a->width != b->width ||
      a->height != b->height)
    return FALSE;
  for (gint i = 0; i < a->n_planes; i++) {
    for (gint y = 0; y < a->rows[i]; y++) {
      if (memcmp (picture_row (a, i, y), picture_row (b, i, y),
              a->row_bytes[i]) != 0)
        return FALSE;
    }
  }
  return TRUE;
}

void
picture_add_meta (const Picture *picture, GstBuffer *buffer)
{
  Picture copy = *picture;

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      gst_video_format_from_string (copy.format), copy.width, copy.height,
      copy.n_planes, copy.offset, copy.stride);
}

GstBuffer *
picture_wrap (const Picture *picture)
{
  GstBuffer *buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
      picture->data, picture->size, 0, picture->size, NULL, NULL);

  if (picture->needs_meta)
    picture_add_meta (picture, buffer);
  return buffer;
}
