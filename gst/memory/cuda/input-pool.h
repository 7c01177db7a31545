/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pool that CUDA producers are offered. They take only a GstCudaBufferPool,
 * but that frees a trial frame whenever it is configured, and its frames when
 * it stops, and each free waits for the whole context. This subclass computes
 * the size of a frame, and its memory comes from the cache and goes back there.
 */

#pragma once

#include "cuda/context.h"
#include "gst/memory/cuda/gstcuda.h"

#if CGS_HAVE_STREAMS
/* A pool that is configured for @caps and @stream, and the @size of its
 * buffers. Returns NULL if it cannot hold such frames. */
GstBufferPool *cgs_input_pool_new (GstCudaContext *shared,
    CgsCudaContext *context, GstCudaStream *stream, GstCaps *caps, guint *size);
#endif
