/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts the bytes of a raw file into frames, wherever their buffers end. */

#pragma once

#include <gst/base/gstadapter.h>
#include <gst/base/gstbasetransform.h>

/* The name of the details of a message about bytes that are left over. */
#define CGS_LEFTOVER_DETAILS "cudagrayscale-leftover"

/* It starts out zeroed. */
typedef struct {
  GstAdapter *bytes; /* NULL unless the input is a raw file */
  gint rate_n, rate_d; /* buffers a second; @rate_n is 0 if that is unknown */
  guint64 count; /* of the frames since the last flush */
  gboolean has_cut; /* a frame has gone out, of any file and before any flush */
} CgsCutter;

void cgs_cutter_clear (CgsCutter *cutter);

/* Follows a serialized @event for @element, and returns the one to pass on. At
 * the end of a file, bytes that are left bring a warning, or an error if no
 * frame has gone out. */
GstEvent *cgs_cutter_follow (
    CgsCutter *cutter, GstBaseTransform *element, GstEvent *event);

gboolean cgs_cutter_has_bytes (const CgsCutter *cutter);

/* Takes a frame of @size, or returns NULL until it is all there. */
GstBuffer *cgs_cutter_take (CgsCutter *cutter, gsize size);
