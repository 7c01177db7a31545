/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Producers and consumers that work late, on streams of their own. */

#include "cuda/driver.h"
#include "support/gpu.h"
#include "support/rig.h"

#define WIDTH 256
#define HEIGHT 16
#define HELD 8

/* A neighbour of the element. Its stream is blocking, as GStreamer's are. */
typedef struct {
  GstCudaContext *context;
  GpuStream *stream;
  CUstream handle;
  CUdeviceptr ballast;
  gsize ballast_size;
} Neighbour;

static Neighbour
neighbour_open (Rig *rig)
{
  /* On the stand-in, all work is late without ballast. */
  Neighbour self = { .context = gpu_context_of (rig->element),
    .ballast_size = rig_on_real_gpu () ? 256 << 20 : 1 };

  fail_unless (cgs_cuda_init (NULL));
  gst_cuda_context_push (self.context);
#if CGS_HAVE_STREAMS
  self.stream = gst_cuda_stream_new (self.context);
  self.handle = gst_cuda_stream_get_handle (self.stream);
#else
  CALL (cuStreamCreate, &self.handle, CU_STREAM_DEFAULT);
#endif
  CALL (cuMemAlloc, &self.ballast, self.ballast_size);
  return self;
}

static void
neighbour_close (Neighbour *self)
{
  CALL (cuMemFree, self->ballast);
#if CGS_HAVE_STREAMS
  gst_cuda_stream_unref (self->stream);
#else
  CALL (cuStreamDestroy, self->handle);
#endif
  gst_cuda_context_pop (NULL);
  gst_object_unref (self->context);
}

static void
dawdle (const Neighbour *self, CUstream stream)
{
  CALL (cuMemsetD2D8Async, self->ballast, self->ballast_size, 1,
      self->ballast_size, 1, stream);
}

/* Queues a frame whose top half is @number's low byte, and the rest its high.
 */
static void
write_number (
    const Neighbour *self, GstBuffer *buffer, gint row_bytes, guint number)
{
  const gsize pitch = gpu_pitch (buffer);
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;

  fail_unless (gst_memory_map (memory, &map, GST_MAP_WRITE | GST_MAP_CUDA));
  for (guint half = 0; half < 2; half++) {
    CALL (cuMemsetD2D8Async, (CUdeviceptr) map.data + half * pitch * HEIGHT / 2,
        pitch, number >> 8 * half, row_bytes, HEIGHT / 2, self->handle);
  }
  gst_memory_unmap (memory, &map);
}

static void
expect_number (GstBuffer *buffer, guint number)
{
  const gsize pitch = gpu_pitch (buffer) ? gpu_pitch (buffer) : WIDTH;
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  for (gsize i = 0; i < (gsize) WIDTH * HEIGHT; i++) {
    const guint8 found = map.data[i / WIDTH * pitch + i % WIDTH];

    if (found != (guint8) (i / WIDTH < HEIGHT / 2 ? number : number >> 8))
      ck_abort_msg (
          "frame %u has %u at pixel %" G_GSIZE_FORMAT, number, found, i);
  }
  gst_buffer_unmap (buffer, &map);
  gst_buffer_unref (buffer);
}

static GstBuffer *
start (
    Rig *rig, const Neighbour *neighbour, const gchar *format, const gchar *out)
{
  g_autoptr (Picture) shape = picture_new (format, WIDTH, HEIGHT, NULL);
  g_autoptr (GstCaps) caps = gpu_caps (shape->caps);
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer,
      gpu_memory_new (
          neighbour->context, neighbour->stream, shape->row_bytes[0], HEIGHT));
  rig_negotiate (rig, caps, out);
  return buffer;
}

GST_START_TEST (a_late_producer_reuses_its_buffer_at_once)
{
  g_autoptr (Rig) rig = rig_new ("");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *buffer =
      start (rig, &producer, "RGB", __i__ ? "GRAY8" : RIG_CUDA_CAPS);

  for (guint number = 0; number < 10000 + HELD; number++) {
    if (number >= HELD)
      expect_number (gst_harness_pull (rig->harness), number - HELD);
    dawdle (&producer, producer.handle);
    write_number (&producer, buffer, 3 * WIDTH, number);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, gst_buffer_ref (buffer)), GST_FLOW_OK);
    write_number (&producer, buffer, 3 * WIDTH, G_MAXUINT16);
    CALL (cuStreamSynchronize, producer.handle);
  }
  gst_buffer_unref (buffer);
  neighbour_close (&producer);
}
GST_END_TEST;

/* Queues a copy of the luma of @from. */
static GstBuffer *
read_on (const Neighbour *self, CUstream stream, GstBuffer *from, GstBuffer *to)
{
  GstMapInfo source, target;
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcPitch = gpu_pitch (from),
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstPitch = gpu_pitch (to),
    .WidthInBytes = WIDTH,
    .Height = HEIGHT };

  fail_unless (gst_buffer_map (from, &source, GST_MAP_READ | GST_MAP_CUDA));
  fail_unless (gst_buffer_map (to, &target, GST_MAP_WRITE | GST_MAP_CUDA));
  copy.srcDevice = (CUdeviceptr) source.data;
  copy.dstDevice = (CUdeviceptr) target.data;
  CALL (cuMemcpy2DAsync, &copy, stream);
  gst_buffer_unmap (to, &target);
  gst_buffer_unmap (from, &source);
  gst_buffer_unref (from);
  return to;
}

static GstBuffer *
new_target (const Neighbour *self)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (
      buffer, gpu_memory_new (self->context, NULL, WIDTH, HEIGHT));
  return buffer;
}

GST_START_TEST (a_frame_that_passes_through_is_complete)
{
  g_autoptr (Rig) rig = rig_new ("");
  Neighbour producer = neighbour_open (rig);
  GstBuffer *buffer = start (rig, &producer, "GRAY8", RIG_CUDA_CAPS);
  GstBuffer *target = new_target (&producer);
  CUstream unrelated;

  CALL (cuStreamCreate, &unrelated, CU_STREAM_NON_BLOCKING);
  for (gint i = 0; i < 20; i++)
    dawdle (&producer, producer.handle);
  write_number (&producer, buffer, WIDTH, 0x1234);
  fail_unless (gst_harness_push_and_pull (
                   rig->harness, gst_buffer_ref (buffer)) == buffer);
  read_on (&producer, unrelated, buffer, target);
  CALL (cuStreamSynchronize, unrelated);
  expect_number (target, 0x1234);

  gst_buffer_unref (buffer);
  CALL (cuStreamDestroy, unrelated);
  neighbour_close (&producer);
}
GST_END_TEST;

/* Proposes a pool as nvcodec's elements do. */
static GstPadProbeReturn
propose_pool (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Neighbour *consumer = data;
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (query, &caps, NULL);
  pool = gst_cuda_buffer_pool_new (consumer->context);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, WIDTH * HEIGHT * 2, 0, 0);
#if CGS_HAVE_STREAMS
  gst_buffer_pool_config_set_cuda_stream (config, consumer->stream);
#endif
  fail_unless (gst_buffer_pool_set_config (pool, config));
  gst_query_add_allocation_pool (query, pool, WIDTH * HEIGHT * 2, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

/* As cudaconvert does, behind a tee or not. */
GST_START_TEST (a_late_consumer_lets_go_while_it_reads)
{
  g_autoptr (Rig) rig = rig_new ("weights=bt601");
  g_autoptr (Picture) in = picture_new ("RGB", WIDTH, HEIGHT, NULL);
  Neighbour consumer = neighbour_open (rig);
  GstBuffer *copies[100];

  if (__i__) {
    gst_pad_add_probe (rig->harness->sinkpad,
        GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, propose_pool, &consumer, NULL);
  }
  rig_negotiate (
      rig, in->caps, RIG_CUDA_CAPS ", format=NV12, colorimetry=1:3:7:1");
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    copies[i] = new_target (&consumer);
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++) {
    GstBuffer *out;

    memset (in->data, (gint) i, in->size);
    out = gst_harness_push_and_pull (rig->harness, picture_wrap (in));
    dawdle (&consumer, consumer.handle);
    read_on (&consumer, consumer.handle, out, copies[i]);
  }
  CALL (cuStreamSynchronize, consumer.handle);
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    expect_number (copies[i], i * 0x101);
  neighbour_close (&consumer);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, a_late_producer_reuses_its_buffer_at_once, 0, 2);
  tcase_add_test (tcase, a_frame_that_passes_through_is_complete);
  tcase_add_loop_test (tcase, a_late_consumer_lets_go_while_it_reads, 0, 2);
}

RIG_MAIN ("ordering", FALSE)
