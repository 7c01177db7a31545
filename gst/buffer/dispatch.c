/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/dispatch.h"

#include "gst/buffer/pins.h"

void
cgs_dispatch_enter (CgsCudaContext *context)
{
  if (context)
    cgs_cuda_relax_capture_mode ();
}

void
cgs_dispatch_leave (CgsCudaContext *context)
{
  if (context)
    cgs_cuda_restore_capture_mode ();
}

/* The reference to the input keeps its pool from handing it out again. */
static gboolean
enqueue (CgsBackend *backend, CgsFrame *frame, gpointer stream,
    GstBuffer *input, GError **error)
{
  if (backend->enqueue (backend, frame, stream, gst_buffer_ref (input),
          (GDestroyNotify) gst_buffer_unref, error))
    return TRUE;
  gst_buffer_unref (input);
  return FALSE;
}

gboolean
cgs_dispatch (const CgsDispatch *dispatch, CgsFrame *frame, GstBuffer *input,
    const CgsMapping *mapping, GstBuffer *output, GError **error)
{
  const gboolean may_pin = dispatch->may_pin && dispatch->context;
  gpointer stream = NULL;

  if (dispatch->stream_ordered && frame->in.memory == CGS_MEMORY_DEVICE)
    stream = cgs_interop_memory_defer (
        gst_buffer_peek_memory (output ? output : input, 0));
  if (stream)
    return !output || enqueue (dispatch->backend, frame, stream, input, error);
  if (!output) {
    return !frame->in.plane[0].stream ||
        cgs_cuda_wait (dispatch->context, frame->in.plane[0].stream, error);
  }

  /* Asking the driver whether a stream is idle takes 2 microseconds. A frame
   * that goes on its writer's stream is spared that. */
  if (frame->in.memory == CGS_MEMORY_DEVICE)
    frame->stream = cgs_interop_memory_own_stream (mapping->map[0].memory);
  if (may_pin)
    cgs_pins_use (dispatch->element, dispatch->context, mapping, &frame->in);
  if (!dispatch->backend->convert (dispatch->backend, frame, error))
    return FALSE;
  if (may_pin && frame->in.memory == CGS_MEMORY_PAGEABLE)
    cgs_pins_note (dispatch->element, mapping);
  return TRUE;
}
