/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The choice of caps, and what passes the element unchanged. */

#include "tests/support/rig.h"

#define RAW "video/x-raw, "

GST_START_TEST (a_source_is_asked_for_rgb)
{
  static const gchar *const cases[][3] = {
    { "", "", RAW "format=GRAY8, colorimetry=1:2:7:1" },
    { "video/x-raw,width=64,height=48 ! queue !", "", RAW "format=GRAY8" },
    { "", "videoconvert !", RAW "format=GRAY8" },
    { "", "video/x-raw,format={GRAY16_BE,GRAY8} !", RAW "format=GRAY8" },
    { "", "video/x-raw,format=I420 !", RAW "format=I420, colorimetry=2:3:7:1" },
    { "", "video/x-raw,width=33,height=7 !", RAW "width=33, height=7" },
    { "", "video/x-raw(ANY) !", RAW "format=GRAY8" },
  };
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=2 ! %s "
      "cudagrayscale name=gray ! %s filesink location=/dev/null",
      cases[__i__][0], cases[__i__][1]);
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");

  rig_pipeline_run (pipeline);
  rig_expect_caps (pipeline, "sink", RAW "format=RGB");
  rig_expect_caps (pipeline, "src", cases[__i__][2]);
  fail_unless_equals_uint64 (rig_stat (element, "frames"), 2);
  fail_unless_equals_uint64 (rig_stat (element, "staged-frames"), 0);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (the_input_loses_least)
{
  static const gchar *const cases[][3] = {
    { RAW "format={GRAY8,YUY2,ARGB64,BGRx}", "GRAY8", RAW "format=BGRx" },
    { RAW "format={GRAY8,YUY2,ARGB64}", "GRAY8", RAW "format=ARGB64" },
    { RAW "format={GRAY8,v210,YUY2}", "{GRAY16_LE,GRAY8}", RAW "format=YUY2" },
    { RAW "format={GRAY8,GBR_10LE}", "GRAY8", RAW "format=GBR_10LE" },
    { RAW "format={RGB16,YUY2}", "GRAY8", RAW "format=YUY2" },
    { RAW "format={GRAY16_LE,RGB16}", "GRAY16_LE", RAW "format=RGB16" },
    { RAW "format={YUY2,v210}", "GRAY16_LE", RAW "format=v210" },
    { RAW "format={RGB,v210,AYUV64}", "{NV12,GRAY16_BE}", RAW "format=AYUV64" },
    { RAW "format={RGB,GBR_10LE,GBR_12LE}", "GRAY_F32LE",
        RAW "format=GBR_12LE" },
    { RAW "format={GRAY8,GRAY16_BE}", "GRAY16_LE", RAW "format=GRAY16_BE" },
    { RAW "format={GRAY16_LE,GRAY8}", "GRAY8", RAW "format=GRAY8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstElement *pipeline = rig_pipeline_new (
        "videotestsrc num-buffers=1 ! %s ! cudagrayscale name=gray ! " RAW
        "format=%s ! fakesink",
        cases[i][0], cases[i][1]);

    rig_pipeline_run (pipeline);
    rig_expect_caps (pipeline, "sink", cases[i][2]);
    rig_pipeline_free (pipeline);
  }
}
GST_END_TEST;

/* A capsfilter would put its own order on these two media types. */
GST_START_TEST (bayer_comes_before_gray)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstCaps) offer =
      gst_caps_from_string (RAW "format=GRAY8; video/x-bayer, format=rggb");
  g_autoptr (GstCaps) caps =
      gst_pad_peer_query_caps (rig->harness->srcpad, offer);

  fail_unless (gst_structure_has_name (
      gst_caps_get_structure (caps, 0), "video/x-bayer"));
}
GST_END_TEST;

GST_START_TEST (the_output_loses_least)
{
  static const gchar *const cases[][4] = {
    { "NV12", NULL, "ANY", RAW "format=GRAY8" },
    { "rggb", NULL, "ANY", RAW "format=GRAY8, colorimetry=1:2:0:0" },
    { "rggb12le", NULL, "ANY", RAW "format=GRAY16_LE" },
    { "RGB10A2_LE", NULL, "ANY", RAW "format=GRAY16_LE" },
    { "RGBP_F32LE", NULL, "ANY", RAW "format=GRAY_F32LE" },
    { "RGB", NULL, "{NV12,GRAY_F32LE,GRAY16_BE}", RAW "format=GRAY16_BE" },
    { "ARGB64", NULL, "{GRAY8,GRAY_F32LE}", RAW "format=GRAY_F32LE" },
    { "RGB_F32LE", NULL, "{I420,GRAY8,GRAY16_BE}", RAW "format=GRAY16_BE" },
    { "P010_10LE", NULL, "{NV12,GRAY8}", RAW "format=GRAY8" },
    { "NV12", "colorimetry=bt2020", "{RGB,NV12}", RAW "colorimetry=bt2020" },
    { "I420", "colorimetry=bt709, chroma-site=mpeg2", "ANY",
        RAW "colorimetry=1:2:5:1" },
    { "I420", NULL, "I420, colorimetry={bt709,bt601}",
        RAW "colorimetry=bt601" },
    { "RGB",
        "pixel-aspect-ratio=4/3, interlace-mode=interleaved, "
        "field-order=top-field-first",
        "ANY",
        RAW "pixel-aspect-ratio=4/3, interlace-mode=interleaved, "
            "field-order=top-field-first, framerate=30/1" },
    { "RGB", NULL,
        RAW "pixel-aspect-ratio=[1/9,9/1], interlace-mode={mixed,progressive}",
        RAW "pixel-aspect-ratio=1/1, interlace-mode=progressive" },
  };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new (cases[i][0], 20, 8, cases[i][1]);

    picture_randomise (in, i);
    rig_check (rig, in, cases[i][2]);
    rig_expect_caps (rig->element, "src", cases[i][3]);
  }
}
GST_END_TEST;

GST_START_TEST (any_gray_comes_before_yuv_and_colour)
{
  static const gchar *const cases[][3] = {
    { "BGRx", "{BGRx,RGBA,NV12}", "NV12" },
    { "RGBA", "{RGBA,I420}", "I420" },
    { "BGRx", "{BGRx,GRAY_F32LE}", "GRAY_F32LE" },
    { "BGRx", "{BGRx,GRAY_F16LE}", "GRAY_F16LE" },
    { "NV12", "{RGB,YUY2,BGRA}", "BGRA" },
    { "RGB", "{GRAY_F16LE,GRAY_F32LE}", "GRAY_F32LE" },
    { "RGB", "{NV12,GRAY_F16LE}", "GRAY_F16LE" },
    { "ARGB64", "{GRAY8,GRAY_F16LE}", "GRAY_F16LE" },
    { "RGB_F32LE", "{GRAY8,GRAY_F16LE}", "GRAY_F16LE" },
    { "RGB_F16LE", "ANY", "GRAY_F16LE" },
    { "RGBP_F16LE", "{GRAY_F32LE,GRAY_F16LE}", "GRAY_F16LE" },
    { "RGBA_F16LE", "{GRAY8,GRAY16_LE,GRAY_F32LE}", "GRAY_F32LE" },
    { "v210", "ANY", "GRAY16_LE" },
    { "RGB16", "ANY", "GRAY8" },
    { "RGB8P", "ANY", "GRAY8" },
    { "rggb10m", "ANY", "GRAY16_LE" },
  };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new (cases[i][0], 20, 8, NULL);
    g_autoptr (Picture) out = NULL;

    picture_randomise (in, i);
    out = rig_convert (rig, in, cases[i][1]);
    fail_unless (g_str_equal (out->format, cases[i][2]), "%s to %s gave %s",
        in->format, cases[i][1], out->format);
    rig_verify (rig, in, out);
  }
}
GST_END_TEST;

GST_START_TEST (caps_need_no_frame_rate_and_no_peer)
{
  g_autoptr (RigElement) element = rig_element_new ("");
  GstHarness *harness = gst_harness_new_with_element (element, "sink", NULL);

  gst_harness_play (harness);
  gst_harness_set_src_caps_str (harness, RAW "format=RGB, width=4, height=4");
  rig_expect_caps (element, "src", RAW "format=GRAY8");
  gst_harness_teardown (harness);
  rig_expect_silence (GST_ELEMENT_BUS (element));
}
GST_END_TEST;

static gboolean
passes_through (Rig *rig, const Picture *in, const gchar *format)
{
  g_autoptr (GstBuffer) buffer = picture_wrap (in);
  g_autoptr (GstBuffer) result = NULL;
  g_autoptr (Picture) out = NULL;

  rig_negotiate (rig, in->caps, format);
  result = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (buffer));
  out = rig_read (rig, result);
  rig_verify (rig, in, out);
  return gst_buffer_peek_memory (result, 0) ==
      gst_buffer_peek_memory (buffer, 0);
}

GST_START_TEST (gray_passes_through_when_nothing_would_change)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) gray = picture_new ("GRAY16_LE", 21, 8, NULL);
  g_autoptr (Picture) limited =
      picture_new ("GRAY8", 21, 8, "colorimetry=bt709");
  g_autoptr (Picture) nv12 = picture_new ("NV12", 22, 8, NULL);

  picture_randomise (gray, 1);
  fail_unless (passes_through (rig, gray, "ANY"));
  rig_set (rig, "input-bits", "10");
  fail_if (passes_through (rig, gray, "ANY"));
  rig_set (rig, "input-bits", "16");
  fail_unless (passes_through (rig, gray, "ANY"));
  fail_if (passes_through (rig, limited, "ANY"));
  fail_if (passes_through (rig, nv12, "NV12"));

  picture_lay_out (gray, 0, 22, FALSE);
  picture_randomise (gray, 2);
  fail_if (passes_through (rig, gray, "ANY"));
  gst_harness_add_propose_allocation_meta (
      rig->harness, GST_VIDEO_META_API_TYPE, NULL);
  fail_unless (passes_through (rig, gray, "ANY"));
}
GST_END_TEST;

GST_START_TEST (timing_flags_and_metas_are_kept)
{
  const guint flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_GAP |
      GST_BUFFER_FLAG_MARKER | GST_VIDEO_BUFFER_FLAG_TFF;
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 20, 8, NULL);
  g_autoptr (GstBuffer) out = NULL;
  GstBuffer *buffer;

  picture_lay_out (in, 0, 4, FALSE);
  buffer = picture_wrap (in);
  GST_BUFFER_PTS (buffer) = 5;
  GST_BUFFER_DTS (buffer) = 4;
  GST_BUFFER_DURATION (buffer) = 3;
  GST_BUFFER_OFFSET (buffer) = 2;
  GST_BUFFER_FLAG_SET (buffer, flags);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 1, 2, 3, 4);
  gst_buffer_add_video_crop_meta (buffer)->width = 7;
  gst_buffer_add_reference_timestamp_meta (buffer, in->caps, 9, 1);
  rig_negotiate (rig, in->caps, "GRAY8");
  out = gst_harness_push_and_pull (rig->harness, buffer);

  fail_unless (GST_BUFFER_PTS (out) == 5 && GST_BUFFER_DTS (out) == 4 &&
      GST_BUFFER_DURATION (out) == 3 && GST_BUFFER_OFFSET (out) == 2);
  fail_unless_equals_int (GST_BUFFER_FLAGS (out), flags);
  fail_unless_equals_int (
      gst_buffer_get_video_region_of_interest_meta (out)->h, 4);
  fail_unless_equals_int (gst_buffer_get_video_crop_meta (out)->width, 7);
  fail_unless (gst_buffer_get_reference_timestamp_meta (out, NULL) != NULL);
  fail_unless (gst_buffer_get_video_meta (out) == NULL);
}
GST_END_TEST;

GST_START_TEST (no_latency_is_added_and_no_late_frame_is_dropped)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("YUY2", 64, 8, NULL);

  rig_negotiate (rig, in->caps, "GRAY8");
  gst_harness_set_upstream_latency (rig->harness, 7 * GST_MSECOND);
  fail_unless_equals_uint64 (
      gst_harness_query_latency (rig->harness), 7 * GST_MSECOND);

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, GST_SECOND));
  for (guint i = 0; i < 2; i++) {
    GstBuffer *buffer = picture_wrap (in);

    GST_BUFFER_PTS (buffer) = (1 + 9 * i) * GST_SECOND;
    fail_unless_equals_int (
        gst_harness_push (rig->harness, buffer), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_received (rig->harness), i + 1);
  }
}
GST_END_TEST;

/* Caps without an interlace-mode leave the output's open. */
GST_START_TEST (whole_frames_never_go_into_buffers_for_fields)
{
  static const gchar *const cases[][2] = {
    { "video/x-raw(format:Interlaced), format=RGB, width=1920, height=1080",
        "ANY" },
    { RAW "format=RGB, width=1920, height=1080",
        RAW "interlace-mode=alternate" },
  };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 1920, 1080, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (cases[__i__][0]);

  rig_negotiate (rig, caps, cases[__i__][1]);
  fail_unless_equals_int (gst_harness_push (rig->harness, picture_wrap (in)),
      GST_FLOW_NOT_NEGOTIATED);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_CORE_ERROR,
      "*1920x1080*1920x540*interlace-mode*");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, a_source_is_asked_for_rgb, 0, 7);
  tcase_add_test (tcase, the_input_loses_least);
  tcase_add_test (tcase, bayer_comes_before_gray);
  tcase_add_test (tcase, the_output_loses_least);
  tcase_add_test (tcase, any_gray_comes_before_yuv_and_colour);
  tcase_add_test (tcase, caps_need_no_frame_rate_and_no_peer);
  tcase_add_test (tcase, gray_passes_through_when_nothing_would_change);
  tcase_add_test (tcase, timing_flags_and_metas_are_kept);
  tcase_add_test (tcase, no_latency_is_added_and_no_late_frame_is_dropped);
  tcase_add_loop_test (
      tcase, whole_frames_never_go_into_buffers_for_fields, 0, 2);
}

RIG_MAIN ("negotiation", FALSE)
