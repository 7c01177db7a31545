/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The little that readers must know of the syntax of H.264 and H.265. */

#pragma once

#include <glib.h>
#include <libavcodec/codec_par.h>

#define CGS_H264_HIGH_PROFILE 100
#define CGS_H264_444_PROFILE 244

/* What the NAL units of a packet have. */
typedef enum {
  CGS_NAL_SLICE = 1 << 0,
  CGS_NAL_SPS = 1 << 1,
  CGS_NAL_PPS = 1 << 2,
  CGS_NAL_IDR = 1 << 3,
  CGS_NAL_MONOCHROME = 1 << 4, /* H.264 in 4:0:0, which FFmpeg calls 4:2:0 */
  /* The rest is of H.265. */
  CGS_NAL_UPPER_LAYER = 1 << 5, /* may refer to a "non-reference" picture */
  CGS_NAL_DROPS_PICTURES = 1 << 6, /* that lead it or come before it */
  CGS_NAL_OPEN_GOP = 1 << 7, /* drops its leading pictures after an end */
  CGS_NAL_END = 1 << 8, /* of a sequence or of the stream */
  CGS_NAL_LEADING = 1 << 9, /* is shown before the key frame that it follows */
} CgsNalFlags;

/* A walk through the NAL units of a packet. */
typedef struct {
  const guint8 *unit, *unit_end; /* the current one, which zeros may pad */
  const guint8 *end;
  gsize length_size; /* before each unit, or 0 for start codes */
} CgsNalUnits;

/* The walk starts before the first unit. */
CgsNalUnits cgs_nal_units (
    const AVCodecParameters *track, const guint8 *data, gsize size);
gboolean cgs_nal_next (CgsNalUnits *units);

/* Returns the flags of all units. If there is an SPS and @sps is not NULL, it
 * sets that to a hash of the last one. */
CgsNalFlags cgs_nal_scan (
    const AVCodecParameters *track, const guint8 *data, gsize size, guint *sps);

gboolean cgs_h264_extradata_is_monochrome (const guint8 *data, gsize size);
