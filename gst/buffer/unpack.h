/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Formats that no loader reads go through GStreamer's own unpacking. */

#pragma once

#include "core/converter.h"
#include "gst/common/video.h"

/* Unpacking can start at any multiple of a run of pixels. */
typedef struct {
  gint pixels; /* 0 if it can start only at the first column */
  gint bytes[CGS_FORMAT_PLANES]; /* from one run to the next in each plane */
} CgsPixelRun;

/* The input as it lies in its buffer. */
typedef struct {
  const CgsVideo *video;
  const GstVideoFormatInfo *info;
  CgsPixelRun run;
  CgsImage image;
  gboolean interlaced;
} CgsUnpackInput;

/* Configures @converter for @in, or for its unpacked form if no loader reads
 * it. @format is GStreamer's name for it. */
gboolean cgs_unpack_configure (CgsConverter *converter, gboolean *unpacks,
    CgsOptions options, CgsImageInfo in, GstVideoFormat format,
    CgsImageInfo out, GError **error);

/* Makes @frame read its input, whose planes are all mapped on the host, through
 * GStreamer. @input and @video must last as long as the frame. */
void cgs_unpack_attach (
    CgsFrame *frame, CgsUnpackInput *input, const CgsVideo *video);
