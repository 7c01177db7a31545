/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/pool.h"

#include "cuda/driver.h"

#define KEPT_BYTES (256 << 20)

gpointer
cgs_cuda_pool_new (CgsCudaContext *context, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);
  const CUmemPoolProps kind = { .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location = {
        .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = context->device } };
  CUmemoryPool pool;

  return is_current && CGS_CALL (error, cuMemPoolCreate, &pool, &kind) &&
          CGS_CALL (error, cuMemPoolSetAttribute, pool,
              CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){ KEPT_BYTES })
      ? pool
      : NULL;
}

gpointer
cgs_cuda_pool_take (CgsCudaContext *context, gpointer pool, gsize size,
    gpointer stream, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);
  CUdeviceptr memory;

  return is_current &&
          CGS_CALL (error, cuMemAllocFromPoolAsync, &memory, size, pool, stream)
      ? (gpointer) memory
      : NULL;
}

void
cgs_cuda_pool_give_back (
    CgsCudaContext *context, gpointer memory, gpointer stream)
{
  CGS_ENTER (context);

  cgs_driver.cuMemFreeAsync ((CUdeviceptr) memory, stream);
}
