/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pipelines with GStreamer's own CUDA elements. The argument names the element
 * under test, so that each can be skipped where it is missing. */

#include "tests/support/gpu.h"
#include "tests/support/model.h"
#include "tests/support/rig.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsink.h>

#define SIZED(format) "video/x-raw,format=" format ",width=%d,height=%d"

/* Plays two pipelines side by side; both end in an appsink called "sink". */
static void
expect_same_frames (GstElement *tested, GstElement *plain, gint count)
{
  GstElement *pipelines[] = { tested, plain };

  for (gint n = 0; n < count; n++) {
    Picture *pictures[2];

    for (gint i = 0; i < 2; i++) {
      g_autoptr (GstElement) sink =
          gst_bin_get_by_name (GST_BIN (pipelines[i]), "sink");
      g_autoptr (GstSample) sample = NULL;

      if (n == 0) {
        g_object_set (sink, "sync", FALSE, "max-buffers", 8, NULL);
        gst_element_set_state (pipelines[i], GST_STATE_PLAYING);
      }
      sample = rig_pipeline_pull (pipelines[i], "sink");
      pictures[i] = picture_new_from_buffer (
          gst_sample_get_caps (sample), gst_sample_get_buffer (sample), 0);
    }
    fail_unless (
        picture_equal (pictures[0], pictures[1]), "frame %d differs", n);
    picture_free (pictures[0]);
    picture_free (pictures[1]);
  }
}

/* The element called "gray" must have counted no frame in @field of its stats.
 */
static void
expect_none_and_free (GstElement *tested, const gchar *field, GstElement *plain)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (tested), "gray");

  fail_unless_equals_uint64 (rig_stat (element, field), 0);
  rig_pipeline_free (tested);
  rig_pipeline_free (plain);
}

GST_START_TEST (uploaded_frames_equal_host_frames)
{
  static const gchar *const formats[] = { "RGB", "BGRx", "NV12", "P010_10LE",
    "Y444", "YUY2", "GBR" };
  static const gint sizes[][2] = { { 640, 480 }, { 641, 481 }, { 1366, 768 } };
  g_autofree gchar *source = g_strdup_printf (
      "videotestsrc num-buffers=3 horizontal-speed=3 ! " SIZED ("%s"),
      formats[__i__ / 3], sizes[__i__ % 3][0], sizes[__i__ % 3][1]);
  /* cudaupload leaves out the last chroma byte of YUY2 rows of odd width. */
  const gchar *weights = strstr (source, "YUY2,width=641") ? "auto" : "bt709";
  GstElement *tested = rig_pipeline_new (
      "%s ! cudaupload ! " RIG_CUDA_CAPS
      " ! cudagrayscale name=gray weights=%s ! appsink name=sink",
      source, weights);
  GstElement *plain = rig_pipeline_new (
      "%s ! cudagrayscale weights=%s ! appsink name=sink", source, weights);

  expect_same_frames (tested, plain, 3);
  expect_none_and_free (tested, "host-frames", plain);
}
GST_END_TEST;

GST_START_TEST (cudadownload_takes_our_yuv_and_we_its_cuda_memory)
{
  g_autofree gchar *source =
      g_strdup_printf ("videotestsrc num-buffers=3 ! " SIZED ("RGB"), 641, 480);
  GstElement *tested = rig_pipeline_new (
      "%s ! cudaupload ! " RIG_CUDA_CAPS
      " ! cudadownload ! video/x-raw ! cudagrayscale name=gray ! " RIG_CUDA_CAPS
      ",format=I420 ! cudadownload ! video/x-raw ! appsink name=sink",
      source);
  GstElement *plain = rig_pipeline_new (
      "%s ! cudagrayscale ! video/x-raw,format=I420 ! appsink name=sink",
      source);

  expect_same_frames (tested, plain, 3);
  expect_none_and_free (tested, "host-frames", plain);
}
GST_END_TEST;

#define VP8_SOURCE                              \
  "videotestsrc num-buffers=%d pattern=ball ! " \
  "video/x-raw,width=640,height=360 ! "         \
  "vp8enc deadline=1 cpu-used=-16 ! "

GST_START_TEST (decoded_frames_stay_on_the_gpu)
{
  GstElement *tested = rig_pipeline_new (
      VP8_SOURCE "nvvp8dec ! cudagrayscale name=gray ! appsink name=sink", 60);
  GstElement *plain = rig_pipeline_new (
      VP8_SOURCE "vp8dec ! cudagrayscale ! appsink name=sink", 60);

  expect_same_frames (tested, plain, 60);
  rig_expect_caps (tested, "sink", RIG_CUDA_CAPS);
  expect_none_and_free (tested, "host-frames", plain);
}
GST_END_TEST;

/* From 1.28 videocrop takes CUDA memory, and only labels it with a crop meta.
 */
GST_START_TEST (decoded_frames_are_cropped_where_they_are)
{
  const gchar *crop = "videocrop left=420 right=20 top=34 bottom=6";
  GstElement *tested = rig_pipeline_new (VP8_SOURCE
      "nvvp8dec ! %s ! cudagrayscale name=gray ! appsink name=sink",
      30, crop);
  GstElement *plain = rig_pipeline_new (
      VP8_SOURCE "vp8dec ! cudagrayscale ! %s ! appsink name=sink", 30, crop);

  expect_same_frames (tested, plain, 30);
  if (GST_CHECK_VERSION (1, 28, 0))
    rig_expect_caps (tested, "sink", RIG_CUDA_CAPS);
  expect_none_and_free (tested,
      GST_CHECK_VERSION (1, 28, 0) ? "host-frames" : "staged-frames", plain);
}
GST_END_TEST;

/* JPEG is full range, and nvjpegdec says so only if its input caps do. Those of
 * a file do not, so capssetter drops the encoder's. */
GST_START_TEST (jpeg_keeps_its_levels)
{
  static const guint8 levels[] = { 10, 30, 226 };
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=1 pattern=solid-color foreground-color=%u ! "
      "video/x-raw,format=RGB,width=640,height=480 ! cudagrayscale ! "
      "video/x-raw,format=I420 ! jpegenc quality=100 ! "
      "capssetter replace=true caps=image/jpeg,width=640,height=480 ! "
      "nvjpegdec ! cudagrayscale ! appsink name=sink",
      0xff000000 + 0x010101 * levels[__i__]);
  g_autoptr (GstSample) sample = NULL;
  guint8 found = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  sample = rig_pipeline_pull (pipeline, "sink");
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, &found, 1);
  fail_unless_equals_int (found, levels[__i__]);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

/* NV12 to Y444 keeps the luma and the neutral chroma. */
GST_START_TEST (cudaconvert_reads_no_corrupt_frame)
{
  static const gchar *const links[] = { "",
    "tee allow-not-linked=true name=t t. ! queue ! fakesink async=false t. ! "
    "queue !" };
  const gchar *tail =
      "cudaconvert ! " RIG_CUDA_CAPS
      ",format=Y444 ! queue ! cudadownload ! video/x-raw ! appsink name=sink";
  GstElement *tested = rig_pipeline_new (VP8_SOURCE
      "nvvp8dec ! cudagrayscale name=gray stream-ordered=%d ! " RIG_CUDA_CAPS
      ",format=NV12 ! %s %s",
      1000, __i__ / 2, links[__i__ % 2], tail);
  GstElement *plain = rig_pipeline_new (VP8_SOURCE
      "vp8dec ! cudagrayscale ! video/x-raw,format=NV12 ! cudaupload ! %s",
      1000, tail);

  expect_same_frames (tested, plain, 1000);
  rig_expect_caps (tested, "sink", RIG_CUDA_CAPS);
  expect_none_and_free (tested, "host-frames", plain);
}
GST_END_TEST;

static const gchar *subject;

/* Pulls up to @count frames, and returns how many came. */
static gint
pull_frames (GstElement *pipeline, gint count, GstClockTime patience)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstSample *sample;
  gint pulled = 0;

  for (; pulled < count &&
       (sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), patience));
       pulled++)
    gst_sample_unref (sample);
  return pulled;
}

enum {
  MODEL_ON_DEFAULT_STREAM,
  MODEL_ON_SIDE_STREAM,
  PIPELINE_IN_OWN_CONTEXT,
};

static const gchar *const outputs[] = { "", "! " RIG_CUDA_CAPS,
  "stream-ordered=true ! " RIG_CUDA_CAPS };

/* Only 1.22 has the stall that docs/gpu-memory.md describes. */
GST_START_TEST (a_model_does_not_stall_a_source)
{
  const gint model = __i__ < 3 ? MODEL_ON_DEFAULT_STREAM : __i__ - 2;
  const gboolean stalls = !CGS_HAVE_STREAMS && model == MODEL_ON_DEFAULT_STREAM;
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc ! video/x-raw,format=I420,width=640,height=360 ! %s "
      "! " RIG_CUDA_CAPS
      " ! cudagrayscale %s ! appsink name=sink sync=false max-buffers=1",
      g_str_equal (subject, "cudaupload")
          ? subject
          : "vp8enc deadline=1 cpu-used=-16 ! nvvp8dec",
      outputs[__i__ % 3]);
  Hold *hold;

  if (model == PIPELINE_IN_OWN_CONTEXT) {
    GstCudaContext *own = gst_cuda_context_new (0);
    g_autoptr (GstContext) context = gst_context_new_cuda_context (own);

    gst_element_set_context (pipeline, context);
    gst_object_unref (own);
  }
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  fail_unless_equals_int (pull_frames (pipeline, 10, 30 * GST_SECOND), 10);

  model_enter_context ();
  hold = hold_new (model == MODEL_ON_SIDE_STREAM ? NULL : CU_STREAM_LEGACY);
  fail_unless_equals_int (pull_frames (pipeline, 30,
                              stalls ? GST_SECOND / 4 : 30 * GST_SECOND) < 30,
      stalls);
  hold_release (hold);
  model_leave_context ();

  fail_unless_equals_int (pull_frames (pipeline, 10, 30 * GST_SECOND), 10);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

/* With GStreamer's own pool, cudaupload would free memory at each step. */
GST_START_TEST (an_upload_starts_changes_size_and_stops_beside_a_model)
{
  const gchar *source =
      "concat name=both videotestsrc num-buffers=3 ! video/x-raw,format=NV12,"
      "width=320,height=240 ! both. videotestsrc num-buffers=3 ! video/x-raw,"
      "format=RGB,width=641,height=481 ! both. both.";
  GstElement *tested = rig_pipeline_new ("%s ! cudaupload ! " RIG_CUDA_CAPS
                                         " ! cudagrayscale name=gray %s ! "
                                         "appsink name=sink",
      source, outputs[__i__]);
  GstElement *plain =
      rig_pipeline_new ("%s ! cudagrayscale ! appsink name=sink", source);
  Hold *hold;

  model_enter_context ();
  hold = hold_new (NULL);
  expect_same_frames (tested, plain, 6);
  expect_none_and_free (tested, "host-frames", plain);
  hold_release (hold);
  model_leave_context ();
}
GST_END_TEST;

/* Keeps the legacy stream and the GPU's memory busy until @stop is set. */
static gpointer
load_the_gpu (gpointer stop)
{
  const gsize size = 256 << 20;
  CUdeviceptr ballast;

  model_enter_context ();
  CALL (cuMemAlloc, &ballast, size);
  while (!g_atomic_int_get ((gint *) stop)) {
    CALL (cuMemsetD2D8Async, ballast, size, 1, size, 1, CU_STREAM_LEGACY);
    CALL (cuStreamSynchronize, CU_STREAM_LEGACY);
    /* Other tests share the GPU. */
    g_usleep (200);
  }
  CALL (cuMemFree, ballast);
  model_leave_context ();
  return NULL;
}

GST_START_TEST (jpeg_frames_are_right_under_load)
{
  const gchar *source =
      "videotestsrc num-buffers=200 pattern=ball ! video/x-raw,format=I420,"
      "width=640,height=360 ! jpegenc ! nvjpegdec";
  GstElement *tested = rig_pipeline_new (
      "%s ! cudagrayscale name=gray ! appsink name=sink", source);
  GstElement *plain = rig_pipeline_new (
      "%s ! video/x-raw ! cudagrayscale ! appsink name=sink", source);
  gint stop = FALSE;
  GThread *load = g_thread_new ("load", load_the_gpu, &stop);

  expect_same_frames (tested, plain, 200);
  g_atomic_int_set (&stop, TRUE);
  g_thread_join (load);
  expect_none_and_free (tested, "host-frames", plain);
}
GST_END_TEST;

static GstElement *
with_file (GstElement *pipeline, const gchar *path)
{
  g_autoptr (GstElement) file =
      gst_bin_get_by_name (GST_BIN (pipeline), "file");

  g_object_set (file, "location", path, NULL);
  return pipeline;
}

/* Returns the path of a video whose size changes after 40 frames. */
static gchar *
record_two_sizes (void)
{
  const gchar *ball = "videotestsrc pattern=ball num-buffers";
  GstElement *pipeline = rig_pipeline_new (
      "concat name=both ! vp8enc deadline=1 cpu-used=-16 ! webmmux ! "
      "filesink name=file %s=40 ! video/x-raw,width=480,height=270 ! both. "
      "%s=100 ! video/x-raw,width=640,height=360 ! both.",
      ball, ball);
  gchar *path;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  rig_pipeline_run (with_file (pipeline, path));
  rig_pipeline_free (pipeline);
  return path;
}

static void
seek_to_second_size (GstElement *pipeline)
{
  fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE,
      2 * GST_SECOND));
}

/* The size only grows. For one that fits its surfaces, NVDEC reconfigures them
 * while its last frames may be unfinished, on its own stream too. */
GST_START_TEST (frames_are_right_under_load_and_after_a_seek)
{
  static const gchar *const links[] = { "",
    "queue min-threshold-buffers=30 max-size-bytes=0 max-size-time=0 !",
    "tee name=t t. ! queue ! fakesink async=false t. ! queue !",
    "queue ! cudaconvert ! " RIG_CUDA_CAPS ",format=Y444 ! queue !" };
  const gchar *link = links[__i__ / 2];
  g_autofree gchar *path = record_two_sizes ();
  GstElement *tested = with_file (
      rig_pipeline_new ("filesrc name=file ! matroskademux ! nvvp8dec ! %s "
                        "cudagrayscale name=gray %s ! appsink name=sink",
          link, outputs[__i__ % 2 ? 2 : __i__ / 2 % 2]),
      path);
  GstElement *plain = with_file (
      rig_pipeline_new ("filesrc name=file ! matroskademux ! vp8dec ! "
                        "cudagrayscale ! appsink name=sink"),
      path);
  gint stop = FALSE;
  GThread *load = g_thread_new ("load", load_the_gpu, &stop);

  expect_same_frames (tested, plain, 60);
  seek_to_second_size (tested);
  seek_to_second_size (plain);
  expect_same_frames (tested, plain, 40);
  g_atomic_int_set (&stop, TRUE);
  g_thread_join (load);
  expect_none_and_free (tested, "host-frames", plain);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (downloaded_bgrx_holds_the_values_of_gray8)
{
  g_autofree gchar *source =
      g_strdup_printf ("videotestsrc num-buffers=3 ! " SIZED ("RGB"), 641, 481);
  /* The second element picks one of the three bytes. */
  GstElement *tested = rig_pipeline_new (
      "%s ! cudagrayscale ! " RIG_CUDA_CAPS ",format=BGRx ! cudadownload ! "
      "video/x-raw ! cudagrayscale weights=custom "
      "custom-weights=<%d,%d,%d> ! appsink name=sink",
      source, __i__ == 0, __i__ == 1, __i__ == 2);
  GstElement *plain =
      rig_pipeline_new ("%s ! cudagrayscale ! appsink name=sink", source);

  expect_same_frames (tested, plain, 3);
  rig_pipeline_free (tested);
  rig_pipeline_free (plain);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  rig_require_element (subject);
  if (g_str_equal (subject, "cudaupload")) {
    tcase_add_loop_test (tcase, uploaded_frames_equal_host_frames, 0, 21);
    tcase_add_test (tcase, cudadownload_takes_our_yuv_and_we_its_cuda_memory);
    tcase_add_loop_test (
        tcase, downloaded_bgrx_holds_the_values_of_gray8, 0, 3);
    tcase_add_loop_test (tcase, a_model_does_not_stall_a_source, 0, 5);
    if (CGS_HAVE_STREAMS)
      tcase_add_loop_test (
          tcase, an_upload_starts_changes_size_and_stops_beside_a_model, 0, 3);
    return;
  }
  if (g_str_equal (subject, "nvjpegdec")) {
    rig_require_element ("jpegenc");
    rig_require_element ("capssetter");
    tcase_add_loop_test (tcase, jpeg_keeps_its_levels, 0, 3);
    tcase_add_test (tcase, jpeg_frames_are_right_under_load);
    return;
  }
  rig_require_element ("vp8enc");
  rig_require_element ("nvvp8dec");
  if (g_str_equal (subject, "nvvp8dec")) {
    tcase_add_test (tcase, decoded_frames_stay_on_the_gpu);
    tcase_add_test (tcase, decoded_frames_are_cropped_where_they_are);
    if (CGS_HAVE_STREAMS)
      tcase_add_loop_test (
          tcase, frames_are_right_under_load_and_after_a_seek, 0, 6);
    tcase_add_loop_test (tcase, a_model_does_not_stall_a_source, 0, 5);
  } else {
    tcase_add_loop_test (tcase, cudaconvert_reads_no_corrupt_frame, 0, 4);
    if (CGS_HAVE_STREAMS)
      tcase_add_loop_test (
          tcase, frames_are_right_under_load_and_after_a_seek, 6, 8);
  }
}

int
main (int argc, char **argv)
{
  subject = argc > 1 ? argv[1] : "cudaupload";
  return rig_main (argc, argv, "nvcodec", add_tests, FALSE);
}
