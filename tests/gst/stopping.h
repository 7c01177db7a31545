/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the suites states and stops share. */

#pragma once

#include "tests/support/rig.h"

#define WIDTH 64
#define HEIGHT 48
#define FRAME_SIZE ((gsize) WIDTH * HEIGHT * 3)
#define INPUT "video/x-raw,format=RGB,width=64,height=48,framerate=30/1"

/* How often each random test stops its stream. */
static inline guint
count_stops (void)
{
  const gchar *text = g_getenv ("CUDAGRAYSCALE_TEST_STOPS");

  return text ? g_ascii_strtoull (text, NULL, 10) : 100;
}

static inline void
wait_up_to_2_ms (void)
{
  g_usleep (g_random_int_range (0, 2000));
}

static inline void
set_state (GstElement *element, GstState state)
{
  fail_if (gst_element_set_state (element, state) == GST_STATE_CHANGE_FAILURE);
}
