/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pixels of a frame or a clip while they are being made. They get the size
 * of the first picture that comes. Any thread may call these. */

#pragma once

#include "media/pixels.h"

typedef struct {
  GMutex lock;
  gboolean is_clip;
  gint count;
  CgsPixels *pixels; /* NULL until a slot has been asked for */
} CgsCanvas;

CgsCanvas *cgs_canvas_new (gboolean is_clip, gint count);
void cgs_canvas_free (CgsCanvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsCanvas, cgs_canvas_free)

/* Sets the data of @picture, whose other fields are set, to slot @n. Fails if
 * its size is not that of the earlier pictures. */
gboolean cgs_canvas_find_slot (
    CgsCanvas *canvas, gint n, CgsPixels *picture, GError **error);
