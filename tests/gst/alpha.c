/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The background property. Random alpha in every format is checked in
 * caps/formats.c and mixtures.c. */

#include "tests/support/twins.h"

#include <math.h>

GST_START_TEST (black_fades_into_the_background)
{
  static const guint8 rgba[] = { 0, 0, 0, 255, 0, 0, 0, 128, 0, 0, 0, 0 };
  static const guint32 palette[] = { 0xff000000, 0x80000000, 0 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) packed = picture_new ("RGBA", 99, 3, NULL);
  g_autoptr (Picture) planar = picture_new ("A420", 99, 3, NULL);
  g_autoptr (Picture) indexed = picture_new ("RGB8P", 99, 3, NULL);
  const Picture *pictures[] = { packed, planar, indexed };

  picture_fill (packed, 0, rgba, sizeof (rgba));
  for (gint plane = 0; plane < 3; plane++)
    picture_fill (planar, plane, (guint8[]){ plane ? 128 : 16 }, 1);
  picture_fill (planar, 3, (guint8[]){ 255, 128, 0 }, 3);
  picture_fill (indexed, 0, (guint8[]){ 0, 1, 2 }, 3);
  picture_fill (indexed, 1, palette, sizeof (palette));
  for (gsize i = 0; i < G_N_ELEMENTS (pictures); i++) {
    twins_set (twins, " ");
    twins_expect_row (twins, pictures[i], "GRAY8", TWINS_ROW (0, 127, 255));
    twins_set (twins, "gain=-1 offset=1");
    twins_expect_row (twins, pictures[i], NULL, TWINS_ROW (255, 128, 0));
    twins_set (twins, "background=black");
    twins_expect_row (twins, pictures[i], NULL, TWINS_ROW (0));
    twins_set (twins, "background=none");
    twins_expect_row (twins, pictures[i], NULL, TWINS_ROW (0));
  }
}
GST_END_TEST;

GST_START_TEST (what_was_erased_does_not_come_back_in_a_mean)
{
  static const guint8 pair[] = { 0, 0, 0, 255, 200, 90, 255, 0 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("RGBA", 64, 4, NULL);

  picture_fill (in, 0, pair, sizeof (pair));
  twins_set (twins, "resize=area background=black");
  twins_expect_row (twins, in, "GRAY16_LE, width=32, height=2", TWINS_ROW (0));
}
GST_END_TEST;

GST_START_TEST (opaque_frames_have_the_bytes_of_no_background)
{
  static const gchar *const settings[] = { "",
    "weights=bt709 gain=-1.5 offset=1.25", "transfer=srgb",
    "video-direction=90r" };
  static const gchar *const sizes[] = { "", ", width=48, height=10",
    ", width=37, height=7", ", width=101, height=13" };
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Twins) twins = twins_new ("");
  guint turn = 0;

  for (gchar **format = inputs; *format; format++) {
    g_autoptr (Picture) in = picture_new_random (*format, 96, 20, NULL);

    if (!picture_has_alpha (in))
      continue;
    picture_make_opaque (in);
    for (guint i = 0; i < 12; i++, turn++) {
      const gchar *more = settings[i < 8 ? i / 4 : 2 + i % 2];
      g_autofree gchar *caps = g_strconcat (
          outputs[turn % g_strv_length (outputs)], sizes[i % 4], NULL);
      g_autoptr (Picture) ignored = NULL;
      g_autoptr (Picture) flattened = NULL;

      twins_set (twins, "resize=area background=none %s", more);
      ignored = twins_convert (twins, in, caps);
      twins_set (twins, "resize=area background=%s %s",
          turn % 3 ? "white" : "black", more);
      flattened = twins_convert (twins, in, NULL);
      fail_unless (picture_equal (ignored, flattened), "%s to %s with %s",
          *format, caps, twins->settings);
    }
  }
}
GST_END_TEST;

GST_START_TEST (alpha_that_is_padding_counts_as_opaque)
{
  static const gchar *const formats[] = { "VUYA", "Y410", "Y412_LE", "Y412_BE",
    "Y416_LE", "Y416_BE", "RGB10A2_LE", "BGR10A2_LE" };
  g_autoptr (Twins) twins = twins_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = NULL;
    g_autoptr (Picture) ignored = NULL;
    g_autoptr (Picture) by_default = NULL;

    if (!gst_video_format_from_string (formats[i]))
      continue;
    in = picture_new_random (formats[i], 67, 5, NULL);
    twins_set (twins, "background=none");
    ignored = twins_convert (twins, in, "GRAY16_LE");
    twins_set (twins, " ");
    by_default = twins_convert (twins, in, NULL);
    fail_unless (picture_equal (ignored, by_default), "%s", formats[i]);
  }
}
GST_END_TEST;

GST_START_TEST (float_alpha_is_clamped_and_nan_is_opaque)
{
  static const gfloat alphas[] = { -1, 0, 0.25F, 1, 7, INFINITY, -INFINITY,
    NAN };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("RGBA_F32LE", 75, 2, NULL);
  gfloat pixels[G_N_ELEMENTS (alphas)][4] = { { 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (alphas); i++)
    pixels[i][3] = alphas[i];
  picture_fill (in, 0, pixels, sizeof (pixels));
  twins_expect_row (
      twins, in, "GRAY8", TWINS_ROW (255, 255, 191, 0, 0, 0, 255, 0));
  twins_set (twins, "transfer=linear");
  twins_expect_row (
      twins, in, "GRAY8", TWINS_ROW (255, 255, 191, 0, 0, 0, 255, 0));
}
GST_END_TEST;

GST_START_TEST (input_bits_apply_to_alpha)
{
  static const guint16 pixels[] = { 0, 0, 0, 1023, 0, 0, 0, 341, 0, 0, 0, 0, 0,
    0, 0, 5000 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("RGBA64_LE", 75, 2, NULL);

  picture_fill (in, 0, pixels, sizeof (pixels));
  twins_set (twins, "input-bits=10");
  twins_expect_row (twins, in, "GRAY8", TWINS_ROW (0, 170, 255, 0));
  twins_set (twins, "input-bits=10 transfer=linear");
  twins_expect_row (twins, in, "GRAY8", TWINS_ROW (0, 170, 255, 0));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, black_fades_into_the_background);
  tcase_add_test (tcase, what_was_erased_does_not_come_back_in_a_mean);
  tcase_add_test (tcase, opaque_frames_have_the_bytes_of_no_background);
  tcase_add_test (tcase, alpha_that_is_padding_counts_as_opaque);
  tcase_add_test (tcase, float_alpha_is_clamped_and_nan_is_opaque);
  tcase_add_test (tcase, input_bits_apply_to_alpha);
}

RIG_MAIN ("alpha", FALSE)
