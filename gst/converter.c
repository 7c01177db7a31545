/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/converter.h"

#include "gst/memory/allocation.h"
#include "gst/memory/cuda/interop.h"
#include "gst/buffer/metas.h"
#include "gst/memory/pins.h"
#include "gst/report.h"

static void
move_metas (const CgsOwnedFrame *owned, const CgsVideo *out)
{
  const CgsVideo *picture = &owned->layout.picture;
  CgsMove move = { picture->width, picture->height, owned->frame.source,
    out->width, out->height, owned->layout.cropped };

  move.source.top *= cgs_video_fields (picture);
  move.source.height *= cgs_video_fields (picture);
  cgs_metas_move (owned->output, owned->input, &move);
}

static void
swap_fields (const CgsOwnedFrame *owned)
{
  if (GST_BUFFER_FLAG_IS_SET (owned->input, GST_VIDEO_BUFFER_FLAG_TFF) ||
      owned->layout.picture.field_order ==
          GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST)
    GST_BUFFER_FLAG_UNSET (owned->output, GST_VIDEO_BUFFER_FLAG_TFF);
  else
    GST_BUFFER_FLAG_SET (owned->output, GST_VIDEO_BUFFER_FLAG_TFF);
}

/* Gives @owned an output buffer with the timing and the metas of its input. */
static GstFlowReturn
add_output (const CgsConverter *self, CgsOwnedFrame *owned, GError **error)
{
  const GstFlowReturn ret =
      GST_BASE_TRANSFORM_GET_CLASS (self->element)
          ->prepare_output_buffer (self->element, owned->input, &owned->output);

  if (ret == GST_FLOW_ERROR) {
    cgs_allocation_explain (self->element, self->stream, error);
  } else if (ret == GST_FLOW_OK && cgs_stream_moves (self->stream, owned)) {
    move_metas (owned, cgs_stream_output (self->stream));
    if (owned->swaps_fields)
      swap_fields (owned);
  }
  return ret;
}

gboolean
cgs_converter_is_stream_ordered (const CgsConverter *converter)
{
  return converter->stream_ordered &&
      cgs_stream_input (converter->stream)->cuda &&
      cgs_stream_output (converter->stream)->cuda;
}

/* The stream that is left to finish a mapped frame, or NULL if we must wait. */
static gpointer
defer (const CgsConverter *self, const CgsOwnedFrame *owned)
{
  if (!cgs_converter_is_stream_ordered (self) ||
      owned->frame.in.memory != CGS_MEMORY_DEVICE)
    return NULL;
  return cgs_interop_memory_defer (
      gst_buffer_peek_memory (owned->output ? owned->output : owned->input, 0));
}

/* The reference to the input keeps its pool from handing it out again. */
static gboolean
enqueue (const CgsConverter *self, CgsOwnedFrame *owned, gpointer stream,
    GError **error)
{
  if (self->backend->enqueue (self->backend, &owned->frame, stream,
          gst_buffer_ref (owned->input), (GDestroyNotify) gst_buffer_unref,
          error))
    return TRUE;
  gst_buffer_unref (owned->input);
  return FALSE;
}

static gboolean
convert_and_wait (
    const CgsConverter *self, CgsOwnedFrame *owned, GError **error)
{
  GstElement *element = GST_ELEMENT (self->element);
  CgsFrame *frame = &owned->frame;
  const gboolean may_pin = owned->may_pin && self->context;

  if (may_pin)
    cgs_pins_use (element, self->context, &owned->in, &frame->in);
  if (!self->backend->convert (self->backend, frame, error))
    return FALSE;
  if (may_pin && frame->in.memory == CGS_MEMORY_PAGEABLE)
    cgs_pins_note (element, &owned->in);
  return TRUE;
}

/* Unless the frame is stream-ordered, this returns once the result is complete,
 * also if the input passes through. */
static gboolean
convert (const CgsConverter *self, CgsOwnedFrame *owned, GError **error)
{
  CgsFrame *frame = &owned->frame;
  gpointer stream;

  if (!cgs_owned_frame_map (
          owned, cgs_stream_output (self->stream), self->context, error))
    return FALSE;
  stream = defer (self, owned);
  if (stream) {
    frame->route.stream_ordered = TRUE;
    return !owned->output || enqueue (self, owned, stream, error);
  }
  if (!owned->output) {
    return !frame->in.plane[0].stream ||
        cgs_cuda_wait (self->context, frame->in.plane[0].stream, error);
  }
  return convert_and_wait (self, owned, error);
}

static GstFlowReturn
process (const CgsConverter *self, GstBuffer *input, GstBuffer **output,
    GError **error)
{
  g_auto (CgsOwnedFrame) owned = { .input = input };
  GstFlowReturn ret = cgs_stream_admit (self->stream, &owned, error);

  if (ret != GST_FLOW_OK || !owned.input)
    return ret;
  if (!cgs_stream_passes_through (self->stream, &owned, self->context))
    ret = add_output (self, &owned, error);
  if (ret != GST_FLOW_OK)
    return ret;
  if (!convert (self, &owned, error))
    return GST_FLOW_ERROR;

  cgs_stats_count (self->stats, &owned.frame);
  cgs_stream_log (self->stream, &owned);
  *output = cgs_owned_frame_take_result (&owned);
  return GST_FLOW_OK;
}

GstFlowReturn
cgs_converter_convert (
    const CgsConverter *converter, GstBuffer *input, GstBuffer **output)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret;

  /* libgstcuda calls the driver when we map the input, and when we drop it. */
  if (converter->context)
    cgs_cuda_relax_capture_mode ();
  ret = process (converter, input, output, &error);
  if (converter->context)
    cgs_cuda_restore_capture_mode ();
  if (error)
    cgs_report_error (GST_ELEMENT (converter->element), error);
  return ret;
}

void
cgs_converter_drain (const CgsConverter *converter)
{
  g_autoptr (GError) error = NULL;

  if (converter->context &&
      !converter->backend->drain (converter->backend, &error))
    cgs_report_error (GST_ELEMENT (converter->element), error);
}
