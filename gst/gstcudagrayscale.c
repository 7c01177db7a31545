/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cudagrayscale
 * @title: cudagrayscale
 *
 * Converts any raw or Bayer video to the gray that a viewer would show, with a
 * CUDA kernel, in system or CUDA memory. It flattens alpha, follows the
 * orientation tag and maps HDR to SDR, and can crop, resize and normalise.
 * Without a GPU it gives the same bytes on the CPU.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cudagrayscale ! videoconvert ! autovideosink
 * ]|
 */

#include "gst/gstcudagrayscale.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "gst/buffer/metas.h"
#include "gst/caps/negotiation.h"
#include "gst/common/report.h"
#include "gst/memory/allocation.h"
#include "gst/memory/cuda/interop.h"
#include "gst/neighbours/decoder.h"
#include "gst/processor.h"

struct _GstCudaGrayscale {
  GstBaseTransform parent;
  CgsProperties properties;
  CgsProcessor processor;
  gchar *negotiation_error; /* the last one, until a frame gets through */
  GstMiniObject *input_stream; /* the GstCudaStream that upstream is lent */

  /* These change under the object lock. The back end is open from READY on. */
  CgsBackend *backend;
  CgsCudaContext *context; /* NULL for the CPU back end */
  GstObject *shared; /* the GstCudaContext, which may be set before READY */
  GstStructure *stats;
};

#define parent_class gst_cuda_grayscale_parent_class
G_DEFINE_TYPE_WITH_CODE (GstCudaGrayscale, gst_cuda_grayscale,
                         GST_TYPE_BASE_TRANSFORM,
                         G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL);
                         GST_DEBUG_CATEGORY_INIT (gst_cuda_grayscale_debug,
                             "cudagrayscale", 0, "CUDA grayscale"))
GST_ELEMENT_REGISTER_DEFINE (
    cudagrayscale, "cudagrayscale", GST_RANK_NONE, GST_TYPE_CUDA_GRAYSCALE)

static guint stats_id;

/* Replaces the back end and its context, and frees the old ones. */
static void
set_backend (
    GstCudaGrayscale *self, CgsBackend *backend, CgsCudaContext *context)
{
  CgsBackend *old_backend = self->backend;
  CgsCudaContext *old_context = self->context;
  GstObject *old_shared = NULL;

  GST_OBJECT_LOCK (self);
  self->backend = backend;
  self->context = context;
  if (!context)
    old_shared = g_steal_pointer (&self->shared);
  if (backend) {
    self->processor.counts = (CgsCounts){ 0 };
    gst_structure_set (self->stats, "backend", G_TYPE_STRING, backend->name,
        "device", G_TYPE_STRING, backend->device, NULL);
  }
  GST_OBJECT_UNLOCK (self);
  if (old_backend)
    old_backend->free (old_backend);
  g_clear_pointer (&old_context, cgs_cuda_context_unref);
  gst_clear_object (&old_shared);
}

static gboolean
open_cuda (GstCudaGrayscale *self, gint device_id, GError **error)
{
  CgsCudaContext *context =
      cgs_interop_open (GST_ELEMENT (self), &self->shared, device_id, error);
  CgsBackend *backend = context ? cgs_cuda_backend_new (context, error) : NULL;

  if (!backend)
    g_clear_pointer (&context, cgs_cuda_context_unref);
  set_backend (self, backend, context);
  return backend != NULL;
}

static gboolean
open_backend (GstCudaGrayscale *self)
{
  const CgsSettings settings = cgs_settings_read (&self->properties);
  g_autoptr (GError) error = NULL;

  if (settings.options.backend != CGS_BACKEND_CPU) {
    if (open_cuda (self, settings.options.device_id, &error))
      return TRUE;
    if (settings.options.device_id >= 0)
      g_prefix_error (
          &error, "Cannot use CUDA device %d. ", settings.options.device_id);
    if (settings.options.backend == CGS_BACKEND_CUDA ||
        settings.options.device_id >= 0) {
      cgs_report_error (GST_ELEMENT (self), error);
      return FALSE;
    }
    GST_ELEMENT_WARNING (self, RESOURCE, NOT_FOUND,
        ("Converting on the CPU. %s. Set backend=cpu to choose the CPU without "
         "this warning",
            error->message),
        (NULL));
  }
  set_backend (self, cgs_cpu_backend_new (), NULL);
  return TRUE;
}

static GstStateChangeReturn
gst_cuda_grayscale_change_state (GstElement *element, GstStateChange transition)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (element);
  const CgsCounts *counts = &self->processor.counts;
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_backend (self))
    return GST_STATE_CHANGE_FAILURE;
  ret = GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL && self->backend) {
    GST_INFO_OBJECT (self,
        "%" G_GUINT64_FORMAT " frames (%" G_GUINT64_FORMAT
        " from the host, %" G_GUINT64_FORMAT " staged) on back end %s: %s",
        counts->frames, counts->host_frames, counts->staged_frames,
        self->backend->name, self->backend->device);
    set_backend (self, NULL, NULL);
  }
  return ret;
}

static void
gst_cuda_grayscale_set_context (GstElement *element, GstContext *context)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (element);
  const gint device_id =
      cgs_settings_read (&self->properties).options.device_id;

  GST_OBJECT_LOCK (self);
  if (!self->backend)
    cgs_interop_set_context (element, &self->shared, context, device_id);
  GST_OBJECT_UNLOCK (self);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_grayscale_start (GstBaseTransform *trans)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const CgsSettings settings = cgs_settings_read (&self->properties);
  const CgsInputSettings input = cgs_settings_of_input (&settings);
  g_autoptr (GError) error = NULL;

  if (!cgs_settings_check_input (&input, &error)) {
    cgs_report_error (GST_ELEMENT (self), error);
    return FALSE;
  }
  GST_PAD_STREAM_LOCK (trans->sinkpad);
  cgs_processor_start (&self->processor, self->backend, self->context);
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

static gboolean
gst_cuda_grayscale_stop (GstBaseTransform *trans)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  GST_PAD_STREAM_LOCK (trans->sinkpad);
  cgs_processor_stop (&self->processor);
  if (self->input_stream) {
    cgs_cuda_relax_capture_mode ();
    gst_clear_mini_object (&self->input_stream);
    cgs_cuda_restore_capture_mode ();
  }
  g_clear_pointer (&self->negotiation_error, g_free);
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

/* This needs the sink pad's stream lock. */
static gboolean
has_started (const GstCudaGrayscale *self)
{
  return self->processor.run.setup.backend != NULL;
}

static gboolean
has_flag (GstPad *pad, guint flags)
{
  gboolean found;

  GST_OBJECT_LOCK (pad);
  found = (GST_OBJECT_FLAGS (pad) & flags) != 0;
  GST_OBJECT_UNLOCK (pad);
  return found;
}

#define is_flushing(pad) has_flag (pad, GST_PAD_FLAG_FLUSHING)

/* A stop, a flush or EOS makes any negotiation fail, and the
 * base class would warn of that. */
static gboolean
gst_cuda_grayscale_post_message (GstElement *element, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &warning, NULL);
  if (g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) &&
      has_flag (GST_BASE_TRANSFORM_SRC_PAD (element),
          GST_PAD_FLAG_FLUSHING | GST_PAD_FLAG_EOS)) {
    gst_message_unref (message);
    return TRUE;
  }
  return GST_ELEMENT_CLASS (parent_class)->post_message (element, message);
}

/* Until a back end is open, this goes by the backend property. */
static gboolean
offers_cuda_memory (GstCudaGrayscale *self)
{
  const CgsBackendChoice choice =
      cgs_settings_read (&self->properties).options.backend;
  gboolean offers;

  GST_OBJECT_LOCK (self);
  offers = self->backend ? cgs_interop_serves (self->context)
                         : HAVE_GST_CUDA && choice != CGS_BACKEND_CPU;
  GST_OBJECT_UNLOCK (self);
  return offers;
}

static CgsCapsRules
get_rules (GstCudaGrayscale *self)
{
  return cgs_active_view_get_rules (
      &self->processor.view, offers_cuda_memory (self));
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
      cgs_settings_sync (&self->properties, time);
  }
  cgs_processor_expect_frame (&self->processor);
}

static gboolean
gst_cuda_grayscale_src_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION) {
    const CgsCapsRules rules = get_rules (GST_CUDA_GRAYSCALE (trans));

    event = cgs_navigation_move_back (event, trans, &rules.view);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (trans, event);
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

/* Posts the error for a turn that does not suit the caps of @event. The base
 * class would refuse those caps with no message. */
static void
explain_turn (GstCudaGrayscale *self, GstEvent *event)
{
  const CgsCapsRules rules = get_rules (self);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (cgs_view_orientation (&rules.view).transposes &&
      !cgs_caps_try (&rules, NULL, caps, NULL, &error) &&
      !is_flushing (self->parent.srcpad))
    fail_negotiation (self, error);
}

static gboolean
gst_cuda_grayscale_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  const gboolean is_sticky = GST_EVENT_IS_STICKY (event) != 0;

  if (GST_EVENT_IS_SERIALIZED (event)) {
    /* A pad takes events a moment before its element has started. */
    if (!has_started (self)) {
      gst_event_unref (event);
      return FALSE;
    }
    if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
      g_clear_pointer (&self->negotiation_error, g_free);
    event = cgs_processor_follow_event (&self->processor, event);
    if (!event)
      return TRUE;
    if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
      explain_turn (self, event);
  }
  /* If a stop or a flush keeps a sticky event from going on, this still reports
   * success, since upstream would take a failure for an error. */
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event) ||
      (is_sticky && is_flushing (trans->srcpad));
}

static gboolean
answer_caps_query (
    GstCudaGrayscale *self, GstPadDirection direction, GstQuery *query)
{
  g_autoptr (GstCaps) result = NULL;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  result = cgs_active_view_query_caps (
      &self->processor.view, offers_cuda_memory (self), direction, filter);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_cuda_grayscale_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  /* Unlike buffers and events, serialized queries still reach a pad that has
   * stopped. They hold its stream lock, which a stop takes once the pad is
   * flushing. */
  if (GST_QUERY_IS_SERIALIZED (query) &&
      (direction != GST_PAD_SINK || is_flushing (trans->sinkpad) ||
          !has_started (self)))
    return FALSE;
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps_query (self, direction, query);
    case GST_QUERY_SCHEDULING:
      /* There is no pull mode, since offsets in the output are not those in the
       * input. */
      gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
      return TRUE;
    case GST_QUERY_POSITION:
      /* The base class would read its segment without a lock, while a flush or
       * a start may reset it. We hold no frame back, so a peer has the same
       * answer.
       */
      return gst_pad_peer_query (
          direction == GST_PAD_SRC ? trans->sinkpad : trans->srcpad, query);
    case GST_QUERY_ALLOCATION:
      cgs_decoder_watch (trans->sinkpad);
      /* The base class renegotiates the output before it answers this. */
      cgs_processor_follow_view (&self->processor, NULL);
      break;
    case GST_QUERY_DRAIN:
      cgs_processor_drain (&self->processor);
      break;
    case GST_QUERY_CONTEXT:
      if (cgs_interop_answer_query (GST_ELEMENT (self), &self->shared, query))
        return TRUE;
      break;
    default:
      break;
  }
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

/* The base class only ever fixates the output. */
static GstCaps *
gst_cuda_grayscale_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  const CgsCapsRules rules = get_rules (GST_CUDA_GRAYSCALE (trans));
  g_autoptr (GstCaps) allowed = othercaps;

  return cgs_caps_fixate (&rules, caps, allowed);
}

static gboolean
gst_cuda_grayscale_set_caps (
    GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  return cgs_processor_set_caps (&self->processor, incaps, outcaps, &error) ||
      fail_negotiation (self, error);
}

static gboolean
gst_cuda_grayscale_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  return cgs_allocation_propose (trans, self->context, self->shared,
      &self->input_stream, decide_query, query);
}

static gboolean
gst_cuda_grayscale_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  return cgs_allocation_decide (GST_ELEMENT (self), self->context, self->shared,
             cgs_processor_set_allocation (&self->processor, query), query,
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

  if (ret == GST_FLOW_NOT_NEGOTIATED && !self->processor.view.has_caps) {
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

  if (!trans->queued_buf && !cgs_cutter_has_bytes (&self->processor.run.cutter))
    return GST_FLOW_OK;
  /* A pad that stops loses its reconfigure flag, so the output caps may no
   * longer suit the crop. The base class has just read that flag under the
   * pad's lock, so this read needs no lock to see an earlier stop. */
  if (g_atomic_int_get (&GST_OBJECT_FLAGS (trans->srcpad)) &
      GST_PAD_FLAG_FLUSHING) {
    gst_clear_buffer (&trans->queued_buf);
    return GST_FLOW_FLUSHING;
  }
  ret = cgs_processor_convert (
      &self->processor, g_steal_pointer (&trans->queued_buf), outbuf);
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
  cgs_settings_set (&GST_CUDA_GRAYSCALE (object)->properties, id, value);
}

static void
gst_cuda_grayscale_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  if (id != stats_id) {
    cgs_settings_get (&self->properties, id, value);
    return;
  }
  GST_OBJECT_LOCK (self);
  cgs_counts_report (&self->processor.counts, self->stats);
  g_value_set_boxed (value, self->stats);
  GST_OBJECT_UNLOCK (self);
}

/* GObject holds notifications back until a call has set all its properties. So
 * a crop that is moved in one call is never seen half moved. */
static void
gst_cuda_grayscale_dispatch_properties_changed (
    GObject *object, guint n, GParamSpec **pspecs)
{
  cgs_settings_settle (&GST_CUDA_GRAYSCALE (object)->properties, n, pspecs);
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, n, pspecs);
}

static void
gst_cuda_grayscale_finalize (GObject *object)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  set_backend (self, NULL, NULL);
  gst_structure_free (self->stats);
  cgs_settings_clear (&self->properties);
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
  stats_id = cgs_settings_install (object_class);
  /**
   * GstCudaGrayscale:stats:
   *
   * The back end in use, and the frames that it has handled.
   */
  g_object_class_install_property (object_class, stats_id,
      g_param_spec_boxed ("stats", "Statistics",
          "The \"backend\" in use (cuda or cpu) and the \"frames\" that it has "
          "handled. Other fields are diagnostic and may change",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  /* The classification leaves out Converter, so that autovideoconvert never
   * plugs us in. */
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
  cgs_settings_init (&self->properties, GST_ELEMENT (self));
  self->processor.element = self->processor.view.element = &self->parent;
  self->processor.properties = self->processor.view.properties =
      &self->properties;
  self->stats = gst_structure_new ("application/x-cudagrayscale-stats",
      "backend", G_TYPE_STRING, "none", NULL);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
