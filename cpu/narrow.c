/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Several rows are converted as one long row, which is called a run. Where the
 * gaps between them are short, as in a crop of a small picture, the gaps are
 * converted too and then left out. Otherwise the rows are copied together
 * first. */

#include "cpu/narrow.h"

/* The widest vector loop takes no fewer pixels than this. */
#define NARROW_PIXELS 64

/* Converting a longer gap takes more time than copying the row. */
#define MAX_GAP_PIXELS 32

/* A run has at most this many pixels, plus one more row with its gap. */
#define RUN_PIXELS 1024
#define MAX_RUN_PIXELS (RUN_PIXELS + NARROW_PIXELS + MAX_GAP_PIXELS)
#define MAX_PIXEL_BYTES 16

/* An estimate of the bytes that a crop leaves out between two pictures. */
#define SKIPPED_BYTES 768

bool
cgs_rows_are_narrow (const CgsBand *band, const CgsJob *job, CgsCpuFlags flags)
{
  const CgsPlan *plan = &job->plan;

  return flags && !cgs_job_resizes (job) && job->width < NARROW_PIXELS &&
      band->end - band->first > 1 && !band->fetch &&
      cgs_period (plan->shape, plan->in) == 1 &&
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

/* How the rows of a band make runs. All runs have one length, so the last may
 * overlap the one before it. */
typedef struct {
  CgsJob job; /* converts one run, as a single row */
  CgsDivision division;
  int32_t rows; /* of a run */
  int32_t pitch; /* the pixels from one of them to the next */
  bool has_gaps; /* the input is read where it lies */
  ptrdiff_t pixel, out_pixel; /* in bytes */
  uint8_t in[MAX_RUN_PIXELS * MAX_PIXEL_BYTES];
  uint8_t out[MAX_RUN_PIXELS * sizeof (float)];
} Runs;

static void
plan_runs (
    Runs *runs, const CgsBand *band, const CgsJob *job, CgsCpuFlags flags)
{
  const int32_t rows = band->end - band->first;
  int32_t count;

  runs->pixel = cgs_row_bytes (job->plan.shape, job->plan.in, 0, 1);
  runs->out_pixel = cgs_sample_bytes (job->plan.out);
  runs->pitch = short_pitch (job, (int32_t) runs->pixel);
  runs->has_gaps = runs->pitch > 0;
  if (!runs->has_gaps)
    runs->pitch = job->width;
  count = (int32_t) (((int64_t) rows * runs->pitch - 1) / RUN_PIXELS) + 1;
  runs->rows = (rows - 1) / count + 1;
  runs->job = *job;
  runs->job.left = runs->job.top = 0;
  runs->job.width = runs->job.in_width =
      (runs->rows - 1) * runs->pitch + job->width;
  runs->division = cgs_divide_rows (&runs->job, flags);
}

/* Converts the run that starts with row @y, in the picture at the offsets
 * @at. */
CGS_INLINE void
convert_run (Runs *runs, const CgsJob *job, CgsOffsets at, int32_t y)
{
  const ptrdiff_t bytes = job->width * runs->pixel,
                  out_bytes = job->width * runs->out_pixel;
  const bool is_direct =
      runs->pitch == job->width && job->out_stride == out_bytes;
  uint8_t *const output = job->out + at.out + y * job->out_stride;

  for (int i = 0; i < cgs_shape_planes (job->plan.shape); i++) {
    const uint8_t *top = job->in[i].data + at.in +
        (job->top + y) * job->in[i].stride + job->left * runs->pixel;
    uint8_t *copy = runs->in + i * bytes * runs->rows;

    if (!runs->has_gaps)
      copy_rows (copy, bytes, top, job->in[i].stride, bytes, runs->rows);
    runs->job.in[i].data = runs->has_gaps ? top : copy;
  }
  runs->job.out = is_direct ? output : runs->out;
  cgs_convert_row (&runs->job, &runs->division, 0);
  if (!is_direct)
    copy_rows (output, job->out_stride, runs->out,
        runs->pitch * runs->out_pixel, out_bytes, runs->rows);
}

/* The loops prefetch a fixed distance ahead of what they read. They do not read
 * the rows that a crop leaves out, so this prefetches what lies that far ahead
 * of those. */
CGS_INLINE void
prefetch_past (const Runs *runs)
{
  for (int i = 0; i < cgs_shape_planes (runs->job.plan.shape); i++) {
    const uintptr_t ahead = (uintptr_t) runs->job.in[i].data +
        runs->job.width * runs->pixel + CGS_INPUT_DISTANCE;

    for (ptrdiff_t at = 0; at < SKIPPED_BYTES; at += CGS_CACHE_LINE)
      __builtin_prefetch ((void *) (ahead + at), 0, 2);
  }
}

void
cgs_convert_narrow_rows (const CgsBand *band, const CgsJob *job,
    const CgsBatch *batch, CgsCpuFlags flags)
{
  Runs runs;

  plan_runs (&runs, band, job, flags);
  for (uint32_t picture = 0; picture < cgs_batch_count (batch); picture++) {
    const CgsOffsets at = cgs_batch_offsets (batch, picture);
    const int32_t last = band->end - runs.rows;

    for (int32_t y = band->first; y < band->end; y += runs.rows)
      convert_run (&runs, job, at, y < last ? y : last);
    if (runs.has_gaps)
      prefetch_past (&runs);
  }
}
