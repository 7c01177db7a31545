/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pixels with gain, offset, crop and resize, against the reference and the CPU.
 */

#include "tests/support/rig.h"

static void
set_crop (Rig *rig, gint left, gint right, gint top, gint bottom)
{
  g_object_set (rig->element, "crop-left", left, "crop-right", right,
      "crop-top", top, "crop-bottom", bottom, NULL);
}

/* Checks one conversion, and that the CPU gives the same bytes. */
static void
check (const gchar *properties, const Picture *in, const gchar *format,
    gint width, gint height)
{
  g_autofree gchar *on_cpu = g_strconcat (properties, " backend=cpu", NULL);
  g_autofree gchar *caps =
      g_strdup_printf ("%s, width=%d, height=%d", format, width, height);
  g_autoptr (Rig) rig = rig_new (properties);
  g_autoptr (Rig) cpu = rig_new (on_cpu);
  g_autoptr (Picture) out = rig_convert (rig, in, caps);
  g_autoptr (Picture) cpu_out = rig_convert (cpu, in, caps);

  fail_unless (out->width == width && out->height == height);
  rig_verify (rig, in, out);
  fail_unless (picture_equal (out, cpu_out),
      "%s to %s with %s differs from the CPU", in->format, caps, properties);
}

GST_START_TEST (every_format_with_all_three_together)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");

  for (guint i = 0; i < 4 * g_strv_length (inputs); i++) {
    g_autoptr (Picture) in = picture_new (inputs[i / 4], 150, 32,
        i % 4 == 3 ? "interlace-mode=interleaved" : NULL);
    const gint left = g_rand_int_range (rand, 0, 20),
               right = g_rand_int_range (rand, 0, 4);
    const gint top = g_rand_int_range (rand, 0, 8),
               bottom = g_rand_int_range (rand, 0, 4);
    const gint width = in->width - left - right,
               height = in->height - top - bottom;
    g_autofree gchar *properties = g_strdup_printf (
        "resize=area crop-left=%d crop-right=%d crop-top=%d crop-bottom=%d %s",
        left, right, top, bottom,
        i % 2 ? "weights=bt709 gain=-1.5 offset=1.25" : "gain=3 offset=-1");
    const gchar *out = outputs[i % g_strv_length (outputs)];

    picture_randomise (in, i);
    if (i % 4 < 2) {
      check (properties, in, out, width - (gint) i % 2, height - (gint) i % 2);
    } else {
      check (properties, in, out, g_rand_int_range (rand, 1, width),
          g_rand_int_range (rand, 2, height));
    }
  }
}
GST_END_TEST;

GST_START_TEST (four_k_keeps_its_accuracy_at_any_ratio)
{
  static const gchar *const inputs[] = { "RGB", "NV12", "RGBA64_LE",
    "P010_10LE", "RGB_F32LE", "rggb12le", "RGB_F16LE", "v210" };
  static const gint sizes[][2] = { { 1, 1 }, { 224, 224 }, { 3839, 2159 } };
  g_autoptr (Picture) in = picture_new (inputs[__i__], 3840, 2160, NULL);

  picture_randomise (in, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    check (__i__ == 3 ? "resize=area weights=bt709" : "resize=area", in,
        (i + __i__) % 2 ? "GRAY16_LE" : "GRAY_F32LE", sizes[i][0], sizes[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (single_fields_are_cropped_and_resized)
{
  g_autoptr (Rig) rig = rig_new ("resize=area");
  g_autoptr (Picture) field =
      picture_new ("NV12", 64, 48, "interlace-mode=alternate");
  g_autoptr (Picture) out = NULL;
  const Recipe recipe = { .left = 3, .top = 2, .bottom = 1, .resizes = TRUE };

  picture_randomise (field, 1);
  set_crop (rig, 3, 0, 4, 2);
  out = rig_convert (rig, field,
      "video/x-raw(format:Interlaced), format=GRAY8, width=20, height=14");
  fail_unless_equals_int (out->height, 7);
  fail_unless_equals_string (reference_compare (field, out, &recipe), NULL);
}
GST_END_TEST;

static void
expect_row (const gchar *properties, const Picture *in, const guint8 *expected)
{
  g_autoptr (Rig) rig = rig_new (properties);
  g_autoptr (Picture) out = rig_convert (rig, in, "GRAY8");

  for (gint x = 0; x < out->width; x++)
    fail_unless_equals_int (out->data[x], expected[x % 5]);
}

GST_START_TEST (gain_and_offset_give_known_values)
{
  static const guint8 wedge[] = { 0, 16, 128, 240, 255 };
  static const guint16 scene[] = { 29000, 29315, 30165, 31015, 32000 };
  g_autoptr (Picture) rgb = picture_new ("RGB", 70, 1, NULL);
  g_autoptr (Picture) real = picture_new ("RGB_F32LE", 70, 1, NULL);
  g_autoptr (Picture) gray = picture_new ("GRAY8", 70, 1, NULL);
  g_autoptr (Picture) thermal = picture_new ("GRAY16_LE", 70, 1, NULL);

  for (gint i = 0; i < 3 * 70; i++) {
    rgb->data[i] = wedge[i / 3 % 5];
    ((gfloat *) real->data)[i] = wedge[i / 3 % 5];
  }
  picture_fill (gray, 0, wedge, sizeof (wedge));
  picture_fill (thermal, 0, scene, sizeof (scene));

  expect_row ("gain=-1 offset=1", rgb, (guint8[]){ 255, 239, 127, 15, 0 });
  expect_row ("gain=-1 offset=1", gray, (guint8[]){ 255, 239, 127, 15, 0 });
  expect_row ("gain=0.00392157", real, wedge);
  expect_row (
      "gain=38.55 offset=-17.244", thermal, (guint8[]){ 0, 0, 128, 255, 255 });
}
GST_END_TEST;

/* Levels beyond 32 bits must not wrap around. */
GST_START_TEST (the_largest_gain_saturates)
{
  g_autoptr (Picture) in =
      picture_new (__i__ ? "GRAY16_LE" : "RGB", 70, 9, NULL);

  picture_randomise (in, 1);
  check ("gain=1e6", in, "GRAY16_LE", 70, 9);
  check ("gain=-1e6 offset=1e6", in, "GRAY16_LE", 70, 9);
}
GST_END_TEST;

GST_START_TEST (one_row_of_an_interlaced_frame_is_resized)
{
  g_autoptr (Rig) rig =
      rig_new ("resize=area crop-top=3 crop-bottom=4 weights=ntsc");
  g_autoptr (Picture) in =
      picture_new ("I420", 100, 8, "interlace-mode=interleaved");

  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY8, width=30, height=1");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, every_format_with_all_three_together);
  tcase_add_loop_test (tcase, four_k_keeps_its_accuracy_at_any_ratio, 0, 8);
  tcase_add_test (tcase, single_fields_are_cropped_and_resized);
  tcase_add_test (tcase, gain_and_offset_give_known_values);
  tcase_add_loop_test (tcase, the_largest_gain_saturates, 0, 2);
  tcase_add_test (tcase, one_row_of_an_interlaced_frame_is_resized);
}

RIG_MAIN ("gain-crop-resize", FALSE)
