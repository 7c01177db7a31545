/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Waiting for all work in a context, on any stream. Any thread may call these.
 * This header needs no CUDA toolkit. */

#pragma once

#include "cuda/context.h"

/* Makes a @fence, which stands for all that has been queued. Where the driver
 * cannot make one, this waits for that work instead, and the fence is NULL.
 * During a graph capture it fails, and spoils the capture. */
gboolean cgs_fence_new (CgsCudaContext *context, gpointer *fence);

/* If the work of @fence has ended, frees the fence and returns TRUE. With
 * @waits, it first waits for that work. */
gboolean cgs_fence_pass (
    CgsCudaContext *context, gpointer fence, gboolean waits);
