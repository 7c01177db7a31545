/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moving images between host and device. Every call needs the context to be
 * current. */

#pragma once

#include "core/frame.h"
#include "cuda/driver.h"

/* Whether the copy engines can reach a host image by themselves. */
gboolean cgs_image_is_pinned (const CgsImage *image);

/* Where kernels reach the first plane of a host image, or NULL if they
 * cannot. */
guint8 *cgs_image_device_address (const CgsImage *image);

/* Queues a copy of rows @first up to @end of a plane. */
gboolean cgs_copy_rows (const CgsImage *to, const CgsImage *from, gint plane,
    gint first, gint end, CUstream stream, GError **error);

/* Copies or unpacks rows @first up to @end of an input plane, into an arena on
 * the host. Any thread may call this, with no context. */
void cgs_stage_rows (const CgsImage *to, const CgsFrame *frame, gint plane,
    gint first, gint end);

/* Makes any chroma of the output neutral, on the host or on @stream. */
gboolean cgs_fill_chroma (
    const CgsFrame *frame, CUstream stream, GError **error);
