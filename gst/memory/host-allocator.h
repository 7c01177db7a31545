/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Allocates zeroed system memory, pinned as long as the driver has some. */

#pragma once

#include "cuda/context.h"

#include <gst/gst.h>

/* With a NULL @context, nothing is pinned. Allocations fail, rather than abort,
 * when memory runs out. */
GstAllocator *cgs_host_allocator_new (CgsCudaContext *context);

/* The GPU for which such an allocator has pinned @memory, or else -1. */
gint cgs_host_memory_device (GstMemory *memory);
