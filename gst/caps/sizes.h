/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sizes that a view allows in caps. */

#pragma once

#include "core/view.h"
#include "gst/common/video.h"

/* Changes the sizes, the field order and the stereo layout in @s, of the pad of
 * @direction, to those that the other pad can have. A resize makes the picture
 * larger only if it @may_enlarge. */
void cgs_sizes_transform (const CgsView *view, gboolean may_enlarge,
    GstPadDirection direction, GstStructure *s);

/* Fixates the size, the pixel aspect ratio and the field order of the output in
 * @s. A side that follows from the other is a multiple of the format's step, if
 * @s allows that. */
void cgs_sizes_fixate (const CgsView *view, const CgsVideo *in,
    const CgsFormat *out, GstStructure *s);

/* Fails unless @in can be turned as @view says. */
gboolean cgs_sizes_check_direction (
    const CgsView *view, const CgsVideo *in, GError **error);

/* Fails unless the view suits @in, and can be made into @out. */
gboolean cgs_sizes_check (const CgsView *view, const CgsVideo *in,
    const CgsVideo *out, GError **error);
