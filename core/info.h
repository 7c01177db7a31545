/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a caller of the converter says about its input and its output. */

#pragma once

#include "core/format.h"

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
  int width, height; /* of a whole frame */
  int par_n, par_d; /* the pixel aspect ratio, or zeros for square pixels */
  bool interlaced; /* frames may have two fields */
  bool single_fields; /* each image is one of those fields */

  bool limited; /* black is 16 and white is 235, in 8-bit terms */
  double kr, kb; /* the matrix, for YUV */
  CgsTransferFunction curve;
  bool curve_is_assumed; /* then @curve tells only whether it is SDR */
  unsigned primaries; /* numbered as GStreamer numbers them, or 0 for BT.709 */
  unsigned peak_nits; /* of PQ, or 0 */
} CgsImageInfo;
