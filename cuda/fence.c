/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/fence.h"

#include "cuda/driver.h"

gboolean
cgs_fence_new (CgsCudaContext *context, gpointer *fence)
{
  CGS_ENTER (context);
  CUevent event = NULL;

  if (cgs_driver.cuCtxRecordEvent &&
      CGS_CALL (NULL, cuEventCreate, &event,
          CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC) &&
      !CGS_CALL (NULL, cuCtxRecordEvent, context->handle, event))
    g_clear_pointer (&event, cgs_driver.cuEventDestroy);
  *fence = event;
  return event || cgs_driver.cuCtxSynchronize () == CUDA_SUCCESS;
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
