/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/fence.h"

#include "cuda/driver.h"

gpointer
cgs_fence_new (CgsCudaContext *context)
{
  CGS_ENTER (context);
  CUevent event = NULL;

  if (cgs_driver.cuCtxRecordEvent &&
      CGS_CALL (NULL, cuEventCreate, &event,
          CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC) &&
      !CGS_CALL (NULL, cuCtxRecordEvent, context->handle, event))
    g_clear_pointer (&event, cgs_driver.cuEventDestroy);
  if (!event)
    cgs_fence_wait_for_all (context);
  return event;
}

gboolean
cgs_fence_pass (CgsCudaContext *context, gpointer fence, gboolean waits)
{
  CGS_ENTER (context);

  if ((waits ? cgs_driver.cuEventSynchronize (fence)
             : cgs_driver.cuEventQuery (fence)) == CUDA_ERROR_NOT_READY)
    return FALSE;
  cgs_driver.cuEventDestroy (fence);
  return TRUE;
}

/* Freeing memory waits for the whole context, and unlike cuCtxSynchronize () it
 * is allowed during a capture. That call serves where no byte is left. */
void
cgs_fence_wait_for_all (CgsCudaContext *context)
{
  CGS_ENTER (context);
  CUdeviceptr byte;

  if (CGS_CALL (NULL, cuMemAlloc, &byte, 1))
    cgs_driver.cuMemFree (byte);
  else
    cgs_driver.cuCtxSynchronize ();
}
