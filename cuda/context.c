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
cgs_cuda_context_pop (void)
{
  cgs_cuda_restore_capture_mode ();
  cgs_driver.cuCtxPopCurrent (NULL);
}

gpointer
cgs_cuda_open_stream (CgsCudaContext *context, GError **error)
{
  CUstream stream;
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return NULL;
  ok = cgs_driver_new_stream (&stream, error);
  cgs_cuda_context_pop ();
  return ok ? stream : NULL;
}

void
cgs_cuda_close_stream (CgsCudaContext *context, gpointer stream)
{
  const gboolean pushed = cgs_cuda_context_push (context, NULL);

  cgs_driver.cuStreamDestroy (stream);
  if (pushed)
    cgs_cuda_context_pop ();
}

gboolean
cgs_cuda_clear (CgsCudaContext *context, gpointer memory, gsize size,
    gpointer stream, GError **error)
{
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = CGS_CALL (error, cuMemsetD2D8Async, (CUdeviceptr) memory, size, 0, size,
           1, stream) &&
      cgs_wait (stream, error);
  cgs_cuda_context_pop ();
  return ok;
}

gboolean
cgs_cuda_copy (CgsCudaContext *context, gpointer to, gconstpointer from,
    gsize size, gpointer stream, GError **error)
{
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = CGS_CALL (error, cuMemcpyAsync, (CUdeviceptr) to, (CUdeviceptr) from,
           size, stream) &&
      cgs_wait (stream, error);
  cgs_cuda_context_pop ();
  return ok;
}

/* Memory that is mapped read-only needs the flag that says so. Any other must
 * not have it, since its owner may have the GPU write there. */
gboolean
cgs_cuda_pin (
    CgsCudaContext *context, gpointer data, gsize size, GError **error)
{
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = CGS_CALL (
           NULL, cuMemHostRegister, data, size, CU_MEMHOSTREGISTER_PORTABLE) ||
      CGS_CALL (error, cuMemHostRegister, data, size,
          CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_READ_ONLY);
  cgs_cuda_context_pop ();
  return ok;
}

void
cgs_cuda_unpin (CgsCudaContext *context, gpointer data)
{
  const gboolean pushed = cgs_cuda_context_push (context, NULL);

  cgs_driver.cuMemHostUnregister (data);
  if (pushed)
    cgs_cuda_context_pop ();
}

gboolean
cgs_cuda_wait (CgsCudaContext *context, gpointer stream, GError **error)
{
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return FALSE;
  ok = cgs_wait (stream, error);
  cgs_cuda_context_pop ();
  return ok;
}
