/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/processor.h"

#include "gst/adoption.h"
#include "gst/buffer/unpack.h"
#include "gst/common/report.h"
#include "gst/memory/cuda/interop.h"
#include "gst/neighbours/aravis.h"
#include "gst/neighbours/decoder.h"
#include "gst/neighbours/source.h"

/* The search for the frame in one buffer. */
typedef struct {
  CgsProcessor *processor;
  GstBuffer *input; /* NULL for the bytes of a raw file */
  gboolean lacks_frame; /* the input is to be skipped */
} Search;

void
cgs_processor_start (
    CgsProcessor *processor, CgsBackend *backend, CgsCudaContext *context)
{
  const CgsSettings wanted = cgs_settings_read (processor->properties);

  processor->run = (CgsRun){ .wanted = wanted };
  processor->run.setup = (CgsBufferSetup){ .element = processor->element,
    .counts = &processor->counts,
    .backend = backend,
    .context = context,
    .stream_ordered = wanted.options.stream_ordered };
  cgs_active_view_reset (&processor->view);
  cgs_decoder_watch (processor->element->sinkpad);
}

void
cgs_processor_stop (CgsProcessor *processor)
{
  cgs_processor_drain (processor);
  cgs_cutter_clear (&processor->run.cutter);
  cgs_converter_clear (&processor->run.setup.converter);
  processor->run = (CgsRun){ 0 };
  cgs_active_view_reset (&processor->view);
}

void
cgs_processor_follow_view (CgsProcessor *processor, GstCaps *caps)
{
  CgsRun *run = &processor->run;

  cgs_settings_refresh (processor->properties, &run->wanted);
  if (cgs_active_view_update (&processor->view, &run->wanted,
          cgs_interop_serves (run->setup.context), caps))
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
  CgsBufferSetup *setup = &self->run.setup;

  self->run.has_read_caps = self->run.configured = FALSE;
  setup->layout = setup->out_layout = (CgsBufferLayout){ 0 };
  return cgs_video_from_caps (&setup->in, in, error) &&
      cgs_video_from_caps (&setup->out, out, error) &&
      cgs_caps_check (&view, &setup->in, &setup->out, error);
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

/* Reads the caps of both pads, and corrects them for their source. This is done
 * when a buffer comes, since by then every pad upstream has its caps. The last
 * set_caps cannot be trusted: if a flush cuts a negotiation short, the pads
 * keep their old caps, and the base class does not set those again. */
static GstFlowReturn
read_pad_caps (CgsProcessor *self, GError **error)
{
  GstPad *sinkpad = self->element->sinkpad;
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (self->element->srcpad);

  /* A pad loses its caps when it stops. */
  if (!in || !out)
    return GST_FLOW_FLUSHING;
  self->run.has_read_caps = read_caps (self, in, out, error) &&
      cgs_aravis_follow_features (&self->run.setup.in, sinkpad, error) &&
      cgs_source_correct (&self->run.setup.in, sinkpad, error);
  return self->run.has_read_caps ? GST_FLOW_OK : GST_FLOW_ERROR;
}

gboolean
cgs_processor_set_allocation (CgsProcessor *processor, GstQuery *query)
{
  processor->run.has_read_caps = FALSE;
  processor->run.setup.takes_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return cgs_buffer_setup_is_stream_ordered (&processor->run.setup);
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
  CgsBackend *backend = processor->run.setup.backend;
  g_autoptr (GError) error = NULL;

  if (backend && backend->drain && !backend->drain (backend, &error))
    cgs_report_error (GST_ELEMENT (processor->element), error);
}

/* Finding the frame in a buffer */

/* Whether @buffer is flagged by its source, and holds no whole frame. Where the
 * size gives the stride, a truncated frame of padded rows can look like a whole
 * one of tight rows, so it must also be as large as the last frame. */
static gboolean
lacks_frame (const CgsRun *run, GstBuffer *buffer)
{
  const CgsBufferLayout *layout = &run->setup.layout;

  return (GST_BUFFER_FLAGS (buffer) &
             (GST_BUFFER_FLAG_CORRUPTED | GST_BUFFER_FLAG_GAP)) &&
      (layout->has_bad_size ||
          (layout->stride_is_inferred &&
              layout->facts.size < run->last_frame_size));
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
  CgsBufferSetup *setup = &self->run.setup;
  const CgsLayoutHints hints = { .stride = settings->stride,
    .packing = settings->packing,
    .bits = settings->bits,
    .in_bytes = self->element->segment.format == GST_FORMAT_BYTES };
  gboolean fits;

  /* An incomplete frame is no reason to refuse a value, so no other values are
   * tried. */
  if (search->lacks_frame)
    return CGS_FAIL (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "There is no frame");
  if (!cgs_settings_check_input (settings, error))
    return FALSE;
  if (!search->input)
    return cgs_layout_of_raw_frame (&setup->layout, &setup->in, &hints, error);
  fits = cgs_layout_find (
      &setup->layout, &setup->in, search->input, &hints, error);
  search->lacks_frame = lacks_frame (&self->run, search->input);
  return fits;
}

static gboolean
configure_converter (CgsProcessor *self, GError **error)
{
  CgsRun *run = &self->run;
  CgsBufferSetup *setup = &run->setup;
  CgsOptions options = run->wanted.options;
  CgsImageInfo in = cgs_video_info (&setup->in);

  options.view = cgs_active_view_get (&self->view);
  options.values.input_bits =
      run->input.bits > 0 ? run->input.bits : setup->in.depth;
  /* input-packing may have changed the format. */
  in.format = setup->layout.picture.format;
  cgs_active_view_note_output (&self->view, &setup->out);
  setup->pin_input = options.pin_input;
  run->version = run->wanted.version;
  run->configured = cgs_unpack_configure (&setup->converter, &setup->unpacks,
      options, in, setup->in.gst_format, cgs_video_info (&setup->out), error);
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

/* On success, @input holds a frame with the layout of the setup, or is NULL if
 * a raw file has too few bytes so far.
 */
static GstFlowReturn
find_frame (CgsProcessor *self, GstBuffer **input, GError **error)
{
  CgsRun *run = &self->run;
  const CgsBufferLayout *layout = &run->setup.layout;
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
    *input = cgs_cutter_take (&run->cutter, layout->planes.size);
  else if (layout->stride_is_inferred)
    run->last_frame_size = layout->facts.size;
  return GST_FLOW_OK;
}

static GstFlowReturn
convert_buffer (
    CgsProcessor *self, GstBuffer *buffer, GstBuffer **output, GError **error)
{
  CgsRun *run = &self->run;
  g_autoptr (GstBuffer) input = buffer;
  GstFlowReturn ret =
      run->has_read_caps ? GST_FLOW_OK : read_pad_caps (self, error);

  cgs_settings_refresh (self->properties, &run->wanted);
  if (ret == GST_FLOW_OK)
    ret = find_frame (self, &input, error);
  if (ret != GST_FLOW_OK || !input)
    return ret;
  return cgs_buffer_convert (
      &run->setup, g_steal_pointer (&input), output, error);
}

GstFlowReturn
cgs_processor_convert (
    CgsProcessor *processor, GstBuffer *input, GstBuffer **output)
{
  const gboolean uses_cuda = processor->run.setup.context != NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret;

  /* libgstcuda calls the driver when a buffer is mapped or dropped, which must
   * not spoil another thread's graph capture. */
  if (uses_cuda)
    cgs_cuda_relax_capture_mode ();
  ret = convert_buffer (processor, input, output, &error);
  if (uses_cuda)
    cgs_cuda_restore_capture_mode ();
  if (error)
    cgs_report_error (GST_ELEMENT (processor->element), error);
  return ret;
}
