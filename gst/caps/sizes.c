/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/sizes.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"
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
  const gchar *order = gst_structure_get_string (s, "field-order");

  if (g_strcmp0 (order, TOP_FIRST) == 0)
    gst_structure_set (s, "field-order", G_TYPE_STRING, BOTTOM_FIRST, NULL);
  else if (g_strcmp0 (order, BOTTOM_FIRST) == 0)
    gst_structure_set (s, "field-order", G_TYPE_STRING, TOP_FIRST, NULL);
}

/* Whether the views of the stereo layout in @s are no longer where it says. */
static gboolean
cuts_views (const CgsView *view, const GstStructure *s)
{
  const gchar *mode = gst_structure_get_string (s, "multiview-mode");
  const gboolean across = view->left > 0 || view->right > 0;
  const gboolean down = view->top > 0 || view->bottom > 0;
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
cgs_sizes_transform (
    const CgsView *view, GstPadDirection direction, GstStructure *s)
{
  const gboolean resizes = view->resize != CGS_RESIZE_NONE;

  transform_side (
      s, "width", (gint64) view->left + view->right, resizes, direction);
  transform_side (
      s, "height", (gint64) view->top + view->bottom, resizes, direction);
  if (resizes)
    gst_structure_remove_field (s, PAR);
  if (cgs_view_swaps_fields (view))
    swap_field_order (s);
  if (cuts_views (view, s))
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

/* Takes the largest size that keeps the picture's shape, as far as @s allows.
 * The pixel aspect ratio makes up for any difference. */
void
cgs_sizes_fixate (
    const CgsView *view, const CgsVideo *in, gint step, GstStructure *s)
{
  const CgsRectangle crop = cgs_transform_new (view, in, NULL).source;
  const gint in_n = MAX (in->par_n, 1), in_d = MAX (in->par_d, 1);
  gint par_n = in_n, par_d = in_d, width, height;
  gdouble shape;

  /* Downstream may have fixed the ratio of the output's pixels. */
  gst_structure_get_fraction (s, PAR, &par_n, &par_d);
  shape =
      (gdouble) crop.width * in_n / in_d * par_d / MAX (par_n, 1) / crop.height;
  width = nearest (s, "width", crop.width);
  height = nearest (s, "height", crop.height);
  if (width > height * shape)
    width = nearest (s, "width", step * round (height * shape / step));
  else
    height = nearest (s, "height", step * round (width / shape / step));
  gst_structure_set (
      s, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  /* Rounding one side is no change of shape. */
  if (fabs (width - height * shape) > step * MAX (shape, 1) / 2)
    multiply (in_n, in_d, crop.width * (gint64) height,
        crop.height * (gint64) width, &par_n, &par_d);
  if (gst_structure_has_field (s, PAR))
    gst_structure_fixate_field_nearest_fraction (s, PAR, par_n, par_d);
  else if (in->par_n > 0 || par_n != par_d)
    gst_structure_set (s, PAR, GST_TYPE_FRACTION, par_n, par_d, NULL);
}

gboolean
cgs_sizes_check_crop (const CgsView *view, const CgsVideo *in, GError **error)
{
  if ((gint64) view->left + view->right >= in->width ||
      (gint64) view->top + view->bottom >= in->height) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "crop-left=%d crop-right=%d crop-top=%d crop-bottom=%d leaves nothing "
        "of a %dx%d frame",
        view->left, view->right, view->top, view->bottom, in->width,
        in->height);
  }
  if (cgs_video_fields (in) == 2 && view->top % 2 != 0) {
    return CGS_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "crop-top must be even when buffers hold single fields, not %d",
        view->top);
  }
  return TRUE;
}

gboolean
cgs_sizes_check (const CgsView *view, const CgsVideo *in, const CgsVideo *out,
    GError **error)
{
  const CgsRectangle crop = cgs_transform_new (view, in, NULL).source;
  const gint rows = cgs_video_rows_of (in, crop.height);
  const gboolean woven =
      in->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      in->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED;

  if (!cgs_sizes_check_crop (view, in, error))
    return FALSE;
  if (crop.width == out->width && rows == out->rows)
    return TRUE;
  if (view->resize == CGS_RESIZE_NONE ||
      cgs_video_fields (in) != cgs_video_fields (out) ||
      out->width > crop.width || out->rows > rows) {
    return CGS_FAIL (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "Input buffers hold %dx%d pixels after any crop, but output buffers "
        "would hold %dx%d. Give both sides the same interlace-mode, and the "
        "same size unless resize=area makes it smaller",
        crop.width, rows, out->width, out->rows);
  }
  if ((woven && out->rows == 1 && rows > 1) ||
      (in->interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS &&
          out->rows < rows)) {
    return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Resizing this %s video to a height of %d would mix its fields. Put "
        "deinterlace ahead",
        gst_video_interlace_mode_to_string (in->interlace_mode), out->height);
  }
  return TRUE;
}
