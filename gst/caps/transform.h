/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the pixels of the input end up in the output. Caps, frames, metas and
 * navigation all go by this. */

#pragma once

#include "core/frame.h"
#include "gst/caps/video.h"

typedef enum {
  CGS_RESIZE_NONE,
  CGS_RESIZE_AREA,
} CgsResize;

/* The settings that the output's caps depend on. Each is a gint. */
typedef struct {
  gint left, right, top, bottom; /* the pixels to leave out */
  CgsResize resize;
} CgsView;

/* All of it is in whole frames, even if buffers hold fields. */
typedef struct {
  CgsSize in, out;
  CgsRectangle source;
  CgsOrientation orientation;
  CgsRectangle destination;
} CgsTransform;

/* Without @out, nothing is resized. The source is at least one pixel, also for
 * a crop that leaves nothing. */
CgsTransform cgs_transform_new (
    const CgsView *view, const CgsVideo *in, const CgsVideo *out);

/* Whether any pixel ends up in another place. */
gboolean cgs_transform_moves (const CgsTransform *transform);

/* These take a point from the input to the output, and back. */
void cgs_transform_point (
    const CgsTransform *transform, gdouble *x, gdouble *y);
void cgs_transform_point_back (
    const CgsTransform *transform, gdouble *x, gdouble *y);

/* Whether the bottom field of an interlaced frame ends up on top. */
static inline gboolean
cgs_view_swaps_fields (const CgsView *view)
{
  return view->top % 2 != 0;
}
