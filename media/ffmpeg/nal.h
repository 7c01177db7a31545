/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The little that readers must know of H.264's own syntax. */

#pragma once

#include <glib.h>

#define CGS_H264_HIGH_PROFILE 100

/* Whether a packet or a track's extradata may have a parameter set of High
 * profile without chroma. FFmpeg takes such video for 4:2:0. */
gboolean cgs_h264_may_be_monochrome (const guint8 *data, gsize size);
