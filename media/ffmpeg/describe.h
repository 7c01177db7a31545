/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Describes FFmpeg's frames to the converter. */

#pragma once

#include "media/ffmpeg/track.h"

/* A frame, with what its file says about it. */
typedef struct {
  AVFrame *frame;
  CgsTurn turn; /* makes it upright */
  guint peak_nits; /* or 0 */
} CgsPicture;

/* The peak light that a track's first @frame or else the @track names, or 0.
 * Later frames may or may not repeat it. */
guint cgs_describe_peak (const CgsTrack *track, const AVFrame *frame);

/* Puts the crop and the pixel aspect ratio of the @track on its @frame. */
CgsPicture cgs_describe_picture (
    const CgsTrack *track, AVFrame *frame, guint peak_nits);

/* Returns FALSE if a CgsFormat cannot describe this layout. */
gboolean cgs_describe_format (CgsFormat *format, enum AVPixelFormat from);

/* Sets the size, the pixel aspect ratio and the colour of a cropped @frame. */
void cgs_describe_colour (CgsImageInfo *info, const AVFrame *frame);
