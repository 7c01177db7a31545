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
nearest (gdouble position)
{
  return (gint) lround (CLAMP (position, G_MININT / 2, G_MAXINT / 2));
}

/* Moves the rectangle between two corners. However small it becomes, it keeps a
 * pixel. */
static CgsRectangle
move_rectangle (const CgsTransform *transform, gint64 left, gint64 top,
    gint64 right, gint64 bottom)
{
  gdouble x[] = { (gdouble) left, (gdouble) right };
  gdouble y[] = { (gdouble) top, (gdouble) bottom };

  cgs_transform_point (transform, &x[0], &y[0]);
  cgs_transform_point (transform, &x[1], &y[1]);
  return (CgsRectangle){ nearest (MIN (x[0], x[1])), nearest (MIN (y[0], y[1])),
    MAX (ABS (nearest (x[1]) - nearest (x[0])), 1),
    MAX (ABS (nearest (y[1]) - nearest (y[0])), 1) };
}

/* Clips a region to the crop and moves it. Returns whether any is left.
 */
static gboolean
move_region (const CgsTransform *transform, guint *x, guint *y, guint *width,
    guint *height)
{
  const CgsRectangle *source = &transform->source,
                     *to = &transform->destination;
  const gint64 left = MAX ((gint64) *x, source->left);
  const gint64 top = MAX ((gint64) *y, source->top);
  const gint64 right = MIN ((gint64) *x + *width, source->left + source->width);
  const gint64 bottom =
      MIN ((gint64) *y + *height, source->top + source->height);
  const CgsRectangle moved =
      move_rectangle (transform, left, top, right, bottom);

  *x = MIN (moved.left, to->left + to->width - 1);
  *y = MIN (moved.top, to->top + to->height - 1);
  *width = moved.width;
  *height = moved.height;
  return left < right && top < bottom;
}

/* An overlay is a part of the picture, so its pixels turn too. */
static GstVideoOverlayRectangle *
turn_overlay_part (const CgsTransform *transform,
    GstVideoOverlayRectangle *part, CgsRectangle place)
{
  const GstVideoOverlayFormatFlags flags =
      gst_video_overlay_rectangle_get_flags (part);
  GstBuffer *pixels =
      gst_video_overlay_rectangle_get_pixels_unscaled_argb (part, flags);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (pixels);
  const CgsSize from = { (gint) meta->width, (gint) meta->height };
  const CgsSize to = cgs_size_turned (from, transform->orientation);
  const CgsTransform turn = { from, to, { 0, 0, from.width, from.height },
    transform->orientation, { 0, 0, to.width, to.height } };
  guint32 *turned = g_new0 (guint32, (gsize) to.width * to.height);
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped (turned, sizeof (*turned) * to.width * to.height);
  GstVideoOverlayRectangle *result;
  g_autofree gpointer source = NULL;
  gsize size;

  gst_buffer_extract_dup (pixels, meta->offset[0], -1, &source, &size);
  for (gint y = 0; y < to.height; y++) {
    for (gint x = 0; x < to.width; x++) {
      gdouble across = x + 0.5, down = y + 0.5;

      cgs_transform_point_back (&turn, &across, &down);
      memcpy (turned++,
          (guint8 *) source + (gsize) down * meta->stride[0] +
              (gsize) across * sizeof (*turned),
          sizeof (*turned));
    }
  }
  gst_buffer_add_video_meta (
      buffer, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, to.width, to.height);
  result = gst_video_overlay_rectangle_new_raw (
      buffer, place.left, place.top, place.width, place.height, flags);
  gst_video_overlay_rectangle_set_global_alpha (
      result, gst_video_overlay_rectangle_get_global_alpha (part));
  return result;
}

static void
move_overlay (
    const CgsTransform *transform, GstVideoOverlayCompositionMeta *meta)
{
  GstVideoOverlayComposition *moved = gst_video_overlay_composition_new (NULL);

  for (guint i = 0;
       i < gst_video_overlay_composition_n_rectangles (meta->overlay); i++) {
    GstVideoOverlayRectangle *part =
        gst_video_overlay_composition_get_rectangle (meta->overlay, i);
    CgsRectangle place;
    guint width, height;
    gint x, y;

    gst_video_overlay_rectangle_get_render_rectangle (
        part, &x, &y, &width, &height);
    place = move_rectangle (
        transform, x, y, (gint64) x + width, (gint64) y + height);
    part = cgs_orientation_turns (transform->orientation)
        ? turn_overlay_part (transform, part, place)
        : gst_video_overlay_rectangle_copy (part);
    gst_video_overlay_rectangle_set_render_rectangle (
        part, place.left, place.top, place.width, place.height);
    gst_video_overlay_composition_add_rectangle (moved, part);
    gst_video_overlay_rectangle_unref (part);
  }
  gst_video_overlay_composition_unref (meta->overlay);
  meta->overlay = moved;
}

static gboolean
has_tag (GType api, const gchar *tag)
{
  return gst_meta_api_type_has_tag (api, g_quark_from_static_string (tag));
}

/* Whether @meta depends on what the transform changes, and is of a type whose
 * fields we do not know. */
static gboolean
is_foreign (const GstMeta *meta, const CgsTransform *transform)
{
  const GType api = meta->info->api;

  return api != GST_VIDEO_META_API_TYPE &&
      api != GST_VIDEO_CROP_META_API_TYPE &&
      api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
      api != GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE &&
      (has_tag (api, GST_META_TAG_VIDEO_SIZE_STR) ||
          (has_tag (api, GST_META_TAG_VIDEO_ORIENTATION_STR) &&
              cgs_orientation_turns (transform->orientation)));
}

static gboolean
move_or_remove (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  const CgsTransform *transform = data;
  const GType api = (*meta)->info->api;
  GstVideoRegionOfInterestMeta *region = (gpointer) *meta;
  GstVideoCropMeta *crop = (gpointer) *meta;
  gboolean kept = !is_foreign (*meta, transform);

  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    kept =
        move_region (transform, &region->x, &region->y, &region->w, &region->h);
  } else if (api == GST_VIDEO_CROP_META_API_TYPE) {
    kept = move_region (
        transform, &crop->x, &crop->y, &crop->width, &crop->height);
  } else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    move_overlay (transform, (gpointer) *meta);
  }
  if (!kept)
    *meta = NULL;
  return TRUE;
}

#if GST_CHECK_VERSION(1, 28, 0)
/* The matrix takes a point from the source's corner to the destination's. Three
 * corners of the source show what it is. */
static void
set_matrix (GstVideoMetaTransformMatrix *matrix, const CgsTransform *transform)
{
  const CgsRectangle *from = &transform->source;
  gdouble x[] = { from->left + from->width, from->left, from->left };
  gdouble y[] = { from->top, from->top + from->height, from->top };

  for (gint i = 0; i < 3; i++)
    cgs_transform_point (transform, &x[i], &y[i]);
  for (gint i = 0; i < 2; i++) {
    matrix->matrix[0][i] =
        (gfloat) ((x[i] - x[2]) / (i ? from->height : from->width));
    matrix->matrix[1][i] =
        (gfloat) ((y[i] - y[2]) / (i ? from->height : from->width));
  }
  matrix->matrix[0][2] = (gfloat) (x[2] - transform->destination.left);
  matrix->matrix[1][2] = (gfloat) (y[2] - transform->destination.top);
}
#endif

/* Asks a foreign meta to move itself. One that cannot is left out, as videocrop
 * and videoscale leave it out. */
static void
move_foreign (GstBuffer *output, GstBuffer *input, GstMeta *meta,
    const CgsTransform *transform)
{
  const GstMetaTransformFunction move = meta->info->transform_func;
  const CgsRectangle *source = &transform->source;
  GstVideoInfo from, to;
  GstVideoMetaTransform scale = { &from, &to };

  gst_video_info_set_format (
      &from, GST_VIDEO_FORMAT_GRAY8, transform->in.width, transform->in.height);
  gst_video_info_set_format (
      &to, GST_VIDEO_FORMAT_GRAY8, transform->out.width, transform->out.height);
#if GST_CHECK_VERSION(1, 28, 0)
  {
    const CgsRectangle *target = &transform->destination;
    GstVideoMetaTransformMatrix matrix;

    gst_video_meta_transform_matrix_init (&matrix, &from,
        &(GstVideoRectangle){
            source->left, source->top, source->width, source->height },
        &to,
        &(GstVideoRectangle){
            target->left, target->top, target->width, target->height });
    set_matrix (&matrix, transform);
    if (move (output, meta, input, gst_video_meta_transform_matrix_get_quark (),
            &matrix))
      return;
  }
#endif
  if (source->width == from.width && source->height == from.height &&
      transform->destination.width == to.width &&
      transform->destination.height == to.height &&
      !cgs_orientation_turns (transform->orientation))
    move (output, meta, input, gst_video_meta_transform_scale_get_quark (),
        &scale);
}

void
cgs_metas_move (GstBuffer *output, GstBuffer *input,
    const CgsTransform *transform, gboolean was_applied)
{
  gpointer state = NULL;
  GstMeta *meta;

  while (was_applied &&
      (meta = gst_buffer_get_meta (output, GST_VIDEO_CROP_META_API_TYPE)))
    gst_buffer_remove_meta (output, meta);
  gst_buffer_foreach_meta (output, move_or_remove, (gpointer) transform);
  while ((meta = gst_buffer_iterate_meta (input, &state))) {
    if (is_foreign (meta, transform) && cgs_meta_is_kept (meta) &&
        meta->info->transform_func)
      move_foreign (output, input, meta, transform);
  }
}

void
cgs_metas_swap_fields (GstBuffer *output, const CgsVideo *in)
{
  if (GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_TFF) ||
      in->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST)
    GST_BUFFER_FLAG_UNSET (output, GST_VIDEO_BUFFER_FLAG_TFF);
  else
    GST_BUFFER_FLAG_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);
}

/* Events come on any thread, so this reads the pad and not the converter. */
static gboolean
parse_pad (CgsVideo *video, GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && cgs_video_parse (video, caps);
}

GstEvent *
cgs_navigation_move_back (
    GstEvent *event, GstBaseTransform *element, const CgsView *view)
{
  const GstStructure *s = gst_event_get_structure (event);
  CgsTransform transform;
  CgsVideo in, out;
  gdouble x, y;

  if (!s || !gst_structure_get_double (s, "pointer_x", &x) ||
      !gst_structure_get_double (s, "pointer_y", &y) ||
      !parse_pad (&in, element->sinkpad) || !parse_pad (&out, element->srcpad))
    return event;
  transform =
      cgs_transform_new (view, cgs_video_info (&in), cgs_video_info (&out));
  cgs_transform_point_back (&transform, &x, &y);
  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "pointer_x",
      G_TYPE_DOUBLE, x, "pointer_y", G_TYPE_DOUBLE, y, NULL);
  return event;
}
