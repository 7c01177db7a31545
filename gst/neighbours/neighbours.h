/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Neighbours whose caps are known to be wrong, or to say too little. Nothing
 * here looks at a pixel. */

#pragma once

#include "gst/caps/video.h"

/* Corrects @video, which was read from the caps of @sinkpad, for its source.
 * It fails if the source's frames cannot be told from scrambled ones. */
gboolean cgs_neighbours_correct (
    CgsVideo *video, GstPad *sinkpad, GError **error);

/* Whether the source ends its buffers anywhere in a frame. */
gboolean cgs_neighbours_send_bytes (GstPad *sinkpad);

/* Whether a videoflip has done what the @tag says, and yet passed it on. */
gboolean cgs_neighbours_have_turned (
    GstPad *sinkpad, GstVideoOrientationMethod tag);

/* What a consumer needs, although its caps allow more. */
typedef struct {
  const gchar *format; /* or NULL for any */
  gboolean full_range; /* in YUV too */
} CgsNeeds;

CgsNeeds cgs_neighbours_needs (GstPad *srcpad);
