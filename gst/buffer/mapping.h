/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Maps the planes of a buffer for a back end: on the device if they are CUDA
 * memory of its context, whatever the caps say, and otherwise on the host. */

#pragma once

#include "core/frame.h"
#include "cuda/context.h"
#include "gst/buffer/layout.h"

/* It starts with n_maps at 0. */
typedef struct {
  GstMapInfo map[CGS_FORMAT_PLANES];
  gint n_maps;
} CgsMapping;

/* Fills in the first image->n_planes planes of @image. They are the buffer's
 * first planes, except that a @last_plane above 0, such as that of alpha, takes
 * the place of the last. @context is NULL for the CPU back end. Clear @mapping
 * afterwards, also after a failure.
 */
gboolean cgs_mapping_open (CgsMapping *mapping, CgsImage *image,
    gint last_plane, const CgsBufferLayout *layout, GstBuffer *buffer,
    GstMapFlags flags, CgsCudaContext *context, GError **error);
void cgs_mapping_clear (CgsMapping *mapping);
