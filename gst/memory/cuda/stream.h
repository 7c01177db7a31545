/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's streams are blocking, so they stand still while a model runs on
 * the legacy stream of their context. Ours are not. */

#pragma once

#include "cuda/context.h"
#include "gst/memory/cuda/gstcuda.h"

#if CGS_HAVE_STREAMS
/* Returns NULL if no stream can be made. */
GstCudaStream *cgs_interop_stream_new (
    GstCudaContext *shared, CgsCudaContext *context);
#endif
