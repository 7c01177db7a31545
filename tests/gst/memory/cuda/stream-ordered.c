/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* stream-ordered=true, which pushes frames before they are done. On GStreamer
 * 1.22 it changes nothing, and the frames must be just as right. */

#include "tests/support/model.h"
#include "tests/support/neighbour.h"

#include <gst/app/app.h>

#define PROPERTIES "stream-ordered=true weights=bt601"
#define N_FRAMES 10000
#define BATCH 100

#if !CGS_HAVE_STREAMS
#define gst_cuda_memory_sync(memory) ((void) (memory))
#endif

typedef enum {
  MAPS, /* on the host */
  FOLLOWS, /* reads on the stream that the memory names */
  PROPOSES, /* reads on the stream of the pool that it proposed */
  HIDES, /* syncs, and reads on a stream that we do not know, as behind a tee */
} Consumer;

static const struct {
  guint buffers; /* in upstream's pool */
  gboolean late_producer; /* otherwise it waits, and names no stream */
  Consumer consumer;
} chains[] = {
  { 1, TRUE, MAPS },
  { 1, FALSE, PROPOSES },
  { 16, TRUE, FOLLOWS },
  { 16, FALSE, HIDES },
};

static GstCudaMemory *
memory_of (GstBuffer *buffer)
{
  return GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0));
}

/* Takes over @out, and returns a buffer that will hold its number. */
static GstBuffer *
consume (
    const Neighbour *self, Consumer kind, GstBuffer *out, GstBuffer *target)
{
  CUstream stream = self->handle;
  CUevent read;

  if (kind == MAPS)
    return out;
  if (kind == HIDES)
    gst_cuda_memory_sync (memory_of (out));
#if CGS_HAVE_STREAMS
  if (kind == FOLLOWS)
    stream = gst_cuda_stream_get_handle (
        gst_cuda_memory_get_stream (memory_of (out)));
#endif
  /* With one delay, a real GPU hides a missing wait for this reader. */
  neighbour_dawdle (self, stream);
  neighbour_dawdle (self, stream);
  neighbour_read_on (self, stream, out, target);
  /* A map of the target waits only for blocking streams, such as our own. */
  CALL (cuEventCreate, &read, CU_EVENT_DISABLE_TIMING);
  CALL (cuEventRecord, read, stream);
  CALL (cuStreamWaitEvent, self->handle, read, 0);
  CALL (cuEventDestroy, read);
  return gst_buffer_ref (target);
}

static void
flush (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

/* The producer writes a buffer as soon as its pool hands it out again. */
GST_START_TEST (late_neighbours_see_every_frame_right)
{
  const Consumer kind = chains[__i__].consumer;
  g_autoptr (Rig) rig = rig_new (PROPERTIES);
  Neighbour producer = neighbour_open (rig), consumer = neighbour_open (rig);
  g_autoptr (GstCaps) caps = NULL;
  GstBuffer *targets[BATCH], *results[BATCH], *in;
  Neighbour nameless = { .context = producer.context };
  GstBufferPool *pool;

  if (kind == PROPOSES)
    neighbour_propose_pool (&consumer, rig);
  gst_buffer_unref (neighbour_start (rig, &producer, "RGB",
      kind >= PROPOSES ? FULL_RANGE_NV12 : RIG_CUDA_CAPS));
  caps = gst_pad_get_current_caps (rig->harness->srcpad);
  pool =
      neighbour_new_pool (chains[__i__].late_producer ? &producer : &nameless,
          caps, chains[__i__].buffers);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < BATCH; i++)
    targets[i] = neighbour_new_target (&consumer);

  for (guint number = 0; number < N_FRAMES; number++) {
    const guint slot = number % BATCH;

    fail_if (gst_buffer_pool_acquire_buffer (pool, &in, NULL));
    if (chains[__i__].late_producer)
      neighbour_dawdle (&producer, producer.handle);
    neighbour_write_number (&producer, in, 3 * WIDTH, number);
    if (!chains[__i__].late_producer)
      CALL (cuStreamSynchronize, producer.handle);
    results[slot] = consume (&consumer, kind,
        gst_harness_push_and_pull (rig->harness, in), targets[slot]);
    if (number % 37 == 0)
      flush (rig);
    if (number == N_FRAMES - 1)
      gst_harness_push_event (rig->harness, gst_event_new_eos ());
    for (guint i = 0; slot == BATCH - 1 && i < BATCH; i++)
      expect_number (results[slot - i], number - i);
  }

  for (guint i = 0; i < BATCH; i++)
    gst_buffer_unref (targets[i]);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
  neighbour_close (&consumer);
  neighbour_close (&producer);
}
GST_END_TEST;

static void
expect_from_sink (GstElement *pipeline, const gchar *name, guint number)
{
  g_autoptr (GstSample) sample = rig_pipeline_pull (pipeline, name);

  expect_number (gst_buffer_ref (gst_sample_get_buffer (sample)), number);
}

GST_START_TEST (a_tee_feeds_a_map_and_a_second_element)
{
  GstElement *pipeline = rig_pipeline_new (
      "appsrc name=source caps=video/x-raw,format=GRAY8,width=%d,height=%d ! "
      "cudagrayscale ! " RIG_CUDA_CAPS ",format=GRAY16_LE ! "
      "cudagrayscale stream-ordered=true ! " RIG_CUDA_CAPS ",format=GRAY8 ! "
      "tee name=t t. ! queue ! appsink name=a sync=false t. ! queue ! "
      "cudagrayscale stream-ordered=true ! " FULL_RANGE_NV12
      " ! appsink name=b sync=false",
      WIDTH, HEIGHT);
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  const gsize half = WIDTH * HEIGHT / 2;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < N_FRAMES + BATCH; number++) {
    if (number < N_FRAMES) {
      GstBuffer *in = gst_buffer_new_allocate (NULL, 2 * half, NULL);

      gst_buffer_memset (in, 0, number, half);
      gst_buffer_memset (in, half, number >> 8, half);
      gst_app_src_push_buffer (GST_APP_SRC (source), in);
    }
    if (number >= BATCH) {
      expect_from_sink (pipeline, "a", number - BATCH);
      expect_from_sink (pipeline, "b", number - BATCH);
    }
  }
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

/* EOS, a drain query and a stop each finish every frame. */
GST_START_TEST (inputs_are_back_when_the_stream_ends)
{
  g_autoptr (Rig) rig = rig_new (PROPERTIES);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  Neighbour producer = neighbour_open (rig);
  GstBuffer *in = neighbour_start (rig, &producer, "RGB", RIG_CUDA_CAPS), *out;

  for (gint i = 0; i < 100; i++)
    neighbour_dawdle (&producer, producer.handle);
  neighbour_write_number (&producer, in, 3 * WIDTH, 0x1234);
  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
  if (__i__ == 0)
    gst_harness_push_event (rig->harness, gst_event_new_eos ());
  else if (__i__ == 1)
    gst_pad_peer_query (rig->harness->srcpad, drain);
  else
    gst_element_set_state (rig->element, GST_STATE_READY);
  ASSERT_BUFFER_REFCOUNT (in, "input", 1);
  expect_complete (&producer, out, 0x1234);
  gst_buffer_unref (in);
  neighbour_close (&producer);
}
GST_END_TEST;

#if CGS_HAVE_STREAMS
/* The frame is converted, or it passes through. Its producer never mapped it,
 * so nothing but the element says that it is unfinished. */
GST_START_TEST (the_thread_does_not_wait_and_a_sync_does)
{
  g_autoptr (Rig) rig = rig_new (PROPERTIES);
  Neighbour producer = neighbour_open (rig);
  GstBuffer *in = neighbour_start (
                rig, &producer, __i__ ? "GRAY8" : "RGB", RIG_CUDA_CAPS),
            *out;
  Hold *hold = hold_new (producer.handle);

  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
  ASSERT_BUFFER_REFCOUNT (in, "input", 2);
  hold_release (hold);
  gst_buffer_unref (out);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  flush (rig);

  for (gint i = 0; i < 100; i++)
    neighbour_dawdle (&producer, producer.handle);
  neighbour_write_number (&producer, in, __i__ ? WIDTH : 3 * WIDTH, 0x1234);
  GST_MEMORY_FLAG_UNSET (memory_of (in), GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
  gst_cuda_memory_sync (memory_of (out));
  expect_complete (&producer, out, 0x1234);
  gst_buffer_unref (in);
  neighbour_close (&producer);
}
GST_END_TEST;

/* The next frame goes into the buffer that the consumer has yet to read. */
GST_START_TEST (a_held_consumer_keeps_its_frame)
{
  g_autoptr (Rig) rig = rig_new (PROPERTIES);
  Neighbour producer = neighbour_open (rig), consumer = neighbour_open (rig);
  GstBuffer *target = neighbour_new_target (&consumer), *in, *out;
  Hold *hold;

  if (__i__)
    neighbour_propose_pool (&consumer, rig);
  in = neighbour_start (rig, &producer, "RGB", FULL_RANGE_NV12);
  neighbour_write_number (&producer, in, 3 * WIDTH, 0x101);
  out = gst_harness_push_and_pull (rig->harness, gst_buffer_ref (in));
  gst_cuda_memory_sync (memory_of (out));
  neighbour_write_number (&producer, in, 3 * WIDTH, 0x202);

  hold = hold_new (consumer.handle);
  neighbour_read_on (&consumer, consumer.handle, out, target);
  fail_unless (gst_harness_push_and_pull (rig->harness, in) == out);
  /* Time for a kernel that nothing holds back to do its damage. */
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  hold_release (hold);

  expect_number (target, 0x101);
  expect_number (out, 0x202);
  neighbour_close (&consumer);
  neighbour_close (&producer);
}
GST_END_TEST;
#endif

/* System memory on either pad, or under CUDA caps. */
GST_START_TEST (elsewhere_a_pushed_frame_is_complete)
{
  g_autoptr (Rig) rig = rig_new (PROPERTIES);
  g_autoptr (Picture) host = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  Neighbour producer = neighbour_open (rig);
  GstBuffer *in = neighbour_start (
                rig, &producer, "RGB", __i__ ? RIG_CUDA_CAPS : "GRAY8"),
            *out;

  neighbour_dawdle (&producer, producer.handle);
  neighbour_write_number (&producer, in, 3 * WIDTH, 0x707);
  memset (host->data, 7, host->size);
  if (__i__ == 2)
    rig_negotiate (rig, host->caps, RIG_CUDA_CAPS);
  out = gst_harness_push_and_pull (
      rig->harness, __i__ ? picture_wrap (host) : gst_buffer_ref (in));
  ASSERT_BUFFER_REFCOUNT (in, "input", 1);
  if (__i__)
    expect_complete (&producer, out, 0x707);
  else
    expect_number (out, 0x707);
  gst_buffer_unref (in);
  neighbour_close (&producer);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, inputs_are_back_when_the_stream_ends, 0, 3);
#if CGS_HAVE_STREAMS
  tcase_add_loop_test (tcase, the_thread_does_not_wait_and_a_sync_does, 0, 2);
  tcase_add_loop_test (tcase, a_held_consumer_keeps_its_frame, 0, 2);
#endif
  tcase_add_loop_test (tcase, elsewhere_a_pushed_frame_is_complete, 0, 3);
  tcase_add_loop_test (
      tcase, late_neighbours_see_every_frame_right, 0, G_N_ELEMENTS (chains));
  tcase_add_test (tcase, a_tee_feeds_a_map_and_a_second_element);
}

RIG_MAIN ("stream-ordered", FALSE)
