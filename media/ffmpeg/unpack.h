/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings a pixel format that no loader reads into one that they do. */

#pragma once

#include "media/ffmpeg/log.h"

/* It starts out zeroed. */
typedef struct {
  struct SwsContext *scaler;
  enum AVPixelFormat from; /* what that reads */
  AVFrame *frame; /* and what it writes */
} CgsScaler;

void cgs_scaler_clear (CgsScaler *scaler);

/* Points @view, which owns nothing, at an unpacked copy that lasts until the
 * next call. @as gives the model and the word_bytes of its format. */
gboolean cgs_scaler_unpack (
    CgsScaler *scaler, AVFrame *view, const CgsFormat *as);
