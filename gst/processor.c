/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/processor.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "gst/debug.h"
#include "gst/memory/cuda/interop.h"
#include "gst/report.h"

/* Replaces the back end and its context, and frees the old ones. */
static void
set_backend (CgsProcessor *self, GstElement *element, CgsBackend *backend,
    CgsCudaContext *context)
{
  CgsBackend *old_backend = self->backend;
  CgsCudaContext *old_context = self->context;
  GstObject *old_shared = NULL;

  GST_OBJECT_LOCK (element);
  self->backend = backend;
  self->context = context;
  if (!context)
    old_shared = g_steal_pointer (&self->shared);
  GST_OBJECT_UNLOCK (element);

  if (backend)
    GST_INFO_OBJECT (element, "converting on %s", backend->device);
  if (old_backend)
    old_backend->free (old_backend);
  g_clear_pointer (&old_context, cgs_cuda_context_unref);
  gst_clear_object (&old_shared);
}

static gboolean
open_cuda (
    CgsProcessor *self, GstElement *element, gint device_id, GError **error)
{
  CgsCudaContext *context =
      cgs_interop_open (element, &self->shared, device_id, error);
  CgsBackend *backend = context ? cgs_cuda_backend_new (context, error) : NULL;

  if (!backend)
    g_clear_pointer (&context, cgs_cuda_context_unref);
  set_backend (self, element, backend, context);
  return backend != NULL;
}

gboolean
cgs_processor_open (
    CgsProcessor *processor, GstElement *element, const CgsOptions *options)
{
  g_autoptr (GError) error = NULL;

  if (options->backend != CGS_BACKEND_CPU) {
    if (open_cuda (processor, element, options->device_id, &error))
      return TRUE;
    if (options->device_id >= 0)
      g_prefix_error (
          &error, "Cannot use CUDA device %d. ", options->device_id);
    if (options->backend == CGS_BACKEND_CUDA || options->device_id >= 0) {
      cgs_report_error (element, error);
      return FALSE;
    }
    cgs_report_fallback (element, error);
  }
  set_backend (processor, element, cgs_cpu_backend_new (), NULL);
  return TRUE;
}

void
cgs_processor_close (CgsProcessor *processor, GstElement *element)
{
  set_backend (processor, element, NULL, NULL);
}
