/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/frame.h"

/* An unpacker may finish its last macropixel or tile, and write this many
 * pixels more than it was asked for. */
#define UNPACKED_SLACK 256

CgsSize
cgs_frame_shrunk_size (const CgsFrame *frame)
{
  const CgsSize to =
      cgs_size_turned (cgs_size_of (frame->destination), frame->orientation);

  return (CgsSize){ MIN (to.width, frame->source.width),
    MIN (to.height, frame->source.height) };
}

CgsSize
cgs_frame_first_size (const CgsFrame *frame)
{
  const CgsSize source = cgs_size_of (frame->source);
  const CgsSize of_pass = cgs_area_first_size (
      source, cgs_frame_shrunk_size (frame), frame->interlaced);

  if (frame->plan->channels > 0 && !frame->interlaced) {
    return (CgsSize){ source.width,
      cgs_area_decoded_rows (source.height, of_pass.height) };
  }
  return cgs_frame_plan_starts_with_tone (frame->plan) ? source : of_pass;
}

static gboolean
is_alpha (const CgsFrame *frame, gint plane)
{
  return plane >= cgs_shape_planes (frame->plan->direct.shape);
}

static gboolean
has_half_height (const CgsFrame *frame, gint plane)
{
  return plane > 0 && frame->plan->direct.half_height &&
      !is_alpha (frame, plane);
}

static gssize
row_bytes (const CgsFrame *frame, gint plane, gint width)
{
  const CgsPlan *plan = &frame->plan->direct;

  return is_alpha (frame, plane)
      ? (gssize) width * frame->plan->alpha.step
      : cgs_row_bytes (plan->shape, plan->in, plane, width);
}

gint
cgs_frame_rows_read (const CgsFrame *frame, gint plane, gint rows)
{
  const CgsSize first = cgs_frame_first_size (frame);
  gint end = frame->source.top +
      (rows == first.height
              ? frame->source.height
              : cgs_area_rows_covered (cgs_size_of (frame->source), first,
                    frame->interlaced, rows));

  if (rows == 0)
    return 0;
  if (frame->plan->direct.shape == CGS_BAYER)
    end++;
  else if (has_half_height (frame, plane))
    end = frame->interlaced ? (end + 3) / 4 * 2 : (end + 1) / 2;
  return MIN (end, frame->in.plane[plane].rows);
}

/* The first input row that the output depends on, rounded down so that the
 * Bayer cell, the chroma rows and the fields keep their phase. */
static gint
first_row_read (const CgsFrame *frame)
{
  if (frame->plan->direct.shape == CGS_BAYER)
    return MAX (frame->source.top - 1, 0) & ~1;
  if (!has_half_height (frame, 1))
    return frame->source.top;
  /* A field that lacks its last chroma row takes the one before. */
  return frame->interlaced ? MAX (frame->source.top - 4, 0) & ~3
                           : frame->source.top & ~1;
}

static gboolean
lies_in (const CgsRectangle *rectangle, const CgsImage *image)
{
  return rectangle->left + rectangle->width <= image->width &&
      rectangle->top + rectangle->height <= image->height;
}

static gboolean
rectangles_fit (const CgsFrame *frame)
{
  return lies_in (&frame->source, &frame->in) &&
      lies_in (&frame->destination, &frame->out) &&
      cgs_area_is_possible (cgs_size_of (frame->source),
          cgs_frame_shrunk_size (frame), frame->interlaced);
}

gboolean
cgs_frame_narrow (CgsFrame *frame)
{
  const CgsPlan *plan = &frame->plan->direct;
  const gint margin = plan->shape == CGS_BAYER ? 1 : 0;
  const gint period = cgs_period (plan->shape, plan->in);
  const gint x = MAX (frame->source.left - margin, 0) / period * period;
  const gint y = first_row_read (frame);
  CgsImage *in = &frame->in;

  if (!rectangles_fit (frame))
    return FALSE;
  in->width =
      MIN (frame->source.left + frame->source.width + margin, in->width) - x;
  for (gint i = 0; i < in->n_planes; i++) {
    CgsPlane *plane = &in->plane[i];
    const gint skipped = has_half_height (frame, i) ? y / 2 : y;
    const gssize before = row_bytes (frame, i, x);
    const gsize bytes = row_bytes (frame, i, in->width);

    if (frame->unpacker.func) {
      plane->row_bytes = bytes;
    } else {
      plane->data += skipped * plane->stride + before;
      /* A row of packed samples may end inside a macropixel. */
      plane->row_bytes = MIN (bytes, plane->row_bytes - before);
    }
    plane->rows =
        cgs_frame_rows_read (frame, i, cgs_frame_first_size (frame).height) -
        skipped;
  }
  in->height = in->plane[0].rows;
  frame->unpacker.left = x;
  frame->unpacker.top = y;
  frame->source.left -= x;
  frame->source.top -= y;
  return TRUE;
}

guint8 *
cgs_frame_new_row (const CgsFrame *frame)
{
  return g_malloc (row_bytes (
      frame, 0, frame->unpacker.left + frame->in.width + UNPACKED_SLACK));
}

const guint8 *
cgs_frame_unpack_row (const CgsFrame *frame, gint y, guint8 *scratch)
{
  const CgsUnpacker *unpacker = &frame->unpacker;

  unpacker->func (unpacker->data, unpacker->top + y, unpacker->left,
      unpacker->left + frame->in.width, scratch);
  return scratch + row_bytes (frame, 0, unpacker->left);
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
cgs_frame_fill_chroma (const CgsFrame *frame)
{
  const guint16 neutral = frame->plan->neutral;

  for (gint i = 1; i < frame->out.n_planes; i++) {
    const CgsPlane *plane = &frame->out.plane[i];

    for (gsize byte = 0; byte < plane->row_bytes; byte++)
      plane->data[byte] = neutral >> byte % 2 * 8;
    for (gint y = 1; y < plane->rows; y++)
      memcpy (plane->data + y * plane->stride, plane->data, plane->row_bytes);
  }
}
