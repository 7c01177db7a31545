/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Layouts, good and bad. */

#include "tests/support/rig.h"

#include <sys/resource.h>
#include <unistd.h>

GST_START_TEST (every_width_has_the_default_stride_and_clean_padding)
{
  g_autoptr (Rig) rig = rig_new ("");

  for (gint i = 1; i <= 68; i++) {
    const gint width = i <= 67 ? i : 1281;
    g_autoptr (Picture) in = picture_new ("RGB", width, 3, NULL);
    g_autoptr (Picture) out = NULL;

    picture_randomise (in, i);
    out = rig_convert (rig, in, "GRAY8");
    rig_verify (rig, in, out);
    fail_if (out->needs_meta);
    fail_unless_equals_uint64 (out->size, (gsize) GST_ROUND_UP_4 (width) * 3);
    for (gint x = width; x < GST_ROUND_UP_4 (width); x++)
      fail_unless_equals_int (picture_row (out, 0, 1)[x], 0);
  }
}
GST_END_TEST;

GST_START_TEST (default_sizes_are_those_of_gstreamer)
{
  static const gchar *const modes[] = { NULL, "interlace-mode=interleaved",
    "interlace-mode=alternate" };
  g_auto (GStrv) formats = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("weights=bt601");

  for (guint i = 0; i < 4 * g_strv_length (formats); i++) {
    g_autoptr (Picture) in =
        picture_new (formats[i / 4], 5 + (gint) i % 4, 9 + (gint) i % 4, NULL);
    g_autoptr (Picture) shape = NULL;
    g_autoptr (Picture) out = NULL;
    GstVideoInfo info;

    if (!in->info)
      continue;
    shape = picture_new (in->format, in->width, in->height, modes[__i__]);
    fail_unless (gst_video_info_from_caps (&info, shape->caps));
    rig_negotiate (rig, shape->caps, "ANY");
    rig_expect_refused (rig, rig_new_zeroed (info.size - 1), "*too small*");
    gst_harness_push (rig->harness, rig_new_zeroed (info.size));
    out = rig_pull (rig);
    fail_unless_equals_int (out->height, shape->height);
  }
}
GST_END_TEST;

GST_START_TEST (padded_and_flipped_frames_equal_the_tight_one)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("BGRx", 1920, 1080, NULL);
  g_autoptr (Picture) tight = NULL;

  picture_randomise (in, 1);
  tight = rig_convert (rig, in, "GRAY8");
  for (gint flip = 0; flip < 2; flip++) {
    g_autoptr (Picture) out = NULL;

    picture_lay_out (in, 3, 8192 - 4 * 1920, flip);
    picture_randomise (in, 1);
    out = rig_convert (rig, in, "GRAY8");
    fail_unless (picture_equal (out, tight));
  }
}
GST_END_TEST;

GST_START_TEST (rawvideoparse_sends_tight_rows)
{
  GstHarness *parser = gst_harness_new_parse (
      "rawvideoparse format=rgb width=641 "
      "height=5 plane-strides=\"<1923>\" frame-size=9615");
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 641, 5, NULL);

  GstSegment bytes;

  picture_lay_out (in, 0, 0, FALSE);
  picture_randomise (in, 1);
  in->needs_meta = FALSE;
  gst_segment_init (&bytes, GST_FORMAT_BYTES);
  gst_harness_push_event (parser, gst_event_new_segment (&bytes));
  rig_negotiate (rig, in->caps, "GRAY8");
  gst_harness_push (parser, picture_wrap (in));
  gst_harness_push_event (parser, gst_event_new_eos ());
  rig_check_buffer (rig, in, gst_harness_try_pull (parser));
  gst_harness_teardown (parser);

  rig_expect_refused (rig, picture_wrap (in),
      "*needs 9620 bytes, found 9615*input-stride=1923");
  rig_set (rig, "input-stride", "1923");
  rig_check_buffer (rig, in, picture_wrap (in));
}
GST_END_TEST;

GST_START_TEST (metas_that_do_not_fit_are_refused)
{
  static const struct {
    GstVideoFormat format;
    guint width, height;
    gsize offset;
    gint stride;
    const gchar *message;
  } cases[] = {
    { GST_VIDEO_FORMAT_RGB, 640, 480, 0, 1920,
        "*needs 921600 bytes, found 4096*" },
    { GST_VIDEO_FORMAT_RGB, 640, 480, G_MAXSIZE - 9, 1920, "*too small*" },
    { GST_VIDEO_FORMAT_RGB, 640, 480, 0, G_MAXINT, "*too small*" },
    { GST_VIDEO_FORMAT_RGB, 640, 480, 0, G_MININT, "*needs an offset*" },
    { GST_VIDEO_FORMAT_RGB, 640, 480, 0, -1920,
        "*offset of 919680 bytes, found 0" },
    { GST_VIDEO_FORMAT_RGB, 640, 480, 0, 0, "*stride of 0*takes 1920" },
    { GST_VIDEO_FORMAT_RGB, 320, 480, 0, 1920, "*320x480*640x480*" },
    { GST_VIDEO_FORMAT_BGR, 640, 480, 0, 1920, "*not for RGB*" },
  };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 640, 480, NULL);

  rig_negotiate (rig, in->caps, "GRAY8");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstBuffer *buffer = rig_new_zeroed (4096);
    GstVideoMeta *meta = gst_buffer_add_video_meta (
        buffer, 0, cases[i].format, cases[i].width, cases[i].height);

    meta->offset[0] = cases[i].offset;
    meta->stride[0] = cases[i].stride;
    rig_expect_refused (rig, buffer, cases[i].message);
  }
  rig_expect_refused (rig, gst_buffer_new (), "*needs 921600 bytes, found 0*");
  rig_check (rig, in, "GRAY8");
}
GST_END_TEST;

/* Its metas say that a frame of 16x4 lies in a picture of 20x6. */
static GstBuffer *
wrap_with_metas (const Picture *bytes, const gint *facts)
{
  GstBuffer *buffer = picture_wrap (bytes);
  gsize offset[GST_VIDEO_MAX_PLANES] = { facts[0] };
  gint stride[GST_VIDEO_MAX_PLANES] = { facts[1] };
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  gst_buffer_add_video_meta_full (
      buffer, 0, GST_VIDEO_FORMAT_GRAY8, 20, 6, 1, offset, stride);
  crop->x = facts[2];
  crop->y = facts[3];
  crop->width = 16;
  crop->height = 4;
  return buffer;
}

GST_START_TEST (each_buffer_is_read_by_its_own_metas)
{
  /* The offset, the stride and the crop's corner change one at a time. */
  static const gint facts[][4] = { { 0, 20, 0, 0 }, { 3, 20, 0, 0 },
    { 3, 24, 0, 0 }, { 3, 24, 2, 0 }, { 3, 24, 2, 1 }, { 3, 24, 2, 1 } };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) frame = picture_new ("GRAY8", 16, 4, NULL);
  g_autoptr (Picture) bytes = picture_new_random ("GRAY8", 256, 1, NULL);
  GstBuffer *cut_short = wrap_with_metas (bytes, facts[5]);

  rig_negotiate (rig, frame->caps, "GRAY16_LE");
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++) {
    const gint *fact = facts[i];

    for (gint y = 0; y < frame->height; y++) {
      memcpy (picture_row (frame, 0, y),
          bytes->data + fact[0] + (gsize) fact[1] * (fact[3] + y) + fact[2],
          frame->width);
    }
    rig_check_buffer (rig, frame, wrap_with_metas (bytes, fact));
  }
  gst_buffer_set_size (cut_short, 100);
  rig_expect_refused (rig, cut_short, "The buffer is too small*");
}
GST_END_TEST;

GST_START_TEST (a_larger_meta_is_cut_to_the_caps)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) in = picture_new ("NV12", 50, 10, NULL);
  GstBuffer *buffer;

  picture_lay_out (in, 0, 14, FALSE);
  picture_randomise (in, 1);
  buffer = picture_wrap (in);
  gst_buffer_get_video_meta (buffer)->width = 64;
  gst_buffer_get_video_meta (buffer)->height = 16;
  rig_negotiate (rig, in->caps, "GRAY8");
  rig_check_buffer (rig, in, buffer);
}
GST_END_TEST;

GST_START_TEST (a_larger_meta_does_not_pass_through)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY8", 8, 2, NULL);
  g_autoptr (GstBuffer) out = NULL;
  GstBuffer *buffer = picture_wrap (in);

  gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 8, 8);
  rig_negotiate (rig, in->caps, "GRAY8");
  out = gst_harness_push_and_pull (rig->harness, buffer);
  fail_unless (gst_buffer_get_video_meta (out) == NULL);
}
GST_END_TEST;

GST_START_TEST (a_buffer_without_caps_is_explained)
{
  g_autoptr (Rig) rig = rig_new ("");

  rig_stream_bytes (rig);
  fail_unless_equals_int (gst_harness_push (rig->harness, rig_new_zeroed (64)),
      GST_FLOW_NOT_NEGOTIATED);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_CORE_ERROR, "*without caps*");
}
GST_END_TEST;

GST_START_TEST (a_bottom_up_field_keeps_its_last_chroma_row)
{
  static const gchar *const formats[] = { "I420", "YV12", "NV12", "YUV9" };
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) in =
      picture_new (formats[__i__], 34, 18, "interlace-mode=interleaved");

  picture_lay_out (in, 0, 0, TRUE);
  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY8");
}
GST_END_TEST;

GST_START_TEST (a_missing_chroma_row_is_not_read)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) full =
      picture_new ("I420", 34, 6, "interlace-mode=interleaved");
  g_autoptr (Picture) cut =
      picture_new ("I420", 34, 6, "interlace-mode=interleaved");

  cut->rows[1] = cut->rows[2] = 3;
  picture_lay_out (cut, 0, 0, __i__ /* bottom-up */);
  picture_randomise (cut, 1);
  for (gint i = 0; i < 3; i++) {
    for (gint y = 0; y < full->rows[i]; y++) {
      memcpy (picture_row (full, i, y),
          picture_row (cut, i, y < cut->rows[i] ? y : y - 2),
          cut->row_bytes[i]);
    }
  }
  rig_negotiate (rig, full->caps, "GRAY8");
  rig_check_buffer (rig, full, picture_wrap (cut));
}
GST_END_TEST;

static void
limit_address_space (rlim_t more)
{
  g_autofree gchar *statm = NULL;
  struct rlimit limit;

  fail_unless (g_file_get_contents ("/proc/self/statm", &statm, NULL, NULL));
  getrlimit (RLIMIT_AS, &limit);
  limit.rlim_cur = more
      ? g_ascii_strtoull (statm, NULL, 10) * getpagesize () + more
      : limit.rlim_max;
  fail_unless (setrlimit (RLIMIT_AS, &limit) == 0);
}

GST_START_TEST (sizes_past_the_limits_are_refused_at_once)
{
  static const gchar *const cases[][3] = {
    { "video/x-raw,format=RGB,width=32769,height=1", "GRAY8",
        "*from 1 to 32768" },
    { "video/x-raw,format=I420,width=2147483647,height=2147483647", "GRAY8",
        "*from 1 to 32768" },
    { "video/x-bayer,format=rggb,width=1,height=8", "GRAY8",
        "*from 2 to 32768" },
    { "video/x-raw,format=RGBA,width=32768,height=32768", "GRAY8",
        "*RGBA*4 GiB" },
    { "video/x-raw,format=GRAY8,width=32768,height=32768", "GRAY_F32LE",
        "*GRAY_F32LE*4294967296*4 GiB" },
  };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (GstCaps) caps = gst_caps_from_string (cases[__i__][0]);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstMessage *message;
  GstFlowReturn flow;

  limit_address_space (256 << 20);
  rig_negotiate (rig, caps, cases[__i__][1]);
  gst_pad_peer_query (rig->harness->srcpad, query);
  flow = gst_harness_push (rig->harness, rig_new_zeroed (64));
  limit_address_space (0);

  fail_unless_equals_int (flow, GST_FLOW_NOT_NEGOTIATED);
  fail_unless_equals_int (gst_query_get_n_allocation_pools (query), 0);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_STREAM_ERROR, cases[__i__][2]);
  message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ERROR);
  fail_unless (message == NULL, "a second error");
}
GST_END_TEST;

/* The first @size bytes of @in, split at planes or anywhere. */
static GstBuffer *
new_scattered (GRand *rand, const Picture *in, gsize size)
{
  const gint style = g_rand_int_range (rand, 0, 3);
  GstBuffer *buffer = gst_buffer_new ();

  for (gsize at = 0, n = 1, end; at < size; at = end, n++) {
    end = size;
    if (style == 1 && n < (gsize) in->n_planes)
      end = CLAMP (in->offset[n], at + 1, size);
    else if (style == 2 && n < 5)
      end = g_rand_int_range (rand, (gint) at + 1, (gint) size + 1);
    gst_buffer_append_memory (
        buffer, guard_memory (in->data + at, end - at, g_rand_boolean (rand)));
  }
  if (in->needs_meta)
    picture_add_meta (in, buffer);
  return buffer;
}

static const gchar *
pick (GRand *rand, GStrv names)
{
  return names[g_rand_int_range (rand, 0, (gint) g_strv_length (names))];
}

GST_START_TEST (any_layout_is_converted_or_refused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (20260101);
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");

  for (gint round = 0; round < 6000; round++) {
    g_autoptr (Picture) in = picture_new (pick (rand, inputs),
        g_rand_int_range (rand, 2, 150), g_rand_int_range (rand, 2, 12), NULL);

    if (g_rand_int_range (rand, 0, 4) > 0) {
      picture_lay_out (in, g_rand_int_range (rand, 0, 20),
          g_rand_int_range (rand, 0, 20), g_rand_boolean (rand));
    }
    picture_randomise (in, round);
    rig_set (rig, "weights", g_rand_boolean (rand) ? "auto" : "bt2020");
    rig_negotiate (rig, in->caps, pick (rand, outputs));

    /* A shorter Bayer buffer may be a valid one with another stride. */
    if (round % 4 == 0 && (in->needs_meta || !in->is_bayer)) {
      const gsize size = in->size -
          (round % 8 ? 1 : g_rand_int_range (rand, 1, (gint) in->size + 1));
      g_autofree gchar *message = g_strdup_printf (
          "*needs %" G_GSIZE_FORMAT " bytes, found %" G_GSIZE_FORMAT "*",
          in->size, size);

      rig_expect_refused (rig, new_scattered (rand, in, size), message);
    }
    rig_check_buffer (rig, in, new_scattered (rand, in, in->size));
  }
}
GST_END_TEST;

static void
expect_lie_refused (
    Rig *rig, const Picture *in, gint plane, gsize offset, gint stride)
{
  GstBuffer *buffer = guard_picture (in, in->size, TRUE);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  meta->offset[plane] = offset;
  meta->stride[plane] = stride;
  fail_unless (gst_harness_push (rig->harness, buffer) == GST_FLOW_ERROR,
      "%s was taken with plane %d at %" G_GSIZE_FORMAT " and a stride of %#x",
      in->format, plane, offset, stride);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_STREAM_ERROR, "*");
}

static void
tell_lies (Rig *rig, const Picture *in, gint plane)
{
  const gsize offset = in->offset[plane];
  const gsize bytes = (gsize) in->rows[plane] * in->row_bytes[plane];
  const gint stride = in->stride[plane];

  expect_lie_refused (rig, in, plane, in->size - bytes + 1, stride);
  expect_lie_refused (rig, in, plane, G_MAXSIZE - 9, stride);
  /* Nothing reads a palette's stride. */
  if (plane == 1 && g_str_equal (in->format, "RGB8P"))
    return;
  /* For tiles these are a column too few, none, far too many, and bytes. */
  expect_lie_refused (rig, in, plane, offset, stride - 1);
  expect_lie_refused (rig, in, plane, offset, 0);
  expect_lie_refused (rig, in, plane, offset, stride | 0x7fff);
  if (in->rows[plane] == 1)
    expect_lie_refused (rig, in, plane, offset, in->width);
  expect_lie_refused (rig, in, plane, offset, G_MAXINT);
  expect_lie_refused (rig, in, plane, offset, G_MININT);
  expect_lie_refused (rig, in, plane, 0, -stride);
}

GST_START_TEST (short_buffers_and_lying_metas_are_refused)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (guint i = 0; i < rig_count_raw_formats (); i++) {
    g_autoptr (Picture) in =
        picture_new (rig_raw_format (i)->name, 132, 260, NULL);

    rig_negotiate (rig, in->caps, "GRAY8");
    rig_expect_refused (
        rig, guard_picture (in, in->size - 1, TRUE), "*too small*");
    picture_lay_out (in, 0, 0, FALSE);
    rig_expect_refused (
        rig, guard_picture (in, in->size - 1, TRUE), "*too small*");
    for (gint plane = 0; plane < in->n_planes; plane++)
      tell_lies (rig, in, plane);
    picture_randomise (in, i);
    rig_check_buffer (rig, in, guard_picture (in, in->size, TRUE));
  }
}
GST_END_TEST;

/* All rows are alike, so it does not matter which one stands in for it. */
GST_START_TEST (a_chroma_row_that_the_default_lacks_is_not_read)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (guint i = 0; i < 10 * rig_count_raw_formats (); i++) {
    g_autoptr (Picture) in = picture_new (rig_raw_format (i / 10)->name, 38,
        1 + (gint) i % 10, "interlace-mode=interleaved");
    GstVideoInfo info;

    if (!in->info || !in->info->h_sub[1])
      continue;
    fail_unless (gst_video_info_from_caps (&info, in->caps));
    memset (in->data, 2, in->size);
    rig_negotiate (rig, in->caps, "GRAY16_LE");
    rig_check_buffer (rig, in, guard_picture (in, info.size, TRUE));
  }
}
GST_END_TEST;

GST_START_TEST (unpacked_fields_without_that_row_take_the_one_before)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) full =
      picture_new ("NV12_10LE32", 36, 6, "interlace-mode=interleaved");

  picture_lay_out (full, 0, 0, FALSE);
  picture_randomise (full, 1);
  memcpy (
      picture_row (full, 1, 3), picture_row (full, 1, 1), full->row_bytes[1]);
  rig_negotiate (rig, full->caps, "GRAY16_LE");
  rig_check_buffer (
      rig, full, guard_picture (full, full->size - full->row_bytes[1], TRUE));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, every_width_has_the_default_stride_and_clean_padding);
  tcase_add_loop_test (tcase, default_sizes_are_those_of_gstreamer, 0, 3);
  tcase_add_test (tcase, padded_and_flipped_frames_equal_the_tight_one);
  tcase_add_test (tcase, rawvideoparse_sends_tight_rows);
  tcase_add_test (tcase, metas_that_do_not_fit_are_refused);
  tcase_add_test (tcase, each_buffer_is_read_by_its_own_metas);
  tcase_add_test (tcase, a_larger_meta_is_cut_to_the_caps);
  tcase_add_test (tcase, a_larger_meta_does_not_pass_through);
  tcase_add_test (tcase, a_buffer_without_caps_is_explained);
  tcase_add_loop_test (
      tcase, a_bottom_up_field_keeps_its_last_chroma_row, 0, 4);
  tcase_add_loop_test (tcase, a_missing_chroma_row_is_not_read, 0, 2);
  tcase_add_loop_test (tcase, sizes_past_the_limits_are_refused_at_once, 0, 5);
  tcase_add_test (tcase, any_layout_is_converted_or_refused);
  tcase_add_test (tcase, short_buffers_and_lying_metas_are_refused);
  tcase_add_test (tcase, a_chroma_row_that_the_default_lacks_is_not_read);
  tcase_add_test (tcase, unpacked_fields_without_that_row_take_the_one_before);
}

RIG_MAIN ("layouts", FALSE)
