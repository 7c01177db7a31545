/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pixels: every format pair against the reference, and known values. */

#include "tests/support/rig.h"

#include <math.h>

static const struct {
  const gchar *weights, *custom;
  gint r, g, b, unit;
} presets[] = {
  { "auto", NULL, 2989, 5870, 1140, 10000 },
  { "ntsc", NULL, 2989, 5870, 1140, 10000 },
  { "bt601", NULL, 299, 587, 114, 1000 },
  { "bt709", NULL, 2126, 7152, 722, 10000 },
  { "bt2020", NULL, 2627, 6780, 593, 10000 },
  { "opencv", NULL, 9798, 19235, 3735, 32768 },
  { "average", NULL, 1, 1, 1, 3 },
  { "custom", "<-1,2,-1>", -1, 2, -1, 1 },
  { "custom", "<2.9999,-3,0.5001>", 29999, -30000, 5001, 10000 },
};

static void
use_preset (Rig *rig, gsize i)
{
  rig_set (rig, "weights", presets[i].weights);
  if (presets[i].custom)
    rig_set (rig, "custom-weights", presets[i].custom);
}

/* Wide enough for a vector body and a tail on every back end. */
static Picture *
new_flat (
    const gchar *format, const gchar *fields, gconstpointer pixel, gsize size)
{
  Picture *picture = picture_new (format, 67, 5, fields);

  picture_fill (picture, 0, pixel, size);
  return picture;
}

#define FLAT(format, type, ...) \
  new_flat (                    \
      format, NULL, (type[]){ __VA_ARGS__ }, sizeof ((type[]){ __VA_ARGS__ }))

/* The first run has the default weights, and the second the others in turn. */
GST_START_TEST (every_pair_matches_the_reference_and_the_cpu)
{
  static const struct {
    gint width, height, lead, padding;
    const gchar *colorimetry;
  } cases[] = { { 2, 2, 0, -1, NULL }, { 67, 7, 0, -1, NULL },
    { 131, 5, 3, 5, "colorimetry=2:6:5:1" },
    { 96, 6, 0, 16, "colorimetry=1:3:5:1" } };
  g_auto (GStrv) inputs = rig_formats ("sink");
  g_auto (GStrv) outputs = rig_formats ("src");
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");
  guint turn = 0, seed = 0;

  for (gchar **format = inputs; *format; format++) {
    for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
      g_autoptr (Picture) plain = picture_new (*format, 2, 2, NULL);
      const gboolean yuv =
          plain->info && GST_VIDEO_FORMAT_INFO_IS_YUV (plain->info);
      g_autoptr (Picture) in = picture_new (*format, cases[i].width,
          cases[i].height, yuv ? cases[i].colorimetry : NULL);

      if (cases[i].padding >= 0)
        picture_lay_out (in, cases[i].lead, cases[i].padding, FALSE);
      picture_randomise (in, seed++);
      for (guint j = 0; outputs[j]; j++) {
        const gsize preset =
            __i__ ? 1 + turn++ % (G_N_ELEMENTS (presets) - 1) : 0;
        g_autoptr (Picture) out = NULL;
        g_autoptr (Picture) cpu_out = NULL;

        use_preset (rig, preset);
        use_preset (cpu, preset);
        out = rig_convert (rig, in, outputs[j]);
        cpu_out = rig_convert (cpu, in, outputs[j]);
        fail_unless_equals_string (out->format, outputs[j]);
        rig_verify (rig, in, out);
        fail_unless (picture_equal (out, cpu_out),
            "%s to %s differs from the CPU", *format, out->format);
      }
    }
  }
}
GST_END_TEST;

static void
expect_exact (const Picture *out, gsize preset)
{
  for (gint colour = 0; colour < 1 << 24; colour++) {
    const gint64 sum = (gint64) presets[preset].r * (colour >> 16) +
        (gint64) presets[preset].g * (colour >> 8 & 255) +
        (gint64) presets[preset].b * (colour & 255);
    const gint64 unit = presets[preset].unit;
    const gint64 twice = CLAMP (2 * sum, 0, 2 * unit * 255);
    const gint64 excess = 2 * unit * out->data[colour] - twice;

    /* The nearest level, with halves rounded up. */
    if (excess <= -unit || excess > unit) {
      ck_abort_msg ("%s: colour %06x gives %d", presets[preset].weights, colour,
          out->data[colour]);
    }
  }
}

GST_START_TEST (all_colours_are_exact)
{
  static const gchar *const formats[] = { "RGB", "BGRx", "GBR" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new (formats[__i__], 4096, 4096, NULL);
  const GstVideoFormatInfo *info = in->info;

  for (gint c = 0; c < 3; c++) {
    guint8 *sample =
        picture_row (in, (gint) info->plane[c], 0) + info->poffset[c];

    for (gint colour = 0; colour < 1 << 24;
         colour++, sample += info->pixel_stride[c])
      *sample = colour >> (16 - 8 * c);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (presets); i++) {
    g_autoptr (Picture) out = NULL;

    use_preset (rig, i);
    out = rig_convert (rig, in, "GRAY8");
    expect_exact (out, i);
  }
}
GST_END_TEST;

GST_START_TEST (kernelbot_task_holds)
{
  g_autoptr (Rig) rig = rig_new ("");

  for (gint size = 128; size <= 512; size *= 2) {
    g_autoptr (Picture) in = picture_new ("RGB_F32LE", size, size, NULL);

    picture_randomise (in, size);
    rig_check (rig, in, "ANY");
    rig_expect_caps (rig->element, "src", "video/x-raw, format=GRAY_F32LE");
  }
}
GST_END_TEST;

GST_START_TEST (primaries_in_every_channel_order)
{
  static const gint ntsc[] = { 76, 150, 29 }, bt709[] = { 54, 182, 18 };
  g_auto (GStrv) formats = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("");

  for (gchar **format = formats; *format; format++) {
    g_autoptr (Picture) in = picture_new (*format, 67, 3, NULL);
    const GstVideoFormatInfo *info = in->info;

    if (!info || !GST_VIDEO_FORMAT_INFO_IS_RGB (info) || in->bits != 8 ||
        GST_VIDEO_FORMAT_INFO_HAS_PALETTE (info))
      continue;
    for (gint c = 0; c < 3; c++) {
      guint8 pixel[4] = { 0 };

      memset (in->data, 0, in->size);
      pixel[info->poffset[c]] = 255;
      picture_fill (in, (gint) info->plane[c], pixel, info->pixel_stride[c]);
      rig_set (rig, "weights", "auto");
      rig_expect_flat (rig, in, "GRAY8", ntsc[c]);
      rig_set (rig, "weights", "bt709");
      rig_expect_flat (rig, in, "GRAY8", bt709[c]);
    }
  }
}
GST_END_TEST;

GST_START_TEST (neutral_colours_keep_their_value)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) ramp = picture_new ("RGB", 256, 1, NULL);
  g_autoptr (Picture) mid = FLAT ("RGB", guint8, 128);
  g_autoptr (Picture) white = FLAT ("RGB", guint8, 255);

  rig_expect_flat (rig, white, "GRAY16_LE", 65535);
  rig_expect_flat (rig, white, "NV12", 235);
  rig_expect_flat (rig, mid, "GRAY16_LE", 32896);
  rig_set (rig, "weights", "ntsc");
  rig_expect_flat (rig, white, "GRAY16_LE", 65528);

  for (gint i = 0; i < 3 * 256; i++)
    ramp->data[i] = i / 3;
  for (gsize i = 0; !presets[i].custom; i++) {
    g_autoptr (Picture) out = NULL;

    use_preset (rig, i);
    out = rig_convert (rig, ramp, "GRAY8");
    for (gint v = 0; v < 256; v++)
      fail_unless_equals_int (out->data[v], v);
  }
}
GST_END_TEST;

GST_START_TEST (every_deep_neutral_keeps_its_level)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGBA64_LE", 256, 256, NULL);
  g_autoptr (Picture) out = NULL;

  for (gint i = 0; i < 4 * 65536; i++)
    GST_WRITE_UINT16_LE (in->data + 2 * (gsize) i, i % 4 == 3 ? 65535 : i / 4);
  out = rig_convert (rig, in, __i__ ? "GRAY16_BE" : "GRAY16_LE");
  for (gint level = 0; level < 65536; level++)
    fail_unless_equals_int (
        (gint) reference_code (out, level % 256, level / 256), level);
}
GST_END_TEST;

/* Each level fills three rows, so the middle one has no other neighbours. */
GST_START_TEST (every_bayer_neutral_keeps_its_level)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("rggb12le", 67, 3 * 4096, NULL);
  g_autoptr (Picture) out = NULL;

  for (gint y = 0; y < in->height; y++) {
    for (gsize x = 0; x < (gsize) in->width; x++)
      GST_WRITE_UINT16_LE (picture_row (in, 0, y) + 2 * x, y / 3);
  }
  out = rig_convert (rig, in, "GRAY16_LE");
  for (gint level = 0; level < 4096; level++) {
    for (gint x = 0; x < in->width; x++) {
      const gdouble found = reference_code (out, x, 3 * level + 1);

      /* The manual's bound. Few of these levels are whole numbers. */
      if (fabs (found - level * 65535. / 4095) > 0.55)
        ck_abort_msg ("level %d gives %g", level, found);
    }
  }
}
GST_END_TEST;

GST_START_TEST (custom_weights_alone_are_in_force)
{
  g_autoptr (Rig) rig = rig_new ("custom-weights=\"<1,0,0>\"");
  g_autoptr (Picture) rgb = FLAT ("RGB", guint8, 255, 0, 0);
  g_autoptr (Picture) yuv =
      new_flat ("v308", "colorimetry=1:4:0:0", (guint8[]){ 100, 128, 178 }, 3);

  rig_expect_flat (rig, rgb, "GRAY8", 255);
  rig_expect_flat (rig, rgb, "GRAY16_LE", 65535);
  /* Red is Y + 1.402 (V - 128). */
  rig_expect_flat (rig, yuv, "GRAY8", 170);
  rig_set (rig, "weights", "bt601");
  rig_expect_flat (rig, rgb, "GRAY8", 76);
  rig_expect_flat (rig, yuv, "GRAY8", 100);
}
GST_END_TEST;

GST_START_TEST (limited_luma_expands_at_any_size)
{
  static const gchar *const formats[] = { "NV12", "I420", "YUY2" };
  static const guint8 luma[] = { 16, 126, 235 }, gray[] = { 0, 128, 255 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) sd = picture_new (formats[__i__], 640, 480, NULL);
  g_autoptr (Picture) hd = picture_new (formats[__i__], 1280, 720, NULL);

  for (gint i = 0; i < 3; i++) {
    picture_fill (sd, 0, &luma[i], 1);
    picture_fill (hd, 0, &luma[i], 1);
    rig_expect_flat (rig, sd, "GRAY8", gray[i]);
    rig_expect_flat (rig, hd, "GRAY8", gray[i]);
  }
  /* Only the default matrix goes by the size. */
  rig_set (rig, "weights", "average");
  picture_randomise (sd, 1);
  picture_randomise (hd, 2);
  rig_check (rig, sd, "GRAY16_LE");
  rig_check (rig, hd, "GRAY16_LE");
}
GST_END_TEST;

GST_START_TEST (ranges_follow_the_caps)
{
  static const gchar *const inputs[][2] = { { "RGB", "colorimetry=2:1:7:1" },
    { "ARGB64", "colorimetry=2:1:7:1" }, { "GRAY8", "colorimetry=bt709" },
    { "GRAY16_BE", "colorimetry=bt601" }, { "I420", "colorimetry=1:4:0:0" },
    { "NV12", "colorimetry=sRGB" }, { "RGB_F32LE", NULL }, { "GRAY8", NULL },
    { "RGB_F16LE", NULL }, { "GBR_10BE", "colorimetry=2:1:7:1" },
    { "v210", "colorimetry=1:4:0:0" }, { "RGB16", "colorimetry=2:1:7:1" } };
  static const gchar *const outputs[] = { "GRAY8", "GRAY8, colorimetry=2:4:0:0",
    "GRAY16_LE, colorimetry=bt709", "NV12, colorimetry=1:4:0:0", "I420", "BGRx",
    "GRAY_F16LE" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) no_matrix =
      new_flat ("I420", "colorimetry=1:0:0:0", (guint8[]){ 16 }, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (Picture) in = picture_new (inputs[i][0], 67, 5, inputs[i][1]);

    picture_randomise (in, i);
    for (gsize j = 0; j < G_N_ELEMENTS (outputs); j++)
      rig_check (rig, in, outputs[j]);
  }
  rig_expect_flat (rig, no_matrix, "GRAY8", 16);
}
GST_END_TEST;

GST_START_TEST (input_bits_rescale_and_clamp)
{
  static const gchar *const formats[] = { "GRAY16_LE", "GRAY16_BE", "rggb16le",
    "bggr14le", "ARGB64", "RGBA64_LE" };
  static const guint16 samples[] = { 0, 2048, 4095, 5000 };
  static const guint8 gray[] = { 0, 128, 255, 255 };
  g_autoptr (Rig) rig = rig_new ("input-bits=12");
  g_auto (GStrv) inputs = rig_formats ("sink");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    for (gsize j = 0; j < G_N_ELEMENTS (samples); j++) {
      const guint16 stored = i == 1 ? GUINT16_TO_BE (samples[j]) : samples[j];
      g_autoptr (Picture) in = FLAT (formats[i], guint16, stored);

      rig_expect_flat (rig, in, "GRAY8", gray[j]);
      rig_check (rig, in, "GRAY16_LE");
    }
  }
  for (guint i = 0; inputs[i]; i++) {
    g_autoptr (Picture) in = picture_new (inputs[i], 67, 5, NULL);

    picture_randomise (in, i);
    rig_check (rig, in, "GRAY16_LE");
  }
}
GST_END_TEST;

GST_START_TEST (samples_past_their_depth_are_clamped)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) bayer = FLAT ("rggb10le", guint16, 1024);
  g_autoptr (Picture) yuv = FLAT ("I420_10LE", guint16, 1024);

  rig_expect_flat (rig, bayer, "GRAY16_LE", 65535);
  rig_expect_flat (rig, yuv, "GRAY8", 255);
}
GST_END_TEST;

GST_START_TEST (gray16_byte_order)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = FLAT ("GRAY16_LE", guint8, 0x34, 0x12);
  g_autoptr (Picture) big = rig_convert (rig, in, "GRAY16_BE");
  g_autoptr (Picture) little = rig_convert (rig, big, "GRAY16_LE");

  fail_unless (big->data[0] == 0x12 && big->data[1] == 0x34);
  fail_unless (picture_equal (little, in));
}
GST_END_TEST;

GST_START_TEST (bayer_primaries_reach_the_borders)
{
  static const gchar *const orders[] = { "bggr", "gbrg", "grbg", "rggb" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new (orders[__i__], 67, 5, NULL);

  for (const gchar *colour = "rb"; *colour; colour++) {
    for (gint y = 0; y < in->height; y++) {
      for (gint x = 0; x < in->width; x++)
        picture_row (in, 0, y)[x] =
            in->format[y % 2 * 2 + x % 2] == *colour ? 255 : 0;
    }
    rig_expect_flat (rig, in, "GRAY8", *colour == 'r' ? 76 : 29);
  }
}
GST_END_TEST;

GST_START_TEST (float_extremes_saturate_or_stay)
{
  static const struct {
    gfloat value;
    gint gray8, gray16;
  } cases[] = { { NAN, 0, 0 }, { INFINITY, 255, 65535 }, { -INFINITY, 0, 0 },
    { -0.5F, 0, 0 }, { 1.5F, 255, 65535 }, { 1e30F, 255, 65535 },
    { 0x1p-140F, 0, 0 }, { 0.5F, 128, 32768 } };
  g_autoptr (Rig) rig =
      rig_new ("weights=custom custom-weights=\"<0.25,0.5,0.25>\"");
  g_autoptr (Picture) bad_alpha = FLAT ("RGBA_F32LE", gfloat, 1, 1, 1, NAN);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    const gsize n = i / 2;
    g_autoptr (Picture) in =
        FLAT (i % 2 ? "RGB_F32LE" : "GRAY_F32LE", gfloat, cases[n].value);

    rig_expect_flat (rig, in, "GRAY8", cases[n].gray8);
    rig_expect_flat (rig, in, "GRAY16_LE", cases[n].gray16);
    rig_expect_flat (rig, in, "GRAY_F32LE", cases[n].value);
  }
  rig_expect_flat (rig, bad_alpha, "GRAY_F32LE", 1);
}
GST_END_TEST;

GST_START_TEST (fields_take_their_own_chroma)
{
  static const gchar *const formats[] = { "NV12", "I420", "P010_10LE", "YUY2" };
  g_autoptr (Rig) rig =
      rig_new ("weights=custom custom-weights=\"<1,0,-0.5>\"");

  for (gint height = 1; height <= 12; height++) {
    g_autoptr (Picture) woven =
        picture_new (formats[__i__], 35, height, "interlace-mode=interleaved");
    g_autoptr (Picture) field =
        picture_new (formats[__i__], 35, height, "interlace-mode=alternate");
    g_autoptr (Picture) mixed =
        picture_new (formats[__i__], 35, height, "interlace-mode=mixed");
    GstBuffer *flagged = picture_wrap (mixed);

    picture_randomise (woven, height);
    picture_randomise (field, height);
    picture_randomise (mixed, height);
    rig_check (rig, woven, "NV12");
    rig_check (rig, field, "video/x-raw(format:Interlaced), format=GRAY16_LE");
    rig_check (rig, field, "video/x-raw(format:Interlaced), format=I420");
    rig_check (rig, mixed, "GRAY16_LE");
    GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    rig_check_buffer (rig, woven, flagged);
  }
}
GST_END_TEST;

/* Frames large enough to be cut into bands and slices, whose seams must not
 * show where a row reads its neighbours or shares chroma with them. Only at
 * the even width are the last bands direct. */
GST_START_TEST (seams_do_not_show)
{
  static const gchar *const inputs[][2] = { { "grbg12le", NULL },
    { "I420", NULL }, { "I420_10LE", "interlace-mode=interleaved" },
    { "RGB", NULL } };
  const gchar *const *input = inputs[__i__ / 2];
  g_autoptr (Rig) rig = rig_new ("weights=bt709");
  g_autoptr (Picture) in =
      picture_new (input[0], 2047 + __i__ % 2, 1502, input[1]);
  g_autoptr (Picture) flat =
      picture_new (input[0], 32767 + __i__ % 2, 47, input[1]);
  g_autoptr (GstBufferPool) pool = NULL;

  picture_randomise (flat, 1);
  rig_check (rig, flat, "GRAY8");
  picture_randomise (in, 2);
  rig_set (rig, "n-threads", "7");
  rig_check (rig, in, "GRAY8");

  picture_randomise (in, 3);
  pool = rig_proposed_pool (rig);
  rig_check_buffer (rig, in, rig_fill_from_pool (pool, in));
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (input_range_overrides_the_caps)
{
  static const guint8 luma[] = { 10, 30, 226 }, expanded[] = { 0, 16, 245 };
  g_autoptr (Rig) rig = rig_new ("input-range=limited");
  g_autoptr (Picture) real = FLAT ("GRAY_F32LE", gfloat, 0.25F);
  g_autoptr (Picture) tagged =
      picture_new ("NV12", 67, 5, "colorimetry=1:4:0:0");
  g_autoptr (Picture) untagged = picture_new ("NV12", 67, 5, NULL);
  g_autoptr (Picture) out = NULL;

  rig_expect_flat (rig, real, "GRAY_F32LE", 0.25);
  for (gsize i = 0; i < G_N_ELEMENTS (luma); i++) {
    g_autoptr (Picture) nv12 = FLAT ("NV12", guint8, luma[i]);
    g_autoptr (Picture) gray = FLAT ("GRAY8", guint8, luma[i]);

    rig_set (rig, "input-range", "auto");
    rig_expect_flat (rig, nv12, "GRAY8", expanded[i]);
    rig_set (rig, "input-range", "full");
    rig_expect_flat (rig, nv12, "GRAY8", luma[i]);
    rig_set (rig, "input-range", "limited");
    rig_expect_flat (rig, gray, "GRAY8", expanded[i]);
  }

  /* The range of chroma changes too. */
  picture_randomise (tagged, 1);
  picture_randomise (untagged, 1);
  rig_set (rig, "input-range", "full");
  rig_set (rig, "weights", "average");
  out = rig_convert (rig, untagged, "GRAY16_LE");
  rig_verify (rig, tagged, out);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (
      tcase, every_pair_matches_the_reference_and_the_cpu, 0, 2);
  tcase_add_loop_test (tcase, all_colours_are_exact, 0, 3);
  tcase_add_test (tcase, kernelbot_task_holds);
  tcase_add_test (tcase, primaries_in_every_channel_order);
  tcase_add_test (tcase, neutral_colours_keep_their_value);
  tcase_add_loop_test (tcase, every_deep_neutral_keeps_its_level, 0, 2);
  tcase_add_test (tcase, every_bayer_neutral_keeps_its_level);
  tcase_add_test (tcase, custom_weights_alone_are_in_force);
  tcase_add_loop_test (tcase, limited_luma_expands_at_any_size, 0, 3);
  tcase_add_test (tcase, ranges_follow_the_caps);
  tcase_add_test (tcase, input_bits_rescale_and_clamp);
  tcase_add_test (tcase, samples_past_their_depth_are_clamped);
  tcase_add_test (tcase, gray16_byte_order);
  tcase_add_loop_test (tcase, bayer_primaries_reach_the_borders, 0, 4);
  tcase_add_test (tcase, float_extremes_saturate_or_stay);
  tcase_add_loop_test (tcase, fields_take_their_own_chroma, 0, 4);
  tcase_add_loop_test (tcase, seams_do_not_show, 0, 8);
  tcase_add_test (tcase, input_range_overrides_the_caps);
}

RIG_MAIN ("values", FALSE)
