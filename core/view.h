/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the pixels of the input end up in the output. Sizes, frames and
 * the positions in metadata all go by this. */

#pragma once

#include "core/frame.h"
#include "core/info.h"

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

/* They are numbered as GstVideoOrientationMethod is. */
typedef enum {
  CGS_TURN_IDENTITY,
  CGS_TURN_90R,
  CGS_TURN_180,
  CGS_TURN_90L,
  CGS_TURN_HORIZ,
  CGS_TURN_VERT,
  CGS_TURN_UL_LR,
  CGS_TURN_UR_LL,
  CGS_TURN_AUTO, /* the caller puts its source's turn here, if there is one */
  CGS_TURN_CUSTOM,
} CgsTurn;

/* The options that the output's size and curve depend on. Each is a gint. */
typedef struct {
  gint left, right, top, bottom; /* the pixels to leave out, once upright */
  CgsResize resize;
  guint direction; /* a CgsTurn; auto turns nothing */
  gboolean add_borders;
  CgsTransfer transfer;
} CgsView;

CgsOrientation cgs_view_orientation (const CgsView *view);

/* The size of the input, once it is turned and cropped. It is at least one
 * pixel, also for a crop that leaves nothing. */
CgsSize cgs_view_size (const CgsView *view, CgsImageInfo in);

/* Fails unless the crop suits @in. */
gboolean cgs_view_check_crop (
    const CgsView *view, CgsImageInfo in, GError **error);

/* The pixel aspect ratio of the turned picture. */
CgsSize cgs_view_pixel (const CgsView *view, CgsImageInfo in);

/* The ratio of width to height that shows the turned and cropped picture
 * without distortion, in pixels with the aspect ratio @par_n over @par_d. */
gdouble cgs_view_shape (
    const CgsView *view, CgsImageInfo in, gint par_n, gint par_d);

/* Whether @size has @shape, but for rounding one side to a multiple of
 * @step. */
gboolean cgs_size_has_shape (CgsSize size, gdouble shape, gint step);

/* What the sides of @out are rounded to a multiple of. Encoders take no 4:2:0
 * of an odd size. */
static inline gint
cgs_size_step (const CgsFormat *out)
{
  return out->model == CGS_MODEL_YUV ? 2 : 1;
}

/* The crop, the turn and the borders. They count the rows of whole frames, even
 * if buffers hold fields. */
typedef struct {
  CgsSize in, out;
  CgsRectangle source;
  CgsOrientation orientation;
  CgsRectangle destination;
} CgsTransform;

CgsTransform cgs_transform_new (
    const CgsView *view, CgsImageInfo in, CgsImageInfo out);

/* Whether any pixel ends up in another place. */
gboolean cgs_transform_moves (const CgsTransform *transform);

/* These take a point from the input to the output, and back. */
void cgs_transform_point (
    const CgsTransform *transform, gdouble *x, gdouble *y);
void cgs_transform_point_back (
    const CgsTransform *transform, gdouble *x, gdouble *y);

/* Whether the bottom field of an interlaced frame ends up on top. */
gboolean cgs_transform_swaps_fields (const CgsTransform *transform);
