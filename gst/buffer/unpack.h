/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Formats that no loader reads go through GStreamer's own unpacking. */

#pragma once

#include "core/frame.h"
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
} CgsRarePicture;

/* Makes the plans for @in, or for its unpacked form if no loader reads it. */
gboolean cgs_unpack_plan (CgsFramePlan *plans, gboolean *unpacks,
    const CgsVideo *in, const CgsVideo *out, const CgsValues *values,
    const CgsLight *light, GError **error);

/* Makes @frame read its input, whose planes are all mapped on the host, through
 * GStreamer. @rare and @video must last as long as the frame. */
void cgs_unpack_attach (
    CgsFrame *frame, CgsRarePicture *rare, const CgsVideo *video);
