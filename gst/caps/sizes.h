/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The crop and resize properties, and the sizes that they allow. */

#pragma once

#include "core/frame.h"
#include "gst/caps/video.h"

typedef enum {
  CGS_RESIZE_NONE,
  CGS_RESIZE_AREA,
} CgsResize;

typedef struct {
  gint left, right, top, bottom; /* the pixels to leave out */
  CgsResize resize;
} CgsGeometry;

/* Whether the bottom field of an interlaced frame ends up on top. */
static inline gboolean
cgs_geometry_swaps_fields (const CgsGeometry *geometry)
{
  return geometry->top % 2 != 0;
}

/* Changes the sizes, the field order and the stereo layout in @s, of the pad of
 * @direction, to those that the other pad can have. */
void cgs_geometry_transform (
    const CgsGeometry *geometry, GstPadDirection direction, GstStructure *s);

/* Fixates the size and the pixel aspect ratio of the output in @s. A side that
 * follows from the other is a multiple of @step, if @s allows that. */
void cgs_geometry_fixate (const CgsGeometry *geometry, const CgsVideo *in,
    gint step, GstStructure *s);

/* The part of @in that is kept, in whole frames even if buffers hold fields. It
 * is at least one pixel, also for a crop that cgs_geometry_check () refuses. */
CgsRectangle cgs_geometry_crop (
    const CgsGeometry *geometry, const CgsVideo *in);

/* Fails unless the crop suits @in. */
gboolean cgs_geometry_check_crop (
    const CgsGeometry *geometry, const CgsVideo *in, GError **error);

/* Fails unless the crop suits @in, and can be made into @out. */
gboolean cgs_geometry_check (const CgsGeometry *geometry, const CgsVideo *in,
    const CgsVideo *out, GError **error);

/* Logs what the size in @caps, if it has one, demands of the other pad. A link
 * that fails over sizes shows nowhere else. */
void cgs_geometry_log (const CgsGeometry *geometry, GstElement *element,
    GstPadDirection direction, const GstCaps *caps);
