/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pool that CUDA producers are offered, from GStreamer 1.24. The suite
 * beside-a-model checks that it neither waits nor spoils a capture. */

#include "tests/support/neighbour.h"

static GstCaps *
caps_new (const gchar *format, gint width, gint height)
{
  g_autofree gchar *text = g_strdup_printf (RIG_CUDA_CAPS
      ", format=%s, width=%d, height=%d, framerate=30/1",
      format, width, height);

  return gst_caps_from_string (text);
}

/* An element behind a producer that has negotiated @caps. */
static Rig *
rig_new_behind_producer (GstCaps *caps)
{
  Rig *rig = rig_new ("");

  neighbour_share_context (rig);
  rig_negotiate (rig, caps, "GRAY8");
  return rig;
}

static GstCudaMemory *
memory_of (GstBuffer *buffer)
{
  fail_unless_equals_int (gst_buffer_n_memory (buffer), 1);
  fail_unless (gst_is_cuda_memory (gst_buffer_peek_memory (buffer, 0)));
  return GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0));
}

static gconstpointer
device_address (GstBuffer *buffer)
{
  GstMapInfo map;
  gconstpointer address;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ | GST_MAP_CUDA));
  address = map.data;
  gst_buffer_unmap (buffer, &map);
  return address;
}

/* The planes must follow each other, and the meta must agree with the memory.
 */
static void
expect_whole_planes (GstBuffer *buffer, const GstVideoInfo *wanted)
{
  const GstVideoInfo *info = &memory_of (buffer)->info;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize end = 0;

  fail_unless (info->finfo == wanted->finfo && info->width == wanted->width &&
      info->height == wanted->height);
  fail_unless (meta->format == wanted->finfo->format);
  fail_unless_equals_int (meta->n_planes, wanted->finfo->n_planes);
  for (guint i = 0; i < meta->n_planes; i++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];

    gst_video_format_info_component (info->finfo, (gint) i, components);
    fail_unless_equals_int (meta->stride[i], info->stride[i]);
    fail_unless_equals_uint64 (meta->offset[i], info->offset[i]);
    fail_unless_equals_uint64 (info->offset[i], end);
    end += (gsize) info->stride[i] *
        GST_VIDEO_INFO_COMP_HEIGHT (info, components[0]);
  }
  fail_unless (end <= info->size);
  fail_unless_equals_uint64 (gst_buffer_get_size (buffer), info->size);
}

/* Returns FALSE if libgstcuda cannot allocate @format. */
static gboolean
expect_stock_layout (const gchar *format, gint width, gint height)
{
  g_autoptr (GstCaps) caps = caps_new (format, width, height);
  g_autoptr (Rig) rig = rig_new_behind_producer (caps);
  GstCudaContext *context = gpu_context_of (rig->element);
  g_autoptr (GstMemory) stock = gpu_memory_new_as (
      context, NULL, gst_video_format_from_string (format), width, height);
  g_autoptr (GstBuffer) buffer = NULL;
  const GstVideoInfo *ours, *theirs;
  GstBufferPool *pool;

  gst_object_unref (context);
  if (!stock)
    return FALSE;
  pool = neighbour_take_pool (rig, caps);
  buffer = neighbour_acquire (pool);
  ours = &memory_of (buffer)->info;
  theirs = &GST_CUDA_MEMORY_CAST (stock)->info;
  expect_whole_planes (buffer, theirs);
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (ours); i++) {
    fail_unless (ours->stride[i] == theirs->stride[i] &&
            ours->offset[i] == theirs->offset[i],
        "plane %u of %s at %dx%d lies elsewhere", i, format, width, height);
  }
  /* libgstcuda leaves no room for the last chroma row of such NV21. */
  if (!g_str_equal (format, "NV21") || height % 2 == 0)
    fail_unless_equals_uint64 (ours->size, theirs->size);
  neighbour_drop_pool (pool);
  return TRUE;
}

GST_START_TEST (frames_lie_as_in_gstreamers_own_memory)
{
  static const gint sizes[][2] = { { 512, 16 }, { 513, 17 }, { 171, 2 } };
  g_auto (GStrv) formats = rig_formats_within ("sink", RIG_CUDA_CAPS);
  gint compared = 0;

  for (GStrv format = formats; *format; format++) {
    if (gst_video_format_from_string (*format) != GST_VIDEO_FORMAT_UNKNOWN)
      compared +=
          expect_stock_layout (*format, sizes[__i__][0], sizes[__i__][1]);
  }
  /* The cudaupload of 1.24 makes so many. */
  fail_unless (compared >= 35, "only %d formats were compared", compared);
}
GST_END_TEST;

/* An element between the two, such as videocrop, may have changed the caps. */
GST_START_TEST (a_producer_may_configure_other_caps_and_limits)
{
  g_autoptr (GstCaps) offered = caps_new ("RGB", 64, 48);
  g_autoptr (GstCaps) caps = caps_new ("NV12", 640, 360);
  g_autoptr (Rig) rig = rig_new_behind_producer (offered);
  GstBufferPool *pool = neighbour_ask_for_pool (rig, offered);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (config);
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  GstBuffer *taken[3];
  GstVideoInfo info;
  guint size;

  gst_buffer_pool_config_set_params (config, caps, 1, 1, 2);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  gst_structure_free (config);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  fail_unless (gst_video_info_from_caps (&info, caps));
  for (gint i = 0; i < 2; i++) {
    taken[i] = neighbour_acquire (pool);
    expect_whole_planes (taken[i], &info);
    fail_unless_equals_uint64 (gst_buffer_get_size (taken[i]), size);
    fail_unless (
        stream && gst_cuda_memory_get_stream (memory_of (taken[i])) == stream);
  }
  fail_unless_equals_int (
      gst_buffer_pool_acquire_buffer (pool, &taken[2], &at_once), GST_FLOW_EOS);

  gst_buffer_unref (taken[0]);
  gst_buffer_unref (taken[1]);
  gst_cuda_stream_unref (stream);
  neighbour_drop_pool (pool);
}
GST_END_TEST;

GST_START_TEST (a_config_that_cannot_be_served_is_refused)
{
  g_autoptr (GstCaps) caps = caps_new ("NV12", 64, 48);
  g_autoptr (GstCaps) tiles = caps_new ("NV12_64Z32", 64, 48);
  g_autoptr (GstCaps) huge = caps_new ("RGBA", 32768, 32768);
  GstCaps *const tried[] = { NULL, tiles, huge, caps };
  g_autoptr (Rig) rig = rig_new_behind_producer (caps);
  g_autoptr (GstBufferPool) pool = neighbour_ask_for_pool (rig, caps);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, tried[__i__], 1, 0, 0);
  if (tried[__i__] == caps)
    gst_buffer_pool_config_set_cuda_alloc_method (
        config, GST_CUDA_MEMORY_ALLOC_MMAP);
  fail_if (gst_buffer_pool_set_config (pool, config));
}
GST_END_TEST;

/* The producer still writes a frame when its pool stops. The next pool gets
 * the same memory, and a stream that is not ordered after that work. */
GST_START_TEST (memory_is_used_again_once_its_producer_has_finished)
{
  g_autoptr (GstCaps) caps = caps_new ("RGB", WIDTH, HEIGHT);
  g_autoptr (Rig) rig = rig_new_behind_producer (caps);
  g_autoptr (Rig) next = rig_new_behind_producer (caps);
  Neighbour producer = neighbour_open (rig), lent = producer;
  GstBufferPool *pool = neighbour_take_pool (rig, caps);
  GstBuffer *buffer = neighbour_acquire (pool);
  gconstpointer address = device_address (buffer);
  CUstream late = gst_cuda_stream_get_handle (
      gst_cuda_memory_get_stream (memory_of (buffer)));

  lent.handle = late;
  for (gint i = 0; i < 100; i++)
    neighbour_dawdle (&lent, late);
  neighbour_write_number (&lent, buffer, 3 * WIDTH, G_MAXUINT16);
  gst_buffer_unref (buffer);
  neighbour_drop_pool (pool);

  pool = neighbour_take_pool (next, caps);
  buffer = neighbour_acquire (pool);
  fail_unless (device_address (buffer) == address);
  lent.handle = gst_cuda_stream_get_handle (
      gst_cuda_memory_get_stream (memory_of (buffer)));
  neighbour_write_number (&lent, buffer, 3 * WIDTH, 0x1234);
  CALL (cuStreamSynchronize, lent.handle);
  CALL (cuStreamSynchronize, late);
  expect_number (gst_harness_push_and_pull (next->harness, buffer), 0x1234);
  neighbour_drop_pool (pool);
  neighbour_close (&producer);
}
GST_END_TEST;

GST_START_TEST (the_pool_outlives_the_element)
{
  g_autoptr (GstCaps) caps = caps_new ("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new_behind_producer (caps);
  GstBufferPool *pool = neighbour_take_pool (rig, caps);
  GstBuffer *buffer, *copy;

  rig_free (rig);
  buffer = neighbour_acquire (pool);
  neighbour_drop_pool (pool);
  gst_buffer_memset (buffer, 0, 7, gst_buffer_get_size (buffer));
  copy = gst_buffer_copy_deep (buffer);
  gst_buffer_unref (buffer);
  fail_unless (gpu_pitch (copy) >= WIDTH);
  expect_number (copy, 0x707);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, memory_is_used_again_once_its_producer_has_finished);
  tcase_add_loop_test (tcase, frames_lie_as_in_gstreamers_own_memory, 0, 3);
  tcase_add_test (tcase, a_producer_may_configure_other_caps_and_limits);
  tcase_add_loop_test (tcase, a_config_that_cannot_be_served_is_refused, 0, 4);
  tcase_add_test (tcase, the_pool_outlives_the_element);
}

RIG_MAIN ("input-pool", FALSE)
