/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the range of H.264 and H.265 video from a sequence parameter set. Each
 * function takes the first SPS, and gives UNKNOWN if it finds none. */

#pragma once

#include <gst/video/video.h>

#define CGS_H26X_CAPS "video/x-h264; video/x-h265"

GstVideoColorRange cgs_sps_range_of_codec_data (const GstCaps *caps);

/* @data is an access unit of a stream with these @caps. Only what comes ahead
 * of its first slice is read, and else codec_data. */
GstVideoColorRange cgs_sps_range_of_frame (
    const GstCaps *caps, const guint8 *data, gsize size);
