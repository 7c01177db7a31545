/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/processor.h"

#include "gst/adoption.h"
#include "gst/buffer/dispatch.h"
#include "gst/buffer/metas.h"
#include "gst/buffer/unpack.h"
#include "gst/caps/negotiation.h"
#include "gst/common/report.h"
#include "gst/memory/allocation.h"
#include "gst/neighbours/aravis.h"
#include "gst/neighbours/decoder.h"
#include "gst/neighbours/source.h"

/* The search for the frame in one buffer. */
typedef struct {
  CgsProcessor *processor;
  GstBuffer *input; /* NULL for the bytes of a raw file */
  gboolean lacks_frame; /* the input is to be skipped */
} Search;

/* One frame on its way through the back end. */
typedef struct {
  CgsProcessor *processor;
  GstBuffer *input;
  GstBuffer *output; /* NULL if the input passes through */
  CgsTransform transform;
  CgsFrame frame;
  CgsMapping in, out;
  CgsUnpackInput unpack_input;
} Transit;

void
cgs_processor_start (
    CgsProcessor *processor, CgsBackend *backend, CgsCudaContext *context)
{
  const CgsSettings wanted = cgs_settings_read (processor->properties);

  processor->run = (CgsRun){ .backend = backend,
    .context = context,
    .stream_ordered = wanted.options.stream_ordered,
    .wanted = wanted };
  cgs_active_view_reset (&processor->view);
  cgs_decoder_watch (processor->element->sinkpad);
}

void
cgs_processor_stop (CgsProcessor *processor)
{
  cgs_processor_drain (processor);
  cgs_cutter_clear (&processor->run.cutter);
  cgs_converter_clear (&processor->run.converter);
  processor->run = (CgsRun){ 0 };
  cgs_active_view_reset (&processor->view);
}

void
cgs_processor_follow_view (CgsProcessor *processor, GstCaps *caps)
{
  CgsRun *run = &processor->run;

  cgs_settings_refresh (processor->properties, &run->wanted);
  if (cgs_active_view_update (&processor->view, &run->wanted,
          cgs_interop_serves (run->context), caps))
    run->configured = FALSE;
}

void
cgs_processor_expect_frame (CgsProcessor *processor)
{
  cgs_direction_note_frame (&processor->view.direction);
  cgs_processor_follow_view (processor, NULL);
}

/* Caps and events */

static gboolean
read_caps (CgsProcessor *self, GstCaps *in, GstCaps *out, GError **error)
{
  const CgsView view = cgs_active_view_get (&self->view);
  CgsRun *run = &self->run;

  run->has_read_caps = run->configured = FALSE;
  run->layout = run->out_layout = (CgsBufferLayout){ 0 };
  return cgs_video_from_caps (&run->in, in, error) &&
      cgs_video_from_caps (&run->out, out, error) &&
      cgs_caps_check (&view, &run->in, &run->out, error);
}

gboolean
cgs_processor_set_caps (
    CgsProcessor *processor, GstCaps *in, GstCaps *out, GError **error)
{
  GST_INFO_OBJECT (
      processor->element, "%" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in, out);
  processor->run.last_frame_size = 0;
  return read_caps (processor, in, out, error);
}

/* This waits for a buffer, since by then every pad upstream has its caps. It
 * reads the pads, since the base class does not set caps again that they still
 * have, even if a flush has cut a negotiation of others short meanwhile. */
static GstFlowReturn
learn_caps (CgsProcessor *self, GError **error)
{
  GstPad *sinkpad = self->element->sinkpad;
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (self->element->srcpad);

  /* A pad loses its caps when it stops. */
  if (!in || !out)
    return GST_FLOW_FLUSHING;
  self->run.has_read_caps = read_caps (self, in, out, error) &&
      cgs_aravis_follow_features (&self->run.in, sinkpad, error) &&
      cgs_source_correct (&self->run.in, sinkpad, error);
  return self->run.has_read_caps ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static gboolean
is_stream_ordered (const CgsRun *run)
{
  return run->stream_ordered && run->in.cuda && run->out.cuda;
}

gboolean
cgs_processor_set_allocation (CgsProcessor *processor, GstQuery *query)
{
  processor->run.has_read_caps = FALSE;
  processor->run.takes_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return is_stream_ordered (&processor->run);
}

GstEvent *
cgs_processor_follow_event (CgsProcessor *processor, GstEvent *event)
{
  CgsDirection *direction = &processor->view.direction;
  GstCaps *caps;

  cgs_direction_note_event (direction, processor->element->sinkpad, event);
  if (cgs_decoder_is_note (event)) {
    processor->run.has_read_caps = FALSE;
    gst_event_unref (event);
    return NULL;
  }
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_TAG:
      cgs_processor_follow_view (processor, NULL);
      return cgs_direction_pass_event (direction, event);
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      cgs_decoder_watch (processor->element->sinkpad);
      cgs_processor_follow_view (processor, caps);
      break;
    /* Another source may follow, with the same caps. */
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      processor->run.has_read_caps = FALSE;
      break;
    case GST_EVENT_EOS:
      cgs_processor_drain (processor);
      break;
    default:
      break;
  }
  return cgs_cutter_follow (&processor->run.cutter, processor->element, event);
}

void
cgs_processor_drain (CgsProcessor *processor)
{
  CgsBackend *backend = processor->run.backend;
  g_autoptr (GError) error = NULL;

  if (backend && backend->drain && !backend->drain (backend, &error))
    cgs_report_error (GST_ELEMENT (processor->element), error);
}

/* Finding the frame in a buffer */

/* Sources flag the buffers that hold no whole frame. Where only the size of a
 * buffer gives its stride, padded rows that stop short can pass for a whole
 * frame of tight ones. */
static gboolean
lacks_frame (const CgsRun *run, GstBuffer *buffer)
{
  return (GST_BUFFER_FLAGS (buffer) &
             (GST_BUFFER_FLAG_CORRUPTED | GST_BUFFER_FLAG_GAP)) &&
      (run->layout.has_bad_size ||
          (run->layout.stride_is_inferred &&
              run->layout.facts.size < run->last_frame_size));
}

static GstFlowReturn
skip_missing_frame (CgsProcessor *self, GstBuffer *buffer)
{
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED) &&
      !self->run.warned_of_corruption) {
    self->run.warned_of_corruption = TRUE;
    GST_ELEMENT_WARNING (self->element, STREAM, DECODE,
        ("Skipping incomplete frames that the source flags as corrupted"),
        (NULL));
  }
  if (GST_BUFFER_PTS_IS_VALID (buffer) &&
      self->element->segment.format == GST_FORMAT_TIME) {
    gst_pad_push_event (self->element->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  }
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

/* Finds the planes, given these values of input-stride, input-packing and
 * input-bits. Without an input buffer, the frame is a raw file's. */
static gboolean
input_fits (gconstpointer values, gpointer data, GError **error)
{
  const CgsInputSettings *settings = values;
  Search *search = data;
  CgsProcessor *self = search->processor;
  CgsRun *run = &self->run;
  const CgsLayoutHints hints = { .stride = settings->stride,
    .packing = settings->packing,
    .bits = settings->bits,
    .in_bytes = self->element->segment.format == GST_FORMAT_BYTES };
  gboolean fits;

  /* A part of a frame says nothing against the wanted values. */
  if (search->lacks_frame)
    return CGS_FAIL (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "There is no frame");
  if (!cgs_settings_check_input (settings, error))
    return FALSE;
  if (!search->input)
    return cgs_layout_of_raw_frame (&run->layout, &run->in, &hints, error);
  fits = cgs_layout_find (&run->layout, &run->in, search->input, &hints, error);
  search->lacks_frame = lacks_frame (run, search->input);
  return fits;
}

static gboolean
configure_converter (CgsProcessor *self, GError **error)
{
  CgsRun *run = &self->run;
  CgsOptions options = run->wanted.options;
  CgsImageInfo in = cgs_video_info (&run->in);

  options.view = cgs_active_view_get (&self->view);
  options.values.input_bits =
      run->input.bits > 0 ? run->input.bits : run->in.depth;
  /* input-packing may have changed it. */
  in.format = run->layout.picture.format;
  cgs_active_view_note_output (&self->view, &run->out);
  run->version = run->wanted.version;
  run->configured = cgs_unpack_configure (&run->converter, &run->unpacks,
      options, in, run->in.gst_format, cgs_video_info (&run->out), error);
  return run->configured;
}

/* The settings other than the view come into force here, between frames. */
static gboolean
follow_settings (Search *search, GError **error)
{
  CgsRun *run = &search->processor->run;
  CgsInputSettings settings = cgs_settings_of_input (&run->wanted);
  const CgsGroup group = { sizeof (CgsInputSettings),
    run->has_input ? &run->input : &settings, input_fits, search };

  if (!cgs_adopt (&group, &settings, &run->refused_input,
          GST_ELEMENT (search->processor->element), error))
    return FALSE;
  if (run->configured && run->wanted.version == run->version &&
      memcmp (&settings, &run->input, sizeof (settings)) == 0)
    return TRUE;

  run->input = settings;
  run->has_input = TRUE;
  return configure_converter (search->processor, error);
}

/* Unless it fails, it leaves @input with a frame in the run's layout, or NULL.
 */
static GstFlowReturn
find_frame (CgsProcessor *self, GstBuffer **input, GError **error)
{
  CgsRun *run = &self->run;
  Search search = { .processor = self };
  gboolean found;

  if (run->cutter.bytes && *input)
    gst_adapter_push (run->cutter.bytes, g_steal_pointer (input));
  search.input = *input;
  found = follow_settings (&search, error);
  if (*input && search.lacks_frame) {
    g_clear_error (error);
    return skip_missing_frame (self, *input);
  }
  if (!found) {
    cgs_cutter_clear (&run->cutter);
    return GST_FLOW_ERROR;
  }
  if (!*input)
    *input = cgs_cutter_take (&run->cutter, run->layout.planes.size);
  else if (run->layout.stride_is_inferred)
    run->last_frame_size = run->layout.facts.size;
  return GST_FLOW_OK;
}

/* Converting it */

/* The crop lies within the rectangle of any crop meta. */
static void
describe_frame (Transit *transit)
{
  const CgsRun *run = &transit->processor->run;
  const CgsBufferLayout *layout = &run->layout;
  CgsTransform *transform = &transit->transform;

  *transform = run->converter.transform;
  transform->in = (CgsSize){ layout->picture.width, layout->picture.height };
  transform->source.left += layout->left;
  transform->source.top += layout->top * cgs_video_fields (&run->in);
  cgs_converter_begin_frame (&run->converter, transform, &transit->frame);
  transit->frame.interlaced = cgs_video_is_woven (&run->in, transit->input);
}

static gboolean
moves (const CgsRun *run)
{
  return run->converter.moves || run->layout.cropped;
}

/* Equal caps are not enough: downstream must be able to read this buffer as it
 * lies. */
static gboolean
passes_through (const CgsRun *run, GstBuffer *buffer)
{
  const CgsBufferLayout *layout = &run->layout;

  if (!run->converter.plan.direct.unchanged || moves (run))
    return FALSE;
  /* Only the part of a larger meta that the caps cover has been checked. */
  if (layout->facts.width > (guint) run->in.width ||
      layout->facts.height > (guint) run->in.height)
    return FALSE;
  if (run->out.cuda) {
    return layout->source != CGS_LAYOUT_PROPERTY && layout->is_default &&
        gst_buffer_n_memory (buffer) == 1 &&
        cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, 0), run->context);
  }
  return !run->in.cuda &&
      ((layout->source == CGS_LAYOUT_META && run->takes_meta) ||
          layout->is_default);
}

/* The fields are those of the frame, wherever a crop meta puts that. */
static gboolean
swaps_fields (const Transit *transit)
{
  CgsTransform transform = transit->transform;

  transform.source.top -= transit->processor->run.layout.top;
  return cgs_transform_swaps_fields (&transform);
}

/* Gets an output buffer with the timing and the metas of the input. */
static GstFlowReturn
add_output (Transit *transit, GError **error)
{
  const CgsProcessor *self = transit->processor;
  const GstFlowReturn ret = GST_BASE_TRANSFORM_GET_CLASS (self->element)
                                ->prepare_output_buffer (self->element,
                                    transit->input, &transit->output);

  if (ret == GST_FLOW_ERROR) {
    cgs_allocation_explain (self->element, &self->run.out, error);
  } else if (ret == GST_FLOW_OK && moves (&self->run)) {
    cgs_metas_move (transit->output, transit->input, &transit->transform,
        self->run.layout.cropped);
    if (transit->frame.interlaced && swaps_fields (transit))
      cgs_metas_swap_fields (transit->output, &self->run.in);
  }
  return ret;
}

static gboolean
map_buffers (Transit *transit, GError **error)
{
  CgsRun *run = &transit->processor->run;
  const CgsVideo *in = &run->layout.picture;
  CgsFrame *frame = &transit->frame;

  frame->in.n_planes = run->unpacks
      ? in->format.n_planes
      : cgs_converter_input_planes (&run->converter);
  if (!cgs_mapping_open (&transit->in, &frame->in,
          run->converter.plan.alpha_plane, &run->layout, transit->input,
          GST_MAP_READ, run->unpacks ? NULL : run->context, error))
    return FALSE;
  if (run->unpacks)
    cgs_unpack_attach (frame, &transit->unpack_input, in);
  if (!transit->output)
    return TRUE;

  frame->out.n_planes = run->out.format.n_planes;
  return cgs_layout_find (
             &run->out_layout, &run->out, transit->output, NULL, error) &&
      cgs_mapping_open (&transit->out, &frame->out, 0, &run->out_layout,
          transit->output, GST_MAP_WRITE, run->context, error) &&
      (cgs_frame_narrow (frame) ||
          CGS_FAIL (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
              "The output buffer does not have the size of the frame"));
}

/* Only one thread counts, so this needs no locked instruction. */
#define COUNT(count) __atomic_store_n (&(count), (count) + 1, __ATOMIC_RELEASE)

static void
count_frame (CgsProcessor *self, gboolean on_host, gboolean staged)
{
  COUNT (self->counts.frames);
  if (on_host)
    COUNT (self->counts.host_frames);
  if (staged)
    COUNT (self->counts.staged_frames);
}

/* They are read in the other order, so no part exceeds its whole. */
CgsCounts
cgs_processor_get_counts (const CgsProcessor *processor)
{
  const CgsCounts *live = &processor->counts;
  CgsCounts counts;

  counts.staged_frames =
      __atomic_load_n (&live->staged_frames, __ATOMIC_ACQUIRE);
  counts.host_frames = __atomic_load_n (&live->host_frames, __ATOMIC_ACQUIRE);
  counts.frames = __atomic_load_n (&live->frames, __ATOMIC_ACQUIRE);
  return counts;
}

static gboolean
run_backend (Transit *transit, GError **error)
{
  CgsProcessor *self = transit->processor;
  const CgsFrame *frame = &transit->frame;
  const CgsDispatch dispatch = { .element = GST_ELEMENT (self->element),
    .backend = self->run.backend,
    .context = self->run.context,
    .stream_ordered = is_stream_ordered (&self->run),
    .may_pin = self->run.wanted.options.pin_input && !self->run.unpacks };

  if (!cgs_dispatch (&dispatch, &transit->frame, transit->input, &transit->in,
          transit->output, error))
    return FALSE;
  count_frame (
      self, frame->in.memory != CGS_MEMORY_DEVICE, frame->route.staged);
  return TRUE;
}

/* With @passes, the back end only orders the frame after its writer. */
static GstFlowReturn
convert_frame (CgsProcessor *self, GstBuffer *input, gboolean passes,
    GstBuffer **output, GError **error)
{
  Transit transit;
  GstFlowReturn ret;

  /* It is too large to zero for every frame. */
  transit.processor = self;
  transit.input = input;
  transit.output = NULL;
  transit.in.n_maps = transit.out.n_maps = transit.frame.out.n_planes = 0;
  describe_frame (&transit);
  ret = passes ? GST_FLOW_OK : add_output (&transit, error);
  if (ret == GST_FLOW_OK &&
      !(map_buffers (&transit, error) && run_backend (&transit, error)))
    ret = GST_FLOW_ERROR;
  cgs_mapping_clear (&transit.in);
  cgs_mapping_clear (&transit.out);
  if (ret == GST_FLOW_OK)
    *output = passes ? gst_buffer_ref (input) : transit.output;
  else
    gst_clear_buffer (&transit.output);
  return ret;
}

static gboolean
has_device_memory (const CgsRun *run, GstBuffer *buffer)
{
  for (guint i = 0; run->context && i < gst_buffer_n_memory (buffer); i++) {
    if (cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, i), run->context))
      return TRUE;
  }
  return FALSE;
}

static GstFlowReturn
convert_buffer (
    CgsProcessor *self, GstBuffer *buffer, GstBuffer **output, GError **error)
{
  CgsRun *run = &self->run;
  g_autoptr (GstBuffer) input = buffer;
  GstFlowReturn ret =
      run->has_read_caps ? GST_FLOW_OK : learn_caps (self, error);
  gboolean passes;

  cgs_settings_refresh (self->properties, &run->wanted);
  if (ret == GST_FLOW_OK)
    ret = find_frame (self, &input, error);
  if (ret != GST_FLOW_OK || !input)
    return ret;
  passes = passes_through (run, input);
  if (!passes || has_device_memory (run, input))
    return convert_frame (self, input, passes, output, error);
  count_frame (self, TRUE, FALSE);
  *output = g_steal_pointer (&input);
  return GST_FLOW_OK;
}

GstFlowReturn
cgs_processor_convert (
    CgsProcessor *processor, GstBuffer *input, GstBuffer **output)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret;

  cgs_dispatch_enter (processor->run.context);
  ret = convert_buffer (processor, input, output, &error);
  cgs_dispatch_leave (processor->run.context);
  if (error)
    cgs_report_error (GST_ELEMENT (processor->element), error);
  return ret;
}
