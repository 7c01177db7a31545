/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames of gigabytes, whose offsets do not fit 32 signed bits. */

#include "tests/support/rig.h"

static void
check_large (const gchar *format, gint width, gint height)
{
  const Recipe recipe = { .row_step = 509 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new (format, width, height, NULL);
  g_autoptr (Picture) out = NULL;

  picture_randomise (in, 1);
  out = rig_convert (rig, in, "ANY");
  fail_unless_equals_string (reference_compare (in, out, &recipe), NULL);
}

GST_START_TEST (the_largest_kernelbot_frame)
{
  check_large ("RGB_F32LE", 16384, 16384);
}
GST_END_TEST;

GST_START_TEST (the_most_pixels)
{
  check_large ("rggb12le", 32768, 32768);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, the_largest_kernelbot_frame);
  tcase_add_test (tcase, the_most_pixels);
}

RIG_MAIN ("large-frames", FALSE)
