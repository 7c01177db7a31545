/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model.h"

#include "rig.h"

#include <gmodule.h>

static CgsCudaContext *context;

gpointer
model_find_call (const gchar *name)
{
  gpointer call = NULL;

  g_module_symbol (
      g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL), name, &call);
  return call;
}

/* Not with cgs_cuda_context_push (), which would relax the capture mode. */
void
model_enter_context (void)
{
  fail_unless (cgs_cuda_init (NULL));
  context = cgs_cuda_context_new_primary (0, NULL);
  CALL (cuCtxPushCurrent, context->handle);
}

void
model_leave_context (void)
{
  CALL (cuCtxPopCurrent, NULL);
  cgs_cuda_context_unref (context);
}

struct _Hold {
  CUstream stream, own_stream;
  GAsyncQueue *release;
  gint gave_up;
};

static void
hold_up (gpointer data)
{
  Hold *hold = data;

  if (!g_async_queue_timeout_pop (hold->release, G_TIME_SPAN_MINUTE))
    g_atomic_int_set (&hold->gave_up, TRUE);
}

Hold *
hold_new (CUstream stream)
{
  Hold *hold = g_new0 (Hold, 1);

  if (!stream)
    CALL (cuStreamCreateWithPriority, &hold->own_stream, CU_STREAM_NON_BLOCKING,
        0);
  hold->stream = stream ? stream : hold->own_stream;
  hold->release = g_async_queue_new ();
  fail_if (EXTRA (cuLaunchHostFunc) (hold->stream, hold_up, hold));
  return hold;
}

void
hold_release (Hold *hold)
{
  fail_if (g_atomic_int_get (&hold->gave_up), "it waited for the held stream");
  g_async_queue_push (hold->release, hold);
  CALL (cuStreamSynchronize, hold->stream);
  g_clear_pointer (&hold->own_stream, cgs_driver.cuStreamDestroy);
  g_async_queue_unref (hold->release);
  g_free (hold);
}
