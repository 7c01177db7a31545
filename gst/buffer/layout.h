/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the planes of a frame in a buffer, and checks that all their rows lie
 * inside it. GStreamer's own mapping checks only a plane's first byte. */

#pragma once

#include "gst/common/video.h"

typedef enum {
  CGS_LAYOUT_DEFAULT, /* GStreamer's default layout, or a stride by the size */
  CGS_LAYOUT_META, /* given by a GstVideoMeta */
  CGS_LAYOUT_PROPERTY, /* given by input-stride */
  CGS_LAYOUT_CUDA_MEMORY, /* given by the GstVideoInfo of that memory */
} CgsLayoutSource;

/* What is known about the input besides its caps. */
typedef struct {
  guint stride; /* of a one-plane frame without a usable meta, or 0 */
  CgsPacking packing;
  gint bits; /* of packed samples, or 0 to go by the caps */
  gboolean in_bytes; /* the source cuts its bytes into buffers */
} CgsLayoutHints;

/* The planes as a GstVideoMeta or CUDA memory states them. */
typedef struct {
  gsize offset[GST_VIDEO_MAX_PLANES];
  gint stride[GST_VIDEO_MAX_PLANES];
  GstVideoFormat format;
  gboolean exists;
} CgsStatedPlanes;

typedef struct {
  guint x, y, width, height;
} CgsStatedCrop;

/* All that a layout depends on, apart from the video. It is compared as bytes,
 * so it has no padding, and what a buffer lacks is zero. */
typedef struct {
  gsize size;
  CgsStatedPlanes meta, memory;
  guint width, height, n_planes; /* in the GstVideoMeta */
  CgsStatedCrop crop;
  gboolean is_input;
  CgsLayoutHints hints;
} CgsBufferFacts;

/* Zero it before its first use, and whenever the video changes. */
typedef struct {
  CgsBufferFacts facts;
  gboolean found; /* the rest is a valid layout for those facts */

  CgsVideo picture; /* what the buffer holds; a crop meta may pick a part */
  gint left, top; /* of the frame in the picture */
  gboolean cropped; /* a crop meta gives the frame */
  CgsLayout planes;
  gint rows[GST_VIDEO_MAX_PLANES];
  /* The bytes of each plane, from its lowest row to the end of its highest. */
  gsize start[GST_VIDEO_MAX_PLANES], length[GST_VIDEO_MAX_PLANES];
  CgsLayoutSource source;
  gboolean is_default; /* it is the layout that the caps alone imply */
  gboolean stride_is_inferred; /* the size of the buffer decided the stride */
  gboolean has_bad_size; /* cgs_layout_find () failed over the buffer's size */
} CgsBufferLayout;

/* Finds the layout of @buffer, unless @layout was found for the same facts.
 * @hints is NULL for an output buffer, which may be of any larger size. */
gboolean cgs_layout_find (CgsBufferLayout *layout, const CgsVideo *video,
    GstBuffer *buffer, const CgsLayoutHints *hints, GError **error);

/* The layout of a frame in a raw file. Its size reaches to the next frame. */
gboolean cgs_layout_of_raw_frame (CgsBufferLayout *layout,
    const CgsVideo *video, const CgsLayoutHints *hints, GError **error);
