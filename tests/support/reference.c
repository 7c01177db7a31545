/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include "geometry.h"
#include "half.h"
#include "light.h"

#include <math.h>

/* All that the expected value of a pixel depends on. */
typedef struct {
  const Recipe *recipe;
  Samples from, to;
  Light light;
  Triple weights;
  gboolean weighs; /* or else gray or luma is taken as it is */
  gboolean flattens;
  gdouble background;
  Turn turn;
  GstVideoRectangle crop; /* in the upright picture */
  GstVideoRectangle place; /* in the output */
  gdouble *grays; /* of the whole input, if it is transposed */
  gdouble black, white; /* of automatic contrast, if they differ */
  gdouble tolerance, curve_tolerance;
} View;

static gboolean
is_auto (const gchar *nick)
{
  return !nick || g_str_equal (nick, "auto");
}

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

  if (is_auto (name))
    name = !out->is_float && out->bits == 16 ? "bt601" : "ntsc";
  memcpy (weights, recipe->custom, sizeof (Triple));
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    if (g_str_equal (presets[i].name, name))
      memcpy (weights, presets[i].weights, sizeof (Triple));
  }
}

static gboolean
is_colour (const Picture *out)
{
  return out->info && GST_VIDEO_FORMAT_INFO_IS_RGB (out->info);
}

static gdouble
code_at (const Picture *picture, gint plane, gsize i, gint y)
{
  return samples_raw (picture, plane, i, y) /
      (picture->info ? 1 << picture->info->shift[0] : 1);
}

gdouble
reference_code (const Picture *out, gint x, gint y)
{
  return code_at (out, 0, (gsize) x * (is_colour (out) ? 4 : 1), y);
}

static gchar *
compare_chroma (const Picture *out)
{
  for (gint plane = 1; plane < out->n_planes; plane++) {
    for (gint y = 0; y < (out->height + 1) / 2; y++) {
      for (gint i = 0; i < out->row_bytes[plane] / out->sample_bytes; i++) {
        if (code_at (out, plane, i, y) != 1 << (out->bits - 1))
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

/* Weighs and flattens row @y of the input. A pixel without a colour is NaN. */
static void
read_grays (const View *view, gint y, gdouble *grays)
{
  const Picture *in = view->from.picture;
  g_autofree Pixel *pixels = g_new (Pixel, in->width);

  samples_read_row (&view->from, y, pixels);
  for (gint x = 0; x < in->width; x++) {
    const gdouble alpha = pixels[x][3];

    if (view->weighs && view->from.yuv)
      samples_to_rgb (&view->from, pixels[x]);
    grays[x] = light_decode (
        &view->light, pixels[x], view->weighs ? view->weights : NULL);
    if (view->flattens)
      grays[x] = grays[x] * alpha + view->background * (1 - alpha);
  }
  if (view->weighs && samples_lack_last_chroma (in))
    grays[in->width - 1] = NAN;
}

/* Adds row @y of the crop, times @weight, to @sums. */
static void
add_row (const View *view, gint y, gdouble weight, gdouble *sums)
{
  const Picture *in = view->from.picture;
  const Turn turn = view->turn;
  g_autofree gdouble *row =
      turn.transposes ? NULL : g_new0 (gdouble, in->width);

  y += view->crop.y;
  if (row)
    read_grays (view, turn.mirrors_y ? in->height - 1 - y : y, row);
  for (gint i = 0; i < view->crop.w; i++) {
    const gint x = view->crop.x + i;
    gint u = turn.transposes ? y : x, v = turn.transposes ? x : y;

    u = turn.mirrors_x ? in->width - 1 - u : u;
    v = turn.mirrors_y ? in->height - 1 - v : v;
    sums[i] += weight * (row ? row[u] : view->grays[(gsize) v * in->width + u]);
  }
}

typedef struct {
  gint first, step; /* its rows in the crop */
  gint cells, parts; /* their number, before and after resizing */
} Field;

/* Row @n of a field, after it has been shrunk and has its curve. */
static gdouble *
shrunk_row (const View *view, Field field, gint n)
{
  const gint64 cells = field.cells;
  const gint parts = MIN (field.parts, field.cells);
  gdouble *means = g_new0 (gdouble, view->crop.w);

  for (gint64 i = n * cells / parts; i * parts < (n + 1) * cells; i++) {
    add_row (view, field.first + (gint) i * field.step,
        geometry_share ((gint) i, field.cells, n, parts), means);
  }
  geometry_shrink (means, view->crop.w, view->place.w);
  for (gint x = 0;
       view->light.converts && x < MIN (view->crop.w, view->place.w); x++)
    means[x] = light_encode (&view->light, means[x]);
  for (gint x = 0; view->black < view->white && x < view->crop.w; x++)
    means[x] =
        CLAMP ((means[x] - view->black) / (view->white - view->black), 0, 1);
  return means;
}

static Field
field_of (const View *view, gint y)
{
  const gint step = view->from.interlaced && view->crop.h > 1 ? 2 : 1,
             first = y % step;

  return (Field){ first, step, (view->crop.h - first + step - 1) / step,
    (view->place.h - first + step - 1) / step };
}

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

/* Returns FALSE if the format does not tell what some pixel is. */
static gboolean
find_percentiles (View *view)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (gdouble));
  const gint width = MIN (view->crop.w, view->place.w);

  if (view->weighs && samples_lack_last_chroma (view->from.picture))
    return FALSE;
  for (gint y = 0; y < MIN (view->crop.h, view->place.h);
       y += MAX (view->recipe->row_step, 1)) {
    const Field field = field_of (view, y);
    g_autofree gdouble *row = shrunk_row (view, field, y / field.step);

    for (gint x = 0; x < width; x++) {
      if (!isnan (row[x]))
        g_array_append_val (all, row[x]);
    }
  }
  g_array_sort (all, compare_doubles);
  if (all->len > 0) {
    view->black = g_array_index (all, gdouble, all->len / 200);
    view->white = g_array_index (all, gdouble, all->len - 1 - all->len / 200);
  }
  /* Doubles round too. */
  if (view->white - view->black < 1e-12)
    view->white = view->black;
  return TRUE;
}

/* Fills in row @y of the picture. Each field is resized by itself. */
static void
picture_values (const View *view, gint y, gdouble *values)
{
  const Field field = field_of (view, y);
  const gint width = MIN (view->crop.w, view->place.w);
  gdouble down, across;
  const gint n = geometry_between (
      MIN (field.cells, field.parts), y / field.step, field.parts, &down);
  g_autofree gdouble *row = shrunk_row (view, field, n);
  g_autofree gdouble *below = down > 0 ? shrunk_row (view, field, n + 1) : NULL;

  for (gint x = 0; below && x < width; x++)
    row[x] += down * (below[x] - row[x]);
  memcpy (values, row, width * sizeof (*row));
  for (gint x = 0; width < view->place.w && x < view->place.w; x++) {
    const gint i = geometry_between (width, x, view->place.w, &across);

    values[x] = across > 0 ? row[i] + across * (row[i + 1] - row[i]) : row[i];
  }
}

static gchar *
compare_row (const View *view, gint y)
{
  const Picture *in = view->from.picture, *out = view->to.picture;
  const Recipe *recipe = view->recipe;
  g_autofree gdouble *values = g_new0 (gdouble, out->width);

  if (y >= view->place.y && y < view->place.y + view->place.h)
    picture_values (view, y - view->place.y, values + view->place.x);
  for (gint x = 0; x < out->width; x++) {
    const gdouble found = reference_code (out, x, y);
    const gdouble tolerance =
        view->tolerance + view->curve_tolerance * fmax (1, fabs (values[x]));
    gdouble expected = view->to.black[0] +
        view->to.span[0] *
            (recipe->adjusts ? values[x] * recipe->gain + recipe->offset
                             : values[x]);

    if (isnan (expected) && (samples_lack_last_chroma (in) || isnan (found)))
      continue;
    if (isnan (expected) && !out->is_float)
      expected = 0;
    if (!out->is_float)
      expected = CLAMP (expected, 0, (1 << out->bits) - 1);
    if (!is_near (out, found, expected, tolerance) ||
        (!out->is_float && found != (gint) found)) {
      return g_strdup_printf (
          "%s %dx%d to %s %dx%d: pixel %d,%d is %.9g, not %.9g", in->format,
          in->width, in->height, out->format, out->width, out->height, x, y,
          found, expected);
    }
  }
  return NULL;
}

static void
choose_weights (View *view)
{
  const gboolean automatic = is_auto (view->recipe->weights);

  get_weights (view->recipe, view->to.picture, view->weights);
  if (automatic && view->light.converts)
    memcpy (view->weights, view->light.luminance, sizeof (Triple));
  view->weighs = !view->from.gray &&
      !(view->from.yuv && automatic && !view->light.converts);
}

/* Returns FALSE if the recipe does not allow the output's size. */
static gboolean
lay_out (View *view)
{
  const Picture *in = view->from.picture, *out = view->to.picture;
  const Recipe *recipe = view->recipe;
  const Turn turn = geometry_turn (recipe->direction);

  view->turn = turn;
  view->crop = (GstVideoRectangle){ recipe->left, recipe->top,
    (turn.transposes ? in->height : in->width) - recipe->left - recipe->right,
    (turn.transposes ? in->width : in->height) - recipe->top - recipe->bottom };
  view->place = recipe->resizes && !recipe->stretches
      ? geometry_place (in, turn, view->crop.w, view->crop.h, out)
      : (GstVideoRectangle){ 0, 0, out->width, out->height };
  return recipe->resizes ||
      (view->crop.w == out->width && view->crop.h == out->height);
}

static void
set_tolerances (View *view)
{
  const Picture *out = view->to.picture;
  const Recipe *recipe = view->recipe;
  const gdouble *weights = view->weights;
  gdouble s = view->weighs
      ? fmax (1, fabs (weights[0]) + fabs (weights[1]) + fabs (weights[2]))
      : 1;

  /* A gray has its error, and so has the percentile that it is measured from.
   */
  if (view->black < view->white)
    s *= 2 / (view->white - view->black);
  if (recipe->adjusts)
    s = s * fmax (1, fabs (recipe->gain)) + fabs (recipe->offset);
  view->tolerance = recipe->slack + (out->is_float ? 0 : 0.5);
  if (view->light.converts) {
    const gdouble deep = light_maps_tones (&view->light) ? 2e-3 : 3e-4;

    view->curve_tolerance =
        s * view->to.span[0] * (out->bits == 8 ? 1 / 255. : deep);
    return;
  }
  if (view->flattens || view->crop.w != view->place.w ||
      view->crop.h != view->place.h)
    s *= 2;
  view->tolerance += s * (out->is_float ? 1e-6 : 0.05);
}

gchar *
reference_compare (const Picture *in, const Picture *out, const Recipe *recipe)
{
  View view = { .recipe = recipe,
    .from = samples_open (in, recipe->input_bits),
    .to = samples_open (out, 0) };
  gchar *fault = NULL;

  if (!lay_out (&view))
    return g_strdup ("the size is wrong");
  if (!light_init (&view.light, in, out, recipe->transfer))
    return g_strdup ("the output is tagged with the wrong curve");
  view.flattens =
      view.from.has_alpha && g_strcmp0 (recipe->background, "none") != 0;
  view.background = g_strcmp0 (recipe->background, "black") == 0 ? 0 : 1;
  choose_weights (&view);
  if (view.turn.transposes) {
    view.grays = g_new (gdouble, (gsize) in->width * in->height);
    for (gint y = 0; y < in->height; y++)
      read_grays (&view, y, view.grays + (gsize) y * in->width);
  }

  if (recipe->auto_contrast && !find_percentiles (&view))
    fault = g_strdup ("the percentiles are unknown");
  set_tolerances (&view);

  for (gint y = 0; !fault && y < out->height; y++) {
    if (y % MAX (recipe->row_step, 1) == 0 || y == out->height - 1)
      fault = compare_row (&view, y);
  }
  g_free (view.grays);
  if (fault || recipe->slack > 0)
    return fault;
  return is_colour (out) ? compare_colour (out) : compare_chroma (out);
}
