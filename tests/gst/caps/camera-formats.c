/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Packed samples, and the names that cameras give to mono and Bayer frames. */

#include "tests/support/rig.h"

static const gchar *const patterns[] = { "GRAY", "bggr", "gbrg", "grbg",
  "rggb" };

static const guint16 samples10[] = { 0x2a5, 0x13a, 0x3c3, 0x05c };
static const guint16 samples12[] = { 0xabc, 0x123, 0x456, 0xdef };

/* The same samples as each specification lays them out, and tcamsrc's name for
 * the layout. They are V4L2's Y10P and Y12P, GenICam's Mono10p and Mono12p, and
 * GigE Vision's Mono10Packed and Mono12Packed. */
static const struct {
  Packing packing;
  gint bits;
  const gchar *suffix;
  gsize length;
  guint8 bytes[6];
} layouts[] = {
  { PACKING_MIPI, 10, "10m", 5, { 0xa9, 0x4e, 0xf0, 0x17, 0x39 } },
  { PACKING_MIPI, 12, "12m", 6, { 0xab, 0x12, 0x3c, 0x45, 0xde, 0xf6 } },
  { PACKING_PFNC, 10, "10sp", 5, { 0xa5, 0xea, 0x34, 0x3c, 0x17 } },
  { PACKING_PFNC, 12, "12sp", 6, { 0xbc, 0x3a, 0x12, 0x56, 0xf4, 0xde } },
  { PACKING_GIGE, 12, "12p", 6, { 0xab, 0x3c, 0x12, 0x45, 0xf6, 0xde } },
  { PACKING_GIGE, 10, NULL, 6, { 0xa9, 0x21, 0x4e, 0xf0, 0x03, 0x17 } },
};

static void
set_bits (Rig *rig, gint bits)
{
  g_object_set (rig->element, "input-bits", bits, NULL);
}

/* A picture of the same kind as @in, in plain two-byte samples. */
static Picture *
new_twin (const Picture *in)
{
  g_autofree gchar *format = in->is_bayer
      ? g_strdup_printf ("%.4s%dle", in->format, in->bits)
      : g_strdup ("GRAY16_LE");

  return picture_new (format, in->width, in->height, NULL);
}

/* @in must match the reference, and give the bytes that @twin does on the CPU.
 */
static void
expect_like_twin (Rig *rig, Rig *cpu, const Picture *in, const Picture *twin)
{
  set_bits (cpu, in->is_bayer ? 0 : in->bits);
  for (gint deep = 0; deep < 2; deep++) {
    const gchar *format = deep ? "GRAY16_LE" : "GRAY8";
    g_autoptr (Picture) expected = rig_convert (cpu, twin, format);
    g_autoptr (Picture) out = rig_convert_guarded (rig, in, format, deep);

    rig_verify (rig, in, out);
    fail_unless (picture_equal (out, expected),
        "%s, %d wide, to %s differs from %s", in->format, in->width, format,
        twin->format);
  }
}

static void
check_written (Rig *rig, Rig *cpu, Picture *in, gsize layout)
{
  g_autoptr (Picture) twin = new_twin (in);

  picture_fill (in, 0, layouts[layout].bytes, layouts[layout].length);
  picture_fill (twin, 0, in->bits == 10 ? samples10 : samples12, 8);
  expect_like_twin (rig, cpu, in, twin);
}

static void
check_random (Rig *rig, Rig *cpu, Picture *in)
{
  g_autoptr (Picture) twin = new_twin (in);

  picture_randomise (in, in->width);
  for (gint y = 0; y < in->height; y++) {
    guint8 *to = picture_row (twin, 0, y);

    for (gint x = 0; x < in->width; x++, to += 2)
      GST_WRITE_UINT16_LE (to, (guint16) reference_code (in, x, y));
  }
  expect_like_twin (rig, cpu, in, twin);
}

/* Rows that end at every place in a block, with and without a vector body. */
static const gint widths[] = { 2, 3, 5, 64, 131, 132, 133, 134 };

static void
check_packing (Rig *rig, Rig *cpu, const gchar *format, gsize layout)
{
  for (gsize i = 0; i < G_N_ELEMENTS (widths); i++) {
    g_autoptr (Picture) in = picture_new_packed (
        format, widths[i], 5, layouts[layout].packing, layouts[layout].bits);

    check_written (rig, cpu, in, layout);
    if (widths[i] == 133)
      picture_lay_out (in, 1, 2, TRUE);
    check_random (rig, cpu, in);
  }
}

GST_START_TEST (input_packing_reads_each_layout)
{
  const gint bits = layouts[__i__].bits;
  /* The caps' depth is ignored where input-bits gives one. */
  const gchar *const formats[] = { "GRAY16_LE", "bggr16le",
    bits == 10 ? "gbrg12le" : "gbrg10le" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");

  set_bits (rig, bits);
  rig_set (rig, "input-packing", packing_nick (layouts[__i__].packing));
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    check_packing (rig, cpu, formats[i], __i__);
}
GST_END_TEST;

GST_START_TEST (the_packed_depth_comes_from_the_caps)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");

  rig_set (rig, "input-packing", packing_nick (layouts[__i__].packing));
  for (gsize i = 1; i < G_N_ELEMENTS (patterns); i++) {
    g_autofree gchar *format =
        g_strdup_printf ("%s%dle", patterns[i], layouts[__i__].bits);

    check_packing (rig, cpu, format, __i__);
  }
}
GST_END_TEST;

GST_START_TEST (tcamsrc_names_its_packings)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++) {
    g_autofree gchar *format =
        g_strconcat (patterns[i], layouts[__i__].suffix, NULL);

    check_packing (rig, cpu, format, __i__);
  }
}
GST_END_TEST;

GST_START_TEST (two_byte_samples_have_other_names_and_byte_orders)
{
  /* The first three are tcamsrc's, and the first two exist for mono too. */
  static const gchar *const suffixes[] = { "10", "12", "16", "10be", "12be",
    "14be", "16be" };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");

  for (gsize i = __i__ < 2 ? 0 : 1; i < G_N_ELEMENTS (patterns); i++) {
    g_autofree gchar *format = g_strconcat (patterns[i], suffixes[__i__], NULL);
    g_autoptr (Picture) in = picture_new (format, 134, 5, NULL);
    g_autoptr (Picture) twin = new_twin (in);

    picture_fill (
        in, 0, __i__ < 3 ? "\xa5\x02\x3a\x01" : "\x02\xa5\x01\x3a", 4);
    picture_fill (twin, 0, samples10, 4);
    expect_like_twin (rig, cpu, in, twin);
    check_random (rig, cpu, in);
  }
}
GST_END_TEST;

/* aravissrc gives these caps to Mono12 and Mono12Packed. */
GST_START_TEST (depth_in_the_caps_serves_for_input_bits)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY16_LE", 8, 2, "depth=12, bpp=16");
  g_autoptr (Picture) packed =
      picture_new_packed ("GRAY16_LE", 8, 2, PACKING_GIGE, 12);
  g_autoptr (GstCaps) out = NULL;

  picture_fill (in, 0, "\xff\x0f", 2);
  rig_expect_flat (rig, in, "GRAY8", 255);
  rig_expect_flat (rig, in, "GRAY16_LE", 65535);
  out = gst_pad_get_current_caps (rig->harness->sinkpad);
  fail_if (gst_structure_has_field (gst_caps_get_structure (out, 0), "depth"));
  fail_if (gst_structure_has_field (gst_caps_get_structure (out, 0), "bpp"));
  set_bits (rig, 16);
  rig_expect_flat (rig, in, "GRAY8", 16);

  set_bits (rig, 0);
  rig_set (rig, "input-packing", "gige");
  gst_caps_replace (&packed->caps, in->caps);
  picture_fill (packed, 0, "\xff", 1);
  rig_expect_flat (rig, packed, "GRAY8", 255);
}
GST_END_TEST;

GST_START_TEST (a_depth_that_is_no_samples_is_ignored)
{
  static const gchar *const cases[][2] = { { "RGB", "depth=24, bpp=24" },
    { "GRAY8", "depth=8" }, { "GRAY16_LE", "depth=0" },
    { "rggb10le", "depth=16" }, { "P010_10LE", "depth=8" },
    { "GRAY_F32LE", "depth=12" } };
  g_autoptr (Rig) rig = rig_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in =
        picture_new_random (cases[i][0], 8, 4, cases[i][1]);

    rig_check (rig, in, "GRAY16_LE");
  }
}
GST_END_TEST;

GST_START_TEST (packed_rows_may_be_padded)
{
  static const gchar *const formats[] = { "GRAY16_LE", "grbg16le" };
  g_autoptr (Rig) rig = rig_new ("input-stride=211");
  g_autoptr (Rig) cpu = rig_new ("backend=cpu");

  set_bits (rig, layouts[__i__].bits);
  rig_set (rig, "input-packing", packing_nick (layouts[__i__].packing));
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = picture_new_packed (
        formats[i], 133, 5, layouts[__i__].packing, layouts[__i__].bits);

    /* The stride is less than an unpacked row would take. */
    picture_lay_out (in, 0, 211 - in->row_bytes[0], FALSE);
    in->needs_meta = FALSE;
    check_random (rig, cpu, in);
  }
}
GST_END_TEST;

GST_START_TEST (packed_seams_do_not_show)
{
  static const gchar *const formats[] = { "grbg10m", "rggb12p", "GRAY10sp" };
  g_autoptr (Rig) rig = rig_new ("n-threads=7");
  g_autoptr (Picture) in = picture_new (formats[__i__], 2047, 1502, NULL);

  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY8");
}
GST_END_TEST;

GST_START_TEST (a_packed_buffer_asks_for_input_packing)
{
  const gint bits = layouts[__i__].bits;
  const gchar *const formats[] = { "GRAY16_LE",
    bits == 10 ? "rggb10le" : "rggb12le" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Rig) rig = rig_new ("");
    g_autoptr (Picture) in =
        picture_new_packed (formats[i], 64, 9, layouts[__i__].packing, bits);

    picture_randomise (in, 1);
    rig_negotiate (rig, in->caps, "GRAY8");
    rig_expect_refused (rig, picture_wrap (in), "*input-packing*");
    rig_expect_refused (
        rig, guard_picture (in, in->size - 1, TRUE), "*Check that the caps*");
    set_bits (rig, bits);
    rig_set (rig, "input-packing", packing_nick (in->packing));
    rig_check_buffer (rig, in, picture_wrap (in));
    rig_expect_refused (
        rig, guard_picture (in, in->size - 1, TRUE), "*too small*");
  }
}
GST_END_TEST;

GST_START_TEST (another_depth_stops_a_start)
{
  static const gchar *const cases[][2] = { { "GRAY16_LE", "" },
    { "GRAY16_LE", "input-bits=11" }, { "rggb14le", "" },
    { "rggb12le", "input-bits=16" } };
  g_autoptr (Rig) rig = rig_new (cases[__i__][1]);
  g_autoptr (Picture) in = picture_new (cases[__i__][0], 64, 8, NULL);

  rig_set (rig, "input-packing", "pfnc");
  rig_negotiate (rig, in->caps, "GRAY8");
  fail_if (gst_harness_push (rig->harness, picture_wrap (in)) == GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
  rig_expect (rig->bus, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, "*input-bits*");
}
GST_END_TEST;

GST_START_TEST (a_stream_keeps_its_last_good_depth)
{
  g_autoptr (Rig) rig = rig_new ("input-packing=gige input-bits=12");
  g_autoptr (Picture) in =
      picture_new_packed ("GRAY16_LE", 64, 8, PACKING_GIGE, 12);
  gint bits;

  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY16_LE");
  set_bits (rig, 14);
  for (gint i = 0; i < 2; i++)
    rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      "*input-bits*Keeping the last value");
  g_object_get (rig->element, "input-bits", &bits, NULL);
  fail_unless_equals_int (bits, 14);
}
GST_END_TEST;

GST_START_TEST (a_stream_refuses_a_packing_that_has_no_depth)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("GRAY16_LE", 64, 8, NULL);
  gint packing;

  picture_randomise (in, 1);
  rig_check (rig, in, "GRAY8");
  rig_set (rig, "input-packing", "mipi");
  rig_check_buffer (rig, in, picture_wrap (in));
  rig_expect (rig->bus, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR,
      "*input-bits*Keeping the last value");
  g_object_get (rig->element, "input-packing", &packing, NULL);
  fail_unless_equals_int (packing, PACKING_MIPI);
}
GST_END_TEST;

GST_START_TEST (input_packing_leaves_other_formats_alone)
{
  static const gchar *const formats[] = { "GRAY8", "rggb", "RGB", "P010_10LE",
    "GRAY_F16LE", "rggb12p" };
  g_autoptr (Rig) rig = rig_new ("input-packing=mipi");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Picture) in = picture_new (formats[i], 67, 5, NULL);

    picture_randomise (in, i);
    rig_check (rig, in, "GRAY16_LE");
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, input_packing_reads_each_layout, 0, 6);
  tcase_add_loop_test (tcase, the_packed_depth_comes_from_the_caps, 0, 6);
  tcase_add_loop_test (tcase, tcamsrc_names_its_packings, 0, 5);
  tcase_add_loop_test (
      tcase, two_byte_samples_have_other_names_and_byte_orders, 0, 7);
  tcase_add_test (tcase, depth_in_the_caps_serves_for_input_bits);
  tcase_add_test (tcase, a_depth_that_is_no_samples_is_ignored);
  tcase_add_loop_test (tcase, packed_rows_may_be_padded, 0, 6);
  tcase_add_loop_test (tcase, packed_seams_do_not_show, 0, 3);
  tcase_add_loop_test (tcase, a_packed_buffer_asks_for_input_packing, 0, 6);
  tcase_add_loop_test (tcase, another_depth_stops_a_start, 0, 4);
  tcase_add_test (tcase, a_stream_keeps_its_last_good_depth);
  tcase_add_test (tcase, a_stream_refuses_a_packing_that_has_no_depth);
  tcase_add_test (tcase, input_packing_leaves_other_formats_alone);
}

RIG_MAIN ("camera-formats", FALSE)
