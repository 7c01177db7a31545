/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The crop and resize properties: caps, metas and events. Their pixels are
 * checked in gain-crop-resize.c, and changes while playing in live-changes.c.
 */

#include "tests/support/rig.h"

#define RAW "video/x-raw, "

GST_START_TEST (sizes_and_aspect_ratios_are_negotiated)
{
  static const gchar *const cases[][4] = {
    { "crop-left=20 crop-right=1 crop-bottom=7", NULL, "ANY",
        "width=299, height=173" },
    { "resize=area", NULL, "ANY", "width=320, height=180" },
    { "resize=area", "pixel-aspect-ratio=4/3", "ANY",
        "width=320, height=180, pixel-aspect-ratio=4/3" },
    { "resize=area", NULL, RAW "width=64; " RAW "width=[1,999]",
        "width=320, height=180" },
    { "resize=area", "pixel-aspect-ratio=1/1", RAW "width=100",
        "height=56, pixel-aspect-ratio=1/1" },
    { "resize=area", NULL, RAW "height=90", "width=160" },
    { "resize=area", NULL, RAW "height=360", "width=640" },
    { "resize=area video-direction=90l", NULL, RAW "height=160", "width=90" },
    { "resize=area", NULL, RAW "width=98", "height=55" },
    { "resize=area", "pixel-aspect-ratio=1/1", RAW "format=I420, width=98",
        "height=56, pixel-aspect-ratio=1/1" },
    { "resize=area crop-top=1", NULL, RAW "format=NV12", "height=179" },
    { "resize=area", NULL, RAW "width=[1,160], height=[1,160]",
        "width=160, height=90" },
    { "resize=area", NULL, RAW "width={32,64,640}", "width=64, height=36" },
    { "resize=area crop-left=140", NULL, RAW "width=84", "height=84" },
    { "resize=area", NULL, RAW "width=84, height=84",
        "pixel-aspect-ratio=16/9" },
    { "resize=area", "pixel-aspect-ratio=1/2",
        RAW "width=80, pixel-aspect-ratio=1/1", "height=90" },
    { "resize=area", NULL, RAW "width=84, height=84, pixel-aspect-ratio=1/1",
        "width=84, height=84" },
    { "resize=area", NULL, RAW "pixel-aspect-ratio=[1/9,9/1]",
        "width=320, pixel-aspect-ratio=1/1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new (cases[i][0]);
    g_autoptr (Picture) in = picture_new_random ("RGB", 320, 180, cases[i][1]);
    g_autofree gchar *expected = g_strconcat (RAW, cases[i][3], NULL);

    rig_check (rig, in, cases[i][2]);
    rig_expect_caps (rig->element, "src", expected);
  }
}
GST_END_TEST;

GST_START_TEST (a_ratio_that_does_not_fit_is_approximated)
{
  const gdouble exact = 4320. / 4739 * 3839 / 1021 * 1019 / 2159;
  g_autoptr (Rig) rig = rig_new ("resize=area");
  g_autoptr (GstCaps) in =
      gst_caps_from_string (RAW "format=GRAY8, width=3839, height=2159, "
                                "pixel-aspect-ratio=4320/4739");
  g_autoptr (GstCaps) out = NULL;
  gint n, d;

  rig_negotiate (rig, in, "GRAY8, width=1021, height=1019");
  out = gst_pad_get_current_caps (rig->harness->sinkpad);
  fail_unless (gst_structure_get_fraction (
      gst_caps_get_structure (out, 0), "pixel-aspect-ratio", &n, &d));
  fail_unless (G_APPROX_VALUE ((gdouble) n / d, exact, 1e-9), "%d/%d", n, d);
}
GST_END_TEST;

GST_START_TEST (a_source_is_asked_for_the_size_that_the_crop_needs)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=1 ! cudagrayscale name=gray crop-left=5 "
      "crop-top=3 resize=%s ! video/x-raw,width=640,height=48 ! fakesink",
      __i__ ? "area" : "none");

  rig_pipeline_run (pipeline);
  rig_expect_caps (pipeline, "sink",
      __i__ ? RAW "width=645, height=240" : RAW "width=645, height=51");
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (what_cannot_be_made_does_not_negotiate)
{
  static const gchar *const cases[][4] = {
    { "", NULL, RAW "width=32", NULL },
    { "", NULL, RAW "width=65", NULL },
    { "crop-top=1", NULL, RAW "height=48", NULL },
    { "crop-left=60 crop-right=4", NULL, "ANY",
        "crop-left=60*leaves nothing*64x48*" },
    { "crop-top=2147483647 crop-bottom=2147483647", NULL, "ANY",
        "*leaves nothing*" },
    { "crop-top=1", "interlace-mode=alternate", "ANY",
        "crop-top must be even*" },
    { "resize=area", "interlace-mode=interleaved", RAW "height=1",
        "*mix its fields*" },
  };
  const gchar *const *words = cases[__i__];
  g_autoptr (Rig) rig = rig_new (words[0]);
  g_autoptr (Picture) in = picture_new_random ("RGB", 64, 48, words[1]);

  rig_negotiate (rig, in->caps, words[2]);
  fail_unless_equals_int (gst_harness_push (rig->harness, picture_wrap (in)),
      GST_FLOW_NOT_NEGOTIATED);
  if (words[3]) {
    rig_expect (rig->bus, GST_MESSAGE_ERROR,
        __i__ == 6 ? GST_STREAM_ERROR : GST_LIBRARY_ERROR, words[3]);
  }
}
GST_END_TEST;

static void
add_overlay (GstBuffer *buffer)
{
  g_autoptr (GstBuffer) pixels = gst_buffer_new_allocate (NULL, 4, NULL);
  GstVideoOverlayRectangle *part;
  GstVideoOverlayComposition *overlay;

  gst_buffer_add_video_meta (
      pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);
  part = gst_video_overlay_rectangle_new_raw (pixels, 40, 20, 8, 16, 0);
  overlay = gst_video_overlay_composition_new (part);
  gst_buffer_add_video_overlay_composition_meta (buffer, overlay);
  gst_video_overlay_composition_unref (overlay);
  gst_video_overlay_rectangle_unref (part);
}

static void
expect_overlay (GstBuffer *buffer, gint x, gint y, guint width, guint height)
{
  GstVideoRectangle found;

  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (
          gst_buffer_get_video_overlay_composition_meta (buffer)->overlay, 0),
      &found.x, &found.y, (guint *) &found.w, (guint *) &found.h);
  fail_unless (found.x == x && found.y == y && found.w == (gint) width &&
      found.h == (gint) height);
}

GST_START_TEST (positions_move_with_the_picture)
{
  g_autoptr (Rig) rig = rig_new ("resize=area crop-left=20 crop-top=4");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 84, NULL);
  g_autoptr (GstBuffer) buffer = picture_wrap (in);
  g_autoptr (GstBuffer) out = NULL;
  GstVideoRegionOfInterestMeta *region;
  gdouble x = 10, y = 4;

  gst_buffer_add_video_region_of_interest_meta (buffer, "outside", 0, 0, 20, 9);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 40, 20, 8, 16);
  add_overlay (buffer);
  rig_negotiate (rig, in->caps, "GRAY8, width=40, height=20");
  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (buffer));
  fail_unless_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  region = gst_buffer_get_video_region_of_interest_meta (out);
  fail_unless (
      region->x == 10 && region->y == 4 && region->w == 4 && region->h == 4);
  expect_overlay (out, 10, 4, 4, 4);
  expect_overlay (buffer, 40, 20, 8, 16);

  rig_point (rig, &x, &y);
  fail_unless (x == 40 && y == 20);
}
GST_END_TEST;

/* Bar data holds columns, and cannot move them. */
GST_START_TEST (a_foreign_meta_is_not_passed_on_unmoved)
{
  g_autoptr (Rig) rig = rig_new ("crop-left=20");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 84, NULL);
  GstBuffer *buffer = picture_wrap (in);
  g_autoptr (GstBuffer) out = NULL;

  gst_buffer_add_video_bar_meta (buffer, 0, FALSE, 30, 90);
  gst_buffer_add_reference_timestamp_meta (buffer, in->caps, 9, 1);
  rig_negotiate (rig, in->caps, "GRAY8");
  out = gst_harness_push_and_pull (rig->harness, buffer);
  fail_unless (gst_buffer_get_video_bar_meta (out) == NULL);
  fail_unless (gst_buffer_get_reference_timestamp_meta (out, NULL) != NULL);
}
GST_END_TEST;

GST_START_TEST (an_odd_crop_swaps_the_field_order)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 8, 8,
      __i__ ? "interlace-mode=interleaved, field-order=top-field-first"
            : "interlace-mode=interleaved");

  rig_negotiate (rig, in->caps, "GRAY8");
  for (gint top = 0; top < 3; top++) {
    GstBuffer *buffer = picture_wrap (in);
    g_autoptr (GstBuffer) out = NULL;

    g_object_set (rig->element, "crop-top", top, "crop-bottom", 2 - top, NULL);
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    out = gst_harness_push_and_pull (rig->harness, buffer);
    fail_unless_equals_int (
        GST_BUFFER_FLAG_IS_SET (out, GST_VIDEO_BUFFER_FLAG_TFF), top != 1);
    if (__i__) {
      rig_expect_caps (rig->element, "src",
          top == 1 ? RAW "field-order=bottom-field-first"
                   : RAW "field-order=top-field-first");
    }
  }
}
GST_END_TEST;

GST_START_TEST (a_stereo_layout_that_is_cut_is_not_passed_on)
{
  static const struct {
    const gchar *mode, *properties;
    gboolean kept;
  } cases[] = {
    { "side-by-side", "crop-right=8", FALSE },
    { "side-by-side", "crop-top=2 resize=area", TRUE },
    { "top-bottom", "crop-bottom=4", FALSE },
    { "top-bottom", "crop-left=2", TRUE },
    { "row-interleaved", "resize=area", FALSE },
    { "column-interleaved", "crop-left=1", FALSE },
    { "checkerboard", "crop-top=1", FALSE },
    { "checkerboard", "", TRUE },
    { "left", "crop-left=2 crop-top=2", TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new (cases[i].properties);
    g_autofree gchar *field =
        g_strconcat ("multiview-mode=", cases[i].mode, NULL);
    g_autoptr (Picture) in = picture_new_random ("RGB", 16, 8, field);
    g_autoptr (GstCaps) out = NULL;

    rig_check (rig, in,
        strstr (cases[i].properties, "resize") ? "GRAY8, height=4" : "ANY");
    out = gst_pad_get_current_caps (rig->harness->sinkpad);
    fail_unless_equals_string (
        gst_structure_get_string (
            gst_caps_get_structure (out, 0), "multiview-mode"),
        cases[i].kept ? cases[i].mode : NULL);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, sizes_and_aspect_ratios_are_negotiated);
  tcase_add_loop_test (
      tcase, a_source_is_asked_for_the_size_that_the_crop_needs, 0, 2);
  tcase_add_loop_test (tcase, what_cannot_be_made_does_not_negotiate, 0, 7);
  tcase_add_test (tcase, a_stereo_layout_that_is_cut_is_not_passed_on);
  tcase_add_test (tcase, a_ratio_that_does_not_fit_is_approximated);
  tcase_add_test (tcase, positions_move_with_the_picture);
  tcase_add_test (tcase, a_foreign_meta_is_not_passed_on_unmoved);
  tcase_add_loop_test (tcase, an_odd_crop_swaps_the_field_order, 0, 2);
}

RIG_MAIN ("transform", FALSE)
