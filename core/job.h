/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A job is a plan with pointers and sizes. This also finds its input rows.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include "core/area.h"

/* One frame's work: a rectangle of the input goes to the whole output. Strides
 * are in bytes and may be negative. Nothing need be aligned. */
typedef struct {
  struct {
    const uint8_t *data;
    ptrdiff_t stride;
  } in[CGS_MAX_PLANES];
  uint8_t *out;
  ptrdiff_t out_stride;
  int32_t in_width, in_height;
  int32_t left, top; /* of the rectangle */
  int32_t width, height; /* of the output, and of a rectangle of its size */
  int32_t chroma_rows;
  bool interlaced; /* odd and even rows belong to different fields */
  CgsPlan plan;
  CgsArea area; /* for a rectangle that is larger than the output */
} CgsJob;

CGS_INLINE bool
cgs_job_resizes (const CgsJob *job)
{
  return job->area.source_width > 0;
}

/* The input of one output row. */
typedef struct {
  /* A row of each plane. Bayer: this row, the one above and the one below. */
  const uint8_t *line[CGS_MAX_PLANES];
  int parity;
} CgsRow;

/* Neighbours are mirrored about the edge pixel. */
CGS_INLINE ptrdiff_t
cgs_before (ptrdiff_t i)
{
  return i > 0 ? i - 1 : 1;
}

CGS_INLINE ptrdiff_t
cgs_after (ptrdiff_t i, ptrdiff_t count)
{
  return i + 1 < count ? i + 1 : i - 1;
}

/* The row of a plane of @rows that serves row @y of the frame, when each of its
 * rows serves 2^@y_shift. */
CGS_INLINE int32_t
cgs_plane_row (int32_t y, int y_shift, bool interlaced, int32_t rows)
{
  const int32_t of_field = (y >> (y_shift + 1)) * 2 + (y & 1);
  /* The buffer may lack the bottom field's last chroma row. */
  const int32_t before = of_field >= 2 ? of_field - 2 : 0;
  const int32_t present = of_field < rows ? of_field : before;
  const int32_t progressive = y >> y_shift;

  /* A branch here would delay a kernel's loads. */
  return interlaced && y_shift > 0 ? present : progressive;
}

/* Finds row @y of the input. */
CGS_INLINE CgsRow
cgs_row (CgsShape shape, const CgsJob *job, int32_t y)
{
  CgsRow row = { { job->in[0].data + y * job->in[0].stride, NULL, NULL },
    y & 1 };
  const int32_t chroma_y = cgs_plane_row (
      y, job->plan.half_height, job->interlaced, job->chroma_rows);

  if (shape == CGS_BAYER) {
    row.line[1] = job->in[0].data + cgs_before (y) * job->in[0].stride;
    row.line[2] =
        job->in[0].data + cgs_after (y, job->in_height) * job->in[0].stride;
  }
  for (int i = 1; i < cgs_shape_planes (shape); i++)
    row.line[i] = job->in[i].data + chroma_y * job->in[i].stride;
  return row;
}

/* The same in the picture that lies @offset bytes further on. */
CGS_INLINE CgsRow
cgs_row_in (CgsShape shape, const CgsJob *job, ptrdiff_t offset, int32_t y)
{
  CgsRow row = cgs_row (shape, job, y);

  for (int i = 0; i < cgs_shape_lines (shape); i++)
    row.line[i] += offset;
  return row;
}
