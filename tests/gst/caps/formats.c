/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random pixels against the reference, in every format of the pad templates and
 * of the running GStreamer. */

#include "tests/support/presets.h"
#include "tests/support/twins.h"

static const gchar *
tag_for (const GstVideoFormatInfo *info, gboolean limited)
{
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (info))
    return limited ? "colorimetry=2:1:7:1" : "colorimetry=1:1:7:1";
  return limited ? "colorimetry=2:3:5:1" : "colorimetry=1:4:5:1";
}

static void
check_picture (Rig *rig, Rig *cpu, const Picture *in)
{
  static const gchar *const turns[][2] = { { "auto", "GRAY8" },
    { "auto", "GRAY16_LE" }, { "bt2020", "GRAY8" },
    { "average", "GRAY16_LE" } };

  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    g_autoptr (Picture) out = NULL;
    g_autoptr (Picture) cpu_out = NULL;

    rig_set (rig, "weights", turns[i][0]);
    rig_set (cpu, "weights", turns[i][0]);
    out = rig_convert_guarded (rig, in, turns[i][1], TRUE);
    cpu_out = rig_convert_guarded (cpu, in, turns[i][1], FALSE);
    rig_verify (rig, in, out);
    fail_unless (picture_equal (out, cpu_out),
        "%s %dx%d to %s differs from the CPU", in->format, in->width,
        in->height, out->format);
  }
}

GST_START_TEST (every_format_matches_the_reference_and_the_cpu)
{
  /* One is taller than the tallest tile, and the last has a meta. */
  static const gint sizes[][2] = { { 1, 1 }, { 3, 3 }, { 67, 7 }, { 69, 2 },
    { 51, 3 }, { 25, 4 }, { 134, 5 }, { 197, 35 }, { 41, 131 }, { 97, 9 } };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");
  guint checked = 0;

  for (; checked < rig_count_raw_formats (); checked++) {
    const GstVideoFormatInfo *info = rig_raw_format (checked);

    for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
      g_autoptr (Picture) in = picture_new (info->name, sizes[i / 2][0],
          sizes[i / 2][1], tag_for (info, i % 2 == 0));

      if (i / 2 == G_N_ELEMENTS (sizes) - 1)
        picture_lay_out (in, 3, 5, i % 2 == 0);
      picture_randomise (in, i);
      check_picture (rig, cpu, in);
    }
  }
  fail_unless (checked > 0);
  g_print ("%u of %u formats match the reference\n", checked,
      rig_count_raw_formats ());
}
GST_END_TEST;

GST_START_TEST (fields_take_their_own_chroma_in_every_format)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (guint i = 0; i < 4 * rig_count_raw_formats (); i++) {
    static const gint heights[] = { 3, 6, 13, 40 };
    g_autoptr (Picture) in = picture_new (rig_raw_format (i / 4)->name, 38,
        heights[i % 4], "interlace-mode=interleaved");

    /* This gives every plane the chroma row that the default may lack. */
    picture_lay_out (in, 0, 0, FALSE);
    picture_randomise (in, i);
    rig_negotiate (rig, in->caps, "GRAY16_LE");
    rig_check_buffer (rig, in, guard_picture (in, in->size, TRUE));
  }
}
GST_END_TEST;

static void
check_columns (Rig *rig, const Picture *in, gint left, gint width)
{
  g_autoptr (Picture) out = NULL;

  g_object_set (rig->element, "crop-left", left, "crop-right",
      in->width - left - width, NULL);
  out = rig_convert_guarded (rig, in, "GRAY16_LE", left > 0);
  fail_unless_equals_int (out->width, width);
  rig_verify (rig, in, out);
}

/* The widths end inside a macropixel and a tile, and the first is tall enough
 * for a row of zigzag tiles without a partner. */
GST_START_TEST (every_format_is_cropped_at_any_column)
{
  static const gint sizes[][2] = { { 339, 67 }, { 281, 8 }, { 262, 5 } };
  g_autoptr (Rig) rig = rig_new ("weights=bt2020");

  for (guint i = 0; i < rig_count_raw_formats (); i++) {
    g_autoptr (Picture) in =
        picture_new (rig_raw_format (i)->name, sizes[__i__][0], sizes[__i__][1],
            __i__ == 1 ? "interlace-mode=interleaved" : NULL);

    picture_randomise (in, i);
    /* The step shares no factor with a macropixel or a tile. */
    for (gint left = 0; left < in->width; left += 23)
      check_columns (rig, in, left, MIN (9, in->width - left));
    check_columns (rig, in, in->width - 1, 1);
    check_columns (rig, in, 67, in->width - 67);
  }
}
GST_END_TEST;

GST_START_TEST (colour_output_holds_the_gray8_value)
{
  static const gchar *const outputs[] = { "RGBx", "BGRx", "RGBA", "BGRA" };
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; inputs[i]; i++) {
    g_autoptr (Picture) in = picture_new (inputs[i], 67, 3, NULL);
    g_autoptr (Picture) gray = NULL;
    g_autoptr (Picture) colour = NULL;

    picture_randomise (in, i);
    gray = rig_convert (rig, in, "GRAY8");
    colour = rig_convert (rig, in, outputs[i % G_N_ELEMENTS (outputs)]);
    for (gint n = 0; n < 67 * 3; n++) {
      const guint8 v = picture_row (gray, 0, n / 67)[n % 67];

      if (memcmp (
              colour->data + (gsize) n * 4, (guint8[]){ v, v, v, 255 }, 4) != 0)
        ck_abort_msg ("%s to %s: pixel %d", in->format, colour->format, n);
    }
  }
}
GST_END_TEST;

/* The first run has the default weights, and the second the others in turn. */
GST_START_TEST (every_pair_matches_the_reference_and_the_cpu)
{
  static const struct {
    gint width, height, lead, padding;
    const gchar *colorimetry;
  } cases[] = { { 2, 2, 0, -1, NULL }, { 67, 7, 0, -1, NULL },
    { 131, 5, 3, 5, "colorimetry=2:6:5:1" },
    { 96, 6, 0, 16, "colorimetry=1:3:5:1" } };
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");
  guint turn = 0, seed = 0;

  for (gchar **format = inputs; *format; format++) {
    for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
      g_autoptr (Picture) plain = picture_new (*format, 2, 2, NULL);
      const gboolean yuv =
          plain->info && GST_VIDEO_FORMAT_INFO_IS_YUV (plain->info);
      g_autoptr (Picture) in = picture_new (*format, cases[i].width,
          cases[i].height, yuv ? cases[i].colorimetry : NULL);

      if (cases[i].padding >= 0)
        picture_lay_out (in, cases[i].lead, cases[i].padding, FALSE);
      picture_randomise (in, seed++);
      for (guint j = 0; outputs[j]; j++) {
        const gsize preset =
            __i__ ? 1 + turn++ % (G_N_ELEMENTS (presets) - 1) : 0;
        g_autoptr (Picture) out = NULL;
        g_autoptr (Picture) cpu_out = NULL;

        use_preset (rig, preset);
        use_preset (cpu, preset);
        out = rig_convert (rig, in, outputs[j]);
        cpu_out = rig_convert (cpu, in, outputs[j]);
        fail_unless_equals_string (out->format, outputs[j]);
        rig_verify (rig, in, out);
        fail_unless (picture_equal (out, cpu_out),
            "%s to %s differs from the CPU", *format, out->format);
      }
    }
  }
}
GST_END_TEST;

GST_START_TEST (fields_take_their_own_chroma)
{
  static const gchar *const formats[] = { "NV12", "I420", "P010_10LE", "YUY2" };
  g_autoptr (Rig) rig =
      rig_new ("weights=custom custom-weights=\"<1,0,-0.5>\"");

  for (gint height = 1; height <= 12; height++) {
    g_autoptr (Picture) woven =
        picture_new (formats[__i__], 35, height, "interlace-mode=interleaved");
    g_autoptr (Picture) field =
        picture_new (formats[__i__], 35, height, "interlace-mode=alternate");
    g_autoptr (Picture) mixed =
        picture_new (formats[__i__], 35, height, "interlace-mode=mixed");
    GstBuffer *flagged = picture_wrap (mixed);

    picture_randomise (woven, height);
    picture_randomise (field, height);
    picture_randomise (mixed, height);
    rig_check (rig, woven, "NV12");
    rig_check (rig, field, "video/x-raw(format:Interlaced), format=GRAY16_LE");
    rig_check (rig, field, "video/x-raw(format:Interlaced), format=I420");
    rig_check (rig, mixed, "GRAY16_LE");
    GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    rig_check_buffer (rig, woven, flagged);
  }
}
GST_END_TEST;

GST_START_TEST (ranges_follow_the_caps)
{
  static const gchar *const inputs[][2] = { { "RGB", "colorimetry=2:1:7:1" },
    { "ARGB64", "colorimetry=2:1:7:1" }, { "GRAY8", "colorimetry=bt709" },
    { "GRAY16_BE", "colorimetry=bt601" }, { "I420", "colorimetry=1:4:0:0" },
    { "NV12", "colorimetry=sRGB" }, { "RGB_F32LE", NULL }, { "GRAY8", NULL },
    { "RGB_F16LE", NULL }, { "GBR_10BE", "colorimetry=2:1:7:1" },
    { "v210", "colorimetry=1:4:0:0" }, { "RGB16", "colorimetry=2:1:7:1" } };
  static const gchar *const outputs[] = { "GRAY8", "GRAY8, colorimetry=2:4:0:0",
    "GRAY16_LE, colorimetry=bt709", "NV12, colorimetry=1:4:0:0", "I420", "BGRx",
    "GRAY_F16LE" };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (Picture) in = picture_new (inputs[i][0], 67, 5, inputs[i][1]);

    picture_randomise (in, i);
    for (gsize j = 0; j < G_N_ELEMENTS (outputs); j++)
      rig_check (rig, in, outputs[j]);
  }
}
GST_END_TEST;

GST_START_TEST (kernelbot_task_holds)
{
  g_autoptr (Rig) rig = rig_new ("");

  for (gint size = 128; size <= 512; size *= 2) {
    g_autoptr (Picture) in = picture_new ("RGB_F32LE", size, size, NULL);

    picture_randomise (in, size);
    rig_check (rig, in, "ANY");
    rig_expect_caps (rig->element, "src", "video/x-raw, format=GRAY_F32LE");
  }
}
GST_END_TEST;

GST_START_TEST (ten_bits_are_chosen_last_and_keep_every_level)
{
  static const gchar *const cases[][2] = { { "{P010_10LE,GRAY8}", "GRAY8" },
    { "{I420_10LE,NV12}", "NV12" }, { "I420_10LE", "I420_10LE" },
    { "P010_10LE", "P010_10LE" } };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY16_LE", 1024, 1, NULL);

  for (guint code = 0; code < 1024; code++)
    GST_WRITE_UINT16_LE (in->data + (gsize) 2 * code, code);
  twins_set (twins, "input-bits=10");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) out = twins_convert (twins, in, cases[i][0]);

    fail_unless_equals_string (out->format, cases[i][1]);
    fail_unless (out->bits == 8 ||
        (reference_code (out, 0, 0) == 64 &&
            reference_code (out, 1023, 0) == 940));
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, every_format_matches_the_reference_and_the_cpu);
  tcase_add_test (tcase, fields_take_their_own_chroma_in_every_format);
  tcase_add_loop_test (tcase, every_format_is_cropped_at_any_column, 0, 3);
  tcase_add_test (tcase, colour_output_holds_the_gray8_value);
  tcase_add_loop_test (
      tcase, every_pair_matches_the_reference_and_the_cpu, 0, 2);
  tcase_add_loop_test (tcase, fields_take_their_own_chroma, 0, 4);
  tcase_add_test (tcase, ranges_follow_the_caps);
  tcase_add_test (tcase, kernelbot_task_holds);
  tcase_add_test (tcase, ten_bits_are_chosen_last_and_keep_every_level);
}

RIG_MAIN ("formats", FALSE)
