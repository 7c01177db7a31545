/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A host whose libcuda cannot be loaded, or a build without CUDA. */

#include "tests/support/rig.h"

GST_START_TEST (the_element_says_why_and_what_to_do)
{
#ifdef HAVE_CUDA
  rig_expect_no_gpu (
      "*Could not load the NVIDIA driver (*libcuda.so.1*Install*");
#else
  rig_expect_no_gpu ("*built without CUDA*Install the CUDA toolkit*");
#endif
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, the_element_says_why_and_what_to_do);
}

RIG_MAIN ("fallback", TRUE)
