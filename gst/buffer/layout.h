/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the planes of a frame in a buffer, and checks that all their rows lie
 * inside it. GStreamer's own mapping checks only a plane's first byte. */

#pragma once

#include "gst/caps/video.h"

typedef enum {
  CGS_LAYOUT_DEFAULT, /* GStreamer's default layout, or a stride by the size */
  CGS_LAYOUT_META, /* given by a GstVideoMeta */
  CGS_LAYOUT_PROPERTY, /* given by input-stride */
  CGS_LAYOUT_IMPLIED, /* by CUDA memory */
} CgsLayoutSource;

typedef struct {
  CgsVideo picture; /* what the buffer holds, which may surround the frame */
  gint left, top; /* of the frame in the picture */
  gboolean cropped; /* a crop meta gives the frame */
  CgsLayout planes;
  gint rows[GST_VIDEO_MAX_PLANES];
  /* The bytes of each plane, from its lowest row to the end of its highest. */
  gsize start[GST_VIDEO_MAX_PLANES], length[GST_VIDEO_MAX_PLANES];
  CgsLayoutSource source;
  gboolean sized; /* the size of the buffer decided the stride */
  gboolean unreadable; /* its size is why cgs_layout_find () failed */
} CgsBufferLayout;

/* What is known about the input besides its caps. */
typedef struct {
  guint stride; /* of a one-plane frame without a usable meta, or 0 */
  gboolean in_bytes; /* the source cuts its bytes into buffers */
} CgsLayoutHints;

/* @hints is NULL for an output buffer, which may have any room to spare. */
gboolean cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, const CgsLayoutHints *hints, GError **error);

/* The layout of a frame in a raw file, whose @stride may be 0 for the default.
 * Its size reaches to the next frame. */
gboolean cgs_layout_plan (CgsBufferLayout *layout, const CgsVideo *video,
    guint stride, GError **error);

/* Whether a reader that knows only the caps would find the frame. */
gboolean cgs_layout_is_default (
    const CgsBufferLayout *layout, const CgsVideo *video, GstBuffer *buffer);
