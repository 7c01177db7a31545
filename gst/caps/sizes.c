/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/sizes.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"
#define ORDER "field-order"
#define TOP_FIRST "top-field-first"
#define BOTTOM_FIRST "bottom-field-first"

/* A crop that leaves nothing is taken to leave one pixel, so that negotiation
 * gets as far as the error that names it. */
static gint
shift_size (gint size, gint64 change)
{
  return size == G_MAXINT ? size : (gint) CLAMP (size + change, 1, G_MAXINT);
}

/* Adds to the list @sizes what the other pad can have for @low to @high here.
 */
static void
add_sizes (GValue *sizes, gint low, gint high, gint64 cropped, gboolean resizes,
    GstPadDirection direction)
{
  GValue value = G_VALUE_INIT;

  if (direction == GST_PAD_SINK) {
    low = resizes ? 1 : shift_size (low, -cropped);
    high = shift_size (high, -cropped);
  } else {
    low = low <= 1 ? 1 : shift_size (low, cropped);
    high = resizes ? G_MAXINT : shift_size (high, cropped);
  }
  if (low < high)
    gst_value_set_int_range (
        g_value_init (&value, GST_TYPE_INT_RANGE), low, high);
  else
    g_value_set_int (g_value_init (&value, G_TYPE_INT), low);
  gst_value_list_append_and_take_value (sizes, &value);
}

static void
transform_side (GstStructure *s, const gchar *field, gint64 cropped,
    gboolean resizes, GstPadDirection direction)
{
  const GValue *old = gst_structure_get_value (s, field);
  const gboolean is_list = old && GST_VALUE_HOLDS_LIST (old);
  g_auto (GValue) sizes = G_VALUE_INIT;

  if (!old || (cropped == 0 && !resizes))
    return;
  g_value_init (&sizes, GST_TYPE_LIST);
  for (guint i = 0; i < (is_list ? gst_value_list_get_size (old) : 1); i++) {
    const GValue *one = is_list ? gst_value_list_get_value (old, i) : old;

    if (G_VALUE_HOLDS_INT (one)) {
      add_sizes (&sizes, g_value_get_int (one), g_value_get_int (one), cropped,
          resizes, direction);
    } else if (GST_VALUE_HOLDS_INT_RANGE (one)) {
      add_sizes (&sizes, gst_value_get_int_range_min (one),
          gst_value_get_int_range_max (one), cropped, resizes, direction);
    }
  }
  if (gst_value_list_get_size (&sizes) > 0) {
    gst_structure_set_value (s, field,
        gst_value_list_get_size (&sizes) == 1
            ? gst_value_list_get_value (&sizes, 0)
            : &sizes);
  }
}

static void
swap_field_order (GstStructure *s)
{
  const gchar *order = gst_structure_get_string (s, ORDER);

  if (g_strcmp0 (order, TOP_FIRST) == 0)
    gst_structure_set (s, ORDER, G_TYPE_STRING, BOTTOM_FIRST, NULL);
  else if (g_strcmp0 (order, BOTTOM_FIRST) == 0)
    gst_structure_set (s, ORDER, G_TYPE_STRING, TOP_FIRST, NULL);
}

static void
move_field (GstStructure *to, const gchar *name, const GstStructure *from,
    const gchar *old_name)
{
  if (gst_structure_has_field (from, old_name))
    gst_structure_set_value (
        to, name, gst_structure_get_value (from, old_name));
}

static void
transpose (GstStructure *s)
{
  g_autoptr (GstStructure) old = gst_structure_copy (s);
  gint n, d;

  gst_structure_remove_fields (s, "width", "height", PAR, NULL);
  move_field (s, "width", old, "height");
  move_field (s, "height", old, "width");
  if (gst_structure_get_fraction (old, PAR, &n, &d) && n > 0)
    gst_structure_set (s, PAR, GST_TYPE_FRACTION, d, n, NULL);
}

/* Whether @view moves the two views of stereo video, so that the multiview-mode
 * in @s is no longer true. */
static gboolean
cuts_stereo (const CgsView *view, const GstStructure *s)
{
  const gchar *mode = gst_structure_get_string (s, "multiview-mode");
  const CgsOrientation turn = cgs_view_orientation (view);
  const gboolean across =
      view->left > 0 || view->right > 0 || turn.transposes || turn.mirrors_x;
  const gboolean down =
      view->top > 0 || view->bottom > 0 || turn.transposes || turn.mirrors_y;
  const gboolean resizes = view->resize != CGS_RESIZE_NONE;

  switch (gst_video_multiview_mode_from_caps_string (mode ? mode : "mono")) {
    case GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE:
      return across;
    case GST_VIDEO_MULTIVIEW_MODE_TOP_BOTTOM:
      return down;
    case GST_VIDEO_MULTIVIEW_MODE_COLUMN_INTERLEAVED:
      return across || resizes;
    case GST_VIDEO_MULTIVIEW_MODE_ROW_INTERLEAVED:
      return down || resizes;
    case GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE_QUINCUNX:
    case GST_VIDEO_MULTIVIEW_MODE_CHECKERBOARD:
      return across || down || resizes;
    default:
      return FALSE;
  }
}

void
cgs_sizes_transform (const CgsView *view, gboolean may_enlarge,
    GstPadDirection direction, GstStructure *s)
{
  const gboolean resizes = view->resize != CGS_RESIZE_NONE;
  const CgsOrientation turn = cgs_view_orientation (view);

  /* The crop is in the upright picture. */
  if (turn.transposes && direction == GST_PAD_SINK)
    transpose (s);
  transform_side (
      s, "width", (gint64) view->left + view->right, resizes, direction);
  transform_side (
      s, "height", (gint64) view->top + view->bottom, resizes, direction);
  if (turn.transposes && direction == GST_PAD_SRC)
    transpose (s);
  if (resizes)
    gst_structure_remove_field (s, PAR);
  if (resizes && may_enlarge)
    gst_structure_set (s, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height",
        GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
  /* Upside down, the order depends on the height, so fixation sets it. */
  if (turn.mirrors_y)
    gst_structure_remove_field (s, ORDER);
  else if (view->top % 2 != 0)
    swap_field_order (s);
  if (cuts_stereo (view, s))
    gst_structure_remove_fields (s, "multiview-mode", "multiview-flags", NULL);
}

/* The value nearest to @wanted that @s allows. */
static gint
nearest (const GstStructure *s, const gchar *field, gdouble wanted)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (s);
  gint value = (gint) lround (CLAMP (wanted, 1, G_MAXINT));

  gst_structure_fixate_field_nearest_int (copy, field, value);
  gst_structure_get_int (copy, field, &value);
  return value;
}

/* Multiplies two fractions, to the nearest ratio that fits in integers. */
static void
multiply (gint a_n, gint a_d, gint64 b_n, gint64 b_d, gint *n, gint *d)
{
  if (MAX (b_n, b_d) > G_MAXINT ||
      !gst_util_fraction_multiply (a_n, a_d, (gint) b_n, (gint) b_d, n, d)) {
    const gdouble ratio = (gdouble) a_n / a_d * (gdouble) b_n / (gdouble) b_d;

    gst_util_double_to_fraction (CLAMP (ratio, 1e-9, 1e9), n, d);
  }
}

/* Takes the size nearest to the picture's that keeps its shape, as far as @s
 * allows. It makes a side smaller before it makes the other larger. */
static CgsSize
choose_size (const GstStructure *s, CgsSize picture, gdouble shape, gint step)
{
  CgsSize size = { nearest (s, "width", picture.width),
    nearest (s, "height", picture.height) };
  gboolean across = size.width > size.height * shape;

  for (gint tries = 0;
       tries == 0 || (tries == 1 && !cgs_size_has_shape (size, shape, step));
       tries++) {
    if (across)
      size.width =
          nearest (s, "width", step * round (size.height * shape / step));
    else
      size.height =
          nearest (s, "height", step * round (size.width / shape / step));
    across = !across;
  }
  return size;
}

static GstVideoFieldOrder
output_field_order (
    const CgsView *view, const CgsVideo *in, const CgsVideo *out)
{
  const CgsTransform transform =
      cgs_transform_new (view, cgs_video_info (in), cgs_video_info (out));

  if (in->field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
      !cgs_transform_swaps_fields (&transform))
    return in->field_order;
  return in->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
      ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
      : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

static void
fixate_field_order (
    const CgsView *view, const CgsVideo *in, CgsVideo *out, GstStructure *s)
{
  const gchar *order;

  if (in->field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
      !cgs_view_orientation (view).mirrors_y)
    return;
  gst_structure_get_fraction (s, PAR, &out->par_n, &out->par_d);
  order = gst_video_field_order_to_string (output_field_order (view, in, out));
  if (gst_structure_has_field (s, ORDER))
    gst_structure_fixate_field_string (s, ORDER, order);
  else
    gst_structure_set (s, ORDER, G_TYPE_STRING, order, NULL);
}

/* The pixel aspect ratio makes up for any change of shape, if @s allows. */
void
cgs_sizes_fixate (const CgsView *view, const CgsVideo *in, const CgsFormat *out,
    GstStructure *s)
{
  const CgsSize picture = cgs_view_size (view, cgs_video_info (in));
  const CgsSize pixel = cgs_view_pixel (view, cgs_video_info (in));
  gint par_n = pixel.width, par_d = pixel.height;
  gdouble shape;
  CgsSize size;

  /* Downstream may have fixed the ratio of the output's pixels. */
  gst_structure_get_fraction (s, PAR, &par_n, &par_d);
  shape = cgs_view_shape (view, cgs_video_info (in), par_n, par_d);
  size = choose_size (s, picture, shape, cgs_size_step (out));
  gst_structure_set (s, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT,
      size.height, NULL);

  if (!cgs_size_has_shape (size, shape, cgs_size_step (out)))
    multiply (pixel.width, pixel.height, picture.width * (gint64) size.height,
        picture.height * (gint64) size.width, &par_n, &par_d);
  if (gst_structure_has_field (s, PAR))
    gst_structure_fixate_field_nearest_fraction (s, PAR, par_n, par_d);
  else if (in->par_n > 0 || par_n != par_d)
    gst_structure_set (s, PAR, GST_TYPE_FRACTION, par_n, par_d, NULL);
  fixate_field_order (view, in,
      &(CgsVideo){ .format = *out, .width = size.width, .height = size.height },
      s);
}

static gboolean
may_be_woven (const CgsVideo *video)
{
  return video->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED;
}

gboolean
cgs_sizes_check_direction (
    const CgsView *view, const CgsVideo *in, GError **error)
{
  const CgsOrientation turn = cgs_view_orientation (view);

  if (view->direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "video-direction=custom means nothing to this element");
  }
  if (in->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE &&
      (turn.transposes || (turn.mirrors_y && !may_be_woven (in)))) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "This video-direction would mix the fields of %s video. Put "
        "deinterlace ahead",
        gst_video_interlace_mode_to_string (in->interlace_mode));
  }
  return TRUE;
}

static gboolean
check_fields (const CgsView *view, const CgsVideo *in, const CgsVideo *out,
    GError **error)
{
  const CgsTransform transform =
      cgs_transform_new (view, cgs_video_info (in), cgs_video_info (out));
  const gint height = transform.source.height;

  if ((may_be_woven (in) && out->height == 1 && height > 1) ||
      (in->interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS &&
          (out->height != height || transform.destination.height != height))) {
    return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Resizing this %s video to a height of %d would mix its fields. Put "
        "deinterlace ahead",
        gst_video_interlace_mode_to_string (in->interlace_mode),
        transform.destination.height);
  }
  if (transform.orientation.mirrors_y &&
      in->field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN &&
      out->field_order != output_field_order (view, in, out)) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "This video-direction gives a field-order that downstream does not "
        "take");
  }
  return TRUE;
}

gboolean
cgs_sizes_check (const CgsView *view, const CgsVideo *in, const CgsVideo *out,
    GError **error)
{
  const CgsSize size = cgs_view_size (view, cgs_video_info (in));
  const gint rows = cgs_video_rows_of (in, size.height);

  if (!cgs_sizes_check_direction (view, in, error) ||
      !cgs_view_check_crop (view, cgs_video_info (in), error))
    return FALSE;
  if ((size.width != out->width || rows != out->rows) &&
      (view->resize == CGS_RESIZE_NONE ||
          cgs_video_fields (in) != cgs_video_fields (out))) {
    return CGS_FAIL (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "Input buffers hold %dx%d pixels after any crop, but output buffers "
        "would hold %dx%d. Give both sides the same interlace-mode, and the "
        "same size unless resize=area",
        size.width, rows, out->width, out->rows);
  }
  return check_fields (view, in, out, error);
}
