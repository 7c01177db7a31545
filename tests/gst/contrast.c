/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The auto-contrast property. Random pictures in every format are checked in
 * mixtures.c. */

#include "tests/support/twins.h"

#ifdef HAVE_GST_CUDA
#include "tests/support/gpu.h"
#endif

#include <math.h>

#define ON "auto-contrast=true"
#define COLD 29000
#define WARM 31000

static guint16 *
words_of (const Picture *picture, gint y)
{
  return (guint16 *) picture_row (picture, 0, y);
}

/* A thermal picture, whose columns are cold, lukewarm and warm in turn. */
static Picture *
new_scene (gint width, gint height, gint drift, const gchar *fields)
{
  const guint16 levels[] = { COLD + drift, COLD + drift + 500, WARM + drift };
  Picture *picture = picture_new ("GRAY16_LE", width, height, fields);

  picture_fill (picture, 0, levels, sizeof (levels));
  return picture;
}

GST_START_TEST (each_frame_is_stretched_by_itself)
{
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, ON);
  for (gint i = 0; i < 2 * TWINS_N_MEMORIES; i++) {
    g_autoptr (Picture) in = new_scene (321, 240, i * 3000 - 9000, NULL);

    twins->memory = i / 2;
    twins_expect_row (twins, in, "GRAY8", TWINS_ROW (0, 64, 255));
  }
}
GST_END_TEST;

#ifdef HAVE_GST_CUDA
GST_START_TEST (frames_under_way_keep_their_own_contrast)
{
  enum {
    COUNT = 24
  };
  g_autoptr (Twins) twins = twins_new ("stream-ordered=true");
  g_autoptr (GstObject) context =
      GST_OBJECT (gpu_context_of (twins->rig->element));
  Picture *scenes[COUNT];
  GstBuffer *inputs[COUNT];

  for (gint i = 0; i < COUNT; i++) {
    scenes[i] = new_scene (640, 512, i * 1000 - 9000, NULL);
    inputs[i] = gpu_upload_verbatim ((GstCudaContext *) context, scenes[i]);
  }
  twins->memory = TWINS_CUDA_IN | TWINS_CUDA_OUT;
  twins_set (twins, ON);
  twins_check (twins, scenes[0], "GRAY8");
  for (gint i = 0; i < COUNT; i++)
    gst_harness_push (twins->rig->harness, inputs[i]);
  for (gint i = 0; i < COUNT; i++) {
    g_autoptr (Picture) out = rig_pull (twins->rig);

    rig_verify (twins->rig, scenes[i], out);
    picture_free (scenes[i]);
  }
}
GST_END_TEST;
#endif

GST_START_TEST (the_percentiles_become_exactly_black_and_white)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY16_LE", 2, 1, NULL);

  twins_set (twins, ON);
  for (guint16 span = 1; span < 200; span++) {
    picture_fill (in, 0, (guint16[]){ COLD, COLD + span }, 4);
    twins_expect_row (
        twins, in, span > 1 ? NULL : "GRAY_F32LE", TWINS_ROW (0, 1));
  }
}
GST_END_TEST;

GST_START_TEST (it_changes_while_playing_and_ends_passthrough)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = new_scene (96, 8, 0, NULL);

  twins_expect_row (twins, in, "GRAY16_LE", TWINS_ROW (COLD, COLD + 500, WARM));
  twins_set (twins, ON);
  twins_expect_row (twins, in, NULL, TWINS_ROW (0, 16384, 65535));
  twins_set (twins, " ");
  twins_expect_row (twins, in, NULL, TWINS_ROW (COLD, COLD + 500, WARM));
}
GST_END_TEST;

GST_START_TEST (the_crop_comes_before_and_the_gain_and_borders_after)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = new_scene (3, 2, 0, NULL);

  twins_set (twins, ON " gain=-0.5 offset=0.75");
  twins_expect_row (twins, in, "GRAY_F32LE", TWINS_ROW (0.75, 0.625, 0.25));
  twins_set (twins, ON " crop-right=1 resize=area");
  twins_expect_row (
      twins, in, "GRAY8, width=4, height=2", TWINS_ROW (0, 64, 191, 255));
  twins_set (twins, ON " crop-right=1 resize=area gain=0.5 offset=0.25");
  twins_expect_row (twins, in,
      "GRAY_F32LE, width=4, height=2, pixel-aspect-ratio=1/1",
      TWINS_ROW (0.25, 0.25, 0.75, 0.25));
}
GST_END_TEST;

/* Up to one pixel in 200 may lie beyond each end. Large pictures are only
 * sampled, so there it is one in 500. */
GST_START_TEST (dead_and_hot_pixels_are_clamped)
{
  static const gint cases[][3] = { { 120, 100, 200 }, { 128, 128, 203 },
    { 641, 512, 500 }, { 2048, 1024, 512 } };
  const gint *size = cases[__i__];
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = new_scene (size[0], size[1], 0, NULL);
  g_autoptr (Picture) out = NULL;

  for (gint i = 0; i < size[0] * size[1]; i += size[2]) {
    words_of (in, i / size[0])[i % size[0]] = 0;
    words_of (in, (i + 1) / size[0])[(i + 1) % size[0]] = 65535;
  }
  twins_set (twins, ON);
  out = twins_convert (twins, in, "GRAY8");
  fail_unless_equals_int (
      memcmp (out->data, (guint8[]){ 0, 255, 255, 0, 64 }, 5), 0);
}
GST_END_TEST;

/* Each of these has a hundredth of its pixels warm, where a regular grid or a
 * part of the picture would miss them. */
GST_START_TEST (no_pattern_escapes_the_sample)
{
  enum {
    SIDE = 1024
  };
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, ON);
  for (gint kind = 0; kind < 6; kind++) {
    g_autoptr (Picture) in = picture_new ("GRAY16_LE", SIDE, SIDE, NULL);

    for (gint y = 0; y < SIDE; y++) {
      for (gint x = 0; x < SIDE; x++) {
        const gboolean is_warm[] = { x % 64 == 37, y % 64 == 37,
          x % 8 == 3 && y % 8 == 5, x >= SIDE - 12, y >= SIDE - 12,
          x < 110 && y < 110 };

        words_of (in, y)[x] = is_warm[kind] ? WARM : COLD;
      }
    }
    twins_check (twins, in, "GRAY8");
  }
}
GST_END_TEST;

static void
expect_floats (
    Twins *twins, const Picture *in, const gfloat *expected, gint count)
{
  g_autoptr (Picture) out = rig_convert (twins->rig, in, "GRAY_F32LE");

  for (gint x = 0; x < count; x++) {
    const gdouble found = reference_code (out, x, 0);

    fail_unless (found == expected[x] || (isnan (found) && isnan (expected[x])),
        "pixel %d is %g, not %g", x, found, expected[x]);
  }
}

GST_START_TEST (what_is_no_number_sets_no_percentile)
{
  static const gfloat cases[][2][5] = {
    { { NAN, -3, -2, -NAN, 5 }, { NAN, 0, 0.125F, NAN, 1 } },
    { { -INFINITY, 10, 12, 18, INFINITY }, { 0, 0, 0.25F, 1, 1 } },
    { { NAN, NAN, NAN, NAN, NAN }, { NAN, NAN, NAN, NAN, NAN } },
    { { NAN, 7, INFINITY, 7, 7 }, { NAN, 7, INFINITY, 7, 7 } },
    { { -INFINITY, NAN, INFINITY, NAN, NAN },
        { -INFINITY, NAN, INFINITY, NAN, NAN } },
    { { 0x1p-100F, 0, 0x1p-98F, -0.0F, 0 }, { 0.25F, 0, 1, 0, 0 } },
  };
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, ON);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in =
        picture_new ("GRAY_F32LE", 335, i % 2 ? 97 : 1, NULL);

    picture_fill (in, 0, cases[i / 2][0], sizeof (cases[0][0]));
    expect_floats (twins, in, cases[i / 2][1], 5);
    if (i < 2)
      twins_expect_row (twins, in, "GRAY8", TWINS_ROW (0, 0, 32, 0, 255));
  }
}
GST_END_TEST;

static void
expect_no_change (
    Twins *twins, const Picture *in, const gchar *more, const gchar *out)
{
  g_autoptr (Picture) plain = NULL;
  g_autoptr (Picture) automatic = NULL;

  twins_set (twins, "resize=area %s", more);
  plain = twins_convert (twins, in, out);
  twins_set (twins, "resize=area " ON " %s", more);
  automatic = twins_convert (twins, in, NULL);
  fail_unless (picture_equal (plain, automatic), "%s to %s with %s", in->format,
      out, twins->settings);
}

/* The sites of Bayer, the fields and the levels of alpha each round in their
 * own way, which must not be taken for contrast. */
GST_START_TEST (a_flat_picture_keeps_its_bytes)
{
  static const gchar *const formats[] = { "RGB", "NV12", "GRAY16_LE",
    "rggb16le", "P010_10LE", "A420", "RGBA64_LE" };
  static const gchar *const settings[] = { "", "gain=-1.5 offset=1.25",
    "transfer=srgb", "weights=opencv video-direction=horiz" };
  static const gchar *const outputs[] = { "GRAY8", "GRAY_F32LE",
    "GRAY16_LE, width=31, height=11", "GRAY_F32LE, width=101, height=77",
    "GRAY_F32LE, width=1, height=2" };
  g_autoptr (Twins) twins = twins_new ("");

  for (guint i = 0; i < 7 * 4 * 5; i++) {
    g_autoptr (Picture) in = picture_new (
        formats[i / 20], 160, 36, i % 3 ? NULL : "interlace-mode=interleaved");

    memset (in->data, 0x31 + (gint) i, in->size);
    expect_no_change (twins, in, settings[i / 5 % 4], outputs[i % 5]);
  }
}
GST_END_TEST;

GST_START_TEST (white_over_white_is_flat)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in = picture_new ("RGBA", 256, 2, NULL);
  guint32 pixels[256];

  for (guint32 i = 0; i < G_N_ELEMENTS (pixels); i++)
    pixels[i] = i << 24 | 0xffffff;
  picture_fill (in, 0, pixels, sizeof (pixels));
  expect_no_change (twins, in, "weights=bt601", "GRAY8");
}
GST_END_TEST;

GST_START_TEST (tiny_pictures_use_all_their_pixels)
{
  g_autoptr (Twins) twins = twins_new ("");

  twins_set (twins, ON);
  for (gint i = 0; i < 5 * 5; i++) {
    g_autoptr (Picture) in =
        picture_new_random ("RGB", 1 + i % 5 * 4, 1 + i / 5 * 4, NULL);

    twins->memory = i % TWINS_N_MEMORIES;
    twins_check (twins, in, "GRAY16_LE");
  }
}
GST_END_TEST;

/* With percentiles of its own, each field would run from black to white. */
GST_START_TEST (the_fields_of_a_frame_share_their_percentiles)
{
  g_autoptr (Twins) twins = twins_new ("");
  g_autoptr (Picture) in =
      new_scene (720, 576, 0, "interlace-mode=interleaved");
  g_autoptr (Picture) out = NULL;

  for (gint y = 1; y < in->height; y += 2) {
    for (gint x = 0; x < in->width; x++)
      words_of (in, y)[x] += WARM - COLD;
  }
  twins_set (twins, ON " resize=area");
  out = twins_convert (twins, in, "GRAY_F32LE, width=720, height=144");
  fail_unless_equals_float (reference_code (out, 2, 0), 0.5);
  fail_unless_equals_float (reference_code (out, 0, 1), 0.5);
}
GST_END_TEST;

/* These cross the bus in several bands, or are unpacked by several threads. */
GST_START_TEST (large_frames_have_one_contrast)
{
  static const gchar *const formats[] = { "RGB", "RGB16", "v210", "rggb12m" };
  g_autoptr (Twins) twins = twins_new ("n-threads=4");
  g_autoptr (Picture) in = picture_new (formats[__i__], 1920, 1080, NULL);

  for (gint y = 0; y < in->height; y++)
    memset (picture_row (in, 0, y), 0x11 * (3 + y / 216), in->row_bytes[0]);
  twins_set (twins, ON);
  twins_check (twins, in, "GRAY8");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, each_frame_is_stretched_by_itself);
#ifdef HAVE_GST_CUDA
  if (g_str_equal (rig_backend (), "cuda"))
    tcase_add_test (tcase, frames_under_way_keep_their_own_contrast);
#endif
  tcase_add_test (tcase, the_percentiles_become_exactly_black_and_white);
  tcase_add_test (tcase, it_changes_while_playing_and_ends_passthrough);
  tcase_add_test (tcase, the_crop_comes_before_and_the_gain_and_borders_after);
  tcase_add_loop_test (tcase, dead_and_hot_pixels_are_clamped, 0, 4);
  tcase_add_test (tcase, no_pattern_escapes_the_sample);
  tcase_add_test (tcase, what_is_no_number_sets_no_percentile);
  tcase_add_test (tcase, a_flat_picture_keeps_its_bytes);
  tcase_add_test (tcase, white_over_white_is_flat);
  tcase_add_test (tcase, tiny_pictures_use_all_their_pixels);
  tcase_add_test (tcase, the_fields_of_a_frame_share_their_percentiles);
  tcase_add_loop_test (tcase, large_frames_have_one_contrast, 0, 4);
}

RIG_MAIN ("contrast", FALSE)
