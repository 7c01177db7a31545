/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames large enough to be cut into bands and slices, whose seams must not
 * show where a row reads its neighbours or shares chroma with them. */

#include "tests/support/rig.h"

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

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (
      tcase, frames_that_are_read_in_place_have_no_seams, 0, 8);
  tcase_add_loop_test (tcase, frames_in_rare_formats_have_no_seams, 0, 5);
}

RIG_MAIN ("seams", FALSE)
