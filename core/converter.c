/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/converter.h"

#include "core/curves.h"
#include "core/error.h"
#include "core/tables.h"
#include "core/workers.h"

gboolean
cgs_converter_configure (CgsConverter *converter, const CgsOptions *options,
    CgsImageInfo in, CgsImageInfo out)
{
  CgsConversion conversion;

  converter->transform = cgs_transform_new (&options->view, in, out);
  converter->moves = cgs_transform_moves (&converter->transform);
  converter->single_fields = in.single_fields;
  converter->max_threads = cgs_workers_limit (options->n_threads);
  cgs_curves_choose (&conversion, options->view.transfer, in, out.curve, NULL);
  if (!converter->light ||
      !cgs_conversion_equal (&conversion, &converter->light->conversion)) {
    g_free (converter->light);
    converter->light = cgs_light_new (&conversion);
  }
  return cgs_frame_plan_init (
      &converter->plan, &in, &out, &options->values, converter->light);
}

void
cgs_converter_clear (CgsConverter *converter)
{
  g_clear_pointer (&converter->light, g_free);
}

gint
cgs_converter_input_planes (const CgsConverter *converter)
{
  return cgs_shape_planes (converter->plan.direct.shape) +
      (converter->plan.alpha_plane > 0);
}

/* The part of an image that @rectangle of a whole frame covers. */
static CgsRectangle
in_image (const CgsConverter *self, CgsRectangle rectangle)
{
  if (self->single_fields) {
    rectangle.top /= 2;
    rectangle.height = (rectangle.height + 1) / 2;
  }
  return rectangle;
}

/* This sets the fields one by one, since zeroing a whole CgsFrame for every
 * frame would be slow. */
void
cgs_converter_begin_frame (const CgsConverter *converter,
    const CgsTransform *transform, CgsFrame *frame)
{
  frame->plan = &converter->plan;
  frame->unpacker = (CgsUnpacker){ 0 };
  frame->batch = (CgsBatch){ 0 };
  frame->source = in_image (converter, transform->source);
  frame->orientation = transform->orientation;
  frame->destination = in_image (converter, transform->destination);
  frame->interlaced = FALSE;
  frame->max_threads = converter->max_threads;
  frame->stream = NULL;
  frame->route = (CgsRoute){ 0 };
}

gboolean
cgs_converter_run (const CgsConverter *converter, CgsBackend *backend,
    const CgsImage *in, const CgsImage *out, const CgsBatch *batch,
    gpointer stream, GError **error)
{
  CgsFrame frame;

  cgs_converter_begin_frame (converter, &converter->transform, &frame);
  frame.in = *in;
  frame.out = *out;
  frame.batch = *batch;
  if (!cgs_frame_narrow (&frame))
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
        "The images do not have the sizes that were described");
  return in->memory == CGS_MEMORY_DEVICE
      ? backend->enqueue (backend, &frame, stream, NULL, NULL, error)
      : backend->convert (backend, &frame, error);
}
