/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the planes of a frame in a buffer, and checks that all their rows lie
 * inside it. GStreamer's own mapping checks only a plane's first byte. */

#pragma once

#include "gst/video.h"

typedef enum {
  CGS_LAYOUT_DEFAULT, /* GStreamer's default layout */
  CGS_LAYOUT_META, /* given by a GstVideoMeta */
  CGS_LAYOUT_IMPLIED, /* by CUDA memory, or by the size of a Bayer buffer */
} CgsLayoutSource;

typedef struct {
  CgsLayout planes;
  gint rows[GST_VIDEO_MAX_PLANES];
  CgsLayoutSource source;
} CgsBufferLayout;

gboolean cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, GError **error);

/* The bytes from a plane's lowest row to the end of its highest. */
void cgs_layout_extent (const CgsBufferLayout *layout, const CgsVideo *video,
    gint plane, gsize *start, gsize *length);

/* Whether a reader that knows only the caps would find the frame. */
gboolean cgs_layout_is_default (
    const CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer);
