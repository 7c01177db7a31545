/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Metas and events that say something about the picture. */

#pragma once

#include "gst/caps/sizes.h"

#include <gst/base/gstbasetransform.h>

/* Whether @meta still holds for the gray of its frame. */
gboolean cgs_meta_is_kept (const GstMeta *meta);

/* How positions in the input's picture become positions in the output. All are
 * in whole frames, even if buffers hold fields. */
typedef struct {
  gint in_width, in_height;
  CgsRectangle source;
  gint out_width, out_height;
  gboolean uses_crop_meta; /* which is then not passed on */
} CgsMove;

/* Moves the metas that hold positions with the picture. @output starts with
 * copies of the metas of @input. */
void cgs_metas_move (GstBuffer *output, GstBuffer *input, const CgsMove *move);

/* Takes a navigation @event over the output, and returns it over the input. */
GstEvent *cgs_navigation_move_back (
    GstEvent *event, GstBaseTransform *element, const CgsGeometry *geometry);
