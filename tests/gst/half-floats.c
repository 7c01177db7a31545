/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Half floats, in and out. */

#include "tests/support/half.h"
#include "tests/support/rig.h"

#include <math.h>

static gboolean
same (gdouble a, gdouble b)
{
  return a == b || (isnan (a) && isnan (b));
}

GST_START_TEST (known_values_round_to_nearest_even)
{
  static const struct {
    gfloat value;
    guint16 half;
  } cases[] = { { 1, 0x3c00 }, { -2, 0xc000 }, { 0.1F, 0x2e66 },
    /* Ties, and the float just past one. */
    { 0x1.002p0F, 0x3c00 }, { 0x1.006p0F, 0x3c02 }, { 0x1.002002p0F, 0x3c01 },
    /* Subnormals. */
    { 0x1p-24F, 0x0001 }, { 0x1p-25F, 0x0000 }, { 0x1.000002p-25F, 0x0001 },
    { 0x3p-25F, 0x0002 }, { 0x7ffp-25F, 0x0400 }, { 0x1p-140F, 0x0000 },
    /* The largest half float, and what lies beyond. */
    { 65519.996F, 0x7bff }, { 65520, 0x7c00 }, { 1e30F, 0x7c00 },
    { INFINITY, 0x7c00 }, { -INFINITY, 0xfc00 }, { NAN, 0x7e00 } };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY_F32LE", 67, 3, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    fail_unless_equals_int (half_nearest (cases[i].value), cases[i].half);
    picture_fill (in, 0, &cases[i].value, sizeof (gfloat));
    rig_expect_flat (rig, in, "GRAY_F16LE", half_value (cases[i].half));
  }
}
GST_END_TEST;

static void
expect_rounded (const Picture *fine, const Picture *half, const gchar *what)
{
  for (gint y = 0; y < fine->height; y++) {
    for (gint x = 0; x < fine->width; x++) {
      const gdouble level = reference_code (fine, x, y);
      const gdouble found = reference_code (half, x, y);

      if (!same (found, half_value (half_nearest (level))))
        ck_abort_msg ("%s: %a became %a at %d,%d", what, level, found, x, y);
    }
  }
}

GST_START_TEST (every_tie_and_its_neighbours_round_rightly)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY_F32LE", 3 * 1024, 64, NULL);
  g_autoptr (Picture) out = NULL;

  for (gsize half = 0; half < 65536; half++) {
    const gfloat tie = (gfloat) (half_value (half) + half_value (half + 1)) / 2;
    const gfloat near[] = { nextafterf (tie, -INFINITY), tie,
      nextafterf (tie, INFINITY) };

    memcpy (in->data + half * sizeof (near), near, sizeof (near));
  }
  out = rig_convert (rig, in, "GRAY_F16LE");
  expect_rounded (in, out, in->format);
}
GST_END_TEST;

GST_START_TEST (half_output_is_the_rounded_float_output)
{
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (gchar **format = inputs; *format; format++) {
    g_autoptr (Picture) in = picture_new (*format, 67, 3, NULL);
    g_autoptr (Picture) fine = NULL;
    g_autoptr (Picture) half = NULL;

    picture_randomise (in, 1);
    fine = rig_convert (rig, in, "GRAY_F32LE");
    half = rig_convert (rig, in, "GRAY_F16LE");
    expect_rounded (fine, half, *format);
  }
}
GST_END_TEST;

/* Each pixel has its own number in every colour, and NaN for alpha. */
static Picture *
new_every_half (const gchar *format)
{
  Picture *picture = picture_new (format, 256, 256, NULL);
  const gsize samples = picture->row_bytes[0] / 512;

  for (gint plane = 0; plane < picture->n_planes; plane++) {
    for (gsize i = 0; i < 65536 * samples; i++) {
      GST_WRITE_UINT16_LE (picture_row (picture, plane, 0) + 2 * i,
          i % samples == 3 ? 0x7e00 : i / samples);
    }
  }
  return picture;
}

GST_START_TEST (every_half_is_read_exactly)
{
  static const gchar *const formats[] = { "GRAY_F16LE", "RGB_F16LE",
    "RGBA_F16LE", "RGBP_F16LE" };
  g_autoptr (Rig) rig =
      rig_new ("weights=custom custom-weights=\"<0.25,0.5,0.25>\"");
  g_autoptr (Picture) in = new_every_half (formats[__i__]);
  g_autoptr (Picture) fine = rig_convert (rig, in, "GRAY_F32LE");
  g_autoptr (Picture) half = rig_convert (rig, in, "GRAY_F16LE");
  g_autoptr (Picture) bytes = rig_convert (rig, in, "GRAY8");

  for (gint i = 0; i < 65536; i++) {
    const gdouble value = half_value (i);
    /* fmax turns NaN into 0, as the element does. */
    const gdouble level = floor (fmin (fmax (value, 0), 1) * 255 + 0.5);

    if (!same (reference_code (fine, i % 256, i / 256), value) ||
        !same (reference_code (half, i % 256, i / 256), value) ||
        bytes->data[i] != level)
      ck_abort_msg ("%s: %#06x is misread", in->format, i);
  }
}
GST_END_TEST;

GST_START_TEST (rows_are_rounded_up_to_four_bytes)
{
  static const struct {
    const gchar *format;
    gsize size;
  } cases[] = { { "GRAY_F16LE", 24 }, { "RGB_F16LE", 64 }, { "RGBA_F16LE", 80 },
    { "RGBP_F16LE", 72 } };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new (cases[i].format, 5, 2, NULL);
    g_autoptr (Picture) out = NULL;

    fail_unless_equals_uint64 (in->size, cases[i].size);
    picture_randomise (in, i);
    out = rig_convert (rig, in, "GRAY_F16LE");
    rig_verify (rig, in, out);
    fail_unless_equals_uint64 (out->size, 24);
    rig_expect_refused (
        rig, guard_picture (in, in->size - 1, TRUE), "*too small*");
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, known_values_round_to_nearest_even);
  tcase_add_test (tcase, every_tie_and_its_neighbours_round_rightly);
  tcase_add_test (tcase, half_output_is_the_rounded_float_output);
  tcase_add_loop_test (tcase, every_half_is_read_exactly, 0, 4);
  tcase_add_test (tcase, rows_are_rounded_up_to_four_bytes);
}

RIG_MAIN ("half-floats", FALSE)
