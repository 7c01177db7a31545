/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pixels whose gray is known without the reference. */

#include "tests/support/presets.h"
#include "tests/support/rig.h"

#include <math.h>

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

GST_START_TEST (primaries_in_every_channel_order)
{
  static const gint ntsc[] = { 76, 150, 29 }, bt709[] = { 54, 182, 18 };
  g_auto (GStrv) formats = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("background=none");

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

GST_START_TEST (input_bits_rescale_and_clamp)
{
  static const gchar *const formats[] = { "GRAY16_LE", "GRAY16_BE", "rggb16le",
    "bggr14le", "ARGB64", "RGBA64_LE" };
  static const guint16 samples[] = { 0, 2048, 4095, 5000 };
  static const guint8 gray[] = { 0, 128, 255, 255 };
  g_autoptr (Rig) rig = rig_new ("background=none input-bits=12");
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
  g_autoptr (Rig) rig = rig_new ("background=none");
  guint checked = 0;

  for (guint i = 0; i < 2 * rig_count_raw_formats (); i++) {
    const GstVideoFormatInfo *info = rig_raw_format (i / 2);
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
  fail_unless (checked > rig_count_raw_formats ());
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
  g_autoptr (Rig) rig = rig_new ("background=none");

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
  g_autoptr (Rig) rig = rig_new ("background=none");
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
  g_autoptr (Rig) rig = rig_new ("background=none");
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
  g_autoptr (Picture) bayer = FLAT ("rggb10le", guint16, 1024);
  g_autoptr (Picture) yuv = FLAT ("I420_10LE", guint16, 1024);

  rig_expect_flat (rig, bayer, "GRAY16_LE", 65535);
  rig_expect_flat (rig, yuv, "GRAY8", 255);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = picture_new (formats[i], 67, 5, NULL);

    memset (in->data, 0x10, in->size);
    rig_expect_flat (rig, in, "GRAY8", 255);
  }
}
GST_END_TEST;

GST_START_TEST (a_range_counts_without_a_matrix)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in =
      new_flat ("I420", "colorimetry=1:0:0:0", (guint8[]){ 16 }, 1);

  rig_expect_flat (rig, in, "GRAY8", 16);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, all_colours_are_exact, 0, 3);
  tcase_add_test (tcase, primaries_in_every_channel_order);
  tcase_add_test (tcase, neutral_colours_keep_their_value);
  tcase_add_loop_test (tcase, every_deep_neutral_keeps_its_level, 0, 2);
  tcase_add_test (tcase, every_bayer_neutral_keeps_its_level);
  tcase_add_test (tcase, custom_weights_alone_are_in_force);
  tcase_add_loop_test (tcase, limited_luma_expands_at_any_size, 0, 3);
  tcase_add_test (tcase, input_bits_rescale_and_clamp);
  tcase_add_test (tcase, gray16_byte_order);
  tcase_add_loop_test (tcase, bayer_primaries_reach_the_borders, 0, 4);
  tcase_add_test (tcase, float_extremes_saturate_or_stay);
  tcase_add_test (tcase, input_range_overrides_the_caps);
  tcase_add_test (tcase, limited_black_and_white_are_exact_at_every_depth);
  tcase_add_test (tcase, known_bytes_give_known_grays);
  tcase_add_test (tcase, each_frame_has_its_own_palette);
  tcase_add_test (tcase, yuv_with_alpha_gives_its_own_luma);
  tcase_add_test (tcase, samples_past_their_depth_are_clamped);
  tcase_add_test (tcase, a_range_counts_without_a_matrix);
}

RIG_MAIN ("values", FALSE)
