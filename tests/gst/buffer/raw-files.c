/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Raw files and pipes, whose buffers end anywhere in a frame. */

#include "tests/support/rig.h"

#include <gst/app/gstappsink.h>
#include <unistd.h>

/* Frame @i of a file is the picture with the seed @i. */
typedef struct {
  Picture *picture;
  gsize frame_bytes;
  GByteArray *bytes;
  gchar *path;
  GstElement *pipeline;
} File;

static File *
file_new (Picture *picture, gsize frame_bytes, guint frames, gsize extra)
{
  File *file = g_new0 (File, 1);

  file->picture = picture;
  file->frame_bytes = frame_bytes ? frame_bytes : picture->size;
  file->bytes =
      g_byte_array_new_take (g_malloc0 (frames * file->frame_bytes + extra),
          frames * file->frame_bytes + extra);
  for (guint i = 0; i < frames; i++) {
    picture_randomise (picture, i);
    memcpy (file->bytes->data + i * file->frame_bytes, picture->data,
        picture->size);
  }
  close (g_file_open_tmp (NULL, &file->path, NULL));
  fail_unless (g_file_set_contents (
      file->path, (gchar *) file->bytes->data, file->bytes->len, NULL));
  return file;
}

static void
file_free (File *file)
{
  rig_expect_silence (GST_ELEMENT_BUS (file->pipeline));
  rig_pipeline_free (file->pipeline);
  unlink (file->path);
  picture_free (file->picture);
  g_byte_array_unref (file->bytes);
  g_free (file->path);
  g_free (file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (File, file_free)

static GstElement *
find (File *file, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (file->pipeline), name);

  if (element)
    gst_object_unref (element);
  return element;
}

/* Elements called "file", "again" and "last" read the file, and "caps"
 * describes it. */
static void
play (File *file, const gchar *source, const gchar *properties)
{
  static const gchar *const readers[] = { "file", "again", "last" };

  file->pipeline = rig_pipeline_new ("%s ! cudagrayscale %s ! queue ! appsink "
                                     "name=sink sync=false max-buffers=1",
      source, properties);
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++) {
    if (find (file, readers[i]))
      g_object_set (find (file, readers[i]), "location", file->path, NULL);
  }
  g_object_set (find (file, "caps"), "caps", file->picture->caps, NULL);
  gst_element_set_state (file->pipeline, GST_STATE_PLAYING);
}

static void
expect_frames (File *file, guint start, guint end)
{
  const Recipe recipe = { 0 };

  for (guint i = start; i < end; i++) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
        GST_APP_SINK (find (file, "sink")), 30 * GST_SECOND);
    g_autoptr (Picture) out = NULL;

    fail_unless (sample != NULL, "frame %u did not come", i);
    fail_if (
        i > start && GST_BUFFER_IS_DISCONT (gst_sample_get_buffer (sample)));
    out = picture_new_from_buffer (
        gst_sample_get_caps (sample), gst_sample_get_buffer (sample), 0);
    picture_randomise (file->picture, i);
    fail_unless_equals_string (
        reference_compare (file->picture, out, &recipe), NULL);
  }
}

static void
expect_end (File *file)
{
  GstAppSink *sink = GST_APP_SINK (find (file, "sink"));

  fail_unless (gst_app_sink_try_pull_sample (sink, 30 * GST_SECOND) == NULL);
  fail_unless (gst_app_sink_is_eos (sink));
}

static void
expect_message (File *file, GstMessageType type, const gchar *pattern)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (file->pipeline), 30 * GST_SECOND, RIG_COMPLAINTS);
  g_autoptr (GError) error = NULL;

  fail_unless (message != NULL, "no message came");
  fail_unless_equals_string (
      GST_MESSAGE_TYPE_NAME (message), gst_message_type_get_name (type));
  error = rig_complaint (message);
  fail_unless (
      g_pattern_match_simple (pattern, error->message), "%s", error->message);
}

GST_START_TEST (a_file_needs_no_blocksize)
{
  static const gchar *const formats[] = { "RGB", "GRAY8", "I420", "RGB_F32LE",
    "RGBP_F16LE", "rggb", "grbg12le", "GRAY12p", "v210", "NV12_4L4" };
  static const gchar *const sources[] = {
    "filesrc name=file ! capsfilter name=caps",
    "filesrc name=file blocksize=7 ! capsfilter name=caps ! clocksync",
    "filesrc name=file blocksize=1000000 ! queue ! capsfilter name=caps ! tee",
    "bin.( filesrc name=file ! identity ) ! capsfilter name=caps ! queue2",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (File) file =
        file_new (picture_new (formats[i], i ? 18 : 16, 16, NULL), 0, 96, 0);

    play (file, sources[__i__], "");
    expect_frames (file, 0, 96);
    expect_end (file);
  }
}
GST_END_TEST;

GST_START_TEST (frames_of_gray_pass_through)
{
  g_autoptr (File) file =
      file_new (picture_new ("GRAY8", 16, 16, NULL), 0, 4, 0);
  g_autoptr (GstSample) sample = NULL;

  play (file, "filesrc name=file ! capsfilter name=caps", "");
  sample = rig_pipeline_pull (file->pipeline, "sink");
  fail_unless (gst_sample_get_buffer (sample)->pool == NULL);
}
GST_END_TEST;

GST_START_TEST (a_filter_that_does_nothing_is_no_obstacle)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 96, 0);

  play (file, "filesrc name=file ! capsfilter name=caps ! videoconvert", "");
  expect_frames (file, 0, 96);
  expect_end (file);
}
GST_END_TEST;

GST_START_TEST (frames_are_timed_by_the_rate_in_the_caps)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 16, 16, NULL), 0, 3, 0);

  gst_caps_set_simple (
      file->picture->caps, "framerate", GST_TYPE_FRACTION, 25 * __i__, 1, NULL);
  play (file,
      "filesrc name=file ! c. filesrc name=again ! c. concat name=c ! "
      "capsfilter name=caps",
      "");
  for (guint64 i = 0; i < 6; i++) {
    g_autoptr (GstSample) sample = rig_pipeline_pull (file->pipeline, "sink");
    const GstSegment *segment = gst_sample_get_segment (sample);
    const GstBuffer *frame = gst_sample_get_buffer (sample);

    fail_unless_equals_int (
        segment->format, __i__ ? GST_FORMAT_TIME : GST_FORMAT_BYTES);
    if (__i__) {
      fail_unless_equals_uint64 (
          gst_segment_to_running_time (segment, GST_FORMAT_TIME, frame->pts),
          40 * GST_MSECOND * i);
      fail_unless_equals_uint64 (frame->duration, 40 * GST_MSECOND);
    }
  }
}
GST_END_TEST;

GST_START_TEST (a_pipe_gives_each_frame_as_soon_as_it_is_whole)
{
  g_autoptr (File) file = file_new (
      picture_new (__i__ ? "bggr" : "RGB_F32LE", 30, 20, NULL), 0, 9, 0);
  g_autofree gchar *source = NULL;
  gint ends[2];
  gsize at = 0;

  fail_unless (pipe (ends) == 0);
  source = g_strdup_printf ("fdsrc fd=%d ! capsfilter name=caps", ends[0]);
  play (file, source, "");
  for (guint i = 0; i < 9; i++) {
    const gsize end = MIN ((i + 1) * file->frame_bytes + i, file->bytes->len);

    fail_unless (write (ends[1], file->bytes->data + at, end - at) > 0);
    at = end;
    expect_frames (file, i, i + 1);
  }
  close (ends[1]);
  expect_end (file);
  gst_element_set_state (file->pipeline, GST_STATE_READY);
  close (ends[0]);
}
GST_END_TEST;

GST_START_TEST (input_stride_gives_the_size_of_a_frame)
{
  Picture *picture = picture_new (__i__ ? "rggb" : "RGB", 20, 8, NULL);
  g_autoptr (File) file = NULL;

  picture_lay_out (picture, 0, 100 - picture->row_bytes[0], FALSE);
  file = file_new (picture, 800, 12, 0);
  play (file, "filesrc name=file ! capsfilter name=caps", "input-stride=100");
  expect_frames (file, 0, 12);
  expect_end (file);
}
GST_END_TEST;

GST_START_TEST (a_stride_that_no_file_can_have_is_an_error)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 20, 8, NULL), 0, 2, 0);

  play (file, "filesrc name=file ! capsfilter name=caps",
      __i__ ? "input-stride=59" : "input-stride=1000000000");
  expect_message (file, GST_MESSAGE_ERROR,
      __i__ ? "*59*input-stride*60" : "*input-stride*4 GiB");
  expect_message (file, GST_MESSAGE_ERROR, "Internal data stream error*");
}
GST_END_TEST;

GST_START_TEST (bytes_that_are_left_after_frames_bring_a_warning)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 20, 767);

  play (file, "filesrc name=file ! capsfilter name=caps", "");
  expect_frames (file, 0, 20);
  expect_end (file);
  expect_message (file, GST_MESSAGE_WARNING, "767 bytes are left over*");
}
GST_END_TEST;

GST_START_TEST (a_file_with_no_whole_frame_is_an_error)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 0, 767);

  play (file, "filesrc name=file ! capsfilter name=caps", "");
  expect_message (file, GST_MESSAGE_ERROR, "767 bytes are left over*");
}
GST_END_TEST;

GST_START_TEST (a_file_with_no_whole_frame_does_not_end_those_around_it)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 16, 16, NULL), 0, 3, 0);

  play (file,
      "filesrc name=file ! c. filesrc name=again blocksize=5 num-buffers=1 ! "
      "c. "
      "filesrc name=last ! c. concat name=c ! capsfilter name=caps",
      "");
  expect_frames (file, 0, 3);
  expect_frames (file, 0, 3);
  expect_end (file);
  expect_message (file, GST_MESSAGE_WARNING, "5 bytes are left over*");
}
GST_END_TEST;

GST_START_TEST (a_file_does_not_run_into_the_next)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 16, 16, NULL), 0, 3, 5);

  play (file,
      "filesrc name=file ! c. filesrc name=again ! c. concat name=c ! "
      "capsfilter name=caps",
      "");
  for (gint i = 0; i < 2; i++) {
    expect_frames (file, 0, 3);
    /* Before 1.22, concat's last EOS looks like one that was asked for. */
    if (i == 0 || GST_CHECK_VERSION (1, 22, 0))
      expect_message (file, GST_MESSAGE_WARNING, "5 bytes are left over*");
  }
}
GST_END_TEST;

GST_START_TEST (an_end_that_was_asked_for_is_no_error)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 96, 0);

  play (file, "filesrc name=file ! capsfilter name=caps",
      "! identity eos-after=6");
  expect_frames (file, 0, 5);
  expect_end (file);
}
GST_END_TEST;

GST_START_TEST (an_application_may_end_a_pipe_in_mid_frame)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 16, 16, NULL), 0, 2, 9);
  g_autofree gchar *source = NULL;
  gint ends[2];

  fail_unless (pipe (ends) == 0);
  fail_unless (write (ends[1], file->bytes->data, file->bytes->len) > 0);
  source = g_strdup_printf ("fdsrc fd=%d ! capsfilter name=caps", ends[0]);
  play (file, source, "");
  expect_frames (file, 0, 2);
  if (__i__) {
    gst_element_send_event (file->pipeline, gst_event_new_eos ());
    expect_end (file);
  }
  close (ends[1]);
  if (!__i__)
    expect_message (file, GST_MESSAGE_WARNING, "9 bytes are left over*");
  gst_element_set_state (file->pipeline, GST_STATE_READY);
  close (ends[0]);
}
GST_END_TEST;

GST_START_TEST (a_seek_drops_the_bytes_before_it)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 400, 0);

  play (file, "filesrc name=file blocksize=1000 ! capsfilter name=caps", "");
  expect_frames (file, 0, 2);
  fail_unless (gst_element_seek_simple (file->pipeline, GST_FORMAT_BYTES,
      GST_SEEK_FLAG_FLUSH, (gint64) (390 * file->frame_bytes)));
  expect_frames (file, 390, 400);
  expect_end (file);
}
GST_END_TEST;

GST_START_TEST (a_seek_past_the_last_frame_brings_only_a_warning)
{
  g_autoptr (File) file =
      file_new (picture_new ("RGB", 16, 16, NULL), 0, 400, 7);

  play (file, "filesrc name=file blocksize=1000 ! capsfilter name=caps", "");
  expect_frames (file, 0, 2);
  fail_unless (gst_element_seek_simple (file->pipeline, GST_FORMAT_BYTES,
      GST_SEEK_FLAG_FLUSH, (gint64) (400 * file->frame_bytes)));
  expect_end (file);
  expect_message (file, GST_MESSAGE_WARNING, "7 bytes are left over*");
}
GST_END_TEST;

GST_START_TEST (downstream_is_not_offered_to_pull)
{
  g_autoptr (File) file = file_new (picture_new ("RGB", 16, 16, NULL), 0, 9, 0);

  play (file, "filesrc name=file ! capsfilter name=caps",
      "! rawvideoparse use-sink-caps=true");
  expect_frames (file, 0, 9);
  expect_end (file);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, a_file_needs_no_blocksize, 0, 4);
  tcase_add_loop_test (
      tcase, a_pipe_gives_each_frame_as_soon_as_it_is_whole, 0, 2);
  tcase_add_loop_test (tcase, input_stride_gives_the_size_of_a_frame, 0, 2);
  tcase_add_loop_test (tcase, a_stride_that_no_file_can_have_is_an_error, 0, 2);
  tcase_add_test (tcase, bytes_that_are_left_after_frames_bring_a_warning);
  tcase_add_test (tcase, a_file_with_no_whole_frame_is_an_error);
  tcase_add_test (
      tcase, a_file_with_no_whole_frame_does_not_end_those_around_it);
  tcase_add_test (tcase, a_file_does_not_run_into_the_next);
  tcase_add_test (tcase, an_end_that_was_asked_for_is_no_error);
  tcase_add_loop_test (tcase, an_application_may_end_a_pipe_in_mid_frame, 0, 2);
  tcase_add_test (tcase, frames_of_gray_pass_through);
  tcase_add_test (tcase, a_filter_that_does_nothing_is_no_obstacle);
  tcase_add_loop_test (tcase, frames_are_timed_by_the_rate_in_the_caps, 0, 2);
  tcase_add_test (tcase, a_seek_drops_the_bytes_before_it);
  tcase_add_test (tcase, a_seek_past_the_last_frame_brings_only_a_warning);
  tcase_add_test (tcase, downstream_is_not_offered_to_pull);
}

RIG_MAIN ("raw-files", FALSE)
