/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* video-direction and the image-orientation tag: caps, tags, metas and events.
 */

#include "tests/support/twins.h"

/* Each tag, its direction, and how that shows the rows "abc" and "def". */
static const gchar *const turns[][3] = {
  { "rotate-0", "identity", "abcdef" },
  { "rotate-90", "90r", "daebfc" },
  { "rotate-180", "180", "fedcba" },
  { "rotate-270", "90l", "cfbead" },
  { "flip-rotate-0", "horiz", "cbafed" },
  { "flip-rotate-90", "ur-ll", "fcebda" },
  { "flip-rotate-180", "vert", "defabc" },
  { "flip-rotate-270", "ul-lr", "adbecf" },
};

/* Sends a title, and @orientation unless it is NULL. */
static void
send_tag (Twins *twins, GstTagScope scope, const gchar *orientation)
{
  GstTagList *tags = gst_tag_list_new (GST_TAG_TITLE, "a", NULL);

  if (orientation)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
        orientation, NULL);
  gst_tag_list_set_scope (tags, scope);
  twins_push_event (twins, gst_event_new_tag (tags));
}

/* Checks the last tags of @scope that went downstream. */
static void
expect_tag (Twins *twins, GstTagScope scope, const gchar *orientation)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (
        twins->rig->harness->sinkpad, GST_EVENT_TAG, i);
    g_autofree gchar *found = NULL;
    GstTagList *tags;

    fail_unless (event != NULL, "no tags went on");
    gst_event_parse_tag (event, &tags);
    if (gst_tag_list_get_scope (tags) == scope) {
      gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &found);
      fail_unless_equals_string (found, orientation);
      fail_unless_equals_int (
          gst_tag_list_get_tag_size (tags, GST_TAG_TITLE), 1);
      return;
    }
  }
}

/* Starts a stream as a demuxer does, whose tags come after its caps. */
static void
start (Twins *twins, const Picture *in, const gchar *out)
{
  g_autofree gchar *id = g_strdup_printf ("%u", twins->frames);

  twins_push_event (twins, gst_event_new_stream_start (id));
  rig_negotiate (twins->rig, in->caps, out);
  rig_negotiate (twins->cpu, in->caps, out);
}

/* The next frame must come out in @direction. */
static void
expect_turned (Twins *twins, const Picture *in, const gchar *direction)
{
  twins->rig->followed = direction;
  twins_check (twins, in, NULL);
}

GST_START_TEST (every_tag_is_followed_as_it_changes)
{
  const GstTagScope scope = __i__ ? GST_TAG_SCOPE_GLOBAL : GST_TAG_SCOPE_STREAM;
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY8", 3, 2, NULL);

  memcpy (picture_row (in, 0, 0), (guint8[]){ 'a', 'b', 'c' }, 3);
  memcpy (picture_row (in, 0, 1), (guint8[]){ 'd', 'e', 'f' }, 3);
  start (twins, in, "GRAY8");
  for (guint i = 1; i <= 16; i++) {
    /* The second round goes between directions of one shape. */
    const gchar *const *turn = turns[i <= 8 ? i % 8 : (2 * i + i / 13) % 8];
    g_autoptr (Picture) out = NULL;

    send_tag (twins, scope, turn[0]);
    twins->rig->followed = turn[1];
    out = twins_convert (twins, in, NULL);
    for (gint n = 0; n < 6; n++)
      fail_unless_equals_int (
          reference_code (out, n % out->width, n / out->width),
          (guchar) turn[2][n]);
    expect_tag (twins, scope, "rotate-0");
  }
}
GST_END_TEST;

GST_START_TEST (a_tag_lasts_for_its_stream)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new_random ("NV12", 64, 32, NULL);
  g_autoptr (Picture) smaller = picture_new_random ("RGB", 30, 20, NULL);

  start (twins, in, "ANY");
  send_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-90");
  expect_turned (twins, in, "90r");
  rig_expect_caps (
      twins->rig->element, "src", "video/x-raw, width=32, height=64");

  /* A list without an orientation changes nothing. */
  send_tag (twins, GST_TAG_SCOPE_GLOBAL, NULL);
  expect_turned (twins, in, "90r");
  twins_push_event (twins, gst_event_new_flush_start ());
  twins_push_event (twins, gst_event_new_flush_stop (TRUE));
  twins_check (twins, smaller, "ANY");

  start (twins, in, "ANY");
  expect_turned (twins, in, "identity");
  send_tag (twins, GST_TAG_SCOPE_STREAM, "sideways");
  expect_turned (twins, in, "identity");
  expect_tag (twins, GST_TAG_SCOPE_STREAM, "sideways");
  send_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-180");
  expect_turned (twins, in, "180");
  send_tag (twins, GST_TAG_SCOPE_STREAM, NULL);
  expect_turned (twins, in, "180");
}
GST_END_TEST;

GST_START_TEST (the_tag_of_a_stream_comes_before_a_global_one)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new_random ("NV12", 64, 32, NULL);

  start (twins, in, "ANY");
  send_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-90");
  send_tag (twins, GST_TAG_SCOPE_GLOBAL, "rotate-180");
  expect_turned (twins, in, "90r");
  expect_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-0");
}
GST_END_TEST;

GST_START_TEST (a_direction_that_is_set_ignores_the_tag)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new_random ("I420", 64, 32, NULL);

  fail_unless (GST_IS_VIDEO_DIRECTION (twins->rig->element));
  start (twins, in, "ANY");
  send_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-270");
  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    twins_set (twins, "video-direction=%s", turns[i][1]);
    twins_check (twins, in, NULL);
    expect_tag (twins, GST_TAG_SCOPE_STREAM,
        g_str_equal (turns[i][0], "rotate-270") ? "rotate-0" : "rotate-270");
    twins_set (twins, "video-direction=auto");
    expect_turned (twins, in, "90l");
    expect_tag (twins, GST_TAG_SCOPE_STREAM, "rotate-0");
  }
}
GST_END_TEST;

GST_START_TEST (auto_turns_only_where_it_can)
{
  static const struct {
    const gchar *properties, *fields, *out, *tag, *direction;
  } cases[] = {
    { "", NULL, "GRAY8, width=32, height=64", "rotate-90", "90r" },
    { "", NULL, "GRAY8, width=64, height=32", "rotate-90", NULL },
    { "", NULL, "GRAY8, width=64, height=32", "rotate-180", "180" },
    { "crop-top=40", NULL, "ANY", "rotate-270", "90l" },
    { "crop-left=2", NULL, "GRAY8, width=30, height=64", "rotate-270", "90l" },
    { "resize=area", NULL, "GRAY8, width=64, height=32, pixel-aspect-ratio=1/1",
        "rotate-90", "90r" },
    { "", "interlace-mode=interleaved", "ANY", "rotate-90", NULL },
    { "", "interlace-mode=interleaved", "ANY", "rotate-180", "180" },
    { "", "interlace-mode=mixed", "ANY", "rotate-270", NULL },
    { "", "interlace-mode=alternate", "ANY", "rotate-180", NULL },
    { "", "interlace-mode=alternate", "ANY", "flip-rotate-0", "horiz" },
  };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in =
      picture_new_random ("NV12", 64, 32, cases[__i__].fields);

  twins_set (twins, "%s", cases[__i__].properties);
  start (twins, in, cases[__i__].out);
  send_tag (twins, GST_TAG_SCOPE_STREAM, cases[__i__].tag);
  expect_turned (twins, in, cases[__i__].direction);
  expect_tag (twins, GST_TAG_SCOPE_STREAM,
      cases[__i__].direction ? "rotate-0" : cases[__i__].tag);
}
GST_END_TEST;

GST_START_TEST (a_direction_that_cannot_be_served_is_an_error)
{
  static const gchar *const cases[][3] = {
    { "video-direction=custom", NULL, "ANY" },
    { "video-direction=90r", "interlace-mode=interleaved", "ANY" },
    { "video-direction=vert", "interlace-mode=alternate", "ANY" },
    { "video-direction=90r", NULL, "GRAY8, width=64, height=32" },
  };
  g_autoptr (Rig) rig = rig_new (cases[__i__][0]);
  g_autoptr (Picture) in = picture_new_random ("RGB", 64, 32, cases[__i__][1]);

  rig_negotiate (rig, in->caps, cases[__i__][2]);
  fail_unless_equals_int (gst_harness_push (rig->harness, picture_wrap (in)),
      GST_FLOW_NOT_NEGOTIATED);
  rig_expect (
      rig->bus, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, "*video-direction*");
}
GST_END_TEST;

GST_START_TEST (a_running_stream_keeps_the_last_good_direction)
{
  g_autoptr (Rig) rig = rig_new ("video-direction=180");
  g_autoptr (Picture) in = picture_new_random ("RGB", 64, 32, NULL);
  g_autoptr (Picture) before =
      rig_convert (rig, in, "GRAY8, width=64, height=32");

  rig_set (rig, "video-direction", __i__ ? "custom" : "90r");
  for (gint i = 0; i < 3; i++) {
    g_autoptr (Picture) after = NULL;

    gst_harness_push (rig->harness, picture_wrap (in));
    after = rig_pull (rig);
    fail_unless (picture_equal (before, after));
  }
  rig_expect (
      rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "*video-direction*");
}
GST_END_TEST;

GST_START_TEST (the_pixel_aspect_ratio_turns)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in =
      picture_new_random ("RGB", 64, 32, "pixel-aspect-ratio=4/3");

  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    twins_set (twins, "video-direction=%s", turns[i][1]);
    twins_check (twins, in, i == 0 ? "ANY" : NULL);
    rig_expect_caps (twins->rig->element, "src",
        i % 2 ? "video/x-raw, pixel-aspect-ratio=3/4"
              : "video/x-raw, pixel-aspect-ratio=4/3");
  }
}
GST_END_TEST;

/* A white patch shows where a region and a point must go. */
GST_START_TEST (positions_turn_with_the_picture)
{
  g_autoptr (Rig) rig = rig_new ("crop-left=1 crop-top=2 crop-right=3");
  g_autoptr (Picture) in = picture_new ("GRAY8", 40, 24, NULL);

  memset (in->data, 0, in->size);
  for (gint y = 5; y < 9; y++)
    memset (picture_row (in, 0, y) + 6, 255, 10);
  rig_negotiate (rig, in->caps, "GRAY8");
  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    GstBuffer *buffer = picture_wrap (in);
    g_autoptr (GstBuffer) turned = NULL;
    g_autoptr (Picture) out = NULL;
    const GstVideoRegionOfInterestMeta *region;
    gdouble x, y;

    rig_set (rig, "video-direction", turns[i][1]);
    gst_buffer_add_video_region_of_interest_meta (buffer, "patch", 6, 5, 10, 4);
    turned = gst_harness_push_and_pull (rig->harness, buffer);
    out = rig_read (rig, turned);
    region = gst_buffer_get_video_region_of_interest_meta (turned);
    fail_unless (region && region->w * region->h == 40, "%s", turns[i][1]);
    for (guint n = 0; n < 40; n++)
      fail_unless_equals_int (
          reference_code (out, (gint) (region->x + n % region->w),
              (gint) (region->y + n / region->w)),
          255);
    x = region->x + region->w / 2.;
    y = region->y + region->h / 2.;
    rig_point (rig, &x, &y);
    fail_unless (x == 11 && y == 7, "%s: %g,%g", turns[i][1], x, y);
  }
}
GST_END_TEST;

GST_START_TEST (the_field_order_stays_true)
{
  static const struct {
    const gchar *properties;
    gint height;
    gboolean swapped;
  } cases[] = {
    { "video-direction=horiz", 8, FALSE },
    { "video-direction=vert", 8, TRUE },
    { "video-direction=180", 8, TRUE },
    { "video-direction=180", 9, FALSE },
    { "video-direction=vert crop-top=1", 8, FALSE },
    { "video-direction=vert crop-bottom=1", 8, TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new (cases[i].properties);
    g_autoptr (Picture) in = picture_new_random ("RGB", 8, cases[i].height,
        "interlace-mode=interleaved, field-order=top-field-first");
    GstBuffer *buffer = picture_wrap (in);
    g_autoptr (GstBuffer) out = NULL;

    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    rig_negotiate (rig, in->caps, "GRAY8");
    out = gst_harness_push_and_pull (rig->harness, buffer);
    fail_unless (GST_BUFFER_FLAG_IS_SET (out, GST_VIDEO_BUFFER_FLAG_TFF) !=
            cases[i].swapped,
        "case %zu", i);
    rig_expect_caps (rig->element, "src",
        cases[i].swapped ? "video/x-raw, field-order=bottom-field-first"
                         : "video/x-raw, field-order=top-field-first");
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, every_tag_is_followed_as_it_changes, 0, 2);
  tcase_add_test (tcase, a_tag_lasts_for_its_stream);
  tcase_add_test (tcase, the_tag_of_a_stream_comes_before_a_global_one);
  tcase_add_test (tcase, a_direction_that_is_set_ignores_the_tag);
  tcase_add_loop_test (tcase, auto_turns_only_where_it_can, 0, 11);
  tcase_add_loop_test (
      tcase, a_direction_that_cannot_be_served_is_an_error, 0, 4);
  tcase_add_loop_test (
      tcase, a_running_stream_keeps_the_last_good_direction, 0, 2);
  tcase_add_test (tcase, the_pixel_aspect_ratio_turns);
  tcase_add_test (tcase, positions_turn_with_the_picture);
  tcase_add_test (tcase, the_field_order_stays_true);
}

RIG_MAIN ("orientation", FALSE)
