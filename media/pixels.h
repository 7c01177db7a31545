/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The compact gray pixels of one frame, which nothing else writes while a
 * reference lives. Any thread may call these. */

#pragma once

#include "media/device.h"

#include <gst/gst.h>

typedef struct {
  guint8 *data;
  gint device; /* a GPU, or CGS_ON_HOST */
  CgsSample sample;
  gint width, height;
  gint is_shared; /* set atomically, once another library has had the pointer */
} CgsPixels;

/* Pixels may be dropped on any thread, and that may wait for the GPU. The wait
 * is run through this function, which can let go of locks that the thread has.
 */
extern void (*cgs_pixels_run_wait) (void (*wait) (void));

/* It takes the sample's own memory if it can, and otherwise a copy. */
CgsPixels *cgs_pixels_new (GstSample *sample, GError **error);
CgsPixels *cgs_pixels_copy (const CgsPixels *pixels, GError **error);

/* GStreamer has no format for bfloat16. This takes over @pixels, of floats. */
CgsPixels *cgs_pixels_round_to_bfloat (CgsPixels *pixels, GError **error);

#define cgs_pixels_ref(pixels) g_atomic_rc_box_acquire (pixels)
void cgs_pixels_unref (CgsPixels *pixels);

gsize cgs_pixels_bytes (const CgsPixels *pixels);

/* Between these two calls, which may nest, the caller promises to collect
 * retired memory now and then. */
void cgs_pixels_begin_reading (void);
void cgs_pixels_end_reading (void);
