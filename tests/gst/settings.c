/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the properties take and refuse, and what they report. */

#include "tests/support/rig.h"

GST_START_TEST (custom_weights_are_rounded)
{
  g_autoptr (Rig) rig = rig_new ("custom-weights=\"<0.33333,-1,3>\"");
  g_auto (GValue) array = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (rig->element), "custom-weights", &array);
  fail_unless (
      g_value_get_double (gst_value_array_get_value (&array, 0)) == 0.3333);
}
GST_END_TEST;

/* Language bindings pass numbers in whatever type they were written. */
GST_START_TEST (custom_weights_take_any_type_of_number)
{
  g_autoptr (Rig) rig = rig_new ("weights=custom");
  g_autoptr (Picture) in = picture_new ("RGB", 8, 2, NULL);
  g_autoptr (GstStructure) numbers =
      gst_structure_from_string ("s, w=<(int)1, (gint64)-1, (float)0.5>", NULL);
  g_autoptr (Picture) out = NULL;

  g_object_set_property (G_OBJECT (rig->element), "custom-weights",
      gst_structure_get_value (numbers, "w"));
  picture_fill (in, 0, (guint8[]){ 200, 30, 10 }, 3);
  out = rig_convert (rig, in, "GRAY8");
  fail_unless_equals_int (out->data[0], 175);
}
GST_END_TEST;

GST_START_TEST (a_bad_value_stops_a_start_but_not_a_stream)
{
  static const gchar *const cases[][4] = {
    { "custom-weights", "<1,2>", "<1,0,0>", "custom-weights needs three*" },
    { "custom-weights", "<1,3.1,0>", "<1,0,0>", "custom-weights*-3 to 3*" },
    { "custom-weights", "<1,red,0>", "<1,0,0>", "custom-weights needs three*" },
    { "input-bits", "7", "8", "input-bits*8 to 16, not 7*" },
  };
  const gchar *const *names = cases[__i__];
  GstElement *element = rig_element_new ("weights=custom");
  g_autoptr (Picture) in = picture_new ("ARGB64", 8, 2, NULL);
  g_autoptr (Picture) before = NULL;
  g_autoptr (Rig) rig = NULL;
  g_auto (GValue) kept = G_VALUE_INIT;
  g_auto (GValue) bad = G_VALUE_INIT;

  gst_util_set_object_arg (G_OBJECT (element), names[0], names[1]);
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  rig_expect (GST_ELEMENT_BUS (element), GST_MESSAGE_ERROR, GST_LIBRARY_ERROR,
      names[3]);
  gst_element_set_state (element, GST_STATE_NULL);

  gst_util_set_object_arg (G_OBJECT (element), names[0], names[2]);
  rig = rig_new_for (element);
  picture_randomise (in, 1);
  before = rig_convert (rig, in, "GRAY8");
  rig_set (rig, names[0], names[1]);
  g_object_get_property (G_OBJECT (element), names[0], &kept);
  fail_unless (gst_value_deserialize (
      g_value_init (&bad, G_VALUE_TYPE (&kept)), names[1]));
  fail_unless (gst_value_compare (&kept, &bad) == GST_VALUE_EQUAL);
  for (gint i = 0; i < 2; i++) {
    g_autoptr (Picture) after = rig_convert (rig, in, "GRAY8");

    fail_unless (picture_equal (before, after));
  }
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, names[3]);
}
GST_END_TEST;

GST_START_TEST (stats_name_the_back_end)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 8, 2, NULL);
  g_autoptr (GstStructure) stats = NULL;

  rig_check (rig, in, "GRAY8");
  g_object_get (rig->element, "stats", &stats, NULL);
  fail_unless (
      gst_structure_has_name (stats, "application/x-cudagrayscale-stats"));
  fail_unless_equals_string (
      gst_structure_get_string (stats, "backend"), rig_backend ());
  fail_unless_equals_uint64 (rig_stat (rig->element, "frames"), 1);
}
GST_END_TEST;

/* Some code runs only to describe a decision to the log. */
GST_START_TEST (logging_changes_no_result)
{
  g_autoptr (Picture) in = picture_new_random ("RGB", 16, 2, NULL);
  g_autoptr (GstCaps) audio = gst_caps_from_string ("audio/x-raw");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (Rig) rig = NULL;

  gst_debug_set_threshold_for_name ("cudagrayscale", GST_LEVEL_LOG);
  rig = rig_new ("");
  rig_check (rig, in, "GRAY8");
  rig_set (rig, "weights", "bt709");
  rig_check_buffer (rig, in, picture_wrap (in));
  fail_if (gst_pad_peer_query_accept_caps (rig->harness->srcpad, audio));

  pipeline = gst_object_ref_sink (
      gst_parse_launch ("videotestsrc ! video/x-raw,width=64 ! cudagrayscale "
                        "backend=cpu video-direction=identity "
                        "crop-left=5 ! video/x-raw,width=128 ! fakesink",
          &error));
  fail_unless (pipeline &&
      g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK));
  gst_debug_unset_threshold_for_name ("cudagrayscale");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, custom_weights_are_rounded);
  tcase_add_test (tcase, custom_weights_take_any_type_of_number);
  tcase_add_loop_test (tcase, a_bad_value_stops_a_start_but_not_a_stream, 0, 4);
  tcase_add_test (tcase, stats_name_the_back_end);
  tcase_add_test (tcase, logging_changes_no_result);
}

RIG_MAIN ("settings", FALSE)
