/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What fixed caps say about a stream. GstVideoInfo cannot serve: it knows
 * neither Bayer nor, before 1.30, float, and it refuses some planar frames that
 * are well under 4 GiB. */

#pragma once

#include "core/plan.h"

#include <gst/video/video.h>

#define CGS_CAPS_FEATURE_CUDA "memory:CUDAMemory"
#define CGS_MAX_DIMENSION 32768

typedef struct {
  const CgsFormat *format;
  GstVideoFormat gst_format; /* UNKNOWN where GStreamer has none */
  gint width, height;
  gint rows; /* in a buffer, which may hold one field */
  GstVideoInterlaceMode interlace_mode;
  GstVideoColorimetry colorimetry; /* with defaults for what caps leave out */
  gboolean cuda;
} CgsVideo;

const gchar *cgs_media_type (const CgsFormat *format);

/* Takes any size, so that negotiation gets as far as cgs_video_check (). */
gboolean cgs_video_parse (CgsVideo *video, const GstCaps *caps, GError **error);

/* Refuses sizes past the limits. Nothing below works on a video that fails. */
gboolean cgs_video_check (const CgsVideo *video, GError **error);

CgsCoding cgs_video_coding (const CgsVideo *video);
gsize cgs_video_row_bytes (const CgsVideo *video, gint plane);
gint cgs_video_plane_rows (const CgsVideo *video, gint plane);

/* The same, with the row that gives both fields of interlaced 4:2:0 equally
 * many. Most default layouts have it, but other layouts may not. */
gint cgs_video_padded_rows (const CgsVideo *video, gint plane);

/* Where the planes of a frame lie in a buffer. */
typedef struct {
  gsize offset[GST_VIDEO_MAX_PLANES];
  gssize stride[GST_VIDEO_MAX_PLANES];
  gsize size; /* that the buffer needs */
} CgsLayout;

/* GStreamer's default layout, which a buffer without a meta has. */
CgsLayout cgs_video_default_layout (const CgsVideo *video);

/* Planes that follow each other with one @pitch, as in CUDA memory. */
CgsLayout cgs_video_pitched_layout (const CgsVideo *video, gsize pitch);

/* Sets @error to say that an output frame could not be allocated. */
void cgs_video_set_no_memory (const CgsVideo *video, GError **error);
