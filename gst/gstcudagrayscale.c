/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cudagrayscale
 * @title: cudagrayscale
 *
 * Converts RGB, YUV, Bayer and gray video to gray with a CUDA kernel, in system
 * or CUDA memory. Without a GPU it gives the same bytes on the CPU.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cudagrayscale ! videoconvert ! autovideosink
 * ]|
 */

#include "gst/gstcudagrayscale.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "gst/caps.h"
#include "gst/debug.h"
#include "gst/interop/interop.h"

#define parent_class gst_cuda_grayscale_parent_class
G_DEFINE_TYPE (GstCudaGrayscale, gst_cuda_grayscale, GST_TYPE_BASE_TRANSFORM)

void
gst_cuda_grayscale_post_error (GstCudaGrayscale *self, const GError *error)
{
  GQuark domain = error->domain;
  gint code = error->code;

  if (g_strcmp0 (self->last_error, error->message) == 0)
    return;
  g_free (self->last_error);
  self->last_error = g_strdup (error->message);

  if (domain == CGS_CUDA_ERROR) {
    domain = GST_RESOURCE_ERROR;
    code = code == CGS_CUDA_ERROR_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                         : GST_RESOURCE_ERROR_FAILED;
  }
  GST_WARNING_OBJECT (self, "error: %s", error->message);
  gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, domain, code,
      g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
}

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
    gst_structure_set (self->identity, "backend", G_TYPE_STRING,
        context ? "cuda" : "cpu", "device", G_TYPE_STRING, backend->device,
        "context", G_TYPE_UINT64, (guint64) (context ? context->handle : NULL),
        "stream", G_TYPE_UINT64, (guint64) backend->stream, NULL);
    self->frames = self->staged_frames = 0;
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
  g_autoptr (GError) error = NULL;
  GstCudaGrayscaleBackend wanted;
  gint device_id;

  GST_OBJECT_LOCK (self);
  wanted = self->wanted_backend;
  device_id = self->device_id;
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&self->last_error, g_free);

  if (wanted != GST_CUDA_GRAYSCALE_BACKEND_CPU) {
    if (open_cuda (self, device_id, &error))
      return TRUE;
    if (wanted == GST_CUDA_GRAYSCALE_BACKEND_CUDA || device_id >= 0) {
      if (device_id >= 0)
        g_prefix_error (&error, "Cannot use CUDA device %d. ", device_id);
      gst_cuda_grayscale_post_error (self, error);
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
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_backend (self))
    return GST_STATE_CHANGE_FAILURE;
  ret = GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL && self->backend) {
    GST_INFO_OBJECT (self,
        "%" G_GUINT64_FORMAT " frames (%" G_GUINT64_FORMAT
        " staged) on back end %s: %s",
        self->frames, self->staged_frames, self->context ? "cuda" : "cpu",
        self->backend->device);
    set_backend (self, NULL, NULL);
  }
  return ret;
}

static void
gst_cuda_grayscale_set_context (GstElement *element, GstContext *context)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (element);

  GST_OBJECT_LOCK (self);
  if (!self->backend)
    cgs_interop_set_context (&self->shared, context, self->device_id);
  GST_OBJECT_UNLOCK (self);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_grayscale_start (GstBaseTransform *trans)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  self->warned_of_size = FALSE;
  g_clear_pointer (&self->last_error, g_free);
  if (!gst_cuda_grayscale_check_properties (self, &error)) {
    gst_cuda_grayscale_post_error (self, error);
    return FALSE;
  }
  return TRUE;
}

static gboolean
gst_cuda_grayscale_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    g_clear_pointer (&GST_CUDA_GRAYSCALE (trans)->last_error, g_free);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
gst_cuda_grayscale_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      cgs_interop_answer_query (
          GST_ELEMENT (trans), &GST_CUDA_GRAYSCALE (trans)->shared, query))
    return TRUE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->query (trans, direction, query);
}

static GstCaps *
gst_cuda_grayscale_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  gboolean on_gpu;

  GST_OBJECT_LOCK (self);
  on_gpu = self->backend
      ? self->context != NULL
      : self->wanted_backend != GST_CUDA_GRAYSCALE_BACKEND_CPU;
  GST_OBJECT_UNLOCK (self);
  return cgs_caps_transform (
      direction, caps, filter, on_gpu && cgs_interop_is_built ());
}

/* The base class only ever fixates the output. */
static GstCaps *
gst_cuda_grayscale_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  g_autoptr (GstCaps) allowed = othercaps;
  g_autoptr (GstCaps) downstream =
      gst_pad_peer_query_caps (trans->srcpad, NULL);
  g_autoptr (GstCaps) outputs = NULL;
  CgsVideo in;

  /* Without a peer, the base class offers the input's own caps. */
  if (!gst_pad_is_linked (trans->srcpad))
    outputs = gst_cuda_grayscale_transform_caps (trans, direction, caps, NULL);
  if (!cgs_video_parse (&in, caps, NULL))
    return gst_caps_new_empty ();
  return cgs_caps_fixate (&in, outputs ? outputs : allowed, downstream);
}

static gboolean
gst_cuda_grayscale_set_caps (
    GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;
  CgsVideo in, out;

  if (!cgs_video_parse (&in, incaps, &error) ||
      !cgs_video_check (&in, &error) ||
      !cgs_video_parse (&out, outcaps, &error) ||
      !cgs_video_check (&out, &error)) {
    gst_cuda_grayscale_post_error (self, error);
    return FALSE;
  }
  GST_INFO_OBJECT (
      self, "%" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, incaps, outcaps);
  self->in = in;
  self->out = out;

  GST_OBJECT_LOCK (self);
  self->replan = TRUE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

/* Geometry does not change, so only metas about colour or memory are lost. */
static gboolean
gst_cuda_grayscale_transform_meta (
    GstBaseTransform *trans, GstBuffer *outbuf, GstMeta *meta, GstBuffer *inbuf)
{
  const gchar *const *tags = gst_meta_api_type_get_tags (meta->info->api);

  return !tags ||
      !(g_strv_contains (tags, GST_META_TAG_VIDEO_COLORSPACE_STR) ||
          g_strv_contains (tags, "memory-reference"));
}

static void
gst_cuda_grayscale_finalize (GObject *object)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (object);

  set_backend (self, NULL, NULL);
  gst_structure_free (self->identity);
  g_hash_table_unref (self->refusals);
  g_free (self->last_error);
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
  gst_cuda_grayscale_install_properties (object_class);

  /* Not a Converter, or autovideoconvert would plug it in unasked. */
  gst_element_class_set_static_metadata (element_class, "CUDA grayscale",
      "Filter/Effect/Video/Hardware",
      "Converts RGB, YUV and Bayer video to gray on an NVIDIA GPU, or on the "
      "CPU",
      "The cudagrayscale developers");
  add_pad_template (element_class, "sink", GST_PAD_SINK);
  add_pad_template (element_class, "src", GST_PAD_SRC);
  element_class->change_state = gst_cuda_grayscale_change_state;
  element_class->set_context = gst_cuda_grayscale_set_context;

  trans_class->start = gst_cuda_grayscale_start;
  trans_class->sink_event = gst_cuda_grayscale_sink_event;
  trans_class->query = gst_cuda_grayscale_query;
  trans_class->transform_caps = gst_cuda_grayscale_transform_caps;
  trans_class->fixate_caps = gst_cuda_grayscale_fixate_caps;
  trans_class->set_caps = gst_cuda_grayscale_set_caps;
  trans_class->transform_meta = gst_cuda_grayscale_transform_meta;
  gst_cuda_grayscale_install_allocation (trans_class);
  gst_cuda_grayscale_install_frame (trans_class);
}

static void
gst_cuda_grayscale_init (GstCudaGrayscale *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  self->device_id = -1;
  self->settings = cgs_settings_default ();
  self->refusals = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->identity = gst_structure_new ("application/x-cudagrayscale-stats",
      "backend", G_TYPE_STRING, "none", NULL);

  /* Or a source that can make gray would be asked to, and nothing converted. */
  gst_base_transform_set_prefer_passthrough (trans, FALSE);
  gst_base_transform_set_qos_enabled (trans, TRUE);
  gst_base_transform_set_gap_aware (trans, TRUE);
}
