/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's streams are blocking, so they wait while other work, such as a
 * model, runs on the legacy stream of their context. This makes non-blocking
 * ones. */

#pragma once

#include "cuda/context.h"
#include "gst/memory/cuda/gstcuda.h"

#if CGS_HAVE_STREAMS
/* Returns NULL if no stream can be made. */
GstCudaStream *cgs_interop_stream_new (
    GstCudaContext *shared, CgsCudaContext *context);
#endif
