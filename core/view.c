/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/view.h"

#include "core/error.h"

#include <math.h>

CgsOrientation
cgs_view_orientation (const CgsView *view)
{
  static const CgsOrientation orientations[CGS_TURN_CUSTOM + 1] = {
    [CGS_TURN_90R] = { true, true, false },
    [CGS_TURN_180] = { false, true, true },
    [CGS_TURN_90L] = { true, false, true },
    [CGS_TURN_HORIZ] = { false, true, false },
    [CGS_TURN_VERT] = { false, false, true },
    [CGS_TURN_UL_LR] = { true, false, false },
    [CGS_TURN_UR_LL] = { true, true, true },
  };

  return orientations[view->direction];
}

static CgsSize
upright_size (const CgsView *view, CgsImageInfo in)
{
  return cgs_size_turned (
      (CgsSize){ in.width, in.height }, cgs_view_orientation (view));
}

static gint
remainder_of (gint size, gint before, gint after)
{
  return (gint) MAX ((gint64) size - before - after, 1);
}

CgsSize
cgs_view_size (const CgsView *view, CgsImageInfo in)
{
  const CgsSize upright = upright_size (view, in);

  return (CgsSize){ remainder_of (upright.width, view->left, view->right),
    remainder_of (upright.height, view->top, view->bottom) };
}

gboolean
cgs_view_check_crop (const CgsView *view, CgsImageInfo in, GError **error)
{
  const CgsSize upright = upright_size (view, in);

  if ((gint64) view->left + view->right >= upright.width ||
      (gint64) view->top + view->bottom >= upright.height) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "crop-left=%d crop-right=%d crop-top=%d crop-bottom=%d leaves nothing "
        "of a %dx%d frame",
        view->left, view->right, view->top, view->bottom, upright.width,
        upright.height);
  }
  if (in.single_fields && view->top % 2 != 0) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "crop-top must be even when buffers hold single fields, not %d",
        view->top);
  }
  return TRUE;
}

CgsSize
cgs_view_pixel (const CgsView *view, CgsImageInfo in)
{
  return cgs_size_turned ((CgsSize){ MAX (in.par_n, 1), MAX (in.par_d, 1) },
      cgs_view_orientation (view));
}

gdouble
cgs_view_shape (const CgsView *view, CgsImageInfo in, gint par_n, gint par_d)
{
  const CgsSize size = cgs_view_size (view, in);
  const CgsSize pixel = cgs_view_pixel (view, in);

  return (gdouble) size.width * pixel.width / pixel.height * MAX (par_d, 1) /
      MAX (par_n, 1) / size.height;
}

gboolean
cgs_size_has_shape (CgsSize size, gdouble shape, gint step)
{
  return fabs (size.width - size.height * shape) <= step * MAX (shape, 1) / 2;
}

static CgsRectangle
find_source (const CgsView *view, CgsImageInfo in)
{
  const CgsOrientation turn = cgs_view_orientation (view);
  const CgsSize size = cgs_view_size (view, in);
  const gint left = turn.mirrors_x ? view->right : view->left;
  const gint top = turn.mirrors_y ? view->bottom : view->top;

  return turn.transposes ? (CgsRectangle){ top, left, size.height, size.width }
                         : (CgsRectangle){ left, top, size.width, size.height };
}

/* Rounds halves up, also where the rounding of the shape has left the side just
 * below one. */
static glong
round_side (gdouble side)
{
  return lround (side + 1e-9);
}

/* Borders leave each field of an interlaced frame on its own rows. */
static CgsRectangle
find_destination (const CgsView *view, CgsImageInfo in, CgsImageInfo out)
{
  const gdouble shape = cgs_view_shape (view, in, out.par_n, out.par_d);
  const gint fields = in.interlaced ? 2 : 1;
  CgsRectangle to = { 0, 0, out.width, out.height };

  if (view->resize == CGS_RESIZE_NONE || !view->add_borders ||
      cgs_size_has_shape (cgs_size_of (to), shape, cgs_size_step (&out.format)))
    return to;
  if (to.width > to.height * shape)
    to.width = (gint) MAX (round_side (to.height * shape), 1);
  else
    to.height =
        (gint) MIN (MAX (round_side (to.width / shape), fields), out.height);
  to.left = (out.width - to.width) / 2;
  to.top = (out.height - to.height) / 2 / fields * fields;
  return to;
}

CgsTransform
cgs_transform_new (const CgsView *view, CgsImageInfo in, CgsImageInfo out)
{
  return (CgsTransform){ .in = { in.width, in.height },
    .out = { out.width, out.height },
    .source = find_source (view, in),
    .orientation = cgs_view_orientation (view),
    .destination = find_destination (view, in, out) };
}

/* Fields are shrunk before they are mirrored. */
gboolean
cgs_transform_swaps_fields (const CgsTransform *transform)
{
  const gint rows =
      MIN (transform->source.height, transform->destination.height);

  return (transform->source.top % 2 != 0) !=
      (transform->orientation.mirrors_y && rows % 2 == 0);
}

gboolean
cgs_transform_moves (const CgsTransform *transform)
{
  const CgsRectangle whole = { 0, 0, transform->in.width,
    transform->in.height };

  return cgs_orientation_turns (transform->orientation) ||
      memcmp (&transform->in, &transform->out, sizeof (CgsSize)) != 0 ||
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
