/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/renderer.h"

#include "media/ffmpeg/nvdec.h"
#include "media/ffmpeg/unpack.h"
#include "media/worker.h"

#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>

struct _CgsRenderer {
  CgsOutput output;
  CgsWorker *worker;
  /* The rest is made when it is needed. */
  CgsScaler scaler;
  CgsPixels *staged; /* on the host, on its way to the GPU */
  gpointer stream; /* for that upload */
};

CgsRenderer *
cgs_renderer_new (const CgsOutput *output)
{
  CgsRenderer *self = g_new0 (CgsRenderer, 1);

  self->output = *output;
  self->worker = cgs_worker_take ();
  return self;
}

static CgsCudaContext *
context_of (const CgsRenderer *self)
{
  return cgs_device_open (self->output.device, FALSE, NULL)->context;
}

void
cgs_renderer_free (CgsRenderer *renderer)
{
  cgs_worker_give_back (renderer->worker);
  cgs_scaler_clear (&renderer->scaler);
  g_clear_pointer (&renderer->staged, cgs_pixels_unref);
  if (renderer->stream)
    cgs_cuda_close_stream (context_of (renderer), renderer->stream);
  g_free (renderer);
}

/* Describing */

/* Makes @view the cropped part of @frame. For a frame on the GPU, its format is
 * that of the samples, and not AV_PIX_FMT_CUDA. It owns nothing. */
static gboolean
crop (AVFrame *view, const AVFrame *frame, GError **error)
{
  *view = *frame;
  if (frame->hw_frames_ctx)
    view->format =
        ((const AVHWFramesContext *) frame->hw_frames_ctx->data)->sw_format;
  return cgs_check_size (view->width, view->height, error) &&
      ((av_pix_fmt_desc_get (view->format) &&
           av_frame_apply_cropping (view, AV_FRAME_CROP_UNALIGNED) >= 0) ||
          CGS_SOURCE_FAIL (error, "A frame has no picture"));
}

static gboolean
describe (const CgsRenderer *self, CgsSetup *setup, const CgsPicture *picture,
    const AVFrame *view, GError **error)
{
  CgsView *wanted = &setup->options.view;
  CgsSize size = { self->output.width, self->output.height };

  memset (setup, 0, sizeof (*setup));
  setup->options = self->output.options;
  if (wanted->direction == CGS_TURN_AUTO)
    wanted->direction = picture->turn;
  cgs_describe_colour (&setup->in, view);
  setup->in.peak_nits = picture->peak_nits;
  if (size.width == 0)
    size = cgs_view_size (wanted, setup->in);
  setup->out.format = cgs_gray_format (self->output.sample);
  setup->out.width = size.width;
  setup->out.height = size.height;
  return cgs_view_check_crop (wanted, setup->in, error);
}

static gboolean
configure (CgsRenderer *self, CgsSetup *setup, AVFrame *view, GError **error)
{
  CgsFormat *format = &setup->in.format;

  return (cgs_describe_format (format, view->format) &&
             cgs_worker_configure (self->worker, setup)) ||
      (cgs_scaler_unpack (&self->scaler, view, format) &&
          cgs_describe_format (format, view->format) &&
          cgs_worker_configure (self->worker, setup)) ||
      CGS_SOURCE_FAIL (
          error, "Its pixel format %s cannot be read", format->name);
}

/* Converting */

static CgsImage
image_of_frame (const AVFrame *view, const CgsWorker *worker, CgsMemory memory)
{
  const CgsFramePlan *plan = &worker->converter.plan;
  CgsImage image = { .n_planes =
                         cgs_converter_input_planes (&worker->converter),
    view->width,
    view->height,
    memory };

  for (gint i = 0; i < image.n_planes; i++) {
    const gint own =
        i < cgs_shape_planes (plan->direct.shape) ? i : plan->alpha_plane;

    image.plane[i] = (CgsPlane){ view->data[own], view->linesize[own],
      av_image_get_linesize (view->format, view->width, own),
      AV_CEIL_RSHIFT (view->height, worker->setup.in.format.plane[own].y_shift),
      NULL };
  }
  return image;
}

/* @view and @to are both on the host, or with a @stream both on the GPU. */
static gboolean
convert (CgsRenderer *self, const AVFrame *view, const CgsPixels *to,
    gpointer stream, GError **error)
{
  const CgsMemory memory = stream ? CGS_MEMORY_DEVICE : CGS_MEMORY_PAGEABLE;
  const gssize bytes = cgs_pixels_row_bytes (to);
  const CgsImage in = image_of_frame (view, self->worker, memory);
  const CgsImage out = { { { to->data, bytes, bytes, to->height, NULL } }, 1,
    to->width, to->height, memory };
  CgsBackend *backend = cgs_worker_backend (self->worker, to->device, error);

  return backend &&
      cgs_converter_run (&self->worker->converter, backend, &in, &out,
          &(CgsBatch){ 0 }, stream, error) &&
      (!stream || cgs_cuda_wait (context_of (self), stream, error));
}

static gboolean
convert_and_upload (
    CgsRenderer *self, const AVFrame *view, const CgsPixels *to, GError **error)
{
  CgsPixels like = *to;

  like.device = CGS_ON_HOST;
  if (self->staged &&
      (self->staged->width != to->width || self->staged->height != to->height))
    g_clear_pointer (&self->staged, cgs_pixels_unref);
  return (self->staged || (self->staged = cgs_pixels_new (&like, error))) &&
      (self->stream ||
          (self->stream = cgs_cuda_open_stream (context_of (self), error))) &&
      convert (self, view, self->staged, NULL, error) &&
      cgs_cuda_copy (context_of (self), to->data, self->staged->data,
          cgs_pixels_bytes (to), self->stream, error);
}

gboolean
cgs_renderer_draw (CgsRenderer *renderer, const CgsPicture *picture,
    CgsCanvas *canvas, gint slot, GError **error)
{
  CgsSetup setup;
  CgsPixels to;
  AVFrame view;

  if (!crop (&view, picture->frame, error) ||
      !describe (renderer, &setup, picture, &view, error) ||
      !configure (renderer, &setup, &view, error))
    return FALSE;
  to = (CgsPixels){ .device = renderer->output.device,
    .sample = renderer->output.sample,
    .width = setup.out.width,
    .height = setup.out.height };
  if (!cgs_canvas_find_slot (canvas, slot, &to, error))
    return FALSE;
  if (picture->frame->hw_frames_ctx)
    return convert (
        renderer, &view, &to, cgs_nvdec_stream (picture->frame), error);
  return to.device == CGS_ON_HOST
      ? convert (renderer, &view, &to, NULL, error)
      : convert_and_upload (renderer, &view, &to, error);
}

CgsPixels *
cgs_renderer_render (
    CgsRenderer *renderer, const CgsPicture *picture, GError **error)
{
  g_autoptr (CgsCanvas) canvas = cgs_canvas_new (FALSE, 1);

  return cgs_renderer_draw (renderer, picture, canvas, 0, error)
      ? g_steal_pointer (&canvas->pixels)
      : NULL;
}
