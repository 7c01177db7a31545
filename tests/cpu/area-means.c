/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The portable resizing against means in double precision, whose areas are
 * worked out here in another way. */

#include "core/mean.h"
#include "core/steps.h"
#include "cpu/resize.h"
#include "tests/support/cases.h"
#include "tests/support/described.h"

#include <math.h>

#define LARGEST 32768

/* A stretch of an axis, in input pixels. */
typedef struct {
  double start, end;
} Stretch;

typedef struct {
  double level;
  double magnitude; /* the mean of the magnitudes that went into it */
} Mean;

static Stretch
stretch_of (gint i, gint in_pixels, gint out_pixels)
{
  return (Stretch){ (double) i * in_pixels / out_pixels,
    (i + 1.0) * in_pixels / out_pixels };
}

static double
share_of (Stretch stretch, gint pixel)
{
  return (fmin (stretch.end, pixel + 1) - fmax (stretch.start, pixel)) /
      (stretch.end - stretch.start);
}

static Mean
exact_mean (const CgsJob *job, gint out_x, gint out_y)
{
  const CgsPlan *plan = &job->plan;
  const gint step = job->interlaced ? 2 : 1, parity = out_y % step;
  const Stretch across = stretch_of (out_x, job->area.source_width, job->width);
  const Stretch down = stretch_of (out_y / step,
      (job->area.source_height - parity + step - 1) / step,
      (job->height - parity + step - 1) / step);
  Mean mean = { plan->offset, 0 };

  g_assert (plan->shape < CGS_N_SHAPES);
  for (gint j = (gint) down.start; j < down.end; j++) {
    const CgsRow row = cgs_row (plan->shape, job, job->top + j * step + parity);

    for (gint i = (gint) across.start; i < across.end; i++) {
      const gint x = job->left + i;
      const double term = share_of (down, j) * share_of (across, i) *
          plan->scale *
          cgs_sum (plan->shape, plan->in, plan, &row, cgs_before (x), x,
              cgs_after (x, job->in_width));

      mean.level += term;
      mean.magnitude += fabs (term);
    }
  }
  return mean;
}

static double
stored_value (const CgsJob *job, gint x, gint y)
{
  const CgsSample out = job->plan.out;
  const guint8 *pixel =
      job->out + y * job->out_stride + x * cgs_sample_bytes (out);

  if (cgs_is_float (out))
    return cgs_load (out, &job->plan, pixel, 0, 0);
  if (out != CGS_U16)
    return pixel[0];
  return pixel[job->plan.swap_output] + 256 * pixel[!job->plan.swap_output];
}

/* The bounds are half of the documented ones, which the plan's rounding shares.
 * They grow with float input that is beyond white. */
static bool
is_close (CgsSample out, double found, Mean mean, double spread)
{
  const double white = out == CGS_U16 ? 65535 : 255;
  const double rounding = out == CGS_F16 ? 0x1p-11
      : out == CGS_BF16                  ? 0x1p-8
                                         : 0;
  const double error = 1e-6 * fmax (spread, mean.magnitude);

  /* The plan's offset has half a level for rounding, and NaN becomes 0. */
  if (!cgs_is_float (out)) {
    return fabs (found - fmin (fmax (mean.level - 0.5, 0), white)) <= 0.5 +
        0.05 * spread *
            (isfinite (mean.level) ? fmax (1, mean.magnitude / white) : 1);
  }
  if (!isfinite (mean.level))
    return isnan (mean.level) ? isnan (found) : found == mean.level;
  if (isinf (found))
    return mean.level * copysign (1, found) > (out == CGS_F16 ? 65504 : 3e38);
  return fabs (found - mean.level) <= error + fabs (mean.level) * rounding;
}

static bool
check_means (const Case *test, void *data)
{
  const CgsJob *job = &test->job;

  case_convert (job, 0);
  for (gint y = 0; y < job->height; y++) {
    for (gint x = 0; x < job->width; x++) {
      const Mean mean = exact_mean (job, x, y);
      const double found = stored_value (job, x, y);

      if (!is_close (job->plan.out, found, mean, test->spread)) {
        g_printerr (
            "pixel %d, %d is %.9g at level %.9g\n", x, y, found, mean.level);
        return false;
      }
    }
  }
  return true;
}

static void
every_format_gives_the_mean (void)
{
  g_autoptr (GArray) formats = described_inputs ();

  g_assert_true (cases_resize (
      &g_array_index (formats, CgsFormat, 0), case_resizes, check_means, NULL));
}

/* One format for each kind of total, and the outputs that they go to. */
static void
long_axes_give_the_mean (void)
{
  static const CaseResize sizes[] = { { { LARGEST, 2 }, { 1, 1 } },
    { { 2, LARGEST }, { 1, 1 } }, { { LARGEST, 2 }, { LARGEST - 1, 2 } },
    { { 2, LARGEST }, { 2, LARGEST - 1 } }, { { 1999, 1009 }, { 3, 2 } },
    { { 0, 0 }, { 0, 0 } } };
  g_autoptr (GArray) formats = described_inputs ();

  for (guint i = formats->len; i-- > 0;) {
    if (!g_regex_match_simple ("^(GRAY16_LE|GRAY_F32LE|RGB|P010_10LE)$",
            g_array_index (formats, CgsFormat, i).name, 0, 0))
      g_array_remove_index (formats, i);
  }
  g_assert_cmpuint (formats->len, ==, 4);
  g_assert_true (cases_resize (
      &g_array_index (formats, CgsFormat, 0), sizes, check_means, NULL));
}

/* The largest totals come from white, the largest weights, and sizes that have
 * no common divisor. One row serves as all of them. */
static void
the_largest_totals_do_not_overflow (void)
{
  const CgsSize source = { LARGEST, LARGEST },
                out = { LARGEST - 1, LARGEST - 1 };
  const gsize row_bytes = cgs_row_bytes (CGS_PACKED4, CGS_U16, 0, LARGEST);
  g_autofree guint8 *white = memset (g_malloc (row_bytes), 0xff, row_bytes);
  g_autofree float *means = g_new (float, out.width);
  g_autofree gpointer scratch = NULL;
  CgsJob job = { .in = { { .data = white } },
    .out = (guint8 *) means,
    .in_width = LARGEST,
    .in_height = LARGEST,
    .width = out.width,
    .height = out.height,
    .plan = { .shape = CGS_PACKED4,
        .in = CGS_U16,
        .out = CGS_F32,
        .weight = { 30000, 30000, 30000 },
        .mask = 0xffff,
        .limit = 0xffff,
        .scale = 1 / (65535.0F * 90000) } };

  job.area = cgs_area (&job.plan, source, out, false);
  scratch = g_malloc (cgs_resize_scratch (&job));
  cgs_resize_rows (
      &(CgsBand){ out.height - 1, out.height, .scratch = scratch }, job, 0);
  for (gint x = 0; x < out.width; x++)
    g_assert_cmpfloat_with_epsilon (means[x], 1, 1e-6);
}

/* A band may start once these rows are uploaded, so none may be missing. */
static void
check_rows_read (gint source_rows, gint out_rows, gboolean interlaced)
{
  static const CgsFramePlan plans;
  const CgsFrame frame = { .plan = &plans,
    .in.plane[0].rows = G_MAXINT,
    .destination = { 0, 0, 1, out_rows },
    .source = { 0, 3, 2, source_rows },
    .out = { .width = 1, .height = out_rows },
    .interlaced = interlaced };
  CgsSteps steps;
  const CgsJob *job = &steps.step[0].job;
  gint end = 0;

  cgs_steps_init (&steps, &frame, NULL, NULL);
  for (gint y = 0; y < out_rows; y++) {
    const CgsAxis *axis = &cgs_field_of (job, y)->rows;

    for (CgsSpan span = cgs_span (axis, y >> interlaced); span.end > 0;
         cgs_span_take (axis, &span))
      end = MAX (end, cgs_field_row (job, y, span.first) + 1);
    g_assert_cmpint (cgs_frame_rows_read (&frame, 0, y + 1), ==, end);
  }
  g_assert_cmpint (end, ==, frame.source.top + source_rows);
}

static void
bands_read_the_rows_that_they_cover (void)
{
  for (gint source = 1; source < 50; source++) {
    for (gint out = 1; out <= source; out++) {
      check_rows_read (source, out, FALSE);
      if (out > 1)
        check_rows_read (source, out, TRUE);
    }
  }
}

static gboolean
narrows (gint width, gint height, gboolean interlaced)
{
  static const CgsFramePlan plans;
  CgsFrame frame = { .plan = &plans,
    .destination = { 0, 0, width, height },
    .in = { .width = 9, .height = 9 },
    .source = { 1, 1, 4, 4 },
    .out = { .width = width, .height = height },
    .interlaced = interlaced };

  return cgs_frame_narrow (&frame);
}

static void
impossible_sizes_are_refused (void)
{
  g_assert_true (
      narrows (4, 4, TRUE) && narrows (1, 2, TRUE) && narrows (1, 1, FALSE));
  g_assert_true (narrows (5, 4, FALSE) && narrows (4, 5, FALSE));
  g_assert_false (narrows (0, 4, FALSE) || narrows (4, 0, FALSE));
  g_assert_false (narrows (4, 1, TRUE));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/means/formats", every_format_gives_the_mean);
  g_test_add_func ("/means/long", long_axes_give_the_mean);
  g_test_add_func ("/means/largest", the_largest_totals_do_not_overflow);
  g_test_add_func ("/means/bands", bands_read_the_rows_that_they_cover);
  g_test_add_func ("/means/impossible", impossible_sizes_are_refused);
  return g_test_run ();
}
