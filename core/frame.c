/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/frame.h"

/* An unpacker may finish its last macropixel or tile, and write this many
 * pixels more than it was asked for. */
#define UNPACKED_SLACK 256

static CgsSize
source_size (const CgsFrame *frame)
{
  return (CgsSize){ frame->source.width, frame->source.height };
}

static CgsSize
out_size (const CgsFrame *frame)
{
  return (CgsSize){ frame->out.width, frame->out.height };
}

gint
cgs_frame_rows_read (const CgsFrame *frame, gint plane, gint rows)
{
  gint end = frame->source.top +
      cgs_area_rows_covered (
          source_size (frame), out_size (frame), frame->interlaced, rows);

  if (rows == 0)
    return 0;
  if (frame->plan.shape == CGS_BAYER)
    end++;
  else if (plane > 0 && frame->plan.half_height)
    end = frame->interlaced ? (end + 3) / 4 * 2 : (end + 1) / 2;
  return MIN (end, frame->in.plane[plane].rows);
}

/* The first input row that the output depends on, or the one above it that
 * starts the same pattern of rows. */
static gint
first_row_read (const CgsFrame *frame)
{
  if (frame->plan.shape == CGS_BAYER)
    return MAX (frame->source.top - 1, 0) & ~1;
  if (!frame->plan.half_height || frame->in.n_planes == 1)
    return frame->source.top;
  /* A field that lacks its last chroma row takes the one before. */
  return frame->interlaced ? MAX (frame->source.top - 4, 0) & ~3
                           : frame->source.top & ~1;
}

static gboolean
source_fits (const CgsFrame *frame)
{
  const CgsRectangle *source = &frame->source;

  return source->left + source->width <= frame->in.width &&
      source->top + source->height <= frame->in.height &&
      cgs_area_is_possible (
          source_size (frame), out_size (frame), frame->interlaced);
}

gboolean
cgs_frame_narrow (CgsFrame *frame)
{
  const CgsPlan *plan = &frame->plan;
  const gint margin = plan->shape == CGS_BAYER ? 1 : 0;
  const gint period = cgs_period (plan->shape, plan->in);
  const gint x = MAX (frame->source.left - margin, 0) / period * period;
  const gint y = first_row_read (frame);
  CgsImage *in = &frame->in;

  if (!source_fits (frame))
    return FALSE;
  in->width =
      MIN (frame->source.left + frame->source.width + margin, in->width) - x;
  for (gint i = 0; i < in->n_planes; i++) {
    CgsPlane *plane = &in->plane[i];
    const gint skipped = i > 0 && plan->half_height ? y / 2 : y;
    const gssize before = cgs_row_bytes (plan->shape, plan->in, i, x);
    const gsize bytes = cgs_row_bytes (plan->shape, plan->in, i, in->width);

    if (frame->unpacker.func) {
      plane->row_bytes = bytes;
    } else {
      plane->data += skipped * plane->stride + before;
      /* A row of packed samples may end inside a macropixel. */
      plane->row_bytes = MIN (bytes, plane->row_bytes - before);
    }
    plane->rows = cgs_frame_rows_read (frame, i, frame->out.height) - skipped;
  }
  in->height = in->plane[0].rows;
  frame->unpacker.left = x;
  frame->unpacker.top = y;
  frame->source.left -= x;
  frame->source.top -= y;
  return TRUE;
}

guint8 *
cgs_frame_new_scratch (const CgsFrame *frame)
{
  return g_malloc (cgs_row_bytes (frame->plan.shape, frame->plan.in, 0,
      frame->unpacker.left + frame->in.width + UNPACKED_SLACK));
}

const guint8 *
cgs_frame_unpack_row (const CgsFrame *frame, gint y, guint8 *scratch)
{
  const CgsUnpacker *unpacker = &frame->unpacker;

  unpacker->func (unpacker->data, unpacker->top + y,
      unpacker->left + frame->in.width, scratch);
  return scratch +
      cgs_row_bytes (frame->plan.shape, frame->plan.in, 0, unpacker->left);
}

CgsJob
cgs_frame_job (const CgsFrame *frame)
{
  const CgsPlane *out = &frame->out.plane[0];
  /* The output gives the size, so a job cannot write past it. */
  CgsJob job = {
    .out = out->data,
    .out_stride = out->stride,
    .in_width = frame->in.width,
    .in_height = frame->in.height,
    .left = frame->source.left,
    .top = frame->source.top,
    .width = frame->out.width,
    .height = frame->out.height,
    .chroma_rows = G_MAXINT32,
    .interlaced = frame->interlaced,
    .plan = frame->plan,
    .area = cgs_area (
        &frame->plan, source_size (frame), out_size (frame), frame->interlaced),
  };

  for (gint i = 0; i < frame->in.n_planes; i++) {
    job.in[i].data = frame->in.plane[i].data;
    job.in[i].stride = frame->in.plane[i].stride;
    job.chroma_rows = MIN (job.chroma_rows, frame->in.plane[i].rows);
  }
  return job;
}

gint
cgs_frame_cut (const CgsFrame *frame, guint i, guint n)
{
  return (gint) ((gint64) frame->out.height * i / n);
}

gsize
cgs_image_bytes (const CgsImage *image)
{
  gsize bytes = 0;

  for (gint i = 0; i < image->n_planes; i++)
    bytes += image->plane[i].row_bytes * image->plane[i].rows;
  return bytes;
}

void
cgs_image_fill_chroma (const CgsImage *image)
{
  for (gint i = 1; i < image->n_planes; i++) {
    const CgsPlane *plane = &image->plane[i];

    for (gint y = 0; y < plane->rows; y++) {
      memset (plane->data + y * plane->stride, CGS_NEUTRAL_CHROMA,
          plane->row_bytes);
    }
  }
}
