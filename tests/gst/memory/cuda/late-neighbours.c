/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Producers and consumers that work late, on streams of their own. */

#include "tests/support/model.h"
#include "tests/support/neighbour.h"

#define HELD 8

GST_START_TEST (a_late_producer_reuses_its_buffer_at_once)
{
  g_autoptr (Rig) rig = rig_new (__i__ == 2 ? "stream-ordered=true" : "");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *buffer = neighbour_start (
      rig, &producer, "RGB", __i__ == 1 ? "GRAY8" : RIG_CUDA_CAPS);

  for (guint number = 0; number < 10000 + HELD; number++) {
    if (number >= HELD)
      expect_number (gst_harness_pull (rig->harness), number - HELD);
    neighbour_dawdle (&producer, producer.handle);
    neighbour_write_number (&producer, buffer, 3 * WIDTH, number);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, gst_buffer_ref (buffer)), GST_FLOW_OK);
    neighbour_write_number (&producer, buffer, 3 * WIDTH, G_MAXUINT16);
    CALL (cuStreamSynchronize, producer.handle);
  }
  gst_buffer_unref (buffer);
  neighbour_close (&producer);
}
GST_END_TEST;

/* The frame is so large that a copy on an unrelated stream would overtake a
 * kernel that still ran. */
GST_START_TEST (a_pushed_frame_is_complete)
{
  const gint side = rig_on_real_gpu () ? 16384 : WIDTH;
  g_autoptr (Rig) rig = rig_new ("weights=bt601");
  g_autoptr (Picture) shape = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (shape->caps);
  Neighbour producer = neighbour_open (rig);
  GstBuffer *in = gst_buffer_new ();
  CUstream unrelated;

  gst_caps_set_simple (
      caps, "width", G_TYPE_INT, side, "height", G_TYPE_INT, side, NULL);
  gst_buffer_append_memory (
      in, gpu_memory_new (producer.context, producer.stream, 3 * side, side));
  rig_negotiate (rig, caps, RIG_CUDA_CAPS);
  CALL (cuStreamCreateWithPriority, &unrelated, CU_STREAM_NON_BLOCKING, 0);
  for (guint level = 1; level <= 100; level++) {
    g_autoptr (GstBuffer) out = NULL;
    guint8 last_pixel = 0;
    GstMapInfo map;

    fail_unless (gst_buffer_map (in, &map, GST_MAP_WRITE | GST_MAP_CUDA));
    CALL (cuMemsetD2D8Async, (CUdeviceptr) map.data, gpu_pitch (in), level,
        (gsize) 3 * side, side, producer.handle);
    gst_buffer_unmap (in, &map);

    out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
    fail_unless (gst_buffer_map (out, &map, GST_MAP_READ | GST_MAP_CUDA));
    CALL (cuMemcpyAsync, (CUdeviceptr) &last_pixel,
        (CUdeviceptr) map.data + (gsize) gpu_pitch (out) * (side - 1) + side -
            1,
        1, unrelated);
    CALL (cuStreamSynchronize, unrelated);
    gst_buffer_unmap (out, &map);
    fail_unless_equals_int (last_pixel, level);
  }
  CALL (cuStreamDestroy, unrelated);
  gst_buffer_unref (in);
  neighbour_close (&producer);
}
GST_END_TEST;

GST_START_TEST (a_frame_that_passes_through_is_complete)
{
  g_autoptr (Rig) rig = rig_new ("");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *buffer = neighbour_start (rig, &producer, "GRAY8", RIG_CUDA_CAPS);
  /* Only compact gray passes through, so the frame is as wide as its pitch. */
  g_autoptr (Picture) shape =
      picture_new ("GRAY8", gpu_pitch (buffer), HEIGHT, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (shape->caps);

  rig_negotiate (rig, caps, RIG_CUDA_CAPS);
  for (gint i = 0; i < 20; i++)
    neighbour_dawdle (&producer, producer.handle);
  neighbour_write_number (&producer, buffer, WIDTH, 0x1234);
  fail_unless (gst_harness_push_and_pull (
                   rig->harness, gst_buffer_ref (buffer)) == buffer);
  expect_complete (&producer, buffer, 0x1234);

  gst_buffer_unref (buffer);
  neighbour_close (&producer);
}
GST_END_TEST;

/* As cudaconvert does, behind a tee or not. */
GST_START_TEST (a_late_consumer_lets_go_while_it_reads)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt601");
  g_autoptr (Picture) in = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  Neighbour consumer = neighbour_open (rig);
  GstBuffer *copies[100];

  if (__i__)
    neighbour_propose_pool (&consumer, rig);
  rig_negotiate (rig, in->caps, FULL_RANGE_NV12);
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    copies[i] = neighbour_new_target (&consumer);
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++) {
    GstBuffer *out;

    memset (in->data, (gint) i, in->size);
    out = gst_harness_push_and_pull (rig->harness, picture_wrap (in));
    neighbour_dawdle (&consumer, consumer.handle);
    neighbour_read_on (&consumer, consumer.handle, out, copies[i]);
  }
  CALL (cuStreamSynchronize, consumer.handle);
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    expect_number (copies[i], i * 0x101);
  neighbour_close (&consumer);
}
GST_END_TEST;

/* The element stops, and another takes over its block of memory. */
GST_START_TEST (a_late_consumer_outlives_the_element)
{
  g_autoptr (Rig) next = rig_new ("weights=bt601");
  g_autoptr (Picture) in = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  Rig *rig = rig_new ("weights=bt601");
  Neighbour consumer = neighbour_open (rig);
  GstBuffer *copy = neighbour_new_target (&consumer), *out;

  if (__i__)
    neighbour_propose_pool (&consumer, rig);
  rig_negotiate (rig, in->caps, FULL_RANGE_NV12);
  rig_negotiate (next, in->caps, RIG_CUDA_CAPS);
  memset (in->data, 7, in->size);
  out = gst_harness_push_and_pull (rig->harness, picture_wrap (in));
  for (gint i = 0; i < 100; i++)
    neighbour_dawdle (&consumer, consumer.handle);
  neighbour_read_on (&consumer, consumer.handle, out, copy);
  rig_free (rig);

  memset (in->data, 9, in->size);
  for (gint i = 0; i < 4 * HELD; i++)
    gst_harness_push (next->harness, picture_wrap (in));
  expect_number (copy, 0x707);
  neighbour_close (&consumer);
}
GST_END_TEST;

/* Gray goes to the GPU, through a second element, and back to the host. */
GST_START_TEST (gray_does_not_wait_for_the_legacy_stream)
{
  g_autoptr (Rig) first = rig_new ("weights=bt601");
  g_autoptr (Rig) second = rig_new (__i__ ? "stream-ordered=true" : "");
  g_autoptr (Picture) in = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  g_autoptr (Picture) gray = picture_new ("GRAY16_LE", WIDTH, HEIGHT, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (gray->caps);
  Hold *hold;

  rig_negotiate (first, in->caps, RIG_CUDA_CAPS ", format=GRAY16_LE");
  rig_negotiate (second, caps, RIG_CUDA_CAPS ", format=GRAY8");
  model_enter_context ();
  hold = hold_new (CU_STREAM_LEGACY);
  for (gint i = 0; i < 3; i++) {
    memset (in->data, i, in->size);
    expect_number (
        gst_harness_push_and_pull (second->harness,
            gst_harness_push_and_pull (first->harness, picture_wrap (in))),
        i * 0x101);
  }
  hold_release (hold);
  model_leave_context ();
}
GST_END_TEST;

static void
take_long (gpointer data)
{
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
}

/* The producer is so late that every wait has gone to sleep. */
GST_START_TEST (a_very_late_producer_is_waited_for)
{
  g_autoptr (Rig) rig = rig_new (__i__ ? "stream-ordered=true" : "");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *buffer = neighbour_start (rig, &producer, "RGB", RIG_CUDA_CAPS);

  for (guint number = 0; number < 2 * HELD; number++) {
    fail_if (EXTRA (cuLaunchHostFunc) (producer.handle, take_long, NULL));
    neighbour_write_number (&producer, buffer, 3 * WIDTH, number);
    gst_harness_push (rig->harness, gst_buffer_ref (buffer));
  }
  for (guint number = 0; number < 2 * HELD; number++)
    expect_number (gst_harness_pull (rig->harness), number);
  gst_buffer_unref (buffer);
  neighbour_close (&producer);
}
GST_END_TEST;

#if CGS_HAVE_STREAMS
/* The stream of the pool that the element proposes for @format, or NULL. */
static GstCudaStream *
ask_for_stream (Rig *rig, const gchar *format, gint width)
{
  g_autoptr (Picture) shape = picture_new (format, width, HEIGHT, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (shape->caps);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstStructure) config = NULL;

  rig_negotiate (rig, caps, "GRAY8");
  pool = neighbour_ask_for_pool (rig, caps);
  if (!pool)
    return NULL;
  config = gst_buffer_pool_get_config (pool);
  return gst_buffer_pool_config_get_cuda_stream (config);
}

GST_START_TEST (a_producer_is_lent_one_stream_that_does_not_block)
{
  g_autoptr (Rig) rig = rig_new ("");
  Neighbour producer = neighbour_open (rig), lent = producer;
  GstCudaStream *again;
  GstBuffer *buffer;
  Hold *hold;

  /* One that does not tell its context may have another. */
  fail_if (ask_for_stream (rig, "RGB", WIDTH));
  neighbour_share_context (rig);
  fail_if (ask_for_stream (rig, "GRAY16_LE", WIDTH));
  lent.stream = ask_for_stream (rig, "NV12", 2 * WIDTH);
  again = ask_for_stream (rig, "RGB", WIDTH);
  fail_unless (again && again == lent.stream);
  lent.handle = gst_cuda_stream_get_handle (lent.stream);

  buffer = neighbour_start (rig, &lent, "RGB", "GRAY8");
  hold = hold_new (CU_STREAM_LEGACY);
  neighbour_write_number (&lent, buffer, 3 * WIDTH, 0x1234);
  expect_number (
      gst_harness_push_and_pull (rig->harness, gst_buffer_ref (buffer)),
      0x1234);
  hold_release (hold);

  /* The frame is converted on that stream, behind the producer's work. */
  for (guint number = 0; number < 100; number++) {
    GstBuffer *out;

    neighbour_dawdle (&lent, lent.handle);
    neighbour_write_number (&lent, buffer, 3 * WIDTH, number);
    out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (buffer));
    neighbour_write_number (&lent, buffer, 3 * WIDTH, G_MAXUINT16);
    expect_number (out, number);
  }

  CALL (cuStreamSynchronize, lent.handle);
  gst_buffer_unref (buffer);
  gst_cuda_stream_unref (again);
  gst_cuda_stream_unref (lent.stream);
  neighbour_close (&producer);
}
GST_END_TEST;

GST_START_TEST (a_finished_frame_does_not_wait_for_the_legacy_stream)
{
  g_autoptr (Rig) rig = rig_new ("");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *in = neighbour_start (rig, &producer, "RGB", RIG_CUDA_CAPS), *out;
  Hold *hold;

  neighbour_write_number (&producer, in, 3 * WIDTH, 0x1234);
  CALL (cuStreamSynchronize, producer.handle);
  hold = hold_new (CU_STREAM_LEGACY);
  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
  hold_release (hold);
  gst_buffer_unref (in);
  expect_number (out, 0x1234);
  neighbour_close (&producer);
}
GST_END_TEST;
#endif

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, a_late_producer_reuses_its_buffer_at_once, 0, 3);
  tcase_add_test (tcase, a_pushed_frame_is_complete);
  tcase_add_test (tcase, a_frame_that_passes_through_is_complete);
  tcase_add_loop_test (tcase, a_late_consumer_lets_go_while_it_reads, 0, 2);
  tcase_add_loop_test (tcase, a_late_consumer_outlives_the_element, 0, 2);
  tcase_add_loop_test (tcase, gray_does_not_wait_for_the_legacy_stream, 0, 2);
  tcase_add_loop_test (tcase, a_very_late_producer_is_waited_for, 0, 2);
#if CGS_HAVE_STREAMS
  tcase_add_test (tcase, a_producer_is_lent_one_stream_that_does_not_block);
  tcase_add_test (tcase, a_finished_frame_does_not_wait_for_the_legacy_stream);
#endif
}

RIG_MAIN ("late-neighbours", FALSE)
