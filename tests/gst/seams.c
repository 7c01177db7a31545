/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames large enough to be cut into bands and slices, whose seams must not
 * show where a row reads its neighbours or shares chroma with them. */

#include "tests/support/twins.h"

/* Only at the even width are the last bands direct. */
GST_START_TEST (frames_that_are_read_in_place_have_no_seams)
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

GST_START_TEST (frames_in_rare_formats_have_no_seams)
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

/* One thread of the CPU checks every row, and the reference some of them. */
GST_START_TEST (frames_that_take_several_steps_have_no_seams)
{
  static const gchar *const cases[][4] = {
    { "NV12", NULL, "video-direction=90r", "GRAY8" },
    { "RGBA", NULL, "video-direction=vert crop-top=3", "NV12" },
    { "P010_10LE", "colorimetry=bt2100-pq", "", "GRAY8" },
    { "A420", "interlace-mode=interleaved", "video-direction=180",
        "I420_10LE" },
    { "grbg12le", NULL, "transfer=srgb resize=area",
        "GRAY16_LE, width=640, height=640, pixel-aspect-ratio=1/1" },
    { "I420_10LE", "colorimetry=bt2100-hlg", "resize=area crop-left=5",
        "GRAY_F16LE, width=900, height=1801" },
    { "RGB8P", NULL, "resize=area video-direction=ur-ll",
        "BGRx, width=1600, height=700, pixel-aspect-ratio=1/1" },
  };
  g_autoptr (Twins) twins = twins_new ("n-threads=7");

  twins->rig->row_step = 37;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Picture) in = picture_new_random (
        cases[i][0], 2047 + (gint) i % 2, 1504, cases[i][1]);
    g_autoptr (Picture) out = NULL;
    g_autoptr (Picture) from_pool = NULL;
    g_autoptr (GstBufferPool) pool = NULL;

    twins_set (twins, "%s", cases[i][2]);
    out = twins_convert (twins, in, cases[i][3]);
    pool = rig_proposed_pool (twins->rig);
    gst_harness_push (twins->rig->harness, rig_fill_from_pool (pool, in));
    from_pool = rig_pull (twins->rig);
    fail_unless (picture_equal (out, from_pool), "%s", in->format);
    gst_buffer_pool_set_active (pool, FALSE);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (
      tcase, frames_that_are_read_in_place_have_no_seams, 0, 8);
  tcase_add_loop_test (tcase, frames_in_rare_formats_have_no_seams, 0, 5);
  tcase_add_test (tcase, frames_that_take_several_steps_have_no_seams);
}

RIG_MAIN ("seams", FALSE)
