/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an element between a source and us keeps of the source's frames. Each
 * function is a CgsPasses, for an upstream walk. */

#pragma once

#include <gst/gst.h>

/* Its input and its output have one media type, such as video/x-raw. */
gboolean cgs_keeps_media (GstPad *before, GstPad *after);

/* It passes the bytes on, without looking for frames in them. */
gboolean cgs_keeps_bytes (GstPad *before, GstPad *after);

/* It keeps the format and the colorimetry. */
gboolean cgs_keeps_format (GstPad *before, GstPad *after);

/* It may convert, but keeps the range and the kind of picture, such as gray or
 * YUV. */
gboolean cgs_keeps_range (GstPad *before, GstPad *after);

/* It may convert, but keeps the alpha. */
gboolean cgs_keeps_alpha (GstPad *before, GstPad *after);
