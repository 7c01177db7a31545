/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "neighbour.h"

Neighbour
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
  CALL (cuStreamCreateWithPriority, &self.handle, CU_STREAM_DEFAULT, 0);
#endif
  CALL (cuMemAlloc, &self.ballast, self.ballast_size);
  return self;
}

void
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

void
neighbour_dawdle (const Neighbour *self, CUstream stream)
{
  CALL (cuMemsetD2D8Async, self->ballast, self->ballast_size, 1,
      self->ballast_size, 1, stream);
}

void
neighbour_write_number (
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

void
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

GstBuffer *
neighbour_read_on (
    const Neighbour *self, CUstream stream, GstBuffer *from, GstBuffer *to)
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

GstBuffer *
neighbour_new_target (const Neighbour *self)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (
      buffer, gpu_memory_new (self->context, NULL, WIDTH, HEIGHT));
  return buffer;
}

void
expect_complete (const Neighbour *self, GstBuffer *out, guint number)
{
  GstBuffer *target = neighbour_new_target (self);
  CUstream unrelated;

  CALL (cuStreamCreateWithPriority, &unrelated, CU_STREAM_NON_BLOCKING, 0);
  neighbour_read_on (self, unrelated, out, target);
  CALL (cuStreamSynchronize, unrelated);
  CALL (cuStreamDestroy, unrelated);
  expect_number (target, number);
}

GstBufferPool *
neighbour_new_pool (const Neighbour *self, GstCaps *caps, guint max_buffers)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (self->context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, caps, WIDTH * HEIGHT * 2, 0, max_buffers);
#if CGS_HAVE_STREAMS
  if (self->stream)
    gst_buffer_pool_config_set_cuda_stream (config, self->stream);
#endif
  fail_unless (gst_buffer_pool_set_config (pool, config));
  return pool;
}

static GstPadProbeReturn
propose_pool (GstPad *pad, GstPadProbeInfo *info, gpointer consumer)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (query, &caps, NULL);
  pool = neighbour_new_pool (consumer, caps, 0);
  gst_query_add_allocation_pool (query, pool, WIDTH * HEIGHT * 2, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

void
neighbour_propose_pool (Neighbour *self, Rig *rig)
{
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      propose_pool, self, NULL);
}

#if CGS_HAVE_STREAMS
static GstPadProbeReturn
tell_context (GstPad *pad, GstPadProbeInfo *info, gpointer element)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstContext) context = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return GST_PAD_PROBE_OK;
  context = gst_element_get_context (element, GST_CUDA_CONTEXT_TYPE);
  gst_query_set_context (query, context);
  return GST_PAD_PROBE_HANDLED;
}

void
neighbour_share_context (Rig *rig)
{
  gst_pad_add_probe (rig->harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      tell_context, rig->element, NULL);
}

static guint
size_of_buffers (GstBufferPool *pool)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  guint size = 0;

  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  return size;
}

GstBufferPool *
neighbour_ask_for_pool (Rig *rig, GstCaps *caps)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool;
  guint size;

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  if (gst_query_get_n_allocation_pools (query) == 0)
    return NULL;
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  fail_unless (GST_IS_CUDA_BUFFER_POOL (pool));
  fail_unless_equals_int (size, size_of_buffers (pool));
  return pool;
}

GstBufferPool *
neighbour_take_pool (Rig *rig, GstCaps *caps)
{
  GstBufferPool *pool = neighbour_ask_for_pool (rig, caps);

  fail_unless (pool, "no pool was offered");
  for (gint i = 0; i < 2; i++) {
    GstStructure *config = gst_buffer_pool_get_config (pool);

    gst_buffer_pool_config_set_params (
        config, caps, size_of_buffers (pool), 0, 0);
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    fail_unless (gst_buffer_pool_set_config (pool, config));
  }
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

void
neighbour_drop_pool (GstBufferPool *pool)
{
  if (pool) {
    fail_unless (gst_buffer_pool_set_active (pool, FALSE));
    gst_object_unref (pool);
  }
}

GstBuffer *
neighbour_acquire (GstBufferPool *pool)
{
  GstBuffer *buffer = NULL;

  fail_unless_equals_int (
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
  return buffer;
}
#endif

GstBuffer *
neighbour_start (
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
