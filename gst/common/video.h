/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What fixed caps say about video. GstVideoInfo alone cannot serve: it knows
 * neither Bayer nor, before 1.30, float, and it refuses some frames that are
 * well under 4 GiB. */

#pragma once

#include "core/error.h"
#include "core/info.h"
#include "core/plan.h"

#include <gst/video/video.h>

#define CGS_CAPS_FEATURE_CUDA "memory:CUDAMemory"

/* Where the planes of a frame lie in a buffer. */
typedef struct {
  gsize offset[GST_VIDEO_MAX_PLANES];
  gssize stride[GST_VIDEO_MAX_PLANES];
  gsize size; /* that the buffer needs */
} CgsLayout;

typedef struct {
  CgsFormat format;
  GstVideoFormat gst_format; /* UNKNOWN where GStreamer has none */
  gint width, height;
  gint rows; /* in a buffer, which may hold one field */
  gint depth; /* of the samples, if the caps give less than the format, or 0 */
  gint par_n, par_d; /* the pixel aspect ratio, or zeros if caps have none */
  GstVideoInterlaceMode interlace_mode;
  GstVideoFieldOrder field_order;
  GstVideoColorimetry colorimetry; /* with defaults for what caps leave out */
  gboolean is_tagged; /* the caps give a colorimetry */
  guint peak_nits; /* of the content, else of its mastering display, or 0 */
  gboolean cuda;
  const gchar *mismatch_hint; /* why buffers may not fit the caps, or NULL */
  CgsLayout default_layout; /* of a buffer without a meta */
} CgsVideo;

/* Reads all but the default layout. It takes any size, so that negotiation gets
 * as far as an error that names the limit. */
gboolean cgs_video_parse (CgsVideo *video, const GstCaps *caps);

/* Finds the default layout, and refuses sizes past the limits. Call it again
 * after changing the size or the format. */
gboolean cgs_video_measure (CgsVideo *video, GError **error);

/* Parses and measures caps that fixation has taken or made. */
gboolean cgs_video_from_caps (
    CgsVideo *video, const GstCaps *caps, GError **error);

/* Whether cameras use these caps for packed samples too. */
gboolean cgs_video_may_be_packed (const CgsVideo *video);

/* Applies input-packing and input-bits, if the video may be packed. */
gboolean cgs_video_pack (
    CgsVideo *video, CgsPacking packing, gint bits, GError **error);

/* The buffers that a frame takes: 2 if each holds a field, and otherwise 1. */
gint cgs_video_fields (const CgsVideo *video);

/* The rows that a buffer holds of a frame of @height. */
gint cgs_video_rows_of (const CgsVideo *video, gint height);

/* Whether the odd and even rows of @buffer belong to different fields. */
gboolean cgs_video_is_woven (const CgsVideo *video, GstBuffer *buffer);

/* Describes @video to the converter. */
CgsImageInfo cgs_video_info (const CgsVideo *video);

gboolean cgs_video_is_packed (const CgsVideo *video);
gboolean cgs_video_is_tiled (const CgsVideo *video);
gboolean cgs_video_is_palette (const CgsVideo *video, gint plane);

/* The bytes of a row that may be read. This means nothing for tiles. */
gsize cgs_video_row_bytes (const CgsVideo *video, gint plane);
gint cgs_video_plane_rows (const CgsVideo *video, gint plane);

/* Planes that follow each other with one @pitch, as in CUDA memory. */
CgsLayout cgs_video_pitched_layout (const CgsVideo *video, gsize pitch);
