/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference's turns, borders and changes of size. */

#pragma once

#include "picture.h"

/* A direction is the stored picture mirrored, and then perhaps transposed. */
typedef struct {
  gboolean mirrors_x, mirrors_y, transposes;
} Turn;

/* @direction is a nick of video-direction. NULL and auto turn nothing. */
Turn geometry_turn (const gchar *direction);

/* Where a picture of @width by @height upright pixels of @in lies in @out, if
 * it keeps its shape. */
GstVideoRectangle geometry_place (
    const Picture *in, Turn turn, gint width, gint height, const Picture *out);

/* How much of cell @i lies in part @n, when @cells are cut into @parts. */
gdouble geometry_share (gint i, gint cells, gint n, gint parts);

/* Replaces the first @parts of @values with the means of as many equal parts of
 * all its @cells. */
void geometry_shrink (gdouble *values, gint64 cells, gint parts);

/* Pixel @n of @parts lies between the cell that is returned and the next, which
 * has the weight @next. At an edge that weight is 0. */
gint geometry_between (gint cells, gint n, gint parts, gdouble *next);
