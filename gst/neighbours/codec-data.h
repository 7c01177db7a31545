/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

#define CGS_H26X_CAPS "video/x-h264; video/x-h265"

/* Whether H.264 or H.265 @caps have codec_data whose first SPS says full range.
 */
gboolean cgs_codec_data_is_full_range (const GstCaps *caps);
