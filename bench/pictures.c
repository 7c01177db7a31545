/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

/* The reference takes its percentiles from other pixels, which moves a level of
 * random GRAY8 by up to this much. */
#define SAMPLING_SLACK 4

void
bench_init (void)
{
  g_autoptr (GError) error = NULL;
  GstPlugin *plugin;

  gst_init (NULL, NULL);
  plugin = gst_plugin_load_file (PLUGIN_FILE, &error);
  if (!plugin)
    g_error ("%s", error->message);
  gst_object_unref (plugin);
}

gboolean
bench_has_element (const gchar *name)
{
  return gst_registry_check_feature_version (
      gst_registry_get (), name, 0, 0, 0);
}

guint8 *
bench_picture_data (const Picture *picture)
{
  return picture->data;
}

gsize
bench_picture_size (const Picture *picture)
{
  return picture->size;
}

guint8 *
bench_picture_plane (const Picture *picture, gint plane, gint *stride)
{
  *stride = picture->stride[plane];
  return plane < picture->n_planes ? picture_row (picture, plane, 0) : NULL;
}

Picture *
bench_picture_stack (const Picture *strip, gint count, guint8 *data)
{
  Picture *stack = g_new (Picture, 1);

  *stack = *strip;
  stack->data = data;
  stack->size *= count;
  stack->height *= count;
  stack->caps = gst_caps_copy (strip->caps);
  gst_caps_set_simple (stack->caps, "height", G_TYPE_INT, stack->height, NULL);
  stack->format = gst_structure_get_string (
      gst_caps_get_structure (stack->caps, 0), "format");
  for (gint i = 0; i < strip->n_planes; i++) {
    const gsize bytes = (gsize) strip->rows[i] * strip->stride[i];

    stack->offset[i] *= count;
    stack->rows[i] *= count;
    for (gint n = 0; n < count; n++)
      memcpy (data + stack->offset[i] + n * bytes, picture_row (strip, i, 0),
          bytes);
  }
  return stack;
}

void
bench_picture_unstack (Picture *stack)
{
  stack->data = NULL;
  picture_free (stack);
}

gsize
bench_picture_bytes_read (
    const Picture *picture, gboolean own_luma, gboolean alpha)
{
  const GstVideoFormatInfo *info = picture->info;
  gsize bytes = 0;

  for (gint i = 0; i < picture->n_planes; i++) {
    const gboolean is_alpha =
        info && info->n_components == 4 && info->plane[3] == (guint) i;
    const gboolean is_chroma = info && GST_VIDEO_FORMAT_INFO_IS_YUV (info);

    if (i == 0 || (is_alpha ? alpha : !(is_chroma && own_luma)))
      bytes += (gsize) picture->rows[i] * picture->row_bytes[i];
  }
  return bytes;
}

const gchar *
bench_format_name (guint n)
{
  guint count;
  const GstVideoFormat *formats = gst_video_formats_raw (&count);

  return n < count ? gst_video_format_to_string (formats[n]) : NULL;
}

gchar *
bench_compare (const Picture *in, const Picture *out,
    const BenchSettings *settings, gdouble slack, gboolean resizes)
{
  const Recipe recipe = { .weights = settings->weights,
    .background = settings->background,
    .direction = settings->direction,
    .left = settings->crop_left,
    .right = settings->crop_right,
    .stretches = !settings->add_borders,
    .auto_contrast = settings->auto_contrast,
    .row_step = out->height / 30 | 1,
    .slack = slack + (settings->auto_contrast ? SAMPLING_SLACK : 0),
    .resizes = resizes };

  return reference_compare (in, out, &recipe);
}
