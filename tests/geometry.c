/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The crop and resize properties: caps, changes while playing, metas and
 * events. Their pixels are checked in window.c. */

#include "support/rig.h"

#include <gst/controller/controller.h>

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
    { "resize=area", NULL, RAW "width=65", NULL },
    { "resize=area crop-top=1", NULL, RAW "height=48", NULL },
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

static GstPadProbeReturn
count_negotiation (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  if (GST_IS_QUERY (info->data)
          ? GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION
          : GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static void
watch_negotiation (Rig *rig, gint *count)
{
  gst_pad_add_probe (rig->harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      count_negotiation, count, NULL);
}

/* With a resize, the crop may also grow and shrink. */
GST_START_TEST (a_tracker_renegotiates_nothing)
{
  g_autoptr (Rig) rig =
      rig_new (__i__ ? "resize=area" : "crop-right=40 crop-bottom=40");
  g_autoptr (Picture) in = picture_new_random ("NV12", 100, 100, NULL);
  gint count = 0;

  rig_check (rig, in, __i__ ? "GRAY8, width=24, height=24" : "ANY");
  watch_negotiation (rig, &count);
  for (gint i = 0; i <= 40; i += 3) {
    const gint rest = __i__ ? 7 : 40 - i;

    g_object_set (rig->element, "crop-left", i, "crop-right", rest, "crop-top",
        rest, "crop-bottom", i, NULL);
    rig_check_buffer (rig, in, picture_wrap (in));
  }
  fail_unless_equals_int (count, 0);
}
GST_END_TEST;

GST_START_TEST (a_crop_is_never_seen_half_moved)
{
  g_autoptr (Rig) rig = rig_new ("crop-right=40");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 8, NULL);
  g_autoptr (Picture) before = rig_convert (rig, in, "ANY");
  g_autoptr (Picture) during = NULL;
  GObjectClass *klass = G_OBJECT_GET_CLASS (rig->element);
  GParamSpec *gain = g_object_class_find_property (klass, "gain");

  /* This is how g_object_set () brackets its properties. */
  g_object_freeze_notify (G_OBJECT (rig->element));
  g_object_set (rig->element, "crop-left", 10, NULL);
  /* Another thread's call may end meanwhile. */
  klass->dispatch_properties_changed (G_OBJECT (rig->element), 1, &gain);
  gst_harness_push (rig->harness, picture_wrap (in));
  during = rig_pull (rig);
  fail_unless (picture_equal (before, during));
  g_object_set (rig->element, "crop-right", 30, NULL);
  g_object_thaw_notify (G_OBJECT (rig->element));
  rig_check_buffer (rig, in, picture_wrap (in));
}
GST_END_TEST;

static void
check_a_frame (Rig *rig)
{
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 8, NULL);

  if (rig_stat (rig->element, "frames") == 0)
    rig_negotiate (rig, in->caps, "GRAY8");
  rig_check_buffer (rig, in, picture_wrap (in));
}

GST_START_TEST (a_crop_does_not_wait_for_its_notify_handlers)
{
  g_autoptr (Rig) rig = rig_new ("crop-right=40");

  check_a_frame (rig);
  g_signal_connect_swapped (
      rig->element, "notify", G_CALLBACK (check_a_frame), rig);
  g_object_set (rig->element, "crop-left", 10, "crop-right", 30, NULL);
  fail_unless_equals_uint64 (rig_stat (rig->element, "frames"), 3);
}
GST_END_TEST;

GST_START_TEST (a_new_size_is_negotiated_or_refused_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 64, 48, NULL);

  rig_check (rig, in, "GRAY8, width=[32,64]");
  rig_set (rig, "crop-left", "9");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect_caps (rig->element, "src", RAW "width=55");

  rig_set (rig, "crop-left", __i__ ? "64" : "33");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      __i__ ? "*leaves nothing*last value" : "*leaves 31x48*last value");
  rig_expect_caps (rig->element, "src", RAW "width=55");

  rig_set (rig, "crop-left", "0");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect_caps (rig->element, "src", RAW "width=64");
}
GST_END_TEST;

static GstPadProbeReturn
set_good_crop (GstPad *pad, GstPadProbeInfo *info, gpointer rig)
{
  rig_set (rig, "crop-left", "9");
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
set_gain (GstPad *pad, GstPadProbeInfo *info, gpointer rig)
{
  rig_set (rig, "gain", "0.5");
  return GST_PAD_PROBE_OK;
}

/* The later value comes while the element asks downstream about a bad crop. */
GST_START_TEST (a_refusal_does_not_undo_a_later_value)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 64, 48, NULL);
  gdouble gain;

  rig_check (rig, in, "GRAY8, width=[32,64]");
  rig_set (rig, "crop-left", "33");
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      __i__ ? set_gain : set_good_crop, rig, NULL);
  gst_buffer_unref (
      gst_harness_push_and_pull (rig->harness, picture_wrap (in)));
  if (__i__)
    rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "*31x48*");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect_caps (
      rig->element, "src", __i__ ? RAW "width=64" : RAW "width=55");
  g_object_get (rig->element, "gain", &gain, NULL);
  fail_unless (gain == (__i__ ? 0.5 : 1));
}
GST_END_TEST;

/* No earlier crop was meant for these caps, so there is none to fall back on.
 */
GST_START_TEST (smaller_caps_that_the_crop_empties_are_an_error)
{
  g_autoptr (Rig) rig = rig_new ("crop-left=40");
  g_autoptr (Picture) large = picture_new_random ("RGB", 64, 48, NULL);
  g_autoptr (Picture) small = picture_new_random ("RGB", 32, 48, NULL);

  rig_check (rig, large, "GRAY8");
  rig_negotiate (rig, small->caps, "GRAY8");
  fail_unless_equals_int (gst_harness_push (rig->harness, picture_wrap (small)),
      GST_FLOW_NOT_NEGOTIATED);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR,
      "crop-left=40*leaves nothing of a 32x48 frame");
}
GST_END_TEST;

/* Makes @property go from @first to @last in one second. */
static void
control (Rig *rig, const gchar *property, gdouble first, gdouble last)
{
  GstControlSource *source = gst_interpolation_control_source_new ();
  GstObject *element = GST_OBJECT (rig->element);

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, first);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (source), GST_SECOND, last);
  fail_unless (gst_object_add_control_binding (element,
      gst_direct_control_binding_new_absolute (element, property, source)));
  gst_object_unref (source);
}

GST_START_TEST (a_controller_drives_the_crop_and_the_values)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 8, NULL);
  gint count = 0;

  control (rig, "crop-left", 0, 40);
  control (rig, "crop-right", 40, 0);
  control (rig, "gain", 1, -1);
  control (rig, "offset", 0, 1);
  control (rig, "weights", 0, 0.8);
  rig_negotiate (rig, in->caps, "GRAY8");
  for (gint i = 0; i <= 4; i++) {
    GstBuffer *buffer = picture_wrap (in);
    gint left, weights;
    gdouble gain;

    GST_BUFFER_PTS (buffer) = i * GST_SECOND / 4;
    rig_check_buffer (rig, in, buffer);
    g_object_get (rig->element, "crop-left", &left, "gain", &gain, "weights",
        &weights, NULL);
    fail_unless (
        left == 10 * i && gain == 1 - i / 2.0 && (weights > 0) == (i > 0));
    if (i == 0)
      watch_negotiation (rig, &count);
  }
  fail_unless_equals_int (count, 0);
}
GST_END_TEST;

/* While an application sets the gain, GObject holds back the notifications of
 * every thread. */
GST_START_TEST (a_controlled_crop_waits_for_no_other_property)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 8, NULL);
  GstBuffer *buffer = picture_wrap (in);

  control (rig, "crop-left", 0, 40);
  rig_check (rig, in, "GRAY8");
  g_object_freeze_notify (G_OBJECT (rig->element));
  g_object_set (rig->element, "gain", 0.5, NULL);
  GST_BUFFER_PTS (buffer) = GST_SECOND / 2;
  rig_check_buffer (rig, in, buffer);
  rig_expect_caps (rig->element, "src", RAW "width=80");
  g_object_thaw_notify (G_OBJECT (rig->element));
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
  g_autoptr (GstEvent) event = NULL;
  GstVideoRegionOfInterestMeta *region;
  gdouble x, y;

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

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_navigation (
          gst_structure_new ("application/x-gst-navigation", "event",
              G_TYPE_STRING, "mouse-move", "pointer_x", G_TYPE_DOUBLE, 10.0,
              "pointer_y", G_TYPE_DOUBLE, 4.0, NULL)));
  do {
    gst_clear_event (&event);
    event = gst_harness_pull_upstream_event (rig->harness);
  } while (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION);
  fail_unless (gst_navigation_event_parse_mouse_move_event (event, &x, &y));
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

static void
change_geometry_and_caps (
    GstElement *sink, GstBuffer *buffer, GstPad *pad, const gchar **change)
{
  GstBin *pipeline = GST_BIN (GST_OBJECT_PARENT (sink));
  g_autoptr (GstElement) element = gst_bin_get_by_name (pipeline, "gray");
  g_autoptr (GstElement) filter = gst_bin_get_by_name (pipeline, "size");

  if (GST_BUFFER_OFFSET (buffer) == 1) {
    gst_util_set_object_arg (G_OBJECT (element), change[0], change[1]);
    gst_util_set_object_arg (G_OBJECT (filter), "caps", change[2]);
  }
}

GST_START_TEST (a_geometry_and_its_caps_may_change_together)
{
  static const gchar *changes[][3] = {
    { "resize", "area", RAW "width=32, height=24" },
    { "crop-left", "10", RAW "width=54" },
  };
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=4 ! video/x-raw,width=64,height=48 ! "
      "cudagrayscale name=gray ! capsfilter name=size ! "
      "fakesink name=sink signal-handoffs=true");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  g_signal_connect (
      sink, "handoff", G_CALLBACK (change_geometry_and_caps), changes[__i__]);
  rig_pipeline_run (pipeline);
  rig_expect_caps (pipeline, "src", changes[__i__][2]);
  rig_pipeline_free (pipeline);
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

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, sizes_and_aspect_ratios_are_negotiated);
  tcase_add_loop_test (
      tcase, a_source_is_asked_for_the_size_that_the_crop_needs, 0, 2);
  tcase_add_loop_test (tcase, what_cannot_be_made_does_not_negotiate, 0, 7);
  tcase_add_loop_test (tcase, a_tracker_renegotiates_nothing, 0, 2);
  tcase_add_test (tcase, a_crop_is_never_seen_half_moved);
  tcase_add_test (tcase, a_crop_does_not_wait_for_its_notify_handlers);
  tcase_add_test (tcase, smaller_caps_that_the_crop_empties_are_an_error);
  tcase_add_loop_test (
      tcase, a_new_size_is_negotiated_or_refused_while_playing, 0, 2);
  tcase_add_loop_test (tcase, a_refusal_does_not_undo_a_later_value, 0, 2);
  tcase_add_test (tcase, a_controller_drives_the_crop_and_the_values);
  tcase_add_test (tcase, a_controlled_crop_waits_for_no_other_property);
  tcase_add_test (tcase, positions_move_with_the_picture);
  tcase_add_test (tcase, a_foreign_meta_is_not_passed_on_unmoved);
  tcase_add_loop_test (
      tcase, a_geometry_and_its_caps_may_change_together, 0, 2);
  tcase_add_loop_test (tcase, an_odd_crop_swaps_the_field_order, 0, 2);
}

RIG_MAIN ("geometry", FALSE)
