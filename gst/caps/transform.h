/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the pixels of the input end up in the output. Caps, frames, metas and
 * navigation all go by this. */

#pragma once

#include "core/frame.h"
#include "gst/common/video.h"

typedef enum {
  CGS_RESIZE_NONE,
  CGS_RESIZE_AREA,
} CgsResize;

typedef enum {
  CGS_TRANSFER_AUTO,
  CGS_TRANSFER_KEEP,
  CGS_TRANSFER_LINEAR,
  CGS_TRANSFER_SRGB,
} CgsTransfer;

/* The settings that the output's caps depend on. Each is a gint. */
typedef struct {
  gint left, right, top, bottom; /* the pixels to leave out, once upright */
  CgsResize resize;
  GstVideoOrientationMethod direction; /* auto turns nothing */
  gboolean add_borders;
  CgsTransfer transfer;
} CgsView;

CgsOrientation cgs_view_orientation (const CgsView *view);

/* The size of the input, once it is turned and cropped. It is at least one
 * pixel, also for a crop that leaves nothing. */
CgsSize cgs_view_size (const CgsView *view, const CgsVideo *in);

/* The pixel aspect ratio of the turned picture. */
CgsSize cgs_view_pixel (const CgsView *view, const CgsVideo *in);

/* The width over the height that shows that picture true to shape, in pixels
 * with the aspect ratio @par_n over @par_d. */
gdouble cgs_view_shape (
    const CgsView *view, const CgsVideo *in, gint par_n, gint par_d);

/* Whether @size has @shape, but for rounding one side to a multiple of @step.
 */
gboolean cgs_size_has_shape (CgsSize size, gdouble shape, gint step);

/* Encoders take no 4:2:0 of an odd size. */
static inline gint
cgs_size_step (const CgsFormat *out)
{
  return out->model == CGS_MODEL_YUV ? 2 : 1;
}

/* All of it is in whole frames, even if buffers hold fields. */
typedef struct {
  CgsSize in, out;
  CgsRectangle source;
  CgsOrientation orientation;
  CgsRectangle destination;
} CgsTransform;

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
gboolean cgs_transform_swaps_fields (const CgsTransform *transform);
