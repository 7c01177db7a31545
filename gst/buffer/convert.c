/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/convert.h"

#include "gst/buffer/metas.h"
#include "gst/buffer/pins.h"
#include "gst/buffer/unpack.h"
#include "gst/memory/allocation.h"
#include "gst/memory/cuda/interop.h"

/* One frame on its way through the back end. */
typedef struct {
  GstBuffer *input;
  GstBuffer *output; /* NULL if the input passes through */
  CgsTransform transform;
  CgsFrame frame;
  CgsMapping in, out;
  CgsUnpackInput unpack_input;
} Transit;

/* Only one thread counts, so this needs no locked instruction. */
#define COUNT(count) __atomic_store_n (&(count), (count) + 1, __ATOMIC_RELEASE)
#define READ(count) __atomic_load_n (&(count), __ATOMIC_ACQUIRE)

static void
count_frame (CgsCounts *counts, gboolean on_host, gboolean staged)
{
  COUNT (counts->frames);
  if (on_host)
    COUNT (counts->host_frames);
  if (staged)
    COUNT (counts->staged_frames);
}

/* The order is the reverse of count_frame's, so no part exceeds its whole. */
void
cgs_counts_report (const CgsCounts *counts, GstStructure *stats)
{
  const guint64 staged = READ (counts->staged_frames);
  const guint64 on_host = READ (counts->host_frames);

  gst_structure_set (stats, "frames", G_TYPE_UINT64, READ (counts->frames),
      "host-frames", G_TYPE_UINT64, on_host, "staged-frames", G_TYPE_UINT64,
      staged, NULL);
}

gboolean
cgs_buffer_setup_is_stream_ordered (const CgsBufferSetup *setup)
{
  return setup->stream_ordered && setup->in.cuda && setup->out.cuda;
}

static gboolean
moves_pixels (const CgsBufferSetup *setup)
{
  return setup->converter.moves || setup->layout.cropped;
}

/* Equal caps are not enough: downstream must also be able to read the layout
 * and the memory of this buffer. */
static gboolean
passes_through (const CgsBufferSetup *setup, GstBuffer *buffer)
{
  const CgsBufferLayout *layout = &setup->layout;

  if (!setup->converter.plan.direct.unchanged || moves_pixels (setup))
    return FALSE;
  /* Where a video meta describes more than the caps do, the rest has not been
   * checked to lie in the buffer. */
  if (layout->facts.width > (guint) setup->in.width ||
      layout->facts.height > (guint) setup->in.height)
    return FALSE;
  if (setup->out.cuda) {
    return layout->source != CGS_LAYOUT_PROPERTY && layout->is_default &&
        gst_buffer_n_memory (buffer) == 1 &&
        cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, 0), setup->context);
  }
  return !setup->in.cuda &&
      ((layout->source == CGS_LAYOUT_META && setup->takes_meta) ||
          layout->is_default);
}

/* The crop properties count from the rectangle of any crop meta. */
static void
describe_frame (const CgsBufferSetup *setup, Transit *transit)
{
  const CgsBufferLayout *layout = &setup->layout;
  CgsTransform *transform = &transit->transform;

  *transform = setup->converter.transform;
  transform->in = (CgsSize){ layout->picture.width, layout->picture.height };
  transform->source.left += layout->left;
  transform->source.top += layout->top * cgs_video_fields (&setup->in);
  cgs_converter_begin_frame (&setup->converter, transform, &transit->frame);
  transit->frame.interlaced = cgs_video_is_woven (&setup->in, transit->input);
}

/* Gets an output buffer with the timing and the metas of the input. */
static GstFlowReturn
add_output (const CgsBufferSetup *setup, Transit *transit, GError **error)
{
  GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS (setup->element);
  const GstFlowReturn ret = klass->prepare_output_buffer (
      setup->element, transit->input, &transit->output);

  if (ret == GST_FLOW_ERROR) {
    cgs_allocation_explain (setup->element, &setup->out, error);
  } else if (ret == GST_FLOW_OK && moves_pixels (setup)) {
    cgs_metas_move (transit->output, transit->input, &transit->transform,
        setup->layout.cropped);
    /* The top field starts with the frame's first row, so the offset of a crop
     * meta does not count here. */
    if (transit->frame.interlaced &&
        cgs_transform_swaps_fields (&setup->converter.transform))
      cgs_metas_swap_fields (transit->output, &setup->in);
  }
  return ret;
}

static gboolean
map_input (const CgsBufferSetup *setup, Transit *transit, GError **error)
{
  const CgsVideo *in = &setup->layout.picture;
  CgsFrame *frame = &transit->frame;

  frame->in.n_planes = setup->unpacks
      ? in->format.n_planes
      : cgs_converter_input_planes (&setup->converter);
  if (!cgs_mapping_open (&transit->in, &frame->in,
          setup->converter.plan.alpha_plane, &setup->layout, transit->input,
          GST_MAP_READ, setup->unpacks ? NULL : setup->context, error))
    return FALSE;
  if (setup->unpacks)
    cgs_unpack_attach (frame, &transit->unpack_input, in);
  return TRUE;
}

static gboolean
map_output (CgsBufferSetup *setup, Transit *transit, GError **error)
{
  CgsFrame *frame = &transit->frame;

  frame->out.n_planes = setup->out.format.n_planes;
  if (!cgs_layout_find (
          &setup->out_layout, &setup->out, transit->output, NULL, error) ||
      !cgs_mapping_open (&transit->out, &frame->out, 0, &setup->out_layout,
          transit->output, GST_MAP_WRITE, setup->context, error))
    return FALSE;
  return cgs_frame_narrow (frame) ||
      CGS_FAIL (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
          "The output buffer does not have the size of the frame");
}

/* If @buffer may be pushed before it is done, marks it so and returns the
 * stream that will finish it. */
static gpointer
defer (const CgsBufferSetup *setup, const CgsFrame *frame, GstBuffer *buffer)
{
  if (!cgs_buffer_setup_is_stream_ordered (setup) ||
      frame->in.memory != CGS_MEMORY_DEVICE)
    return NULL;
  return cgs_interop_memory_defer (gst_buffer_peek_memory (buffer, 0));
}

/* CUDA memory that passes through may still be being written. */
static gboolean
wait_for_writer (
    const CgsBufferSetup *setup, const Transit *transit, GError **error)
{
  gpointer writer = transit->frame.in.plane[0].stream;

  return defer (setup, &transit->frame, transit->input) || !writer ||
      cgs_cuda_wait (setup->context, writer, error);
}

static gboolean
run_backend (const CgsBufferSetup *setup, Transit *transit, GError **error)
{
  GstElement *element = GST_ELEMENT (setup->element);
  CgsBackend *backend = setup->backend;
  CgsFrame *frame = &transit->frame;
  const gboolean may_pin =
      setup->pin_input && setup->context && !setup->unpacks;
  gpointer stream = defer (setup, frame, transit->output);

  if (stream) {
    /* The reference to the input keeps its pool from handing it out again. */
    if (backend->enqueue (backend, frame, stream,
            gst_buffer_ref (transit->input), (GDestroyNotify) gst_buffer_unref,
            error))
      return TRUE;
    gst_buffer_unref (transit->input);
    return FALSE;
  }

  /* Asking the driver whether a stream is idle takes 2 microseconds. A frame
   * that is converted on its writer's stream is spared that. */
  if (frame->in.memory == CGS_MEMORY_DEVICE)
    frame->stream = cgs_interop_memory_own_stream (transit->in.map[0].memory);
  if (may_pin)
    cgs_pins_use (element, setup->context, &transit->in, &frame->in);
  if (!backend->convert (backend, frame, error))
    return FALSE;
  if (may_pin && frame->in.memory == CGS_MEMORY_PAGEABLE)
    cgs_pins_note (element, &transit->in);
  return TRUE;
}

static gboolean
map_and_run (CgsBufferSetup *setup, Transit *transit, GError **error)
{
  if (!map_input (setup, transit, error))
    return FALSE;
  if (!transit->output)
    return wait_for_writer (setup, transit, error);
  return map_output (setup, transit, error) &&
      run_backend (setup, transit, error);
}

static gboolean
has_device_memory (const CgsBufferSetup *setup, GstBuffer *buffer)
{
  for (guint i = 0; setup->context && i < gst_buffer_n_memory (buffer); i++) {
    if (cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, i), setup->context))
      return TRUE;
  }
  return FALSE;
}

GstFlowReturn
cgs_buffer_convert (
    CgsBufferSetup *setup, GstBuffer *input, GstBuffer **output, GError **error)
{
  const gboolean passes = passes_through (setup, input);
  Transit transit; /* too large to zero for every frame */
  GstFlowReturn ret;

  if (passes && !has_device_memory (setup, input)) {
    count_frame (setup->counts, TRUE, FALSE);
    *output = input;
    return GST_FLOW_OK;
  }
  transit.input = input;
  transit.output = NULL;
  transit.in.n_maps = transit.out.n_maps = transit.frame.out.n_planes = 0;
  describe_frame (setup, &transit);
  ret = passes ? GST_FLOW_OK : add_output (setup, &transit, error);
  if (ret == GST_FLOW_OK && !map_and_run (setup, &transit, error))
    ret = GST_FLOW_ERROR;
  cgs_mapping_clear (&transit.in);
  cgs_mapping_clear (&transit.out);
  if (ret == GST_FLOW_OK) {
    count_frame (setup->counts, transit.frame.in.memory != CGS_MEMORY_DEVICE,
        transit.frame.route.staged);
    *output = passes ? gst_buffer_ref (input) : transit.output;
  } else {
    gst_clear_buffer (&transit.output);
  }
  gst_buffer_unref (input);
  return ret;
}
