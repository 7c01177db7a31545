/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A run is several rows. Where the gaps between them are short, as in a crop of
 * a small picture, the gaps are converted too and then left out. Otherwise the
 * rows are copied together first. */

#include "cpu/narrow.h"

/* The widest vector loop takes no fewer pixels than this. */
#define NARROW_PIXELS 64

/* Converting a longer gap takes more time than copying the row. */
#define MAX_GAP_PIXELS 32

/* A run has at most so many pixels, and one more row with its gap. */
#define RUN_PIXELS 1024
#define MAX_RUN_PIXELS (RUN_PIXELS + NARROW_PIXELS + MAX_GAP_PIXELS)
#define MAX_PIXEL_BYTES 16

/* A guess at what lies between two cropped pictures. */
#define SKIPPED_BYTES 768

bool
cgs_rows_are_narrow (const CgsBand *band, const CgsJob *job)
{
  const CgsPlan *plan = &job->plan;

  return job->width < NARROW_PIXELS && band->end - band->first > 1 &&
      !band->fetch && cgs_period (plan->shape, plan->in) == 1 &&
      plan->shape != CGS_SEMIPLANAR_FULL && !plan->half_height;
}

/* For a few dozen bytes, the call of memcpy () takes longer than the copy. */
CGS_INLINE void
copy_rows (uint8_t *to, ptrdiff_t to_stride, const uint8_t *from,
    ptrdiff_t from_stride, ptrdiff_t bytes, int32_t count)
{
  for (; count > 0; count--, from += from_stride, to += to_stride) {
    __builtin_prefetch ((void *) ((uintptr_t) to + CGS_OUTPUT_DISTANCE), 1, 3);
    if (bytes < 16 || bytes > 32) {
      memcpy (to, from, bytes);
    } else {
      memcpy (to, from, 16);
      memcpy (to + bytes - 16, from + bytes - 16, 16);
    }
  }
}

/* The pixels from one row to the next, if the gaps are short, or else 0. */
static int32_t
short_pitch (const CgsJob *job, int32_t pixel)
{
  const ptrdiff_t stride = job->in[0].stride,
                  bytes = (ptrdiff_t) job->width * pixel;

  for (int i = 1; i < cgs_shape_planes (job->plan.shape); i++) {
    if (job->in[i].stride != stride)
      return 0;
  }
  return stride >= bytes &&
          stride <= bytes + (ptrdiff_t) MAX_GAP_PIXELS * pixel &&
          (int32_t) stride % pixel == 0
      ? (int32_t) stride / pixel
      : 0;
}

void
cgs_convert_narrow_rows (const CgsBand *band, CgsJob job, CgsCpuFlags flags)
{
  const int planes = cgs_shape_planes (job.plan.shape);
  const ptrdiff_t pixel = cgs_row_bytes (job.plan.shape, job.plan.in, 0, 1),
                  out_pixel = cgs_sample_bytes (job.plan.out);
  const int32_t width = job.width,
                own_pitch = short_pitch (&job, (int32_t) pixel),
                pitch = own_pitch ? own_pitch : width;
  const int32_t rows = band->end - band->first;
  /* All runs have one length, so the last may overlap the one before it. */
  const int32_t count =
      (rows - 1) / ((int32_t) (((int64_t) rows * pitch - 1) / RUN_PIXELS) + 1) +
      1;
  const bool is_direct = pitch == width && job.out_stride == width * out_pixel;
  uint8_t in[MAX_RUN_PIXELS * MAX_PIXEL_BYTES],
      out[MAX_RUN_PIXELS * sizeof (float)];
  uint8_t *const output = job.out;
  const uint8_t *corner[CGS_MAX_PLANES];
  CgsDivision division;

  for (int i = 0; i < planes; i++)
    corner[i] = job.in[i].data + job.top * job.in[i].stride + job.left * pixel;
  job.left = job.top = 0;
  job.width = job.in_width = (count - 1) * pitch + width;
  division = cgs_divide_rows (&job, flags);
  for (int32_t next = band->first; next < band->end; next += count) {
    const int32_t y = next + count > band->end ? band->end - count : next;

    for (int i = 0; i < planes; i++) {
      const uint8_t *top = corner[i] + y * job.in[i].stride;
      uint8_t *copy = in + (ptrdiff_t) i * job.width * pixel;

      if (!own_pitch)
        copy_rows (
            copy, width * pixel, top, job.in[i].stride, width * pixel, count);
      job.in[i].data = own_pitch ? top : copy;
    }
    job.out = is_direct ? output + y * job.out_stride : out;
    cgs_convert_row (&job, &division, 0);
    if (!is_direct)
      copy_rows (output + y * job.out_stride, job.out_stride, out,
          pitch * out_pixel, width * out_pixel, count);
  }
  /* The loops prefetch a fixed distance ahead of what they read. They do not
   * read the rows that a crop leaves out, so prefetch what lies that far ahead
   * of those. */
  for (int i = 0; own_pitch && i < planes; i++) {
    for (ptrdiff_t at = 0; at < SKIPPED_BYTES; at += CGS_CACHE_LINE)
      __builtin_prefetch ((void *) ((uintptr_t) job.in[i].data +
                              job.width * pixel + CGS_INPUT_DISTANCE + at),
          0, 2);
  }
}
