/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/driver.h"

CgsCudaContext *
cgs_cuda_context_new_wrapped (
    gpointer handle, gint device, gpointer owner, GDestroyNotify release_owner)
{
  CgsCudaContext context = { handle, device, owner, release_owner };

  return g_atomic_rc_box_dup (sizeof (context), &context);
}

CgsCudaContext *
cgs_cuda_context_new_primary (gint device_id, GError **error)
{
  CUcontext handle;
  CUdevice device;
  gint count;

  if (!CGS_CALL (error, cuDeviceGetCount, &count))
    return NULL;
  if (device_id >= count) {
    g_set_error (error, CGS_CUDA_ERROR, CGS_CUDA_ERROR_FAILED,
        "There is no CUDA device %d: the driver lists %d. Check "
        "cuda-device-id and CUDA_VISIBLE_DEVICES",
        device_id, count);
    return NULL;
  }
  if (!CGS_CALL (error, cuDeviceGet, &device, device_id) ||
      !CGS_CALL (error, cuDevicePrimaryCtxRetain, &handle, device))
    return NULL;
  return cgs_cuda_context_new_wrapped (handle, device, NULL, NULL);
}

static void
release (gpointer data)
{
  CgsCudaContext *context = data;

  if (context->owner)
    context->release_owner (context->owner);
  else
    cgs_driver.cuDevicePrimaryCtxRelease (context->device);
}

void
cgs_cuda_context_unref (CgsCudaContext *context)
{
  g_atomic_rc_box_release_full (context, release);
}

gboolean
cgs_cuda_context_push (CgsCudaContext *context, GError **error)
{
  return CGS_CALL (error, cuCtxPushCurrent, context->handle);
}

void
cgs_cuda_context_pop (void)
{
  cgs_driver.cuCtxPopCurrent (NULL);
}

gpointer
cgs_cuda_alloc_pinned (CgsCudaContext *context, gsize size)
{
  gpointer memory = NULL;

  if (cgs_cuda_context_push (context, NULL)) {
    if (!CGS_CALL (NULL, cuMemAllocHost, &memory, size))
      memory = NULL;
    cgs_cuda_context_pop ();
  }
  return memory;
}

void
cgs_cuda_free_pinned (CgsCudaContext *context, gpointer memory)
{
  const gboolean pushed = cgs_cuda_context_push (context, NULL);

  cgs_driver.cuMemFreeHost (memory);
  if (pushed)
    cgs_cuda_context_pop ();
}

gboolean
cgs_cuda_clear (
    CgsCudaContext *context, gpointer memory, gsize size, GError **error)
{
  CUstream stream;
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = CGS_CALL (error, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  if (ok) {
    ok = CGS_CALL (error, cuMemsetD2D8Async, (CUdeviceptr) memory, size, 0,
             size, 1, stream) &&
        CGS_CALL (error, cuStreamSynchronize, stream);
    cgs_driver.cuStreamDestroy (stream);
  }
  cgs_cuda_context_pop ();
  return ok;
}

gboolean
cgs_cuda_wait (CgsCudaContext *context, gpointer stream, GError **error)
{
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = CGS_CALL (error, cuStreamSynchronize, stream);
  cgs_cuda_context_pop ();
  return ok;
}
