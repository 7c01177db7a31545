/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The way of one frame: checked, then passed through or converted. */

#include "gst/debug.h"
#include "gst/gstcudagrayscale.h"
#include "gst/interop/interop.h"
#include "gst/mapping.h"

static GstBaseTransformClass *parent_class;

static GstFlowReturn
gst_cuda_grayscale_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *inbuf)
{
  const GstFlowReturn ret =
      parent_class->submit_input_buffer (trans, is_discont, inbuf);
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);

  if (ret == GST_FLOW_NOT_NEGOTIATED && !self->last_error &&
      !gst_pad_has_current_caps (trans->sinkpad)) {
    g_autoptr (GError) error = g_error_new_literal (GST_CORE_ERROR,
        GST_CORE_ERROR_NEGOTIATION,
        "A buffer came without caps. Put decodebin ahead, or for a raw file, "
        "caps with its format, width, height and framerate");

    gst_cuda_grayscale_post_error (self, error);
  }
  return ret;
}

/* Properties take effect here, between frames. */
static void
update_plan (GstCudaGrayscale *self)
{
  gboolean unheeded = FALSE;

  GST_OBJECT_LOCK (self);
  if (self->replan) {
    const CgsCoding in = cgs_video_coding (&self->in);
    const CgsCoding out = cgs_video_coding (&self->out);

    cgs_plan_init (&self->plan, &in, &out, &self->settings);
    self->frame_threads = self->n_threads;
    unheeded =
        self->custom_unheeded && self->settings.weights != CGS_WEIGHTS_CUSTOM;
    self->replan = self->custom_unheeded = FALSE;
  }
  GST_OBJECT_UNLOCK (self);

  if (unheeded) {
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("custom-weights has no effect unless weights=custom is set too"),
        (NULL));
  }
}

static void
warn_of_extra_frames (GstCudaGrayscale *self, GstBuffer *buffer)
{
  const gsize frame_size = self->in_layout.planes.size;
  const gsize size = gst_buffer_get_size (buffer);

  if (self->warned_of_size || self->in_layout.source != CGS_LAYOUT_DEFAULT ||
      size / 2 < frame_size)
    return;
  self->warned_of_size = TRUE;
  GST_ELEMENT_WARNING (self, STREAM, FORMAT,
      ("A buffer of %" G_GSIZE_FORMAT
       " bytes has room for several frames of %" G_GSIZE_FORMAT
       ", and only the first is converted. For a raw file, set "
       "blocksize=%" G_GSIZE_FORMAT " on filesrc",
          size, frame_size, frame_size),
      (NULL));
}

/* Decided for each buffer, since it takes more than equal caps: downstream must
 * be able to read this one as it lies. */
static gboolean
can_pass_through (GstCudaGrayscale *self, GstBuffer *buffer)
{
  const GstVideoMeta *meta;

  if (!self->plan.identity)
    return FALSE;
  /* Only the part of a larger meta that the caps cover has been checked. */
  meta = gst_buffer_get_video_meta (buffer);
  if (meta &&
      (meta->width > (guint) self->in.width ||
          meta->height > (guint) self->in.height))
    return FALSE;
  if (self->out.cuda) {
    return gst_buffer_n_memory (buffer) == 1 &&
        cgs_interop_memory_is_in (
            gst_buffer_peek_memory (buffer, 0), self->context);
  }
  return !self->in.cuda &&
      ((self->in_layout.source == CGS_LAYOUT_META &&
           self->downstream_takes_meta) ||
          cgs_layout_is_default (&self->in_layout, &self->in, buffer));
}

static GstFlowReturn
gst_cuda_grayscale_prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer **outbuf)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret;

  if (!cgs_layout_find (&self->in_layout, &self->in, inbuf, &error)) {
    gst_cuda_grayscale_post_error (self, error);
    return GST_FLOW_ERROR;
  }
  warn_of_extra_frames (self, inbuf);
  update_plan (self);
  if (can_pass_through (self, inbuf)) {
    *outbuf = inbuf;
    return GST_FLOW_OK;
  }

  ret = parent_class->prepare_output_buffer (trans, inbuf, outbuf);
  if (ret == GST_FLOW_ERROR) {
    cgs_video_set_no_memory (&self->out, &error);
    gst_cuda_grayscale_post_error (self, error);
  }
  return ret;
}

static gboolean
is_interlaced (const CgsVideo *video, GstBuffer *buffer)
{
  return video->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

static gboolean
convert (
    GstCudaGrayscale *self, GstBuffer *inbuf, GstBuffer *outbuf, GError **error)
{
  g_auto (CgsMapping) in = { 0 };
  g_auto (CgsMapping) out = { 0 };
  CgsBufferLayout out_layout;
  CgsFrame frame = {
    .plan = &self->plan,
    .width = self->in.width,
    .interlaced = is_interlaced (&self->in, inbuf),
    .max_threads = self->frame_threads,
    .in.n_planes = cgs_shape_planes (self->plan.shape),
    .out.n_planes = cgs_format_planes (self->out.format),
  };

  if (!cgs_mapping_open (&in, &frame.in, &self->in, &self->in_layout, inbuf,
          GST_MAP_READ, self->context, error))
    return FALSE;
  /* A frame that passes through must be complete too. */
  if (outbuf == inbuf) {
    return !frame.in.plane[0].stream ||
        cgs_cuda_wait (self->context, frame.in.plane[0].stream, error);
  }
  return cgs_layout_find (&out_layout, &self->out, outbuf, error) &&
      cgs_mapping_open (&out, &frame.out, &self->out, &out_layout, outbuf,
          GST_MAP_WRITE, self->context, error) &&
      self->backend->convert (self->backend, &frame, error);
}

static GstFlowReturn
gst_cuda_grayscale_transform (
    GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  GstCudaGrayscale *self = GST_CUDA_GRAYSCALE (trans);
  g_autoptr (GError) error = NULL;

  if (!convert (self, inbuf, outbuf, &error)) {
    gst_cuda_grayscale_post_error (self, error);
    return GST_FLOW_ERROR;
  }
  g_clear_pointer (&self->last_error, g_free);

  GST_OBJECT_LOCK (self);
  self->frames++;
  self->staged_frames = self->backend->staged_frames;
  GST_OBJECT_UNLOCK (self);
  return GST_FLOW_OK;
}

void
gst_cuda_grayscale_install_frame (GstBaseTransformClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);
  klass->submit_input_buffer = gst_cuda_grayscale_submit_input_buffer;
  klass->prepare_output_buffer = gst_cuda_grayscale_prepare_output_buffer;
  klass->transform = gst_cuda_grayscale_transform;
}
