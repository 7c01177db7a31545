/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Memory that Python has dropped, and that queued GPU work may still read. No
 * library tells us on which streams it did, and a tensor may move between them.
 * So memory is released only once all work that the device had by then has
 * ended. Any thread may call these. */

#pragma once

#include "cuda/context.h"

/* Keeps @owner of so many @bytes until it is safe to @release. Returns
 * whether enough has gathered to be worth a wait. */
gboolean cgs_retired_add (CgsCudaContext *context, gsize bytes, gpointer owner,
    GDestroyNotify release);

/* Releases what has become safe, and waits only if over 1 GiB is kept. It
 * records an event, which would spoil a graph capture, so call it only within a
 * user's own call for a frame. */
void cgs_retired_collect (void);

/* Waits for the devices, and releases everything. */
void cgs_retired_flush (void);

/* For the child of a fork, which cannot use its parent's devices. */
void cgs_retired_note_fork (void);
