/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Output of a fixed size: borders, enlarging, and sources that change size. */

#include "tests/support/twins.h"

#define SQUARE "pixel-aspect-ratio=1/1"

/* The rectangle that is white must be @expected, and all else black. */
static void
expect_place (const Picture *out, GstVideoRectangle expected)
{
  const gboolean limited = GST_VIDEO_FORMAT_INFO_IS_YUV (out->info);

  for (gint y = 0; y < out->height; y++) {
    for (gint x = 0; x < out->width; x++) {
      const gboolean inside = x >= expected.x && x < expected.x + expected.w &&
          y >= expected.y && y < expected.y + expected.h;

      if (reference_code (out, x, y) !=
          (limited ? 16 + 219 * inside : 255 * inside))
        ck_abort_msg (
            "pixel %d,%d of %dx%d is wrong", x, y, out->width, out->height);
    }
  }
}

GST_START_TEST (the_picture_keeps_its_shape_between_borders)
{
  static const struct {
    const gchar *properties, *fields, *out;
    GstVideoRectangle place;
  } cases[] = {
    { "", NULL, "GRAY8, width=64, height=64, " SQUARE, { 0, 14, 64, 36 } },
    { "", NULL, "GRAY8, width=64, height=63, " SQUARE, { 0, 13, 64, 36 } },
    { "", NULL, "GRAY8, width=67, height=18, " SQUARE, { 17, 0, 32, 18 } },
    { "", NULL, "GRAY8, width=640, height=640, " SQUARE, { 0, 140, 640, 360 } },
    { "", NULL, "GRAY8, width=320, height=200, " SQUARE, { 0, 10, 320, 180 } },
    { "", NULL, "GRAY8, width=1, height=9, " SQUARE, { 0, 4, 1, 1 } },
    { "", NULL, "GRAY8, width=64, height=64", { 0, 0, 64, 64 } },
    { "", NULL, "GRAY8, width=64, height=90, pixel-aspect-ratio=2/1",
        { 0, 9, 64, 72 } },
    { "", "pixel-aspect-ratio=1/2", "GRAY8, width=90, height=90, " SQUARE,
        { 5, 0, 80, 90 } },
    { "crop-left=260 crop-top=4", NULL, "GRAY8, width=32, height=22, " SQUARE,
        { 12, 0, 8, 22 } },
    /* A side may be off by half a pixel from rounding, or by a whole one for
       YUV. */
    { "", NULL, "GRAY8, width=100, height=56, " SQUARE, { 0, 0, 100, 56 } },
    { "", NULL, "GRAY8, width=98, height=56, " SQUARE, { 0, 0, 98, 55 } },
    { "", NULL, "I420, width=98, height=56, " SQUARE, { 0, 0, 98, 56 } },
    { "add-borders=false", NULL, "GRAY8, width=64, height=64, " SQUARE,
        { 0, 0, 64, 64 } },
    { "crop-left=230", NULL, "NV12, width=64, height=64, " SQUARE,
        { 16, 0, 32, 64 } },
    { "video-direction=90r", NULL, "GRAY8, width=64, height=64, " SQUARE,
        { 14, 0, 36, 64 } },
    { "", "interlace-mode=interleaved", "GRAY8, width=64, height=62, " SQUARE,
        { 0, 12, 64, 36 } },
    { "", "interlace-mode=alternate",
        "video/x-raw(format:Interlaced), format=GRAY8, width=64, "
        "height=64, " SQUARE,
        { 0, 7, 64, 18 } },
  };
  g_autoptr (Twins) twins = twins_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new ("RGB", 320, 180, cases[i].fields);
    g_autoptr (Picture) out = NULL;

    memset (in->data, 255, in->size);
    twins_set (twins, "resize=area %s", cases[i].properties);
    out = twins_convert (twins, in, cases[i].out);
    expect_place (out, cases[i].place);
  }
}
GST_END_TEST;

GST_START_TEST (borders_come_and_go_while_playing)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new_random ("NV12", 96, 32, NULL);

  for (gint i = 0; i < 6; i++) {
    twins_set (twins, "resize=area add-borders=%d crop-right=%d offset=0.25",
        i % 2, i / 2 * 40);
    twins_check (
        twins, in, i == 0 ? "GRAY_F32LE, width=48, height=48, " SQUARE : NULL);
  }
}
GST_END_TEST;

GST_START_TEST (enlarging_has_known_values)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY8", 2, 1, NULL);

  picture_fill (in, 0, (guint8[]){ 0, 200 }, 2);
  twins_set (twins, "resize=area");
  twins_expect_row (
      twins, in, "GRAY8, width=4, height=5", TWINS_ROW (0, 50, 150, 200));
}
GST_END_TEST;

GST_START_TEST (enlarging_keeps_its_accuracy_at_any_ratio)
{
  static const gint sizes[][4] = { { 1, 1, 67, 9 }, { 3, 2, 32768, 3 },
    { 2, 3, 3, 32768 }, { 32767, 2, 32768, 2 }, { 2, 32767, 2, 32768 },
    { 3000, 2, 5, 700 }, { 2, 3000, 700, 5 } };
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, "resize=area add-borders=false");
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    const gint *size = sizes[i / 2];
    g_autoptr (Picture) in =
        picture_new_random ("GRAY16_LE", size[0], size[1], NULL);
    g_autofree gchar *caps =
        g_strdup_printf ("%s, width=%d, height=%d, " SQUARE,
            i % 2 ? "GRAY16_LE" : "GRAY_F32LE", size[2], size[3]);

    twins_check (twins, in, caps);
  }
}
GST_END_TEST;

GST_START_TEST (fields_are_enlarged_apart)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in =
      picture_new ("GRAY8", 20, 9, "interlace-mode=interleaved");
  g_autoptr (Picture) out = NULL;

  for (gint y = 0; y < in->height; y++)
    memset (picture_row (in, 0, y), y % 2 * 255, in->width);
  twins_set (twins, "resize=area");
  out = twins_convert (twins, in, "GRAY8, width=33, height=23");
  for (gint y = 0; y < out->height; y++)
    fail_unless_equals_int (reference_code (out, 9, y), y % 2 * 255);
}
GST_END_TEST;

GST_START_TEST (a_source_that_changes_size_goes_on)
{
  static const gint sizes[][2] = { { 320, 180 }, { 160, 90 }, { 224, 126 },
    { 90, 160 }, { 2, 2 }, { 320, 180 } };
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, "resize=area");
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Picture) in =
        picture_new_random ("I420", sizes[i / 2][0], sizes[i / 2][1], NULL);
    g_autoptr (Picture) out = NULL;

    /* Downstream says what it takes only once. */
    if (i > 0 && i % 2 == 0)
      twins_push_event (twins, gst_event_new_caps (in->caps));
    out = twins_convert (
        twins, in, i == 0 ? "GRAY8, width=224, height=126, " SQUARE : NULL);
    fail_unless (out->width == 224 && out->height == 126);
  }
}
GST_END_TEST;

GST_START_TEST (positions_land_on_the_picture)
{
  g_autoptr (Rig) rig = rig_new ("resize=area");
  g_autoptr (Picture) in = picture_new_random ("RGB", 32, 16, NULL);
  GstBuffer *buffer = picture_wrap (in);
  g_autoptr (GstBuffer) out = NULL;
  const GstVideoRegionOfInterestMeta *region;
  gdouble x = 10, y = 20;

  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 4, 8, 10, 99);
  rig_negotiate (rig, in->caps, "GRAY8, width=64, height=64, " SQUARE);
  out = gst_harness_push_and_pull (rig->harness, buffer);
  region = gst_buffer_get_video_region_of_interest_meta (out);
  fail_unless (
      region->x == 8 && region->y == 32 && region->w == 20 && region->h == 16);
  rig_point (rig, &x, &y);
  fail_unless (x == 5 && y == 2, "%g,%g", x, y);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, the_picture_keeps_its_shape_between_borders);
  tcase_add_test (tcase, borders_come_and_go_while_playing);
  tcase_add_test (tcase, enlarging_has_known_values);
  tcase_add_test (tcase, enlarging_keeps_its_accuracy_at_any_ratio);
  tcase_add_test (tcase, fields_are_enlarged_apart);
  tcase_add_test (tcase, a_source_that_changes_size_goes_on);
  tcase_add_test (tcase, positions_land_on_the_picture);
}

RIG_MAIN ("borders", FALSE)
