/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/transform.h"

static gint
remainder_of (gint size, gint before, gint after)
{
  return (gint) MAX ((gint64) size - before - after, 1);
}

CgsTransform
cgs_transform_new (const CgsView *view, const CgsVideo *in, const CgsVideo *out)
{
  const CgsRectangle source = { view->left, view->top,
    remainder_of (in->width, view->left, view->right),
    remainder_of (in->height, view->top, view->bottom) };
  const CgsSize size = { out ? out->width : source.width,
    out ? out->height : source.height };

  return (CgsTransform){ .in = { in->width, in->height },
    .out = size,
    .source = source,
    .destination = { 0, 0, size.width, size.height } };
}

gboolean
cgs_transform_moves (const CgsTransform *transform)
{
  const CgsRectangle whole = { 0, 0, transform->in.width,
    transform->in.height };

  return cgs_orientation_turns (transform->orientation) ||
      memcmp (&transform->source, &whole, sizeof (whole)) != 0 ||
      memcmp (&transform->destination, &whole, sizeof (whole)) != 0;
}

/* Takes a position on one side of a rectangle to a side of another. */
static gdouble
map_side (gdouble at, gint start, gint length, gboolean mirrors, gint to_start,
    gint to_length)
{
  return to_start +
      (mirrors ? start + length - at : at - start) * to_length / length;
}

static void
map_point (const CgsRectangle *from, CgsOrientation turn,
    const CgsRectangle *to, gdouble *x, gdouble *y)
{
  const CgsRectangle turned = turn.transposes
      ? (CgsRectangle){ from->top, from->left, from->height, from->width }
      : *from;
  const gdouble across = turn.transposes ? *y : *x;
  const gdouble down = turn.transposes ? *x : *y;

  *x = map_side (
      across, turned.left, turned.width, turn.mirrors_x, to->left, to->width);
  *y = map_side (
      down, turned.top, turned.height, turn.mirrors_y, to->top, to->height);
}

static CgsOrientation
inverse (CgsOrientation turn)
{
  return turn.transposes
      ? (CgsOrientation){ TRUE, turn.mirrors_y, turn.mirrors_x }
      : turn;
}

void
cgs_transform_point (const CgsTransform *transform, gdouble *x, gdouble *y)
{
  map_point (&transform->source, transform->orientation,
      &transform->destination, x, y);
}

void
cgs_transform_point_back (const CgsTransform *transform, gdouble *x, gdouble *y)
{
  map_point (&transform->destination, inverse (transform->orientation),
      &transform->source, x, y);
}
