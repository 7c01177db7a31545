/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cases.h"

#include "cpu/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HEIGHT 5

static uint32_t
next_random (void)
{
  static uint64_t state = 1;

  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t) (state >> 32);
}

static void
fill (uint8_t *row, ptrdiff_t bytes, CgsSample sample)
{
  static const float floats[] = { 0, -0.0F, 1, -1, 0x1p-140F, 3e38F, INFINITY,
    -INFINITY, NAN, 1e5F };

  for (ptrdiff_t i = 0; i < bytes; i += sample == CGS_F32 ? 4 : 1) {
    const uint32_t bits = next_random ();
    const bool extreme = bits % 8 == 0;
    const float value =
        extreme ? floats[(bits >> 8) % 10] : (float) (bits >> 8) * 0x1p-24F;

    if (sample == CGS_F32)
      memcpy (row + i, &value, sizeof (value));
    else
      row[i] = extreme ? (bits >> 8) % 2 * 255 : bits >> 8;
  }
}

static ptrdiff_t
stride_for (ptrdiff_t row_bytes, int skew)
{
  return skew ? row_bytes + skew : (row_bytes + 15) / 16 * 16;
}

static uint8_t *
new_poisoned (size_t size)
{
  uint8_t *bytes = malloc (size);

  if (!bytes)
    abort ();
  return memset (bytes, CASE_POISON, size);
}

size_t
case_out_size (const Case *test)
{
  return test->job.out_stride * (HEIGHT - 1) + test->out_row_bytes;
}

static bool
run_one (Case *test, CaseFunc func, void *data)
{
  CgsJob *job = &test->job;
  const int planes = cgs_shape_planes (job->plan.shape);
  uint8_t *blocks[CGS_MAX_PLANES + 1] = { NULL };
  bool ok;

  for (int i = 0; i < planes; i++) {
    test->row_bytes[i] =
        cgs_row_bytes (job->plan.shape, job->plan.in, i, job->width);
    test->rows[i] = i > 0 && job->plan.half_height ? job->chroma_rows : HEIGHT;
    job->in[i].stride = stride_for (test->row_bytes[i], test->skew);
    blocks[i] = new_poisoned (test->skew +
        job->in[i].stride * (test->rows[i] - 1) + test->row_bytes[i]);
    job->in[i].data = blocks[i] + test->skew;
    for (int y = 0; y < test->rows[i]; y++)
      fill (blocks[i] + test->skew + y * job->in[i].stride, test->row_bytes[i],
          job->plan.in);
  }
  test->out_row_bytes = job->width * cgs_sample_bytes (job->plan.out);
  job->out_stride = stride_for (test->out_row_bytes, test->skew);
  blocks[planes] = new_poisoned (test->skew + case_out_size (test));
  job->out = blocks[planes] + test->skew;

  ok = func (test, data);
  if (!ok) {
    (void) fprintf (stderr, "%s to %s is wrong at width %d, skew %d\n",
        test->in->name, test->out->name, job->width, test->skew);
  }
  for (int i = 0; i <= planes; i++)
    free (blocks[i]);
  return ok;
}

static bool
run_pair (const CgsFormat *in, const CgsFormat *out, const int *widths,
    CaseFunc func, void *data)
{
  static const CgsSettings settings[] = { { .weights = CGS_WEIGHTS_AUTO },
    { CGS_WEIGHTS_CUSTOM, { 29999, -30000, 12346 }, 11 },
    { .weights = CGS_WEIGHTS_OPENCV } };

  for (int turn = 0; widths[turn / 4]; turn++) {
    const CgsCoding from = { in, next_random () % 2, 0.2126, 0.0722 };
    const CgsCoding to = { out, next_random () % 2, 0, 0 };
    Case test = { .in = in,
      .out = out,
      .job = { .width = widths[turn / 4],
          .height = HEIGHT,
          .chroma_rows = (HEIGHT + 1) / 2,
          .interlaced = next_random () % 2 },
      .skew = turn % 2 ? 1 + (int) (next_random () % 15) : 0 };

    cgs_plan_init (&test.job.plan, &from, &to,
        &settings[turn % 4 < 2 ? 0 : 1 + next_random () % 2]);
    if (!run_one (&test, func, data))
      return false;
  }
  return true;
}

bool
cases_run (const int *widths, CaseFunc func, void *data)
{
  for (const CgsFormat *in = cgs_formats; in->name; in++) {
    for (const CgsFormat *out = cgs_formats; out->name; out++) {
      if (out->family == CGS_FAMILY_GRAY &&
          !run_pair (in, out, widths, func, data))
        return false;
    }
  }
  return true;
}

static bool
is_nan_at (const Case *test, const uint8_t *bytes, size_t i)
{
  const size_t x = i % test->job.out_stride;
  float value;

  if (test->job.plan.out != CGS_F32 || x >= (size_t) test->out_row_bytes)
    return false;
  memcpy (&value, bytes + i - x % 4, sizeof (value));
  return isnan (value);
}

bool
case_matches_portable (const Case *test, const uint8_t *found)
{
  const size_t size = case_out_size (test);
  CgsJob job = test->job;
  size_t i = 0;

  job.out = new_poisoned (size);
  for (int y = 0; y < job.height; y++)
    cgs_row_func (&job, CGS_CPU_PORTABLE) (&job, y);
  while (i < size &&
      (found[i] == job.out[i] ||
          (is_nan_at (test, found, i) && is_nan_at (test, job.out, i))))
    i++;
  if (i < size) {
    (void) fprintf (stderr, "byte %zu of row %zu is %d, not %d\n",
        i % job.out_stride, i / job.out_stride, found[i], job.out[i]);
  }
  free (job.out);
  return i == size;
}
