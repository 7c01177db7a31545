/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Encoders that take formats which they then write wrongly, or which players
 * refuse. */

#pragma once

#include <gst/gst.h>

/* What the consumers need, although their caps allow more. */
typedef struct {
  const gchar *format; /* or NULL for any */
  gboolean full_range; /* in YUV too */
} CgsNeeds;

CgsNeeds cgs_consumers_need (GstPad *srcpad);
