/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <stdlib.h>

static void
describe_known (Picture *self)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, self->caps))
    g_error ("GStreamer cannot describe this %s frame", self->format);
  self->info = info.finfo;
  self->height = (gint) GST_VIDEO_INFO_FIELD_HEIGHT (&info);
  self->bits = (gint) GST_VIDEO_INFO_COMP_DEPTH (&info, 0);
  self->sample_bytes = self->bits > 8 ? 2 : 1;
  self->n_planes = (gint) GST_VIDEO_INFO_N_PLANES (&info);
  self->size = info.size;

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const guint plane = GST_VIDEO_INFO_COMP_PLANE (&info, c);
    const gint bytes = GST_VIDEO_INFO_COMP_WIDTH (&info, c) *
        GST_VIDEO_INFO_COMP_PSTRIDE (&info, c);

    self->offset[plane] = info.offset[plane];
    self->stride[plane] = info.stride[plane];
    self->row_bytes[plane] = MAX (self->row_bytes[plane], bytes);
    self->rows[plane] =
        GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (info.finfo, c, self->height);
    if (GST_VIDEO_INFO_IS_INTERLACED (&info) && info.finfo->h_sub[c])
      self->rows[plane] = GST_ROUND_UP_2 (self->rows[plane]);
    /* GStreamer unpacks that last row of P010 without allocating it. */
    self->size = MAX (self->size,
        info.offset[plane] + (gsize) info.stride[plane] * self->rows[plane]);
  }
}

static void
describe_other (Picture *self)
{
  gint samples = 1, stride;

  if (self->is_bayer) {
    self->bits =
        self->format[4] ? (gint) strtol (self->format + 4, NULL, 10) : 8;
    self->sample_bytes = self->bits > 8 ? 2 : 1;
    stride = GST_ROUND_UP_4 (self->width) * self->sample_bytes;
  } else {
    if (g_str_has_prefix (self->format, "RGB_"))
      samples = 3;
    else if (g_str_has_prefix (self->format, "RGBA_"))
      samples = 4;
    self->sample_bytes = 4;
    stride = self->width * samples * 4;
  }
  self->n_planes = g_str_has_prefix (self->format, "RGBP_") ? 3 : 1;
  for (gint i = 0; i < self->n_planes; i++) {
    self->offset[i] = self->size;
    self->stride[i] = stride;
    self->row_bytes[i] = self->width * samples * self->sample_bytes;
    self->rows[i] = self->height;
    self->size += (gsize) stride * self->height;
  }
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
  self->is_float = g_str_has_suffix (self->format, "_F32LE");
  if (self->is_bayer || self->is_float)
    describe_other (self);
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

Picture *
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
  if ((picture->is_bayer && picture->bits > 8) ||
      g_str_equal (picture->format, "I420_10LE"))
    return ((1U << picture->bits) - 1) * 0x0001000100010001U;
  return G_MAXUINT64;
}

static guint64
next_bytes (guint64 *state, gboolean floats)
{
  guint64 bits;

  *state = *state * 6364136223846793005U + 1442695040888963407U;
  bits = *state ^ *state >> 32;
  if (floats) {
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
        const guint64 bytes = next_bytes (&seed, picture->is_float) & mask;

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
