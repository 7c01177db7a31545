/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every raw format of the running GStreamer, by GStreamer's own list. */

#include "tests/support/rig.h"

static guint
count_formats (void)
{
  guint count;

  gst_video_formats_raw (&count);
  return count;
}

static const GstVideoFormatInfo *
nth_format (guint n)
{
  guint count;

  return gst_video_format_get_info (gst_video_formats_raw (&count)[n]);
}

static const gchar *
tag_for (const GstVideoFormatInfo *info, gboolean limited)
{
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (info))
    return limited ? "colorimetry=2:1:7:1" : "colorimetry=1:1:7:1";
  return limited ? "colorimetry=2:3:5:1" : "colorimetry=1:4:5:1";
}

static void
check_picture (Rig *rig, Rig *cpu, const Picture *in)
{
  static const gchar *const turns[][2] = { { "auto", "GRAY8" },
    { "auto", "GRAY16_LE" }, { "bt2020", "GRAY8" },
    { "average", "GRAY16_LE" } };

  for (gsize i = 0; i < G_N_ELEMENTS (turns); i++) {
    g_autoptr (Picture) out = NULL;
    g_autoptr (Picture) cpu_out = NULL;

    rig_set (rig, "weights", turns[i][0]);
    rig_set (cpu, "weights", turns[i][0]);
    out = rig_convert_guarded (rig, in, turns[i][1], TRUE);
    cpu_out = rig_convert_guarded (cpu, in, turns[i][1], FALSE);
    rig_verify (rig, in, out);
    fail_unless (picture_equal (out, cpu_out),
        "%s %dx%d to %s differs from the CPU", in->format, in->width,
        in->height, out->format);
  }
}

GST_START_TEST (every_format_matches_the_reference_and_the_cpu)
{
  /* One is taller than the tallest tile, and the last has a meta. */
  static const gint sizes[][2] = { { 1, 1 }, { 3, 3 }, { 67, 7 }, { 69, 2 },
    { 51, 3 }, { 25, 4 }, { 134, 5 }, { 197, 35 }, { 41, 131 }, { 97, 9 } };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");
  guint checked = 0;

  for (; checked < count_formats (); checked++) {
    const GstVideoFormatInfo *info = nth_format (checked);

    for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
      g_autoptr (Picture) in = picture_new (info->name, sizes[i / 2][0],
          sizes[i / 2][1], tag_for (info, i % 2 == 0));

      if (i / 2 == G_N_ELEMENTS (sizes) - 1)
        picture_lay_out (in, 3, 5, i % 2 == 0);
      picture_randomise (in, i);
      check_picture (rig, cpu, in);
    }
  }
  fail_unless (checked > 0);
  g_print ("%u of %u formats match the reference\n", checked, count_formats ());
}
GST_END_TEST;

GST_START_TEST (fields_take_their_own_chroma_in_every_format)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (guint i = 0; i < 4 * count_formats (); i++) {
    static const gint heights[] = { 3, 6, 13, 40 };
    g_autoptr (Picture) in = picture_new (nth_format (i / 4)->name, 38,
        heights[i % 4], "interlace-mode=interleaved");

    /* This gives every plane the chroma row that the default may lack. */
    picture_lay_out (in, 0, 0, FALSE);
    picture_randomise (in, i);
    rig_negotiate (rig, in->caps, "GRAY16_LE");
    rig_check_buffer (rig, in, guard_picture (in, in->size, TRUE));
  }
}
GST_END_TEST;

/* All rows are alike, so it does not matter which one stands in for it. */
GST_START_TEST (a_chroma_row_that_the_default_lacks_is_not_read)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt709");

  for (guint i = 0; i < 10 * count_formats (); i++) {
    g_autoptr (Picture) in = picture_new (nth_format (i / 10)->name, 38,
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

GST_START_TEST (seams_do_not_show)
{
  static const gchar *const inputs[][2] = { { "NV12_64Z32", NULL },
    { "YUV9", "interlace-mode=interleaved" }, { "RGB8P", NULL },
    { "v210", NULL }, { "A420_10BE", "interlace-mode=interleaved" } };
  g_autoptr (Rig) rig = rig_new ("weights=bt709 n-threads=7");
  g_autoptr (Picture) in =
      picture_new (inputs[__i__][0], 2047, 1502, inputs[__i__][1]);

  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY8");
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

  for (guint i = 0; i < count_formats (); i++) {
    g_autoptr (Picture) in = picture_new (nth_format (i)->name, 132, 260, NULL);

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

/* A neutral picture whose luma is @luma followed by zeros, at any depth. */
static Picture *
new_neutral (const GstVideoFormatInfo *info, guint8 luma)
{
  Picture *picture = picture_new (info->name, 96, 4, "colorimetry=bt709");
  guint16 deep[96][4];
  guint8 shallow[96][4];
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (gint i = 0; i < 96 * 4; i++) {
    shallow[i / 4][i % 4] = i % 4 == 1 ? luma : 128;
    deep[i / 4][i % 4] = shallow[i / 4][i % 4] << 8;
  }
  memset (picture->data, 0, picture->size);
  for (gint i = 0; i < picture->n_planes; i++)
    planes[i] = picture_row (picture, i, 0);
  for (gint y = 0; y < picture->height; y++) {
    info->pack_func (info, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE,
        picture->bits > 8 ? (gpointer) deep : shallow, 0, planes,
        picture->stride, GST_VIDEO_CHROMA_SITE_UNKNOWN, y, picture->width);
  }
  return picture;
}

/* GStreamer widens 10-bit 940 to 60218 by default, and white is 60160. */
GST_START_TEST (limited_black_and_white_are_exact_at_every_depth)
{
  g_autoptr (Rig) rig = rig_new ("");
  guint checked = 0;

  for (guint i = 0; i < 2 * count_formats (); i++) {
    const GstVideoFormatInfo *info = nth_format (i / 2);
    g_autoptr (Picture) black = NULL;
    g_autoptr (Picture) gray = NULL;
    g_autoptr (Picture) white = NULL;

    if (GST_VIDEO_FORMAT_INFO_IS_RGB (info) || !info->pack_func)
      continue;
    black = new_neutral (info, 16);
    gray = new_neutral (info, 89);
    white = new_neutral (info, 235);
    rig_set (rig, "weights", i % 2 ? "auto" : "bt601");
    rig_expect_flat (rig, black, "GRAY16_LE", 0);
    /* Unlike white, a third of it cannot hide an error by saturating. */
    rig_expect_flat (rig, gray, "GRAY16_LE", 21845);
    rig_expect_flat (rig, white, "GRAY16_LE", 65535);
    checked++;
  }
  fail_unless (checked > count_formats ());
}
GST_END_TEST;

GST_START_TEST (known_bytes_give_known_grays)
{
  static const struct {
    const gchar *format, *bytes;
    gsize length;
    gint gray;
  } cases[] = {
    /* Luma 940 and chroma 512. */
    { "v210", "\x00\xb2\x0e\x20\xac\x03\xc8\x3a", 8, 255 },
    { "UYVP", "\x80\x3a\xc8\x03\xac", 5, 255 },
    /* Red, green, blue and white. */
    { "RGB16", "\x00\xf8", 2, 76 },
    { "RGB16", "\xe0\x07", 2, 150 },
    { "BGR16", "\x00\xf8", 2, 29 },
    { "RGB15", "\xff\x7f", 2, 255 },
    { "r210", "\x3f\xf0\x00\x00", 4, 76 },
    { "ABGR64_BE", "\0\0\xff\xff\0\0\0\0", 8, 29 },
    /* 3 of 31 is 24.7, where repeating the bits would give 24. */
    { "RGB15", "\x63\x0c", 2, 25 },
  };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new (cases[i].format, 72, 3, NULL);

    picture_fill (in, 0, cases[i].bytes, cases[i].length);
    rig_expect_flat (rig, in, "GRAY8", cases[i].gray);
  }
}
GST_END_TEST;

GST_START_TEST (each_frame_has_its_own_palette)
{
  static const guint32 colours[] = { 0xffff0000, 0x0000ff00, 0x800000ff };
  static const gint grays[] = { 76, 150, 29 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB8P", 67, 3, NULL);

  picture_fill (in, 0, "\xff", 1);
  for (gsize i = 0; i < G_N_ELEMENTS (colours); i++) {
    memcpy (picture_row (in, 1, 0) + 255 * sizeof (guint32), &colours[i], 4);
    rig_expect_flat (rig, in, "GRAY8", grays[i]);
  }
}
GST_END_TEST;

/* By way of RGB, as videoconvert would hand it over, it would be 150. */
GST_START_TEST (yuv_with_alpha_gives_its_own_luma)
{
  static const guint8 green[] = { 173, 42, 26, 0 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("A420", 67, 5, "colorimetry=bt709");

  for (gint i = 0; i < 4; i++)
    picture_fill (in, i, &green[i], 1);
  rig_expect_flat (rig, in, "GRAY8", 183);
}
GST_END_TEST;

GST_START_TEST (samples_past_their_depth_are_clamped)
{
  static const gchar *const formats[] = { "I422_10LE", "A444_10LE", "I420_12LE",
    "GBR_10LE", "GBRA_12LE", "rggb10be", "GRAY12" };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = picture_new (formats[i], 67, 5, NULL);

    memset (in->data, 0x10, in->size);
    rig_expect_flat (rig, in, "GRAY8", 255);
  }
}
GST_END_TEST;

GST_START_TEST (colour_output_holds_the_gray8_value)
{
  static const gchar *const outputs[] = { "RGBx", "BGRx", "RGBA", "BGRA" };
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("");

  for (guint i = 0; inputs[i]; i++) {
    g_autoptr (Picture) in = picture_new (inputs[i], 67, 3, NULL);
    g_autoptr (Picture) gray = NULL;
    g_autoptr (Picture) colour = NULL;

    picture_randomise (in, i);
    gray = rig_convert (rig, in, "GRAY8");
    colour = rig_convert (rig, in, outputs[i % G_N_ELEMENTS (outputs)]);
    for (gint n = 0; n < 67 * 3; n++) {
      const guint8 v = picture_row (gray, 0, n / 67)[n % 67];

      if (memcmp (
              colour->data + (gsize) n * 4, (guint8[]){ v, v, v, 255 }, 4) != 0)
        ck_abort_msg ("%s to %s: pixel %d", in->format, colour->format, n);
    }
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, every_format_matches_the_reference_and_the_cpu);
  tcase_add_test (tcase, fields_take_their_own_chroma_in_every_format);
  tcase_add_test (tcase, a_chroma_row_that_the_default_lacks_is_not_read);
  tcase_add_test (tcase, unpacked_fields_without_that_row_take_the_one_before);
  tcase_add_loop_test (tcase, seams_do_not_show, 0, 5);
  tcase_add_test (tcase, short_buffers_and_lying_metas_are_refused);
  tcase_add_test (tcase, limited_black_and_white_are_exact_at_every_depth);
  tcase_add_test (tcase, known_bytes_give_known_grays);
  tcase_add_test (tcase, each_frame_has_its_own_palette);
  tcase_add_test (tcase, yuv_with_alpha_gives_its_own_luma);
  tcase_add_test (tcase, samples_past_their_depth_are_clamped);
  tcase_add_test (tcase, colour_output_holds_the_gray8_value);
}

RIG_MAIN ("formats", FALSE)
