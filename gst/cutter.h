/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts the bytes of a raw file into frames, wherever their buffers end. */

#pragma once

#include <gst/base/gstadapter.h>
#include <gst/base/gstbasetransform.h>

/* Takes a frame of @size from @bytes, or returns NULL until it is all there. */
GstBuffer *cgs_cutter_take (GstAdapter *bytes, gsize size);

/* Ends a file at the event @end, which is EOS or the start of the next. What is
 * left of @bytes becomes an error, once the frames before it have gone through.
 */
void cgs_cutter_finish (
    GstAdapter *bytes, GstBaseTransform *element, GstEvent *end);
