/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compact gray pixels, which nothing else writes while a reference lives. Any
 * thread may call these. */

#pragma once

#include "media/device.h"

typedef struct {
  guint8 *data;
  gint device; /* a GPU, or CGS_ON_HOST */
  CgsSample sample;
  gint width, height;
  gboolean is_clip; /* it has @count pictures, one after the other */
  gint count;
  gint is_shared; /* set atomically, once another library has had the pointer */
} CgsPixels;

/* Dropping pixels, on any thread, may wait for the GPU. The bindings set this
 * hook to a function that calls @wait without the GIL. */
extern void (*cgs_pixels_run_wait) (void (*wait) (void));

/* Allocates pixels with all the other fields of @like. */
CgsPixels *cgs_pixels_new (const CgsPixels *like, GError **error);

/* Wraps memory that @owner keeps alive, and calls @release with it in the end.
 * @gpu is the one whose queued work may read the memory, or NULL. */
CgsPixels *cgs_pixels_wrap (const CgsPixels *pixels, const CgsDevice *gpu,
    gpointer owner, GDestroyNotify release);

/* A copy of rows that lie @stride apart. Only compact rows can go to another
 * @device. */
CgsPixels *cgs_pixels_copy (
    const CgsPixels *pixels, gssize stride, gint device, GError **error);

/* Does the same into @to, which has the size of @from. */
gboolean cgs_pixels_copy_into (
    const CgsPixels *to, const CgsPixels *from, gssize stride, GError **error);

#define cgs_pixels_ref(pixels) g_atomic_rc_box_acquire (pixels)
void cgs_pixels_unref (CgsPixels *pixels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsPixels, cgs_pixels_unref)

static inline gssize
cgs_pixels_row_bytes (const CgsPixels *pixels)
{
  return pixels->width * cgs_sample_bytes (pixels->sample);
}

gsize cgs_pixels_bytes (const CgsPixels *pixels);

/* Between these two calls, which may nest, the caller promises to call
 * cgs_retired_collect () now and then. Dropping pixels then never waits. */
void cgs_pixels_begin_reading (void);
void cgs_pixels_end_reading (void);
