/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the encoders downstream need. Some take formats that they then write
 * wrongly, or that players refuse. */

#pragma once

#include <gst/gst.h>

/* What the consumers need, although their caps allow more. */
typedef struct {
  const gchar *format; /* or NULL for any */
  gboolean full_range; /* in YUV too */
  gboolean even_size; /* at an odd size, the format is not needed */
} CgsNeeds;

/* All branches after @srcpad get the same format, so this weighs them all. */
CgsNeeds cgs_consumers_need (GstPad *srcpad);

/* Whether a branch after @srcpad has begun to record a video, which a change of
 * caps may end or corrupt. */
gboolean cgs_consumers_have_begun (GstPad *srcpad);

/* Whether a change of size at @srcpad would reach such a recording. */
gboolean cgs_consumers_record_our_size (GstPad *srcpad);
