/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Device memory that is taken and given back in the order of a stream, which
 * waits for no other work, and which a graph can capture. Any thread may call
 * these. This header needs no CUDA toolkit. */

#pragma once

#include "cuda/context.h"

/* A pool is never freed. It keeps 256 MiB of idle memory, and gives the rest to
 * the driver at the next wait for the GPU. */
gpointer cgs_cuda_pool_new (CgsCudaContext *context, GError **error);

gpointer cgs_cuda_pool_take (CgsCudaContext *context, gpointer pool, gsize size,
    gpointer stream, GError **error);
void cgs_cuda_pool_give_back (
    CgsCudaContext *context, gpointer memory, gpointer stream);
