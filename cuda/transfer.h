/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moving images between host and device. Every call needs the context to be
 * current. */

#pragma once

#include "core/backend.h"
#include "cuda/driver.h"

/* Memory that stands in for an image elsewhere. It starts out zeroed but for
 * @pinned, only grows, and serves frame after frame. */
typedef struct {
  gboolean pinned; /* on the host, not on the device */
  guint8 *data;
  gsize size;
} CgsMirror;

/* Makes room for the planes of @image, with aligned rows in the same order,
 * and points @image there. */
gboolean cgs_mirror_place (CgsMirror *mirror, CgsImage *image, GError **error);
void cgs_mirror_clear (CgsMirror *mirror);

/* Whether the copy engines can reach a host image by themselves. */
gboolean cgs_image_is_pinned (const CgsImage *image);

/* Queues a copy of rows @first up to @end of a plane. */
gboolean cgs_copy_rows (const CgsImage *to, const CgsImage *from, gint plane,
    gint first, gint end, CUstream stream, GError **error);

/* Copies rows @first up to @end on the host, into a pinned mirror. Any thread
 * may call this, with no context. */
void cgs_stage_rows (
    const CgsPlane *to, const CgsPlane *from, gint first, gint end);
