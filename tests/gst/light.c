/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The transfer property: known values, and what the output's caps say. */

#include "tests/support/twins.h"

#define PQ "colorimetry=bt2100-pq"
#define HLG "colorimetry=bt2100-hlg"
/* The display's white and black follow, in ten-thousandths of a nit. */
#define MASTERING                                                          \
  "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:" \
  "16450:"
#define CONTENT "content-light-level=(string)"

/* A P010 picture whose rows repeat four neutrals. */
static Picture *
new_neutrals (const gchar *fields, const guint16 codes[4])
{
  Picture *picture = picture_new ("P010_10LE", 72, 4, fields);
  guint16 words[4];

  for (gint i = 0; i < 4; i++)
    words[i] = codes[i] << 6;
  picture_fill (picture, 0, words, sizeof (words));
  picture_fill (picture, 1, (guint16[]){ 512 << 6 }, 2);
  return picture;
}

static GstVideoColorimetry
tag_of (const Picture *picture)
{
  const gchar *text = gst_structure_get_string (
      gst_caps_get_structure (picture->caps, 0), "colorimetry");
  GstVideoColorimetry tag = { 0 };

  fail_unless (!text || gst_video_colorimetry_from_string (&tag, text));
  return tag;
}

GST_START_TEST (hdr_neutrals_have_known_values)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) pq = new_neutrals (PQ, (guint16[]){ 64, 420, 573, 723 });
  g_autoptr (Picture) hlg =
      new_neutrals (HLG, (guint16[]){ 64, 721, 940, 1023 });

  twins_expect_row (twins, pq, "GRAY8", TWINS_ROW (0, 115, 229, 255));
  twins_set (twins, "transfer=keep");
  twins_expect_row (twins, pq, NULL, TWINS_ROW (0, 104, 148, 192));
  twins_set (twins, "transfer=srgb");
  twins_expect_row (twins, pq, NULL, TWINS_ROW (0, 115, 229, 255));
  twins_set (twins, " ");
  twins_expect_row (twins, hlg, "GRAY8", TWINS_ROW (0, 229, 255, 255));
  twins_expect_row (
      twins, pq, "GRAY8, colorimetry=1:4:14:7", TWINS_ROW (0, 104, 148, 192));
}
GST_END_TEST;

/* The codes are those of 0, 10, 1000 and 2000 nits. */
GST_START_TEST (the_peak_of_pq_falls_back_on_the_mastering_display)
{
  static const struct {
    const gchar *fields;
    gdouble at_1000, at_2000;
  } cases[] = {
    { MASTERING "40000000:50", 250, 254 },
    { MASTERING "40000000:50, " CONTENT "0:0", 250, 254 },
    { MASTERING "40000000:50, " CONTENT "nonsense", 250, 254 },
    { MASTERING "40000000:50, " CONTENT "1000:400", 255, 255 },
    { MASTERING "10000000:50, " CONTENT "4000:400", 250, 254 },
    /* No display is like these, so the peak is 1000 nits. */
    { MASTERING "0:0", 255, 255 },
    { MASTERING "4000:0", 255, 255 },
    { MASTERING "4294967295:50", 255, 255 },
    { MASTERING "40000000:40000000", 255, 255 },
    { MASTERING "nonsense", 255, 255 },
  };
  g_autoptr (Twins) twins = twins_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *fields = g_strconcat (PQ ", ", cases[i].fields, NULL);
    g_autoptr (Picture) in =
        new_neutrals (fields, (guint16[]){ 64, 327, 723, 789 });

    twins_expect_row (twins, in, "GRAY8",
        TWINS_ROW (0, 63, cases[i].at_1000, cases[i].at_2000));
  }
}
GST_END_TEST;

GST_START_TEST (sdr_has_known_values)
{
  static const guint8 primaries[] = { 255, 0, 0, 0, 255, 0, 0, 0, 255 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) rgb = picture_new ("RGB", 72, 2, "colorimetry=sRGB");
  g_autoptr (Picture) bayer = picture_new ("rggb12le", 72, 4, NULL);

  picture_fill (rgb, 0, (guint8[]){ 128 }, 1);
  twins_expect_row (twins, rgb, "GRAY8, colorimetry=1:4:1:1", TWINS_ROW (55));
  picture_fill (bayer, 0, (guint16[]){ 737 }, 2);
  twins_expect_row (twins, bayer, "GRAY8", TWINS_ROW (46));

  twins_set (twins, "transfer=srgb");
  twins_expect_row (twins, bayer, NULL, TWINS_ROW (118));
  picture_fill (rgb, 0, primaries, sizeof (primaries));
  twins_expect_row (twins, rgb, "GRAY8", TWINS_ROW (127, 220, 76));
}
GST_END_TEST;

GST_START_TEST (sdr_neutrals_keep_their_level_in_srgb)
{
  static const guint8 levels[] = { 16, 16, 16, 64, 64, 64, 128, 128, 128 };
  static const gchar *const outs[] = { "GRAY8", "GRAY8, colorimetry=1:4:5:1" };
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, "transfer=srgb");
  for (gint curve = GST_VIDEO_TRANSFER_GAMMA18;
       curve <= GST_VIDEO_TRANSFER_BT601; curve++) {
    g_autofree gchar *tag = g_strdup_printf ("colorimetry=1:1:%d:1", curve);
    g_autoptr (Picture) in = picture_new ("RGB", 72, 2, tag);

    picture_fill (in, 0, levels, sizeof (levels));
    if (curve != GST_VIDEO_TRANSFER_SMPTE2084 &&
        curve != GST_VIDEO_TRANSFER_ARIB_STD_B67)
      twins_expect_row (twins, in, outs[__i__], TWINS_ROW (16, 64, 128));
  }
}
GST_END_TEST;

GST_START_TEST (only_sdr_into_srgb_is_decoded_as_srgb)
{
  static const guint8 pixels[] = { 128, 128, 128, 255, 0, 0, 0, 0, 128 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) bt709 = picture_new ("RGB", 72, 2, "colorimetry=1:1:5:1");
  g_autoptr (Picture) linear =
      picture_new ("RGB", 72, 2, "colorimetry=1:1:1:1");

  picture_fill (bt709, 0, pixels, sizeof (pixels));
  picture_fill (linear, 0, pixels, sizeof (pixels));
  twins_set (twins, "transfer=linear");
  twins_expect_row (twins, bt709, "GRAY8", TWINS_ROW (67, 54, 5));
  twins_set (twins, "transfer=srgb");
  twins_expect_row (twins, linear, "GRAY8", TWINS_ROW (188, 127, 53));
  twins_expect_row (twins, bt709, "GRAY8", TWINS_ROW (128, 127, 33));
}
GST_END_TEST;

#define MASTERED(tag, peak) \
  (tag ", mastering-display-info=(string)1:2:3:4:5:6:7:8:" peak ":50")

GST_START_TEST (every_code_is_within_the_tolerance)
{
  static const gchar *const tags[] = { "colorimetry=1:4:14:7",
    "colorimetry=1:4:15:7", "colorimetry=1:4:7:1", "colorimetry=1:4:5:1",
    "colorimetry=1:4:1:1", "colorimetry=1:4:8:1", "colorimetry=2:4:14:7",
    "colorimetry=1:4:14:7, content-light-level=(string)4000:400",
    "colorimetry=1:4:14:7, content-light-level=(string)10000:400",
    "colorimetry=1:4:14:7, content-light-level=(string)204:100",
    "colorimetry=1:4:14:7, content-light-level=(string)150:100",
    "colorimetry=1:4:14:7, content-light-level=(string)0:0",
    "colorimetry=1:4:15:7, content-light-level=(string)4000:400",
    MASTERED ("colorimetry=1:4:14:7", "40000000"),
    MASTERED ("colorimetry=1:4:14:7", "1000000"),
    MASTERED ("colorimetry=1:4:15:7", "40000000") };
  g_autoptr (Twins) twins = twins_new ("");

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (tags); i++) {
    g_autoptr (Picture) in = picture_new ("GRAY16_LE", 256, 256, tags[i / 2]);

    for (guint code = 0; code < 65536; code++)
      GST_WRITE_UINT16_LE (in->data + (gsize) 2 * code, code);
    twins_set (twins, "transfer=%s", i % 2 ? "linear" : "srgb");
    twins_check (twins, in, "GRAY_F32LE");
  }
}
GST_END_TEST;

GST_START_TEST (each_curve_and_each_set_of_primaries_is_that_of_gstreamer)
{
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, "transfer=linear");
  for (gint curve = 1; curve <= GST_VIDEO_TRANSFER_BT601; curve++) {
    g_autofree gchar *tag = g_strdup_printf ("colorimetry=1:1:%d:%d", curve,
        curve % (GST_VIDEO_COLOR_PRIMARIES_EBU3213 + 1));
    g_autoptr (Picture) in = picture_new_random ("RGBA64_LE", 128, 16, tag);

    twins_check (twins, in, "GRAY_F32LE");
  }
}
GST_END_TEST;

GST_START_TEST (linear_floats_are_not_clamped)
{
  static const gfloat levels[] = { -0.5F, -0.5F, -0.5F, 0, 0, 0, 3, 40, 2, 1, 0,
    9 };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in =
      picture_new ("RGB_F32LE", 72, 2, "colorimetry=1:1:1:7");

  picture_fill (in, 0, levels, sizeof (levels));
  twins_set (twins, "transfer=linear");
  twins_check (twins, in, "GRAY_F32LE");
  twins_set (twins, "transfer=srgb");
  twins_check (twins, in, NULL);
}
GST_END_TEST;

GST_START_TEST (other_weights_apply_in_linear_light)
{
  g_autoptr (Twins) twins = twins_new ("");

  rig_set (twins->rig, "custom-weights", "<-1,2,-0.5>");
  rig_set (twins->cpu, "custom-weights", "<-1,2,-0.5>");
  for (gint i = 0; i < 6; i++) {
    static const gchar *const tags[] = { PQ, HLG, "colorimetry=bt709" };
    g_autoptr (Picture) in =
        picture_new_random ("P010_10LE", 70, 6, tags[i / 2]);

    twins_set (twins, "weights=custom transfer=%s", i % 2 ? "linear" : "srgb");
    twins_check (twins, in, "GRAY_F32LE");
  }
}
GST_END_TEST;

GST_START_TEST (the_output_is_tagged_with_its_curve)
{
  static const struct {
    const gchar *transfer, *format, *fields, *out;
    GstVideoTransferFunction curve;
    GstVideoColorPrimaries primaries; /* or unknown for any */
  } cases[] = {
    { "auto", "P010_10LE", PQ, "ANY", GST_VIDEO_TRANSFER_SRGB,
        GST_VIDEO_COLOR_PRIMARIES_BT709 },
    { "auto", "P010_10LE", HLG, "NV12", GST_VIDEO_TRANSFER_SRGB,
        GST_VIDEO_COLOR_PRIMARIES_BT709 },
    { "auto", "P010_10LE", HLG, "GRAY_F32LE", GST_VIDEO_TRANSFER_SRGB,
        GST_VIDEO_COLOR_PRIMARIES_BT709 },
    { "auto", "P010_10LE", PQ, "P010_10LE", GST_VIDEO_TRANSFER_SRGB,
        GST_VIDEO_COLOR_PRIMARIES_BT709 },
    { "auto", "P010_10LE", PQ, "P010_10LE, " PQ, GST_VIDEO_TRANSFER_SMPTE2084,
        GST_VIDEO_COLOR_PRIMARIES_BT2020 },
    { "auto", "P010_10LE", PQ, "I420, colorimetry=bt709",
        GST_VIDEO_TRANSFER_BT709, 0 },
    { "auto", "P010_10LE", PQ, "I420, colorimetry={bt2100-pq,bt709}",
        GST_VIDEO_TRANSFER_BT709, 0 },
    { "auto", "P010_10LE", PQ, "GRAY16_LE, colorimetry=1:4:1:1",
        GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "auto", "P010_10LE", PQ, "GRAY8, colorimetry=1:4:0:0",
        GST_VIDEO_TRANSFER_UNKNOWN, 0 },
    { "auto", "NV12", "colorimetry=bt709", "ANY", GST_VIDEO_TRANSFER_BT709,
        GST_VIDEO_COLOR_PRIMARIES_BT709 },
    { "auto", "NV12", "colorimetry=bt709", "GRAY8, colorimetry=1:4:7:1",
        GST_VIDEO_TRANSFER_SRGB, 0 },
    { "auto", "NV12", "colorimetry=bt709",
        "I420, colorimetry={(string)2:3:1:1,bt709}", GST_VIDEO_TRANSFER_BT709,
        0 },
    { "auto", "RGB", "colorimetry=1:1:1:1", "ANY", GST_VIDEO_TRANSFER_GAMMA10,
        0 },
    { "auto", "RGB", "colorimetry=1:1:1:1", "I420, colorimetry=bt709",
        GST_VIDEO_TRANSFER_BT709, 0 },
    { "auto", "GRAY8", NULL, "GRAY16_LE, colorimetry=1:4:1:1",
        GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "auto", "rggb", NULL, "I420, colorimetry=bt709", GST_VIDEO_TRANSFER_BT709,
        0 },
    { "keep", "P010_10LE", PQ, "ANY", GST_VIDEO_TRANSFER_SMPTE2084,
        GST_VIDEO_COLOR_PRIMARIES_BT2020 },
    { "keep", "P010_10LE", HLG, "I420_10LE", GST_VIDEO_TRANSFER_ARIB_STD_B67,
        GST_VIDEO_COLOR_PRIMARIES_BT2020 },
    { "linear", "P010_10LE", HLG, "GRAY_F32LE", GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "linear", "RGB", NULL, "ANY", GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "linear", "GRAY8", NULL, "GRAY8", GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "linear", "rggb", NULL, "ANY", GST_VIDEO_TRANSFER_GAMMA10, 0 },
    { "srgb", "rggb", NULL, "ANY", GST_VIDEO_TRANSFER_SRGB, 0 },
    { "srgb", "NV12", "colorimetry=bt709", "ANY", GST_VIDEO_TRANSFER_SRGB, 0 },
    { "srgb", "RGB", NULL, "I420, colorimetry=bt709", GST_VIDEO_TRANSFER_BT709,
        0 },
  };
  g_autoptr (Twins) twins = twins_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in =
        picture_new_random (cases[i].format, 38, 6, cases[i].fields);
    g_autoptr (Picture) out = NULL;
    GstVideoColorimetry tag;

    twins_set (twins, "transfer=%s", cases[i].transfer);
    out = twins_convert (twins, in, cases[i].out);
    tag = tag_of (out);
    fail_unless (tag.transfer == cases[i].curve &&
            (!cases[i].primaries || tag.primaries == cases[i].primaries),
        "case %zu has transfer %d and primaries %d", i, tag.transfer,
        tag.primaries);
  }
}
GST_END_TEST;

GST_START_TEST (hdr_fields_go_on_only_with_hdr)
{
  static const gchar *const transfers[] = { "auto", "keep", "srgb", "keep" };
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new_random ("P010_10LE", 38, 6,
      PQ ", content-light-level=(string)600:200, " MASTERING "10000000:1");

  for (gsize i = 0; i < G_N_ELEMENTS (transfers); i++) {
    g_autoptr (Picture) out = NULL;
    const GstStructure *s;

    twins_set (twins, "transfer=%s", transfers[i]);
    out = twins_convert (twins, in, i == 0 ? "I420_10LE" : NULL);
    s = gst_caps_get_structure (out->caps, 0);
    fail_unless_equals_int (
        gst_structure_has_field (s, "content-light-level"), i % 2);
    fail_unless_equals_int (
        gst_structure_has_field (s, "mastering-display-info"), i % 2);
  }
}
GST_END_TEST;

GST_START_TEST (a_curve_that_cannot_be_made_does_not_negotiate)
{
  static const gchar *const cases[][3] = {
    { "transfer=auto", "colorimetry=bt709", "P010_10LE, " PQ },
    { "transfer=auto", HLG, "P010_10LE, " PQ },
    { "transfer=auto", "colorimetry=2:6:0:0", "P010_10LE, " PQ },
    { "transfer=keep", PQ, "I420, colorimetry=bt709" },
    { "transfer=keep", "colorimetry=bt709", "GRAY8, colorimetry=1:4:1:1" },
    { "transfer=linear", "colorimetry=bt709", "I420, colorimetry=bt709" },
    { "transfer=srgb", PQ, "P010_10LE, " PQ },
  };
  g_autoptr (Rig) rig = rig_new (cases[__i__][0]);
  g_autoptr (Picture) in =
      picture_new_random ("P010_10LE", 16, 8, cases[__i__][1]);

  rig_negotiate (rig, in->caps, cases[__i__][2]);
  fail_unless_equals_int (gst_harness_push (rig->harness, picture_wrap (in)),
      GST_FLOW_NOT_NEGOTIATED);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, "*transfer*");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, hdr_neutrals_have_known_values);
  tcase_add_test (tcase, the_peak_of_pq_falls_back_on_the_mastering_display);
  tcase_add_test (tcase, sdr_has_known_values);
  tcase_add_loop_test (tcase, sdr_neutrals_keep_their_level_in_srgb, 0, 2);
  tcase_add_test (tcase, only_sdr_into_srgb_is_decoded_as_srgb);
  tcase_add_test (tcase, every_code_is_within_the_tolerance);
  tcase_add_test (
      tcase, each_curve_and_each_set_of_primaries_is_that_of_gstreamer);
  tcase_add_test (tcase, linear_floats_are_not_clamped);
  tcase_add_test (tcase, other_weights_apply_in_linear_light);
  tcase_add_test (tcase, the_output_is_tagged_with_its_curve);
  tcase_add_test (tcase, hdr_fields_go_on_only_with_hdr);
  tcase_add_loop_test (
      tcase, a_curve_that_cannot_be_made_does_not_negotiate, 0, 7);
}

RIG_MAIN ("light", FALSE)
