/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CUDA back end. It takes host memory and the device memory of @context,
 * on either side. */

#pragma once

#include "core/backend.h"
#include "cuda/context.h"

CgsBackend *cgs_cuda_backend_new (CgsCudaContext *context, GError **error);
