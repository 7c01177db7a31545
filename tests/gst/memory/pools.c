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

typedef enum {
  POOL_TAKES,
  POOL_PADS,
  POOL_ENLARGES,
  POOL_REFUSES,
  N_HABITS
} Habit;

/* A pool such as a video sink proposes. */
typedef struct {
  GstVideoBufferPool parent;
  Habit habit;
} SinkPool;

typedef GstVideoBufferPoolClass SinkPoolClass;

GType sink_pool_get_type (void);
G_DEFINE_TYPE (SinkPool, sink_pool, GST_TYPE_VIDEO_BUFFER_POOL)

#define POOL_PADDING 27
#define POOL_LEAST_SIZE 4096

static gboolean
sink_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  const Habit habit = ((SinkPool *) pool)->habit;
  const GstVideoAlignment alignment = { .padding_top = 2,
    .padding_right = POOL_PADDING };
  guint size;

  if (habit == POOL_REFUSES)
    return FALSE;
  /* A pool may fail a configuration that it has changed, and take it then. */
  gst_structure_get_uint (config, "size", &size);
  if (habit == POOL_ENLARGES && size < POOL_LEAST_SIZE) {
    gst_structure_set (config, "size", G_TYPE_UINT, POOL_LEAST_SIZE, NULL);
    return FALSE;
  }
  /* GStreamer's pool pads only for a user that has asked for video metas. */
  if (habit == POOL_PADS) {
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment (config, &alignment);
  }
  return GST_BUFFER_POOL_CLASS (sink_pool_parent_class)
      ->set_config (pool, config);
}

static void
sink_pool_class_init (SinkPoolClass *klass)
{
  GST_BUFFER_POOL_CLASS (klass)->set_config = sink_pool_set_config;
}

static void
sink_pool_init (SinkPool *pool)
{
}

static GstPadProbeReturn
propose_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer pool)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (query, &caps, NULL);
  fail_unless (gst_video_info_from_caps (&info, caps));
  gst_query_add_allocation_pool (query, pool, info.size, 1, 0);
  if (((SinkPool *) pool)->habit == POOL_PADS)
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

/* The CUDA back end keeps to its own pool, which is pinned. */
GST_START_TEST (the_cpu_writes_to_the_pool_that_downstream_proposes)
{
  static const gchar *const outputs[] = { "GRAY8", "I420", "BGRx" };
  const Habit habit = __i__ % N_HABITS;
  const gboolean used =
      habit != POOL_REFUSES && g_str_equal (rig_backend (), "cpu");
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (sink_pool_get_type (), NULL));
  g_autoptr (Rig) rig = rig_new ("");
  g_autoptr (Picture) in = picture_new ("RGB", 37, 6, NULL);

  ((SinkPool *) pool)->habit = habit;
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      propose_pool, pool, NULL);
  rig_negotiate (rig, in->caps, outputs[__i__ / N_HABITS]);

  /* The later frames go into a buffer that has been used before. */
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) buffer = NULL;
    g_autoptr (Picture) out = NULL;

    picture_randomise (in, i);
    gst_harness_push (rig->harness, picture_wrap (in));
    rig_expect_silence (rig->bus);
    buffer = gst_harness_pull (rig->harness);
    fail_unless_equals_int (buffer->pool == pool, used);
    out = rig_read (rig, buffer);
    rig_verify (rig, in, out);
    if (used && habit == POOL_PADS)
      fail_unless (out->stride[0] >= out->row_bytes[0] + POOL_PADDING);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, a_camera_neither_copies_nor_stalls);
  tcase_add_test (tcase, the_proposed_pool_serves_every_format);
  tcase_add_test (tcase, downstream_changes_its_allocation);
  tcase_add_loop_test (tcase,
      the_cpu_writes_to_the_pool_that_downstream_proposes, 0, 3 * N_HABITS);
}

RIG_MAIN ("pools", FALSE)
