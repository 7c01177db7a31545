/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts FFmpeg's pictures to an output, each where it lies. Gray that is
 * made on the host is then uploaded, if the output is on a GPU. One thread at a
 * time may use it. */

#pragma once

#include "media/canvas.h"
#include "media/ffmpeg/describe.h"

typedef struct _CgsRenderer CgsRenderer;

CgsRenderer *cgs_renderer_new (const CgsOutput *output);
void cgs_renderer_free (CgsRenderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsRenderer, cgs_renderer_free)

/* With both calls, the pixels are complete on return. */
gboolean cgs_renderer_draw (CgsRenderer *renderer, const CgsPicture *picture,
    CgsCanvas *canvas, gint slot, GError **error);
CgsPixels *cgs_renderer_render (
    CgsRenderer *renderer, const CgsPicture *picture, GError **error);
