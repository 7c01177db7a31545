/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formats that the pads take, and their descriptions. */

#pragma once

#include "core/format.h"

#include <gst/video/video.h>

/* The formats of a pad, best first, with one structure for those that are
 * equally good. A capsfilter gives a list of formats the order that its
 * neighbour prefers, but leaves the order of structures alone. @precision is
 * the output's.
 */
GstCaps *cgs_input_formats (gint precision);
GstCaps *cgs_output_formats (void);

/* The outputs for input of @precision, best first: the nearest gray that loses
 * nothing, the gray that loses least, YUV and then colour. */
const gchar *const *cgs_output_order (gint precision, gboolean is_float);

/* The significant bits of a sample, which are at most 24. */
gint cgs_format_precision (const CgsFormat *format);

/* Returns FALSE if neither GStreamer nor we know a format of that name. */
gboolean cgs_format_describe (CgsFormat *format, const gchar *name);

/* Turns 16-bit gray or Bayer into packed samples of 10 or 12 bits. */
void cgs_format_pack (CgsFormat *format, CgsPacking packing, gint depth);

/* Describes the rows that GStreamer unpacks @format to. */
void cgs_format_describe_unpacked (CgsFormat *unpacked, GstVideoFormat format);
