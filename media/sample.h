/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes pixels of the element's gray output. */

#pragma once

#include "media/pixels.h"

#include <gst/gst.h>

/* The format that GStreamer gives such samples in. It has no bfloat16, so that
 * comes as float. */
const gchar *cgs_sample_format (CgsSample sample);

/* It takes the sample's own memory if it can, and otherwise a copy. */
CgsPixels *cgs_sample_pixels (GstSample *sample, GError **error);

/* The time of a sample in its stream, in nanoseconds, or -1. */
gint64 cgs_sample_time (GstSample *sample);
