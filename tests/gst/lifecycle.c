/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* States, seeks, changes of caps and properties, and other threads. */

#include "tests/support/rig.h"

#include <gst/app/gstappsink.h>

#define SMALL "video/x-raw,format=RGB,width=320,height=240"

static void
go_to (GstElement *element, GstState state)
{
  fail_if (gst_element_set_state (element, state) == GST_STATE_CHANGE_FAILURE);
  fail_unless_equals_int (
      gst_element_get_state (element, NULL, NULL, 60 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
}

static void
expect_red (GstSample *sample)
{
  g_autoptr (Picture) out = NULL;

  fail_unless (sample != NULL);
  out = picture_new_from_buffer (
      gst_sample_get_caps (sample), gst_sample_get_buffer (sample), 0);
  fail_unless_equals_int (out->data[0], 76);
  fail_unless_equals_int (out->data[out->size - 1], 76);
  gst_sample_unref (sample);
}

/* The walks of GStreamer's generic state tests: up and down, up with a step
 * back at each state, and down likewise. */
GST_START_TEST (any_walk_through_the_states_works)
{
  static const gchar *const walks[] = { "2343212343432", "2123234343",
    "4343232121" };
  g_autoptr (RigElement) element = rig_element_new ("");

  for (const gchar *step = walks[__i__]; *step; step++)
    go_to (element, *step - '0');
  go_to (element, GST_STATE_NULL);
  rig_expect_silence (GST_ELEMENT_BUS (element));
  ASSERT_OBJECT_REFCOUNT (element, "element", 1);
}
GST_END_TEST;

GST_START_TEST (seeks_eos_and_restarts)
{
  GstElement *pipeline =
      rig_pipeline_new ("videotestsrc pattern=red ! " SMALL
                        " ! cudagrayscale ! appsink name=sink sync=false");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  for (guint64 round = 0; round < 12; round++) {
    GstSample *sample;
    gint frames = 0;

    go_to (pipeline, GST_STATE_PAUSED);
    fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, (gint64) (round * GST_SECOND),
        GST_SEEK_TYPE_SET, (gint64) (round * GST_SECOND + 90 * GST_MSECOND)));
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (; (sample = gst_app_sink_pull_sample (GST_APP_SINK (sink)));
         frames++) {
      fail_unless (GST_BUFFER_PTS (gst_sample_get_buffer (sample)) >=
          round * GST_SECOND);
      expect_red (sample);
    }
    fail_unless_equals_int (frames, 3);
    rig_expect_silence (GST_ELEMENT_BUS (pipeline));
    go_to (pipeline, GST_STATE_NULL + round % 3);
  }
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (states_and_flushes_in_mid_frame)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc pattern=red ! "
      "video/x-raw,format=BGRx,width=1280,height=720 ! queue ! "
      "cudagrayscale n-threads=3 ! appsink name=sink sync=false drop=true "
      "max-buffers=2");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  for (gulong round = 0; round < 30; round++) {
    go_to (pipeline, GST_STATE_PLAYING);
    expect_red (gst_app_sink_pull_sample (GST_APP_SINK (sink)));
    g_usleep (round * 97);
    rig_expect_silence (GST_ELEMENT_BUS (pipeline));
    if (round % 4 == 3)
      gst_element_seek_simple (
          pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0);
    else
      gst_element_set_state (pipeline, GST_STATE_NULL + round % 4);
  }
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_buffer_outlives_the_pipeline)
{
  GstElement *pipeline =
      rig_pipeline_new ("videotestsrc pattern=red ! " SMALL
                        " ! cudagrayscale ! appsink name=sink");
  GstElement *sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstSample *sample;

  go_to (pipeline, GST_STATE_PAUSED);
  sample = gst_app_sink_pull_preroll (GST_APP_SINK (sink));
  gst_object_unref (sink);
  rig_pipeline_free (pipeline);
  expect_red (sample);
}
GST_END_TEST;

GST_START_TEST (caps_change_at_any_frame)
{
  static const gint sizes[][2] = { { 640, 360 }, { 1280, 720 }, { 641, 361 },
    { 3840, 2160 }, { 640, 360 } };
  static const gchar *const inputs[] = { "RGB", "BGR", "NV12", "rggb",
    "GRAY8" };
  static const gchar *const outputs[] = { "GRAY8", "I420", "GRAY_F32LE" };
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; i < 1000; i++) {
    const gboolean large = i < G_N_ELEMENTS (sizes);
    g_autoptr (Picture) in = picture_new (inputs[large ? 0 : i % 5],
        large ? sizes[i][0] : 2 + (gint) i / 2 % 97,
        large ? sizes[i][1] : 2 + (gint) i / 2 % 7, NULL);

    picture_randomise (in, i);
    rig_check (rig, in, outputs[i / 5 % 3]);
  }
}
GST_END_TEST;

static gint stopping;

static gpointer
meddle (gpointer data)
{
  Rig *rig = data;

  for (guint i = 0; !g_atomic_int_get (&stopping); i++) {
    gst_caps_unref (gst_pad_peer_query_caps (rig->harness->srcpad, NULL));

    rig_set (rig, "custom-weights", i % 2 ? "<1,0,0>" : "<0,0,1>");
    g_object_set (
        rig->element, "n-threads", 1 + i % 4, "input-bits", 8 + i % 9, NULL);
    rig_stat (rig->element, "frames");
  }
  return NULL;
}

GST_START_TEST (properties_change_between_frames_only)
{
  g_autoptr (Rig) rig = rig_new ("weights=custom custom-weights=\"<1,0,0>\"");
  g_autoptr (Picture) in = picture_new ("RGB", 256, 64, NULL);
  gint seen[2] = { 0 };
  GThread *thread;

  picture_fill (in, 0, (guint8[]){ 10, 20, 30 }, 3);
  rig_negotiate (rig, in->caps, "GRAY8");
  thread = g_thread_new ("meddle", meddle, rig);
  while (seen[0] < 200 || seen[1] < 200) {
    g_autoptr (Picture) out = NULL;

    gst_harness_push (rig->harness, picture_wrap (in));
    out = rig_pull (rig);
    fail_unless (out->data[0] == 10 || out->data[0] == 30);
    fail_unless (memcmp (out->data, out->data + 1, out->size - 1) == 0);
    seen[out->data[0] == 30]++;
  }
  g_atomic_int_set (&stopping, TRUE);
  g_thread_join (thread);
}
GST_END_TEST;

static gpointer
convert_from_pool (gpointer data)
{
  Rig *rig = data;
  g_autoptr (Picture) in = picture_new ("RGB", 1280, 800, NULL);
  g_autoptr (GstBufferPool) pool = NULL;
  const Recipe recipe = { .row_step = 97 };
  gchar *fault = NULL;

  rig_negotiate (rig, in->caps, "GRAY8");
  pool = rig_proposed_pool (rig);
  for (guint i = 0; !fault && i < 10; i++) {
    g_autoptr (Picture) out = NULL;

    picture_randomise (in, (guintptr) rig + i);
    gst_harness_push (rig->harness,
        i % 3 ? rig_fill_from_pool (pool, in) : picture_wrap (in));
    out = rig_pull (rig);
    fault = reference_compare (in, out, &recipe);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  return fault;
}

GST_START_TEST (many_elements_convert_at_once)
{
  Rig *rigs[12];
  GThread *threads[G_N_ELEMENTS (rigs)];

  for (gsize i = 0; i < G_N_ELEMENTS (rigs); i++)
    rigs[i] = rig_new ("");
  for (gsize i = 0; i < G_N_ELEMENTS (rigs); i++)
    threads[i] = g_thread_new ("stream", convert_from_pool, rigs[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (rigs); i++) {
    fail_unless_equals_string (g_thread_join (threads[i]), NULL);
    rig_free (rigs[i]);
  }
}
GST_END_TEST;

GST_START_TEST (a_small_frame_starts_no_threads)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 160, 120, NULL);
  gint64 before;

  rig_check (rig, in, "GRAY8");
  before = rig_count_entries ("/proc/self/task");
  rig_set (rig, "n-threads", "64");
  rig_check (rig, in, "GRAY8");
  fail_unless (rig_count_entries ("/proc/self/task") <= before);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, any_walk_through_the_states_works, 0, 3);
  tcase_add_test (tcase, seeks_eos_and_restarts);
  tcase_add_test (tcase, states_and_flushes_in_mid_frame);
  tcase_add_test (tcase, a_buffer_outlives_the_pipeline);
  tcase_add_test (tcase, caps_change_at_any_frame);
  tcase_add_test (tcase, properties_change_between_frames_only);
  tcase_add_test (tcase, many_elements_convert_at_once);
  tcase_add_test (tcase, a_small_frame_starts_no_threads);
}

RIG_MAIN ("lifecycle", FALSE)
