/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/metas.h"

#include <math.h>

gboolean
cgs_meta_is_kept (const GstMeta *meta)
{
  const gchar *const *tags = gst_meta_api_type_get_tags (meta->info->api);

  return !tags ||
      !(g_strv_contains (tags, GST_META_TAG_VIDEO_COLORSPACE_STR) ||
          g_strv_contains (tags, GST_META_TAG_MEMORY_STR) ||
          g_strv_contains (tags, "memory-reference"));
}

static gint
move_x (const CgsMove *move, gint64 x)
{
  return (gint) lround (CLAMP (
      (gdouble) (x - move->source.left) * move->out_width / move->source.width,
      G_MININT / 2, G_MAXINT / 2));
}

static gint
move_y (const CgsMove *move, gint64 y)
{
  return (gint) lround (CLAMP (
      (gdouble) (y - move->source.top) * move->out_height / move->source.height,
      G_MININT / 2, G_MAXINT / 2));
}

/* Moves a region and cuts it to the output. Returns whether any of it is left.
 */
static gboolean
move_region (
    const CgsMove *move, guint *x, guint *y, guint *width, guint *height)
{
  const CgsRectangle *source = &move->source;
  const gint64 left = MAX ((gint64) *x, source->left);
  const gint64 top = MAX ((gint64) *y, source->top);
  const gint64 right = MIN ((gint64) *x + *width, source->left + source->width);
  const gint64 bottom =
      MIN ((gint64) *y + *height, source->top + source->height);

  if (left >= right || top >= bottom)
    return FALSE;
  /* However small it becomes, it keeps a pixel. */
  *x = MIN (move_x (move, left), move->out_width - 1);
  *y = MIN (move_y (move, top), move->out_height - 1);
  *width = MAX (move_x (move, right) - (gint) *x, 1);
  *height = MAX (move_y (move, bottom) - (gint) *y, 1);
  return TRUE;
}

static void
move_overlay (const CgsMove *move, GstVideoOverlayCompositionMeta *meta)
{
  GstVideoOverlayComposition *moved =
      gst_video_overlay_composition_copy (meta->overlay);

  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (moved);
       i++) {
    GstVideoOverlayRectangle *part =
        gst_video_overlay_composition_get_rectangle (moved, i);
    guint width, height;
    gint x, y;

    gst_video_overlay_rectangle_get_render_rectangle (
        part, &x, &y, &width, &height);
    gst_video_overlay_rectangle_set_render_rectangle (part, move_x (move, x),
        move_y (move, y),
        MAX (move_x (move, (gint64) x + width) - move_x (move, x), 1),
        MAX (move_y (move, (gint64) y + height) - move_y (move, y), 1));
  }
  gst_video_overlay_composition_unref (meta->overlay);
  meta->overlay = moved;
}

/* A meta that depends on the size, and whose fields only its own code knows. */
static gboolean
is_foreign (const GstMeta *meta)
{
  const GType api = meta->info->api;

  return api != GST_VIDEO_META_API_TYPE &&
      api != GST_VIDEO_CROP_META_API_TYPE &&
      api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
      api != GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE &&
      gst_meta_api_type_has_tag (
          api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR));
}

static gboolean
move_or_remove (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  const CgsMove *move = data;
  const GType api = (*meta)->info->api;
  GstVideoRegionOfInterestMeta *region = (gpointer) *meta;
  GstVideoCropMeta *crop = (gpointer) *meta;
  gboolean kept = !is_foreign (*meta);

  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    kept = move_region (move, &region->x, &region->y, &region->w, &region->h);
  } else if (api == GST_VIDEO_CROP_META_API_TYPE) {
    kept = !move->uses_crop_meta &&
        move_region (move, &crop->x, &crop->y, &crop->width, &crop->height);
  } else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    move_overlay (move, (gpointer) *meta);
  }
  if (!kept)
    *meta = NULL;
  return TRUE;
}

/* Asks a foreign meta to move itself. One that cannot is left out, as videocrop
 * and videoscale leave it out. */
static void
move_foreign (
    GstBuffer *output, GstBuffer *input, GstMeta *meta, const CgsMove *move)
{
  const GstMetaTransformFunction transform = meta->info->transform_func;
  GstVideoInfo from, to;
  GstVideoMetaTransform scale = { &from, &to };

  gst_video_info_set_format (
      &from, GST_VIDEO_FORMAT_GRAY8, move->in_width, move->in_height);
  gst_video_info_set_format (
      &to, GST_VIDEO_FORMAT_GRAY8, move->out_width, move->out_height);
#if GST_CHECK_VERSION(1, 28, 0)
  {
    const GstVideoRectangle source = { move->source.left, move->source.top,
      move->source.width, move->source.height };
    const GstVideoRectangle target = { 0, 0, move->out_width,
      move->out_height };
    GstVideoMetaTransformMatrix matrix;

    gst_video_meta_transform_matrix_init (
        &matrix, &from, &source, &to, &target);
    if (transform (output, meta, input,
            gst_video_meta_transform_matrix_get_quark (), &matrix))
      return;
  }
#endif
  if (move->source.width == move->in_width &&
      move->source.height == move->in_height)
    transform (output, meta, input, gst_video_meta_transform_scale_get_quark (),
        &scale);
}

void
cgs_metas_move (GstBuffer *output, GstBuffer *input, const CgsMove *move)
{
  gpointer state = NULL;

  gst_buffer_foreach_meta (output, move_or_remove, (gpointer) move);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (input, &state));) {
    if (is_foreign (meta) && cgs_meta_is_kept (meta) &&
        meta->info->transform_func)
      move_foreign (output, input, meta, move);
  }
}

/* Events come on any thread, so this reads the pad and not the stream. */
static gboolean
parse_pad (CgsVideo *video, GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && cgs_video_parse (video, caps);
}

GstEvent *
cgs_navigation_move_back (
    GstEvent *event, GstBaseTransform *element, const CgsGeometry *geometry)
{
  const GstStructure *s = gst_event_get_structure (event);
  CgsRectangle crop;
  CgsVideo in, out;
  gdouble x, y;

  if (!s || !gst_structure_get_double (s, "pointer_x", &x) ||
      !gst_structure_get_double (s, "pointer_y", &y) ||
      !parse_pad (&in, element->sinkpad) || !parse_pad (&out, element->srcpad))
    return event;
  crop = cgs_geometry_crop (geometry, &in);
  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, crop.left + x * ((gdouble) crop.width / out.width),
      "pointer_y", G_TYPE_DOUBLE,
      crop.top + y * ((gdouble) crop.height / out.height), NULL);
  return event;
}
