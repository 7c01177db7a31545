/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sources and decoders whose caps are known to be wrong, or to say too little.
 * Nothing here looks at a pixel. */

#pragma once

#include "gst/common/video.h"

/* Corrects @video, which was read from the caps of @sinkpad, for its source.
 * It fails if the source may send scrambled frames. */
gboolean cgs_source_correct (CgsVideo *video, GstPad *sinkpad, GError **error);

/* Whether the source sends plain bytes, so a buffer may end inside a frame. */
gboolean cgs_source_sends_bytes (GstPad *sinkpad);
