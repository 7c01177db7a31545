/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the package does on a GPU, in the primary context that tensor libraries
 * use. A device is opened at its first use, and stays open. Any thread may call
 * these. In a build without CUDA, device-absent.c implements this header. */

#pragma once

#include "core/backend.h"
#include "cuda/cache.h"

#define CGS_ON_HOST (-1)

/* Returns the device's context, which the caller does not own. */
CgsCudaContext *cgs_device_open (gint device, GError **error);

/* Returns the back end that queues frames on a caller's stream. It is shared.
 */
CgsBackend *cgs_device_get_queue (gint device, GError **error);

/* Fills the empty @chunk with the rows of @plane, with nothing between them. */
gboolean cgs_device_pack (
    gint device, CgsChunk *chunk, const CgsPlane *plane, GError **error);

/* A fence stands for all that was queued on an open device before it was made,
 * on any stream. Making one spoils a graph capture that is under way. Where the
 * driver cannot make one, this waits for that work instead, and returns NULL.
 */
gpointer cgs_device_fence (gint device);

/* Frees @fence and returns TRUE if its work has ended. With @waits, it has. */
gboolean cgs_device_pass (gint device, gpointer fence, gboolean waits);

/* Waits for all work on an open device. It spoils no capture. */
void cgs_device_finish (gint device);
