/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cudagrayscale
 * @title: cudagrayscale
 *
 * Converts any raw or Bayer video to gray with a CUDA kernel, in system or CUDA
 * memory, and can crop, shrink and normalise it in the same pass. Without a GPU
 * it gives the same bytes on the CPU.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cudagrayscale ! videoconvert ! autovideosink
 * ]|
 */

#include "gst/gstcudagrayscale.h"

#include "gst/memory/allocation.h"
#include "gst/caps/negotiation.h"
#include "gst/converter.h"
#include "gst/debug.h"
#include "gst/memory/cuda/interop.h"
#include "gst/buffer/metas.h"
#include "gst/processor.h"
#include "gst/reframe.h"
#include "gst/report.h"
#include "gst/stats.h"

#define PROP_STATS 1

struct _GstCudaGrayscale {
  GstBaseTransform parent;
  CgsProperties *properties;
  CgsStats *stats;
  CgsProcessor processor;

  /* The sink pad's stream lock guards these. */
  gboolean started;
  CgsStream *stream;
  CgsConverter converter;
  CgsReframer reframer;
  gboolean was_sent_caps;
  gchar *negotiation_error; /* the last one, until a frame gets through */
};

#define parent_class gst_cuda_grayscale_parent_class
G_DEFINE_TYPE (GstCudaGrayscale, gst_cuda_grayscale, GST_TYPE_BASE_TRANSFORM)

static GstStateChangeReturn
gst_cuda_grayscale_change_state (GstElement *element, GstStateChange transition)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (element);
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY) {
    const CgsOptions options = cgs_properties_read (self->properties);

    if (!cgs_processor_open (&self->processor, element, &options))
      return GST_STATE_CHANGE_FAILURE;
    cgs_stats_reset (self->stats, self->processor.backend);
  }
  ret = GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL && self->processor.backend) {
    cgs_stats_log (self->stats, element);
    cgs_processor_close (&self->processor, element);
  }
  return ret;
}

static void
gst_cuda_grayscale_set_context (GstElement *element, GstContext *context)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (element);
  const gint device_id = cgs_properties_read (self->properties).device_id;

  GST_OBJECT_LOCK (self);
  if (!self->processor.backend)
    cgs_interop_set_context (
        element, &self->processor.shared, context, device_id);
  GST_OBJECT_UNLOCK (self);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_grayscale_start (GstBaseTransform *trans)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const CgsOptions options = cgs_properties_read (self->properties);
  g_autoptr (GError) error = NULL;

  if (!cgs_options_check (&options, &error)) {
    cgs_report_error (GST_ELEMENT (self), error);
    return FALSE;
  }
  GST_PAD_STREAM_LOCK (trans->sinkpad);
  self->converter = (CgsConverter){ .element = trans,
    .stream = self->stream,
    .stats = self->stats,
    .backend = self->processor.backend,
    .context = self->processor.context,
    .stream_ordered = options.stream_ordered };
  self->reframer = (CgsReframer){ 0 };
  self->was_sent_caps = FALSE;
  self->started = TRUE;
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

static gboolean
gst_cuda_grayscale_stop (GstBaseTransform *trans)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  GST_PAD_STREAM_LOCK (trans->sinkpad);
  self->started = FALSE;
  cgs_converter_drain (&self->converter);
  cgs_properties_agree (self->properties, NULL);
  cgs_stream_reset (self->stream);
  g_clear_pointer (&self->negotiation_error, g_free);
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

static gboolean
is_flushing (GstPad *pad)
{
  gboolean flushing;

  GST_OBJECT_LOCK (pad);
  flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

static gboolean
takes_no_caps (GstPad *pad)
{
  gboolean closed;

  GST_OBJECT_LOCK (pad);
  closed = GST_PAD_IS_FLUSHING (pad) || GST_PAD_IS_EOS (pad);
  GST_OBJECT_UNLOCK (pad);
  return closed;
}

/* A stop, a flush or the end of the stream makes any negotiation fail, and the
 * base class would warn of that. */
static gboolean
gst_cuda_grayscale_post_message (GstElement *element, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &warning, NULL);
  if (g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) &&
      takes_no_caps (GST_BASE_TRANSFORM_SRC_PAD (element))) {
    gst_message_unref (message);
    return TRUE;
  }
  return GST_ELEMENT_CLASS (parent_class)->post_message (element, message);
}

static CgsCapsRules
get_rules (GstCudaGrayscale *self)
{
  const CgsOptions options = cgs_properties_read (self->properties);
  gboolean on_gpu;

  GST_OBJECT_LOCK (self);
  on_gpu = self->processor.backend ? self->processor.context != NULL
                                   : options.backend != CGS_BACKEND_CPU;
  GST_OBJECT_UNLOCK (self);
  return (CgsCapsRules){ GST_ELEMENT (self), options.geometry,
    on_gpu && cgs_interop_is_built () };
}

/* Puts a new geometry in force for the present input caps. */
static void
follow_geometry (GstCudaGrayscale *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  const CgsOptions options = cgs_properties_read (self->properties);
  g_autoptr (GstCaps) caps = NULL;

  if (cgs_reframe_is_worth_a_try (&self->reframer, &options, trans->srcpad))
    caps = gst_pad_get_current_caps (trans->sinkpad);
  if (caps)
    cgs_reframe (&self->reframer, trans, self->properties,
        get_rules (self).with_cuda, caps);
}

static void
gst_cuda_grayscale_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  if (gst_object_has_active_control_bindings (GST_OBJECT (self)) &&
      trans->segment.format == GST_FORMAT_TIME) {
    const GstClockTime time = gst_segment_to_stream_time (
        &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

    if (GST_CLOCK_TIME_IS_VALID (time))
      cgs_properties_sync (self->properties, time);
  }
  follow_geometry (self);
}

static gboolean
gst_cuda_grayscale_src_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION) {
    const CgsCapsRules rules = get_rules (GST_CUDA_GRAYSCALE (trans));

    event = cgs_navigation_move_back (event, trans, &rules.geometry);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (trans, event);
}

static gboolean
gst_cuda_grayscale_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const gboolean is_sticky = GST_EVENT_IS_STICKY (event) != 0;
  GstCaps *caps;

  /* A pad takes events a moment before its element has started. */
  if (GST_EVENT_IS_SERIALIZED (event) && !self->started) {
    gst_event_unref (event);
    return FALSE;
  }
  event = cgs_cutter_follow (cgs_stream_cutter (self->stream), trans, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      cgs_stream_forget_caps (self->stream);
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      cgs_reframe (&self->reframer, trans, self->properties,
          get_rules (self).with_cuda, caps);
      self->was_sent_caps = TRUE;
      break;
    case GST_EVENT_FLUSH_STOP:
      g_clear_pointer (&self->negotiation_error, g_free);
      /* fall through */
    case GST_EVENT_SEGMENT:
      cgs_stream_forget_caps (self->stream);
      break;
    case GST_EVENT_EOS:
      cgs_converter_drain (&self->converter);
      break;
    default:
      break;
  }
  /* A sticky event that a stop or a flush has kept from going on is not
   * refused, which would be an error upstream. */
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event) ||
      (is_sticky && is_flushing (trans->srcpad));
}

static gboolean
answer_caps_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const CgsOptions options = cgs_properties_read (self->properties);
  GstPad *pad = direction == GST_PAD_SINK ? trans->sinkpad : trans->srcpad;
  GstPad *other = direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad;
  CgsCapsRules rules = get_rules (self);
  g_autoptr (GstCaps) result = NULL;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  result = cgs_caps_query (&rules, pad, other, filter);
  /* A geometry that has just been set comes into force with the next caps or
   * buffer, and upstream may ask before then. */
  if (cgs_reframe_is_due (&options)) {
    rules.geometry = options.wanted;
    result =
        gst_caps_merge (cgs_caps_query (&rules, pad, other, filter), result);
  }
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_cuda_grayscale_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return answer_caps_query (trans, direction, query);
  /* A range of the output's bytes is no range of the input's. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SCHEDULING) {
    gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
    return TRUE;
  }
  /* The base class would read its segment without a lock, while a flush or a
   * start may reset it. We hold no frame back, so our peers know as well. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION) {
    return gst_pad_peer_query (
        direction == GST_PAD_SRC ? trans->sinkpad : trans->srcpad, query);
  }
  /* Unlike buffers and events, these still reach a pad that has stopped. They
   * hold its stream lock, which a stop takes after it has set the pad flushing.
   */
  if (GST_QUERY_IS_SERIALIZED (query) &&
      (direction != GST_PAD_SINK || is_flushing (trans->sinkpad) ||
          !self->started))
    return FALSE;
  /* The base class renegotiates the output before it answers this. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    follow_geometry (self);
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    cgs_converter_drain (&self->converter);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      cgs_interop_answer_query (
          GST_ELEMENT (trans), &self->processor.shared, query))
    return TRUE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->query (trans, direction, query);
}

static GstCaps *
gst_cuda_grayscale_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  const CgsCapsRules rules = get_rules (GST_CUDA_GRAYSCALE (trans));

  return cgs_caps_transform (&rules, direction, caps, filter);
}

static gboolean
gst_cuda_grayscale_accept_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  if (GST_BASE_TRANSFORM_CLASS (parent_class)
          ->accept_caps (trans, direction, caps))
    return TRUE;
  GST_DEBUG_OBJECT (trans, "refused: %" GST_PTR_FORMAT, caps);
  return FALSE;
}

/* The base class only ever fixates the output. */
static GstCaps *
gst_cuda_grayscale_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  const CgsCapsRules rules = get_rules (GST_CUDA_GRAYSCALE (trans));
  g_autoptr (GstCaps) allowed = othercaps;

  return cgs_caps_fixate (&rules, trans->srcpad, caps, allowed);
}

/* GStreamer retries refused caps with every event and buffer, so the same error
 * is not posted twice in a row. */
static gboolean
fail_negotiation (GstCudaGrayscale *self, const GError *error)
{
  if (g_strcmp0 (self->negotiation_error, error->message) != 0)
    cgs_report_error (GST_ELEMENT (self), error);
  g_free (self->negotiation_error);
  self->negotiation_error = g_strdup (error->message);
  return FALSE;
}

static gboolean
gst_cuda_grayscale_set_caps (
    GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  return cgs_stream_set_caps (self->stream, incaps, outcaps, &error) ||
      fail_negotiation (self, error);
}

static gboolean
gst_cuda_grayscale_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  return cgs_allocation_propose (GST_ELEMENT (self), self->stream,
      self->processor.context, decide_query, query);
}

static gboolean
gst_cuda_grayscale_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  cgs_stream_forget_caps (self->stream);
  return cgs_allocation_decide (GST_ELEMENT (self), self->stream,
             self->processor.context, self->processor.shared,
             cgs_converter_is_stream_ordered (&self->converter), query,
             &error) ||
      fail_negotiation (self, error);
}

static gboolean
gst_cuda_grayscale_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  return cgs_meta_is_kept (meta);
}

static GstFlowReturn
gst_cuda_grayscale_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *inbuf)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const GstFlowReturn ret =
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->submit_input_buffer (trans, is_discont, inbuf);
  g_autoptr (GError) error = NULL;

  if (ret == GST_FLOW_NOT_NEGOTIATED && !self->was_sent_caps) {
    g_set_error (&error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "A buffer came without caps. Put decodebin ahead, or for a raw file, "
        "caps with its format, width, height and framerate");
    fail_negotiation (self, error);
  }
  return ret;
}

static GstFlowReturn
gst_cuda_grayscale_generate_output (GstBaseTransform *trans, GstBuffer **outbuf)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  GstFlowReturn ret;

  if (!trans->queued_buf &&
      !cgs_cutter_has_bytes (cgs_stream_cutter (self->stream)))
    return GST_FLOW_OK;
  /* A pad that stops forgets that it had to negotiate, so the output caps may
   * not suit the crop. */
  if (is_flushing (trans->srcpad)) {
    gst_clear_buffer (&trans->queued_buf);
    return GST_FLOW_FLUSHING;
  }
  ret = cgs_converter_convert (
      &self->converter, g_steal_pointer (&trans->queued_buf), outbuf);
  if (ret == GST_FLOW_OK)
    g_clear_pointer (&self->negotiation_error, g_free);
  return ret;
}

/* generate_output does the work. But without this function, the base class
 * would take the element for one that works in place, and give it no pool. */
static GstFlowReturn
gst_cuda_grayscale_transform (
    GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
gst_cuda_grayscale_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  cgs_properties_set (
      GST_CUDA_GRAYSCALE (object)->properties, id, value, pspec);
}

static void
gst_cuda_grayscale_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  if (id == PROP_STATS)
    g_value_take_boxed (value, cgs_stats_get (self->stats));
  else
    cgs_properties_get (self->properties, id, value);
}

/* GObject holds notifications back until a call has set all its properties. So
 * a crop that is moved in one call is never seen half moved. */
static void
gst_cuda_grayscale_dispatch_properties_changed (
    GObject *object, guint n, GParamSpec **pspecs)
{
  cgs_properties_settle (GST_CUDA_GRAYSCALE (object)->properties, n, pspecs);
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, n, pspecs);
}

static void
gst_cuda_grayscale_finalize (GObject *object)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  cgs_processor_close (&self->processor, GST_ELEMENT (self));
  cgs_stream_free (self->stream);
  cgs_stats_free (self->stats);
  cgs_properties_free (self->properties);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
add_pad_template (
    GstElementClass *klass, const gchar *name, GstPadDirection direction)
{
  g_autoptr (GstCaps) caps = cgs_caps_template (direction);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
gst_cuda_grayscale_class_init (GstCudaGrayscaleClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->finalize = gst_cuda_grayscale_finalize;
  object_class->set_property = gst_cuda_grayscale_set_property;
  object_class->get_property = gst_cuda_grayscale_get_property;
  object_class->dispatch_properties_changed =
      gst_cuda_grayscale_dispatch_properties_changed;
  cgs_properties_install (object_class);
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The \"backend\" in use (cuda or cpu) and the \"frames\" that it has "
          "handled. Other fields are diagnostic and may change",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  /* The class leaves out Converter, so autovideoconvert never plugs us in. */
  gst_element_class_set_static_metadata (element_class, "CUDA grayscale",
      "Filter/Effect/Video/Hardware",
      "Converts RGB, YUV and Bayer video to gray on an NVIDIA GPU, or on the "
      "CPU",
      "The cudagrayscale developers");
  add_pad_template (element_class, "sink", GST_PAD_SINK);
  add_pad_template (element_class, "src", GST_PAD_SRC);
  element_class->change_state = gst_cuda_grayscale_change_state;
  element_class->post_message = gst_cuda_grayscale_post_message;
  element_class->set_context = gst_cuda_grayscale_set_context;

  trans_class->start = gst_cuda_grayscale_start;
  trans_class->stop = gst_cuda_grayscale_stop;
  trans_class->sink_event = gst_cuda_grayscale_sink_event;
  trans_class->src_event = gst_cuda_grayscale_src_event;
  trans_class->before_transform = gst_cuda_grayscale_before_transform;
  trans_class->query = gst_cuda_grayscale_query;
  trans_class->transform_caps = gst_cuda_grayscale_transform_caps;
  trans_class->accept_caps = gst_cuda_grayscale_accept_caps;
  trans_class->fixate_caps = gst_cuda_grayscale_fixate_caps;
  trans_class->set_caps = gst_cuda_grayscale_set_caps;
  trans_class->transform_meta = gst_cuda_grayscale_transform_meta;
  trans_class->propose_allocation = gst_cuda_grayscale_propose_allocation;
  trans_class->decide_allocation = gst_cuda_grayscale_decide_allocation;
  trans_class->submit_input_buffer = gst_cuda_grayscale_submit_input_buffer;
  trans_class->generate_output = gst_cuda_grayscale_generate_output;
  trans_class->transform = gst_cuda_grayscale_transform;
}

static void
gst_cuda_grayscale_init (GstCudaGrayscale *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  self->properties = cgs_properties_new (GST_ELEMENT (self));
  self->stats = cgs_stats_new ();
  self->stream = cgs_stream_new (trans, self->properties);

  /* Otherwise a source that can make gray would be asked for gray, and we would
   * convert nothing. */
  gst_base_transform_set_prefer_passthrough (trans, FALSE);
  gst_base_transform_set_gap_aware (trans, TRUE);
}
