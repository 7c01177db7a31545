/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies into memory a URI or a pipe that can only be read as a file: a
 * picture, or a video that needs a seek. */

#pragma once

#include "media/ffmpeg/input.h"

/* Takes a @demuxer that has just been opened on @input. Returns NULL with no
 * error if no copy is needed. */
GBytes *cgs_copy_if_needed (const CgsInput *input, AVFormatContext *demuxer,
    const CgsLog *log, GError **error);
