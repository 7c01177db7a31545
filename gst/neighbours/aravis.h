/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* aravissrc applies its features property after its caps. So a feature can
 * change what the camera sends, while the caps stay as they were. */

#pragma once

#include "gst/common/video.h"

/* If aravissrc feeds @sinkpad, gives @video the PixelFormat that its features
 * name, and notes that other features may contradict the caps. */
gboolean cgs_aravis_follow_features (
    CgsVideo *video, GstPad *sinkpad, GError **error);
