/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CUDA back end, in its two forms. */

#pragma once

#include "core/backend.h"
#include "cuda/context.h"

/* For a stream of frames, each of one picture. It takes host memory and the
 * device memory of @context, on either side. */
CgsBackend *cgs_cuda_backend_new (CgsCudaContext *context, GError **error);

/* For frames in device memory whose caller has a stream of its own. It can only
 * enqueue, and keeps no input. It never waits for that stream, so a graph can
 * capture it. Several threads may use it at once, and it is never freed. */
CgsBackend *cgs_cuda_queue_new (CgsCudaContext *context, GError **error);
