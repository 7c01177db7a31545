/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a caller of the converter says about its input and its output. */

#pragma once

#include "core/format.h"

#include <glib.h>

/* The most pixels along a side of a frame. */
#define CGS_MAX_DIMENSION 32768

/* Transfer functions, numbered as GStreamer numbers them. */
typedef enum {
  CGS_FUNCTION_UNKNOWN,
  CGS_FUNCTION_LINEAR,
  CGS_FUNCTION_SRGB = 7,
  CGS_FUNCTION_PQ = 14,
  CGS_FUNCTION_HLG,
} CgsTransferFunction;

typedef struct {
  CgsFormat format;
  gint width, height; /* of a whole frame */
  gint par_n, par_d; /* the pixel aspect ratio, or zeros for square pixels */
  gboolean interlaced; /* frames may have two fields */
  gboolean single_fields; /* each image is one of those fields */

  gboolean limited; /* black is 16 and white is 235, in 8-bit terms */
  gdouble kr, kb; /* the matrix, for YUV */
  CgsTransferFunction curve;
  gboolean curve_is_assumed; /* it says only whether the curve is SDR */
  guint primaries; /* numbered as GStreamer numbers them, or 0 for BT.709 */
  guint peak_nits; /* of PQ, or 0 */
} CgsImageInfo;
