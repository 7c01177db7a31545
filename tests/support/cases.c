/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cases.h"

#include "cpu/step.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HEIGHT 5

const CaseResize case_resizes[] = {
  { { 2, 2 }, { 1, 1 } },
  { { 64, 12 }, { 32, 6 } }, /* a whole ratio */
  { { 67, 11 }, { 66, 10 } }, /* a pixel less */
  { { 37, 9 }, { 37, 4 } }, /* only the height */
  { { 333, 3 }, { 100, 3 } }, /* only the width */
  { { 1051, 7 }, { 701, 5 } }, /* several tiles of a kernel */
  { { 101, 83 }, { 7, 3 } }, /* rows that a kernel's warps share */
  { { 701, 39 }, { 233, 2 } }, /* the same, with narrow pixels */
  { { 211, 32 }, { 19, 3 } }, /* several batches of rows for each warp */
  { { 1151, 5 }, { 2, 1 } }, /* pixels that are wider than a strip */
  { { 1151, 27 }, { 1, 2 } },
  { { 0, 0 }, { 0, 0 } },
};

static uint32_t
next_random (void)
{
  static uint64_t state = 1;

  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t) (state >> 32);
}

/* One sample in @rarity is extreme. */
static void
fill_floats (uint8_t *row, ptrdiff_t bytes, CgsSample sample, uint32_t rarity)
{
  static const float floats[] = { 0, -0.0F, 1, -1, 0x1p-140F, 3e38F, INFINITY,
    -INFINITY, NAN, 1e5F };

  for (ptrdiff_t i = 0; i < bytes; i += cgs_sample_bytes (sample)) {
    const bool extreme = next_random () % rarity == 0;
    const uint32_t bits = next_random () >> 8;
    const float value = extreme ? floats[bits % 10] : (float) bits * 0x1p-24F;
    /* Without the top bit of its exponent, a half is finite and below 2. */
    const uint16_t half = !extreme ? bits & 0xbfff
        : bits >> 23               ? bits
                                   : cgs_float_to_half (value);

    if (sample == CGS_F32)
      memcpy (row + i, &value, sizeof (value));
    else
      memcpy (row + i, &half, sizeof (half));
  }
}

static void
fill (const CgsJob *job, uint8_t *row, ptrdiff_t bytes)
{
  /* Most means must stay finite, however many samples they have. */
  const uint32_t rarity = !cgs_job_resizes (job) ? 8
                                                 : 8 *
          (job->in_width / job->width + 1) * (job->in_height / job->height + 1);

  if (cgs_is_float (job->plan.in)) {
    fill_floats (row, bytes, job->plan.in, rarity);
    return;
  }
  for (ptrdiff_t i = 0; i < bytes; i++) {
    const uint32_t bits = next_random ();

    row[i] = bits % 8 == 0 ? (bits >> 8) % 2 * 255 : bits >> 8;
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
  return test->job.out_stride * (test->job.height - 1) + test->out_row_bytes;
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
        cgs_row_bytes (job->plan.shape, job->plan.in, i, job->in_width);
    test->rows[i] =
        i > 0 && job->plan.half_height ? job->chroma_rows : job->in_height;
    job->in[i].stride = stride_for (test->row_bytes[i], test->skew);
    blocks[i] = new_poisoned (test->skew +
        job->in[i].stride * (test->rows[i] - 1) + test->row_bytes[i]);
    job->in[i].data = blocks[i] + test->skew;
    for (int y = 0; y < test->rows[i]; y++)
      fill (job, blocks[i] + test->skew + y * job->in[i].stride,
          test->row_bytes[i]);
  }
  test->out_row_bytes = job->width * cgs_sample_bytes (job->plan.out);
  job->out_stride = stride_for (test->out_row_bytes, test->skew);
  blocks[planes] = new_poisoned (test->skew + case_out_size (test));
  job->out = blocks[planes] + test->skew;

  ok = func (test, data);
  if (!ok) {
    (void) fprintf (stderr, "%s to %s is wrong from %dx%d to %dx%d, skew %d\n",
        test->in->name, test->out->name, job->in_width, job->in_height,
        job->width, job->height, test->skew);
  }
  for (int i = 0; i <= planes; i++)
    free (blocks[i]);
  return ok;
}

/* Four turns make cases that are aligned and not, with the default weights and
 * with others. The source lies in a picture that may be a little larger. */
static bool
run_over (CgsBackground background, Case test, CgsSize source, CgsSize out,
    int turn, CaseFunc func, void *data)
{
  static const CgsValues settings[] = { { .weights = CGS_WEIGHTS_AUTO,
                                            .gain = 1 },
    { CGS_WEIGHTS_CUSTOM, { 29999, -30000, 12346 }, .input_bits = 11,
        .gain = 1 },
    { .weights = CGS_WEIGHTS_OPENCV, .gain = -1.5, .offset = 1.25 } };
  static const double spreads[] = { 1, 7.2345, 2.75 };
  const int nth_settings = turn % 4 < 2 ? 0 : 1 + (int) (next_random () % 2);
  const CgsImageInfo from = { *test.in, .limited = next_random () % 2, 0.2126,
    0.0722 };
  const CgsImageInfo to = { *test.out, .limited = next_random () % 2 };
  const bool cropped = next_random () % 3 == 0;
  CgsValues values = settings[nth_settings];
  CgsJob *job = &test.job;

  values.background = background;
  job->left = cropped ? (int) (next_random () % 4) : 0;
  job->top = cropped ? (int) (next_random () % 3) : 0;
  job->in_width =
      job->left + source.width + (cropped ? (int) (next_random () % 2) : 0);
  job->in_height = job->top + source.height;
  job->width = out.width;
  job->height = out.height;
  job->chroma_rows = (job->in_height + 1) / 2;
  job->interlaced = next_random () % 2 && out.height > 1;
  test.skew = turn % 2 ? 1 + (int) (next_random () % 15) : 0;
  test.spread = spreads[nth_settings];
  if (!cgs_plan_init (&job->plan, &from, &to, &values)) {
    (void) fprintf (stderr, "no loader reads %s\n", test.in->name);
    return false;
  }
  job->area = cgs_area (&job->plan, source, out, job->interlaced);
  return run_one (&test, func, data);
}

/* A format with alpha has one loader that ignores it, and one that does not. */
static bool
run_turn (
    Case test, CgsSize source, CgsSize out, int turn, CaseFunc func, void *data)
{
  return run_over (CGS_BACKGROUND_NONE, test, source, out, turn, func, data) &&
      (test.in->alpha.depth == 0 ||
          run_over (
              next_random () % 2 ? CGS_BACKGROUND_WHITE : CGS_BACKGROUND_BLACK,
              test, source, out, turn, func, data));
}

static bool
run_pair (const CgsFormat *in, const CgsFormat *out, const int *widths,
    CaseFunc func, void *data)
{
  for (int turn = 0; widths[turn / 4]; turn++) {
    const CgsSize size = { widths[turn / 4],
      HEIGHT - (int) (next_random () % 3) };

    if (!run_turn (
            (Case){ .in = in, .out = out }, size, size, turn, func, data))
      return false;
  }
  return true;
}

bool
case_is_output (const CgsFormat *format)
{
  static const char *const names[] = { "GRAY8", "GRAY16_LE", "GRAY16_BE",
    "GRAY_F32LE", "GRAY_F16LE", "GRAY_F16LE as bfloat16", "BGRx" };

  for (size_t i = 0; i < sizeof (names) / sizeof (names[0]); i++) {
    if (strcmp (format->name, names[i]) == 0)
      return true;
  }
  return false;
}

bool
cases_run (
    const CgsFormat *formats, const int *widths, CaseFunc func, void *data)
{
  for (const CgsFormat *in = formats; *in->name; in++) {
    for (const CgsFormat *out = formats; *out->name; out++) {
      if (case_is_output (out) && !run_pair (in, out, widths, func, data))
        return false;
    }
  }
  return true;
}

static const CgsFormat *
random_output (const CgsFormat *formats)
{
  const CgsFormat *chosen = formats;
  uint32_t seen = 0;

  for (const CgsFormat *out = formats; *out->name; out++) {
    if (case_is_output (out) && next_random () % ++seen == 0)
      chosen = out;
  }
  return chosen;
}

bool
cases_resize (const CgsFormat *formats, const CaseResize *sizes, CaseFunc func,
    void *data)
{
  for (const CgsFormat *in = formats; *in->name; in++) {
    for (int turn = 0; sizes[turn / 4].out.width; turn++) {
      const Case test = { .in = in, .out = random_output (formats) };

      if (!run_turn (test, sizes[turn / 4].source, sizes[turn / 4].out, turn,
              func, data))
        return false;
    }
  }
  return true;
}

bool
cases_run_on_cpu (const CgsFormat *formats, CaseFunc func, void *data)
{
  /* Around the batch of every instruction set, and past what the portable loops
   * hold at a time. */
  static const int widths[] = { 2, 3, 19, 31, 35, 36, 37, 38, 63, 64, 65, 66,
    67, 75, 397, 0 };
  /* Several strips, of which the last may be only one pixel wide. */
  static const CaseResize wide[] = { { { 2101, 5 }, { 1027, 3 } },
    { { 2051, 5 }, { 2050, 4 } }, { { 3101, 6 }, { 97, 2 } },
    { { 0, 0 }, { 0, 0 } } };

  return cases_run (formats, widths, func, data) &&
      cases_resize (formats, wide, func, data) &&
      cases_resize (formats, case_resizes, func, data);
}

static bool
is_nan_at (const Case *test, const uint8_t *bytes, size_t i)
{
  const size_t x = i % test->job.out_stride;
  const CgsSample out = test->job.plan.out;

  return cgs_is_float (out) && x < (size_t) test->out_row_bytes &&
      isnan (cgs_load (
          out, &test->job.plan, bytes + i - x % cgs_sample_bytes (out), 0, 0));
}

void
case_convert (const CgsJob *job, CgsCpuFlags flags)
{
  const CgsStep step = { CGS_STEP_PASS, .job = *job };
  const size_t scratch = cgs_step_scratch (&step);
  const CgsBand band = { .end = job->height,
    .scratch = scratch > 0 ? new_poisoned (scratch) : NULL };

  cgs_step_run (&step, &band, flags);
  free (band.scratch);
}

bool
case_matches_portable (const Case *test, const uint8_t *found)
{
  const size_t size = case_out_size (test);
  CgsJob job = test->job;
  size_t i = 0;

  job.out = new_poisoned (size);
  case_convert (&job, 0);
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
