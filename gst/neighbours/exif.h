/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/video.h>

/* Reads the EXIF orientation of the JPEG that @data starts with, which may be
 * cut short. One that states none is upright. Returns FALSE if @data does not
 * start a JPEG. */
gboolean cgs_exif_read_orientation (
    const guint8 *data, gsize size, GstVideoOrientationMethod *method);
