/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/context.h"

#include "cuda/wait.h"

static _Thread_local guint relaxed_depth;
static _Thread_local CUstreamCaptureMode other_mode;

gboolean
cgs_cuda_init (GError **error)
{
  return cgs_driver_load (error) && CGS_CALL (error, cuInit, 0);
}

void
cgs_cuda_relax_capture_mode (void)
{
  if (relaxed_depth++ == 0) {
    other_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cgs_driver.cuThreadExchangeStreamCaptureMode (&other_mode);
  }
}

void
cgs_cuda_restore_capture_mode (void)
{
  if (--relaxed_depth == 0)
    cgs_driver.cuThreadExchangeStreamCaptureMode (&other_mode);
}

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
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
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

  cgs_cuda_relax_capture_mode ();
  if (context->owner)
    context->release_owner (context->owner);
  else
    cgs_driver.cuDevicePrimaryCtxRelease (context->device);
  cgs_cuda_restore_capture_mode ();
}

void
cgs_cuda_context_unref (CgsCudaContext *context)
{
  g_atomic_rc_box_release_full (context, release);
}

gboolean
cgs_cuda_context_push (CgsCudaContext *context, GError **error)
{
  if (!CGS_CALL (error, cuCtxPushCurrent, context->handle))
    return FALSE;
  cgs_cuda_relax_capture_mode ();
  return TRUE;
}

void
cgs_cuda_context_pop (CgsCurrent is_current)
{
  cgs_cuda_restore_capture_mode ();
  cgs_driver.cuCtxPopCurrent (NULL);
}

gpointer
cgs_cuda_open_stream (CgsCudaContext *context, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);
  CUstream stream;

  return is_current && cgs_driver_new_stream (&stream, error) ? stream : NULL;
}

void
cgs_cuda_close_stream (CgsCudaContext *context, gpointer stream)
{
  CGS_ENTER (context);

  cgs_driver.cuStreamDestroy (stream);
}

gboolean
cgs_cuda_clear (CgsCudaContext *context, gpointer memory, gsize size,
    gpointer stream, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);

  return is_current &&
      CGS_CALL (error, cuMemsetD2D8Async, (CUdeviceptr) memory, size, 0, size,
          1, stream) &&
      cgs_wait (stream, error);
}

gboolean
cgs_cuda_copy (CgsCudaContext *context, gpointer to, gconstpointer from,
    gsize size, gpointer stream, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);

  return is_current &&
      CGS_CALL (error, cuMemcpyAsync, (CUdeviceptr) to, (CUdeviceptr) from,
          size, stream) &&
      cgs_wait (stream, error);
}

gboolean
cgs_cuda_pack (CgsCudaContext *context, gpointer to, gconstpointer from,
    gsize stride, gsize row_bytes, gsize rows, gpointer stream, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);
  const CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = (CUdeviceptr) from,
    .srcPitch = stride,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = (CUdeviceptr) to,
    .dstPitch = row_bytes,
    .WidthInBytes = row_bytes,
    .Height = rows };

  return is_current && CGS_CALL (error, cuMemcpy2DAsync, &copy, stream) &&
      cgs_wait (stream, error);
}

/* Memory that is mapped read-only needs the flag that says so. Any other must
 * not have it, since its owner may have the GPU write there. */
gboolean
cgs_cuda_pin (
    CgsCudaContext *context, gpointer data, gsize size, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);

  return is_current &&
      (CGS_CALL (
           NULL, cuMemHostRegister, data, size, CU_MEMHOSTREGISTER_PORTABLE) ||
          CGS_CALL (error, cuMemHostRegister, data, size,
              CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_READ_ONLY));
}

void
cgs_cuda_unpin (CgsCudaContext *context, gpointer data)
{
  CGS_ENTER (context);

  cgs_driver.cuMemHostUnregister (data);
}

gboolean
cgs_cuda_wait (CgsCudaContext *context, gpointer stream, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);

  return is_current && cgs_wait (stream, error);
}
