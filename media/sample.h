/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes pixels of the element's gray output. */

#pragma once

#include "media/pixels.h"

#include <gst/gst.h>

/* The name of GStreamer's gray format for a type of @sample. It has none for
 * bfloat16, which gets that of float. */
const gchar *cgs_sample_format (CgsSample sample);

/* The result shares the memory of @sample if it can, and is otherwise a
 * copy. */
CgsPixels *cgs_sample_pixels (GstSample *sample, GError **error);

/* The time of a sample in its stream, in nanoseconds, or -1. */
gint64 cgs_sample_time (GstSample *sample);
