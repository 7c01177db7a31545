/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A crop or a resize that a call or a controller changes while playing. */

#include "tests/support/rig.h"

#include <gst/controller/controller.h>

#define RAW "video/x-raw, "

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

  rig_check_buffer (rig, in, picture_wrap (in));
}

GST_START_TEST (a_crop_does_not_wait_for_its_notify_handlers)
{
  g_autoptr (Rig) rig = rig_new ("crop-right=40");
  g_autoptr (Picture) in = picture_new_random ("RGB", 100, 8, NULL);

  rig_check (rig, in, "GRAY8");
  g_signal_connect_swapped (
      rig->element, "notify", G_CALLBACK (check_a_frame), rig);
  g_object_set (rig->element, "crop-left", 10, "crop-right", 30, NULL);
  fail_unless_equals_uint64 (rig_stat (rig->element, "frames"), 3);
}
GST_END_TEST;

/* Converts @in, which must give what the @in_force properties would. */
static void
expect_in_force (Rig *rig, const Picture *in, const gchar *in_force)
{
  g_autoptr (Rig) twin = rig_new (in_force);
  g_autoptr (Picture) out = NULL;

  gst_harness_push (rig->harness, picture_wrap (in));
  out = rig_pull (rig);
  rig_verify (twin, in, out);
}

GST_START_TEST (a_new_size_is_negotiated_or_refused_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("GRAY8", 64, 48, NULL);
  gint left;

  rig_check (rig, in, "GRAY8, width=[32,64]");
  rig_set (rig, "crop-left", "9");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect_caps (rig->element, "src", RAW "width=55");

  rig_set (rig, "crop-left", __i__ ? "64" : "33");
  for (gint i = 0; i < 2; i++)
    expect_in_force (rig, in, "crop-left=9");
  g_object_get (rig->element, "crop-left", &left, NULL);
  fail_unless_equals_int (left, __i__ ? 64 : 33);
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      __i__ ? "*leaves nothing*last value" : "*leaves 31x48*last value");
  rig_expect_caps (rig->element, "src", RAW "width=55");

  rig_set (rig, "crop-left", "0");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect_caps (rig->element, "src", RAW "width=64");
}
GST_END_TEST;

GST_START_TEST (a_bad_value_costs_no_other_its_own)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 640, 480, NULL);

  rig_check (rig, in, "GRAY8");
  rig_set (rig, "crop-top", "80");
  rig_set (rig, "resize", "area");
  rig_set (rig, "crop-left", "700");
  rig_set (rig, "input-bits", "3");
  rig_set (rig, "gain", "0.5");
  expect_in_force (rig, in, "crop-top=80 gain=0.5");
  rig_expect (
      rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "crop-left=700*");
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "input-bits*");
  rig_expect_caps (rig->element, "src", RAW "width=640, height=400");

  gst_harness_set_sink_caps_str (rig->harness, RAW "width=64, height=40");
  expect_in_force (rig, in, "crop-top=80 resize=area gain=0.5");
  rig_expect_caps (rig->element, "src", RAW "width=64, height=40");

  /* A second bad value has a warning of its own. */
  rig_set (rig, "crop-bottom", "400");
  expect_in_force (rig, in, "crop-top=80 resize=area gain=0.5");
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      "crop-left=0*crop-bottom=400*");
}
GST_END_TEST;

GST_START_TEST (a_refused_value_comes_into_force_once_it_fits)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 64, 8, NULL);
  g_autoptr (Picture) wider = picture_new_random ("RGB", 104, 8, NULL);

  rig_check (rig, in, "GRAY8, width=64");
  rig_set (rig, "crop-left", "40");
  expect_in_force (rig, in, "");
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "*24x8*");
  if (__i__)
    gst_harness_set_src_caps (rig->harness, gst_caps_ref (wider->caps));
  else
    gst_harness_set_sink_caps_str (rig->harness, RAW "format=GRAY8");
  expect_in_force (rig, __i__ ? wider : in, "crop-left=40");
  rig_expect_caps (
      rig->element, "src", __i__ ? RAW "width=64" : RAW "width=24");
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
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "*31x48*");
  expect_in_force (rig, in, __i__ ? "gain=0.5" : "crop-left=9");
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

GST_START_TEST (each_ramp_through_bad_crops_warns_once)
{
  const gint frames = 30000;
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random ("RGB", 64, 2, NULL);

  control (rig, "crop-left", 0, frames);
  rig_negotiate (rig, in->caps, "GRAY8");
  for (gint i = 0; i < frames + 100; i++) {
    GstBuffer *buffer = picture_wrap (in);

    GST_BUFFER_PTS (buffer) = i % frames * GST_SECOND / frames;
    gst_buffer_unref (gst_harness_push_and_pull (rig->harness, buffer));
  }
  for (gint i = 0; i < 2; i++)
    rig_expect (
        rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, "crop-left=64 *");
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

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, a_tracker_renegotiates_nothing, 0, 2);
  tcase_add_test (tcase, a_crop_is_never_seen_half_moved);
  tcase_add_test (tcase, a_crop_does_not_wait_for_its_notify_handlers);
  tcase_add_loop_test (
      tcase, a_new_size_is_negotiated_or_refused_while_playing, 0, 2);
  tcase_add_test (tcase, a_bad_value_costs_no_other_its_own);
  tcase_add_loop_test (
      tcase, a_refused_value_comes_into_force_once_it_fits, 0, 2);
  tcase_add_test (tcase, each_ramp_through_bad_crops_warns_once);
  tcase_add_loop_test (tcase, a_refusal_does_not_undo_a_later_value, 0, 2);
  tcase_add_test (tcase, smaller_caps_that_the_crop_empties_are_an_error);
  tcase_add_test (tcase, a_controller_drives_the_crop_and_the_values);
  tcase_add_test (tcase, a_controlled_crop_waits_for_no_other_property);
  tcase_add_loop_test (
      tcase, a_geometry_and_its_caps_may_change_together, 0, 2);
}

RIG_MAIN ("live-changes", FALSE)
