/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Metas and events that say something about the picture. */

#pragma once

#include "core/view.h"
#include "gst/common/video.h"

#include <gst/base/gstbasetransform.h>

/* Whether @meta is still true once its frame is gray. */
gboolean cgs_meta_is_kept (const GstMeta *meta);

/* Moves the metas that hold positions with the picture. @output starts with
 * copies of the metas of @input. A crop meta that @was_applied is removed. */
void cgs_metas_move (GstBuffer *output, GstBuffer *input,
    const CgsTransform *transform, gboolean was_applied);

/* Flags the other field of @output as first. It starts with the flags of a
 * buffer of @in. */
void cgs_metas_swap_fields (GstBuffer *output, const CgsVideo *in);

/* Takes over a navigation @event, and returns it with the pointer's position
 * moved from the output to the input. */
GstEvent *cgs_navigation_move_back (
    GstEvent *event, GstBaseTransform *element, const CgsView *view);
