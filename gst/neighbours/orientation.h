/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What other elements know of the picture's orientation, and have done about
 * it. A source pad stands for its element. */

#pragma once

#include <gst/video/video.h>

/* Reads the orientation that the tags on @pad give, if they give one. */
gboolean cgs_orientation_tag_at (
    GstPad *pad, GstVideoOrientationMethod *method);

/* The video-direction of the element, or of a bin whose last element it is. It
 * is identity if they have none. */
GstVideoOrientationMethod cgs_orientation_setting_at (GstPad *pad);

/* Whether an element ahead of @sinkpad is set to one fixed turn or mirror. */
gboolean cgs_orientation_has_fixed_turn (GstPad *sinkpad);

/* Whether an element ahead of @sinkpad has done what the @tag says, and yet
 * passed it on. */
gboolean cgs_orientation_is_followed (
    GstPad *sinkpad, GstVideoOrientationMethod tag);
