/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pools that the element proposes, and those that it is offered. */

#include "tests/support/described.h"
#include "tests/support/rig.h"

/* With video metas on offer and few buffers held, v4l2src pushes the driver's
 * own buffers. It would stall if we kept one, and copy if we claimed 30. */
GST_START_TEST (a_camera_neither_copies_nor_stalls)
{
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("YUY2", 64, 8, NULL);
  g_autoptr (GstQuery) query = gst_query_new_allocation (in->caps, TRUE);
  g_autoptr (GstBuffer) buffer = picture_wrap (in);
  guint size, held, most;

  rig_negotiate (rig, in->caps, "GRAY8");
  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_if (gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, NULL));
  gst_query_parse_nth_allocation_pool (query, 0, NULL, &size, &held, &most);
  fail_unless (size == in->size && held == 1 && most == 0);

  gst_harness_push (rig->harness, gst_buffer_ref (buffer));
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig->harness), 1);
  fail_unless (gst_buffer_is_writable (buffer));
  ASSERT_MINI_OBJECT_REFCOUNT (gst_buffer_peek_memory (buffer, 0), "memory", 1);
}
GST_END_TEST;

GST_START_TEST (the_proposed_pool_serves_every_format)
{
  g_auto (GStrv) formats = rig_formats ("sink");
  g_autoptr (Rig) rig = rig_new ("weights=bt601");

  for (gchar **format = formats; *format; format++) {
    g_autoptr (Picture) in = picture_new (*format, 37, 5, NULL);
    g_autoptr (GstBufferPool) pool = NULL;
    const guint64 staged = rig_stat (rig->element, "staged-frames");

    picture_randomise (in, 1);
    rig_negotiate (rig, in->caps, "GRAY16_BE");
    pool = rig_proposed_pool (rig);
    rig_check_buffer (rig, in, rig_fill_from_pool (pool, in));
    gst_buffer_pool_set_active (pool, FALSE);
    fail_unless (described_is_rare (*format) ||
            rig_stat (rig->element, "staged-frames") == staged,
        "%s was staged", *format);
  }
}
GST_END_TEST;

GST_START_TEST (downstream_changes_its_allocation)
{
  const GstAllocationParams params = { .align = 4095 };
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 37, 5, NULL);
  g_autoptr (GstBuffer) kept = NULL;
  g_autoptr (GstBuffer) aligned = NULL;
  g_autoptr (Picture) out = NULL;
  GstMapInfo map;

  picture_randomise (in, 1);
  rig_negotiate (rig, in->caps, "GRAY8");
  kept = gst_harness_push_and_pull (rig->harness, picture_wrap (in));

  gst_harness_set_propose_allocator (rig->harness, NULL, &params);
  gst_harness_add_propose_allocation_meta (
      rig->harness, GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  aligned = gst_harness_push_and_pull (rig->harness, picture_wrap (in));
  fail_unless (gst_buffer_get_video_meta (aligned) != NULL);
  fail_unless (gst_buffer_map (aligned, &map, GST_MAP_READ));
  fail_unless_equals_int ((guintptr) map.data % 4096, 0);
  fail_unless (gst_buffer_memcmp (kept, 0, map.data, map.size) == 0);
  gst_buffer_unmap (aligned, &map);
  out = rig_read (rig, aligned);
  rig_verify (rig, in, out);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, a_camera_neither_copies_nor_stalls);
  tcase_add_test (tcase, the_proposed_pool_serves_every_format);
  tcase_add_test (tcase, downstream_changes_its_allocation);
}

RIG_MAIN ("pools", FALSE)
