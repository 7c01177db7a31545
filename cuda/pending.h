/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The inputs of frames that were queued and not waited for. Each is released
 * once its frame is done, without the need for another frame, so that no pool
 * starves. One thread at a time may call these, with the context current. */

#pragma once

#include "cuda/context.h"
#include "cuda/driver.h"

typedef struct _CgsPending CgsPending;

/* @context must outlive the result. It borrows the non-blocking stream @spare
 * to wait on. */
CgsPending *cgs_pending_new (
    CgsCudaContext *context, CUstream spare, GError **error);
void cgs_pending_free (CgsPending *pending);

/* Takes over @input until the work now on @stream is done. If too many frames
 * are pending, it first waits for the oldest. It fails, and leaves @input to
 * the caller, also if an earlier frame has failed. */
gboolean cgs_pending_add (CgsPending *pending, CUstream stream, gpointer input,
    GDestroyNotify release, GError **error);

/* Waits for every frame. It fails if one of them did. */
gboolean cgs_pending_drain (CgsPending *pending, GError **error);
