/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Waiting for all work in a context, on any stream. Any thread may call these.
 * This header needs no CUDA toolkit. */

#pragma once

#include "cuda/context.h"

/* A fence stands for all that was queued before it was made. Making one spoils
 * a graph capture that is under way. Where the driver cannot make one, this
 * waits for that work instead, and returns NULL. */
gpointer cgs_fence_new (CgsCudaContext *context);

/* Frees @fence and returns TRUE if its work has ended. With @waits, it has. */
gboolean cgs_fence_pass (
    CgsCudaContext *context, gpointer fence, gboolean waits);

/* Waits for all work. It spoils no capture. */
void cgs_fence_wait_for_all (CgsCudaContext *context);
