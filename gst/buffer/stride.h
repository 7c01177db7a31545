/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cameras pad Bayer and packed rows without saying so, which leaves the size of
 * the buffer as the only clue to the stride. */

#pragma once

#include "gst/common/video.h"

/* Finds the stride of @video in a buffer of @size, and fails if several strides
 * are plausible. If the frame does not fit at all, it gives the default. */
gboolean cgs_stride_infer (
    gsize *stride, const CgsVideo *video, gsize size, GError **error);
