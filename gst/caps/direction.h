/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* video-direction=auto: follows the image-orientation tag, and passes on
 * rotate-0 in place of a tag that it has followed. */

#pragma once

#include "gst/caps/negotiation.h"

/* It starts out zeroed. */
typedef struct {
  /* For each GstTagScope: whether a tag has come, and the turn that it still
   * asks for, after what upstream has done. */
  gboolean is_tagged[2];
  GstVideoOrientationMethod tagged[2];
  GstVideoOrientationMethod exif; /* it counts where no tag has come */

  gboolean has_begun; /* a frame has come since the last stream-start */
  gboolean is_guess; /* the direction is one that a tag must yet confirm */
  gboolean is_due; /* it must be chosen again */
  gboolean keeps_tag; /* the tag is not followed, and goes on as it is */
} CgsDirection;

/* Looks upstream for the orientation that is on its way to @sinkpad, so that
 * the first caps are the right ones. Any thread may call this. */
gboolean cgs_direction_foresee (
    GstPad *sinkpad, GstVideoOrientationMethod *method);

/* Notes a serialized @event that has come to @sinkpad. */
void cgs_direction_note_event (
    CgsDirection *direction, GstPad *sinkpad, GstEvent *event);
void cgs_direction_note_frame (CgsDirection *direction);

/* What auto means for the view of @rules and the input caps @in. @in_force is a
 * view that is known to fit those, or NULL. */
GstVideoOrientationMethod cgs_direction_choose (CgsDirection *direction,
    CgsCapsRules rules, const CgsView *in_force, GstCaps *in);

/* Notes which direction is @in_force. If that changes what the tags must say,
 * they are sent again. */
void cgs_direction_announce (CgsDirection *direction, GstBaseTransform *element,
    GstVideoOrientationMethod in_force);

/* Takes over a tag @event, and returns the one to pass on. */
GstEvent *cgs_direction_pass_event (
    const CgsDirection *direction, GstEvent *event);
