/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/device.h"

#include "cuda/backend.h"
#include "cuda/wait.h"

typedef struct {
  CgsCudaContext *context;
  CUstream stream; /* for copies */
  CgsBackend *queue; /* NULL until it is asked for */
} Device;

static GMutex lock;
static GHashTable *devices;

/* Call it with the lock. */
static Device *
find (gint device, GError **error)
{
  Device opened = { 0 }, *self;

  if (!devices)
    devices = g_hash_table_new (NULL, NULL);
  self = g_hash_table_lookup (devices, GINT_TO_POINTER (device));
  if (self || !cgs_cuda_init (error) ||
      !(opened.context = cgs_cuda_context_new_primary (device, error)))
    return self;
  opened.stream = cgs_cuda_open_stream (opened.context, error);
  if (!opened.stream) {
    cgs_cuda_context_unref (opened.context);
    return NULL;
  }
  self = g_memdup2 (&opened, sizeof (opened));
  g_hash_table_insert (devices, GINT_TO_POINTER (device), self);
  return self;
}

/* Makes the device's context current, unless it returns NULL. */
static Device *
enter (gint device, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Device *self = find (device, error);

  return self && cgs_cuda_context_push (self->context, error) ? self : NULL;
}

CgsCudaContext *
cgs_device_open (gint device, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const Device *self = find (device, error);

  return self ? self->context : NULL;
}

CgsBackend *
cgs_device_get_queue (gint device, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Device *self = find (device, error);

  if (self && !self->queue)
    self->queue = cgs_cuda_queue_new (self->context, error);
  return self ? self->queue : NULL;
}

gboolean
cgs_device_pack (
    gint device, CgsChunk *chunk, const CgsPlane *plane, GError **error)
{
  const Device *self = enter (device, error);
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = (CUdeviceptr) plane->data,
    .srcPitch = plane->stride,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstPitch = plane->row_bytes,
    .WidthInBytes = plane->row_bytes,
    .Height = plane->rows };
  gboolean ok;

  if (!self)
    return FALSE;
  chunk->memory = CGS_MEMORY_DEVICE;
  ok = cgs_cache_take (
      self->context, chunk, plane->row_bytes * plane->rows, error);
  copy.dstDevice = (CUdeviceptr) chunk->data;
  ok = ok && CGS_CALL (error, cuMemcpy2DAsync, &copy, self->stream) &&
      cgs_wait (self->stream, error);
  cgs_cuda_context_pop ();
  return ok;
}

gpointer
cgs_device_fence (gint device)
{
  const Device *self = enter (device, NULL);
  CUevent event = NULL;

  if (!self)
    return NULL;
  if (cgs_driver.cuCtxRecordEvent &&
      CGS_CALL (NULL, cuEventCreate, &event,
          CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC) &&
      !CGS_CALL (NULL, cuCtxRecordEvent, self->context->handle, event))
    g_clear_pointer (&event, cgs_driver.cuEventDestroy);
  cgs_cuda_context_pop ();
  if (!event)
    cgs_device_finish (device);
  return event;
}

gboolean
cgs_device_pass (gint device, gpointer fence, gboolean waits)
{
  gboolean passed;

  if (!enter (device, NULL))
    return TRUE;
  passed = (waits ? cgs_driver.cuEventSynchronize (fence)
                  : cgs_driver.cuEventQuery (fence)) != CUDA_ERROR_NOT_READY;
  if (passed)
    cgs_driver.cuEventDestroy (fence);
  cgs_cuda_context_pop ();
  return passed;
}

/* Freeing memory waits for the whole context, and unlike cuCtxSynchronize () it
 * is allowed during a capture. That call serves where no byte is left. */
void
cgs_device_finish (gint device)
{
  CUdeviceptr byte;

  if (!enter (device, NULL))
    return;
  if (CGS_CALL (NULL, cuMemAlloc, &byte, 1))
    cgs_driver.cuMemFree (byte);
  else
    cgs_driver.cuCtxSynchronize ();
  cgs_cuda_context_pop ();
}
