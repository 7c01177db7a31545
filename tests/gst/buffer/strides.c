/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Buffers that do not say how their frame lies in them, or that hold none. */

#include "tests/support/rig.h"

GST_START_TEST (bayer_stride_comes_from_the_size)
{
  static const gint strides[] = { 37, 38, 40, 48, 64 };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (strides); i++) {
    const gint padding = strides[i] - 37;
    g_autoptr (Picture) in = picture_new ("gbrg", 37, 9, NULL);
    GstBuffer *buffer;

    picture_lay_out (in, 0, padding, FALSE);
    picture_randomise (in, padding);
    buffer = rig_new_zeroed (in->size + padding);
    gst_buffer_fill (buffer, 0, in->data, in->size);
    rig_negotiate (rig, in->caps, "GRAY8");
    rig_check_buffer (rig, in, gst_buffer_copy (buffer));

    /* As v4l2src sends it. */
    picture_add_meta (in, buffer);
    gst_buffer_get_video_meta (buffer)->stride[0] = 0;
    rig_check_buffer (rig, in, buffer);
  }
}
GST_END_TEST;

GST_START_TEST (several_frames_in_a_buffer_are_an_error)
{
  static const gchar *const formats[] = { "GRAY8", "NV12", "RGB_F32LE" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new_random (formats[__i__], 16, 4, NULL);

  rig_negotiate (rig, in->caps, "GRAY8");
  rig_check_buffer (rig, in,
      gst_buffer_append (picture_wrap (in), rig_new_zeroed (in->size - 1)));
  rig_expect_refused (rig, rig_new_zeroed (2 * in->size), "*several 16x4*");
  in->needs_meta = in->info != NULL;
  if (in->needs_meta) {
    rig_check_buffer (rig, in,
        gst_buffer_append (picture_wrap (in), rig_new_zeroed (in->size)));
  }
}
GST_END_TEST;

GST_START_TEST (blocksize_is_advised_only_for_a_stream_of_bytes)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 640, 480, NULL);

  rig_negotiate (rig, in->caps, "GRAY8");
  rig_expect_refused (
      rig, rig_new_zeroed (4096), "*found 4096. Check that the caps*");
  rig_stream_bytes (rig);
  rig_expect_refused (rig, rig_new_zeroed (4096), "*blocksize=921600*");
}
GST_END_TEST;

/* A picture in rows of @stride, with @spare bytes after the last and no meta.
 */
static GstBuffer *
new_unlabelled (Picture *in, gint stride, gsize spare)
{
  const gint padding = stride - in->row_bytes[0];

  picture_lay_out (in, 0, padding, FALSE);
  picture_randomise (in, 1);
  in->needs_meta = FALSE;
  return gst_buffer_append (
      picture_wrap (in), rig_new_zeroed (padding + spare));
}

GST_START_TEST (a_stride_is_taken_only_if_there_is_one_reading)
{
  static const struct {
    const gchar *format;
    gint width, height, stride, spare;
    const gchar *readings;
  } cases[] = {
    /* The rows are exactly the size. */
    { "rggb", 2, 4, 4, 0, NULL },
    { "rggb12le", 1000, 8, 2048, 0, NULL },
    { "GRAY12p", 133, 5, 204, 0, NULL },
    { "grbg10m", 1000, 8, 1280, 0, NULL },
    /* Only one stride fits. */
    { "rggb", 1280, 1024, 1280, 1024, NULL },
    /* Only one makes whole rows. The first is as Linux's IPU6 driver has it. */
    { "grbg10le", 1928, 1088, 3904, 3904, NULL },
    { "bggr", 1000, 1080, 1024, 8 * 1024, NULL },
    /* Only one makes whole pages. */
    { "rggb", 1000, 750, 1008, 1760, NULL },
    { "rggb", 1280, 1024, 1280, 4096, "1280 or 1284" },
    { "rggb", 1280, 1024, 1284, 0, "1280 or 1284" },
    { "rggb", 640, 480, 640, 640 * 480, "640, 768, 1024 or 1280" },
    { "rggb", 100, 8, 256, 0, "100, 104, 112, 128 or 256" },
    { "rggb", 1000, 750, 1008, 5, "1000 or 1008" },
    { "rggb", 100, 9, 104, 4096 - 9 * 104, "100, 104, 112 or 128" },
    { "GRAY12p", 640, 480, 960, 4 * 480, "960 or 964" },
  };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new (
      cases[__i__].format, cases[__i__].width, cases[__i__].height, NULL);
  g_autoptr (GstBuffer) buffer =
      new_unlabelled (in, cases[__i__].stride, cases[__i__].spare);

  rig_negotiate (rig, in->caps, "GRAY8");
  if (cases[__i__].readings) {
    g_autofree gchar *message = g_strdup_printf (
        "*in rows of %s bytes. Set input-stride*", cases[__i__].readings);

    rig_expect_refused (rig, gst_buffer_ref (buffer), message);
    g_object_set (rig->element, "input-stride", cases[__i__].stride, NULL);
  }
  if (gst_buffer_get_size (buffer) >= 2UL * cases[__i__].stride * in->height)
    rig_expect_refused (rig, gst_buffer_ref (buffer), "*room for several*");
  else
    rig_check_buffer (rig, in, gst_buffer_ref (buffer));
}
GST_END_TEST;

GST_START_TEST (input_stride_hides_no_second_frame)
{
  g_autoptr (Rig) rig = rig_new ("input-stride=32");
  g_autoptr (Picture) in = picture_new (__i__ ? "rggb" : "GRAY8", 20, 8, NULL);

  rig_negotiate (rig, in->caps, "GRAY8");
  rig_stream_bytes (rig);
  rig_check_buffer (rig, in, new_unlabelled (in, 32, 255));
  rig_expect_refused (
      rig, new_unlabelled (in, 32, 256), "*several 20x8 * frames of 256.*");
}
GST_END_TEST;

GST_START_TEST (input_stride_yields_to_metas_and_planar_formats)
{
  g_autoptr (Rig) rig = rig_new ("input-stride=128");
  g_autoptr (Picture) gray = picture_new ("GRAY8", 20, 8, NULL);
  g_autoptr (Picture) planar = picture_new ("I420", 20, 8, NULL);

  rig_negotiate (rig, gray->caps, "GRAY8");
  rig_check_buffer (rig, gray, new_unlabelled (gray, 128, 0));
  picture_lay_out (gray, 0, 7, FALSE);
  picture_randomise (gray, 2);
  rig_check (rig, gray, "GRAY8");
  picture_randomise (planar, 3);
  rig_check (rig, planar, "GRAY8");
}
GST_END_TEST;

GST_START_TEST (a_bad_input_stride_stops_a_start_but_not_a_stream)
{
  g_autoptr (Rig) rig = rig_new ("input-stride=59");
  g_autoptr (Picture) in = picture_new ("RGB", 20, 8, NULL);
  g_autoptr (GstBuffer) buffer = new_unlabelled (in, 64, 0);
  guint stride;

  rig_negotiate (rig, in->caps, "GRAY8");
  rig_expect_refused (
      rig, gst_buffer_ref (buffer), "*59*input-stride*takes 60");
  rig_set (rig, "input-stride", "64");
  rig_check_buffer (rig, in, gst_buffer_ref (buffer));

  rig_set (rig, "input-stride", __i__ ? "59" : "640");
  for (gint i = 0; i < 2; i++)
    rig_check_buffer (rig, in, gst_buffer_ref (buffer));
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      "*input-stride*Keeping the last value");
  g_object_get (rig->element, "input-stride", &stride, NULL);
  fail_unless_equals_int (stride, __i__ ? 59 : 640);
}
GST_END_TEST;

GST_START_TEST (flagged_buffers_without_a_frame_become_gaps)
{
  const gboolean corrupted = __i__ & 1;
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in =
      picture_new (__i__ & 2 ? "rggb" : "YUY2", 20, 8, NULL);

  picture_randomise (in, 1);
  if (__i__ & 4)
    in->needs_meta = TRUE;
  rig_check (rig, in, "GRAY8");
  for (GstClockTime i = 1; i < 3; i++) {
    GstBuffer *buffer = corrupted ? rig_new_zeroed (80) : gst_buffer_new ();
    g_autoptr (GstEvent) gap = NULL;
    GstClockTime time, duration;

    if (in->needs_meta && corrupted)
      picture_add_meta (in, buffer);
    GST_BUFFER_PTS (buffer) = i * GST_SECOND;
    GST_BUFFER_DURATION (buffer) = 7;
    GST_BUFFER_FLAG_SET (
        buffer, corrupted ? GST_BUFFER_FLAG_CORRUPTED : GST_BUFFER_FLAG_GAP);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
    gap = gst_harness_try_pull_event (rig->harness);
    fail_unless (gap && GST_EVENT_TYPE (gap) == GST_EVENT_GAP);
    gst_event_parse_gap (gap, &time, &duration);
    fail_unless (time == i * GST_SECOND && duration == 7);
    rig_check_buffer (rig, in, picture_wrap (in));
  }
  if (corrupted)
    rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_STREAM_ERROR, "*corrupted");
}
GST_END_TEST;

/* It is still larger than a frame of tight rows. */
GST_START_TEST (a_corrupted_buffer_of_padded_bayer_rows_is_skipped)
{
  const gsize stride = 32;
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("rggb", 20, 8, NULL);
  GstBuffer *part = rig_new_zeroed (7 * stride);

  rig_negotiate (rig, in->caps, "GRAY8");
  gst_harness_push (rig->harness, rig_new_zeroed (8 * stride));
  GST_BUFFER_FLAG_SET (part, GST_BUFFER_FLAG_CORRUPTED);
  fail_unless_equals_int (gst_harness_push (rig->harness, part), GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 1);
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_STREAM_ERROR, "*corrupted");
}
GST_END_TEST;

GST_START_TEST (a_corrupted_buffer_undoes_no_new_stride)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 20, 8, NULL);
  GstBuffer *part = rig_new_zeroed (in->size);

  rig_check (rig, in, "GRAY8");
  rig_set (rig, "input-stride", "128");
  GST_BUFFER_FLAG_SET (part, GST_BUFFER_FLAG_CORRUPTED);
  fail_unless_equals_int (gst_harness_push (rig->harness, part), GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_STREAM_ERROR, "*corrupted");
  rig_check_buffer (rig, in, new_unlabelled (in, 128, 0));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, bayer_stride_comes_from_the_size);
  tcase_add_loop_test (tcase, several_frames_in_a_buffer_are_an_error, 0, 3);
  tcase_add_test (tcase, blocksize_is_advised_only_for_a_stream_of_bytes);
  tcase_add_loop_test (
      tcase, a_stride_is_taken_only_if_there_is_one_reading, 0, 15);
  tcase_add_loop_test (tcase, input_stride_hides_no_second_frame, 0, 2);
  tcase_add_test (tcase, input_stride_yields_to_metas_and_planar_formats);
  tcase_add_loop_test (
      tcase, a_bad_input_stride_stops_a_start_but_not_a_stream, 0, 2);
  tcase_add_loop_test (
      tcase, flagged_buffers_without_a_frame_become_gaps, 0, 8);
  tcase_add_test (tcase, a_corrupted_buffer_of_padded_bayer_rows_is_skipped);
  tcase_add_test (tcase, a_corrupted_buffer_undoes_no_new_stride);
}

RIG_MAIN ("strides", FALSE)
