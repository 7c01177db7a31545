/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/backend.h"

CgsJob
cgs_frame_job (const CgsFrame *frame)
{
  CgsJob job = {
    .out = frame->out.plane[0].data,
    .out_stride = frame->out.plane[0].stride,
    .width = frame->width,
    .height = frame->in.plane[0].rows,
    .chroma_rows = G_MAXINT32,
    .interlaced = frame->interlaced,
    .plan = *frame->plan,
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
  const gint height = frame->in.plane[0].rows;

  return i == n ? height : (gint) ((gint64) height * i / n) & ~3;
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
