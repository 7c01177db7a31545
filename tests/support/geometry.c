/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "geometry.h"

#include <math.h>

Turn
geometry_turn (const gchar *direction)
{
  static const struct {
    const gchar *nick;
    Turn turn;
  } turns[] = {
    { "horiz", { TRUE, FALSE, FALSE } },
    { "vert", { FALSE, TRUE, FALSE } },
    { "180", { TRUE, TRUE, FALSE } },
    { "ul-lr", { FALSE, FALSE, TRUE } },
    { "90l", { TRUE, FALSE, TRUE } },
    { "90r", { FALSE, TRUE, TRUE } },
    { "ur-ll", { TRUE, TRUE, TRUE } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    if (g_strcmp0 (turns[i].nick, direction) == 0)
      return turns[i].turn;
  }
  return (Turn){ FALSE, FALSE, FALSE };
}

/* The width and height of a pixel. */
static void
get_pixel_shape (const Picture *picture, gdouble shape[2])
{
  const GstStructure *s = gst_caps_get_structure (picture->caps, 0);
  gint n = 1, d = 1;

  gst_structure_get_fraction (s, "pixel-aspect-ratio", &n, &d);
  shape[0] = n;
  shape[1] = d;
}

GstVideoRectangle
geometry_place (
    const Picture *in, Turn turn, gint width, gint height, const Picture *out)
{
  const GstStructure *s = gst_caps_get_structure (out->caps, 0);
  const gchar *mode = gst_structure_get_string (s, "interlace-mode");
  const gint rows = g_strcmp0 (mode, "alternate") == 0 ? 2 : 1;
  const gdouble slack =
      out->info && GST_VIDEO_FORMAT_INFO_IS_YUV (out->info) ? 1 : 0.5;
  const GstVideoRectangle whole = { 0, 0, out->width, out->height * rows };
  GstVideoRectangle place = whole;
  gdouble from[2], to[2], across, down, fit_width, fit_height;

  get_pixel_shape (in, from);
  get_pixel_shape (out, to);
  across = width * from[turn.transposes] * to[1];
  down = height * rows * from[!turn.transposes] * to[0];
  fit_width = whole.h * across / down;
  fit_height = whole.w * down / across;
  if (fabs (fit_width - whole.w) > slack &&
      fabs (fit_height - whole.h) > slack) {
    place.w = (gint) CLAMP (round (fit_width), 1, whole.w);
    place.h = (gint) CLAMP (round (fit_height), 1, whole.h);
  }
  place.x = (whole.w - place.w) / 2;
  place.y = (whole.h - place.h) / 2;
  if (mode && !g_str_equal (mode, "progressive"))
    place.y -= place.y % 2;
  place.y /= rows;
  place.h = (place.h + rows - 1) / rows;
  return place;
}

gdouble
geometry_share (gint i, gint cells, gint n, gint parts)
{
  const gdouble start = (gdouble) n * cells / parts;
  const gdouble end = (gdouble) (n + 1) * cells / parts;

  return fmax (fmin (i + 1, end) - fmax (i, start), 0) * parts / cells;
}

void
geometry_shrink (gdouble *values, gint64 cells, gint parts)
{
  for (gint n = 0; parts < cells && n < parts; n++) {
    gdouble mean = 0;

    for (gint64 i = n * cells / parts; i * parts < (n + 1) * cells; i++)
      mean += geometry_share ((gint) i, (gint) cells, n, parts) * values[i];
    values[n] = mean;
  }
}

gint
geometry_between (gint cells, gint n, gint parts, gdouble *next)
{
  const gdouble at =
      fmin (fmax ((n + 0.5) * cells / parts - 0.5, 0), cells - 1);

  *next = at - floor (at);
  return (gint) at;
}
