/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stand-ins for codecs, so that the sanitisers can run what the element does
 * beside them. None reads or writes a real stream. */

#pragma once

#include <gst/gst.h>

#define CODECS_WIDTH 32
#define CODECS_HEIGHT 16
#define CODECS_LUMA 16

/* Registers these elements:
 *
 * - mockdec makes a flat frame of limited-range I420 of any buffer of JPEG,
 *   H.264 or H.265.
 * - mockh264enc and mockjpegenc take gray and YUV, and drop it. */
void codecs_register (void);
