/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pool of CUDA memory for every output format. GStreamer's allocator aborts
 * (1.22) or fails on gray, so gray rides in memory allocated as RGBA with rows
 * of as many bytes. Such memory maps and copies like any other. */

#include "gst/interop/gstcuda.h"
#include "gst/interop/interop.h"

G_DECLARE_FINAL_TYPE (
    CgsDevicePool, cgs_device_pool, CGS, DEVICE_POOL, GstBufferPool)

struct _CgsDevicePool {
  GstBufferPool parent;
  GstCudaContext *shared;
  CgsCudaContext *context;
  GstMiniObject *stream; /* downstream's GstCudaStream, or NULL */
  CgsVideo video;
  GstVideoInfo allocation;
};

G_DEFINE_TYPE (CgsDevicePool, cgs_device_pool, GST_TYPE_BUFFER_POOL)

static GstMemory *
allocate (CgsDevicePool *self)
{
  g_autoptr (GstAllocator) allocator =
      gst_allocator_find (GST_CUDA_MEMORY_TYPE_NAME);

  return gst_cuda_allocator_alloc (GST_CUDA_ALLOCATOR (allocator), self->shared,
#if CGS_HAVE_STREAMS
      (GstCudaStream *) self->stream,
#endif
      &self->allocation);
}

/* So that padding never shows what the memory held before. */
static gboolean
clear (CgsDevicePool *self, GstMemory *memory, GError **error)
{
  GstMapInfo map;
  gboolean ok = gst_memory_map (memory, &map, GST_MAP_WRITE | GST_MAP_CUDA);

  if (ok) {
    ok = cgs_cuda_clear (self->context, map.data, map.size, error);
    gst_memory_unmap (memory, &map);
  }
  return ok;
}

static void
add_meta (GstBuffer *buffer, const CgsVideo *video, gint pitch)
{
  CgsLayout layout = cgs_video_pitched_layout (video, pitch);
  gint strides[GST_VIDEO_MAX_PLANES] = { pitch, pitch, pitch };

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      video->gst_format, video->width, video->height,
      cgs_format_planes (video->format), layout.offset, strides);
}

static GstFlowReturn
cgs_device_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CgsDevicePool *self = CGS_DEVICE_POOL (pool);
  GstMemory *memory = allocate (self);

  if (!memory || !clear (self, memory, NULL)) {
    g_clear_pointer (&memory, gst_memory_unref);
    return GST_FLOW_ERROR;
  }
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  if (self->video.gst_format != GST_VIDEO_FORMAT_UNKNOWN)
    add_meta (
        *buffer, &self->video, cgs_interop_memory_info (memory)->stride[0]);
  return GST_FLOW_OK;
}

static void
cgs_device_pool_finalize (GObject *object)
{
  CgsDevicePool *self = CGS_DEVICE_POOL (object);

  gst_clear_mini_object (&self->stream);
  cgs_cuda_context_unref (self->context);
  gst_object_unref (self->shared);
  G_OBJECT_CLASS (cgs_device_pool_parent_class)->finalize (object);
}

static void
cgs_device_pool_class_init (CgsDevicePoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cgs_device_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = cgs_device_pool_alloc_buffer;
}

static void
cgs_device_pool_init (CgsDevicePool *self)
{
}

/* Downstream reads on the stream of the pool that it proposes. Memory that
 * names that stream tells us what to wait for when it comes back. */
static void
adopt_stream (CgsDevicePool *self, GstBufferPool *proposed)
{
#if CGS_HAVE_STREAMS
  if (proposed && GST_IS_CUDA_BUFFER_POOL (proposed) &&
      GST_CUDA_BUFFER_POOL (proposed)->context == self->shared) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (proposed);

    self->stream =
        (GstMiniObject *) gst_buffer_pool_config_get_cuda_stream (config);
  }
#endif
}

static gboolean
describe_allocation (CgsDevicePool *self)
{
  const CgsVideo *video = &self->video;

  if (video->format->family == CGS_FAMILY_YUV) {
    return gst_video_info_set_format (
        &self->allocation, video->gst_format, video->width, video->rows);
  }
  return gst_video_info_set_format (&self->allocation, GST_VIDEO_FORMAT_RGBA,
      (cgs_video_row_bytes (video, 0) + 3) / 4, video->rows);
}

GstBufferPool *
cgs_interop_pool_new (GstObject *shared, CgsCudaContext *context,
    const CgsVideo *video, GstBufferPool *proposed, guint *size, GError **error)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (cgs_device_pool_get_type (), NULL));
  CgsDevicePool *self = CGS_DEVICE_POOL (pool);
  g_autoptr (GstMemory) trial = NULL;
  GstStructure *config;

  self->shared = gst_object_ref (GST_CUDA_CONTEXT (shared));
  self->context = cgs_cuda_context_ref (context);
  self->video = *video;
  adopt_stream (self, proposed);

  if (!describe_allocation (self)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "GStreamer cannot describe a %dx%d %s frame in CUDA memory: its "
        "estimate must be under 4 GiB. Use system memory",
        video->width, video->rows, video->format->name);
    return NULL;
  }
  /* A pool only recycles buffers of its exact size, and the driver chooses the
   * pitch. */
  trial = allocate (self);
  if (!trial) {
    cgs_video_set_no_memory (video, error);
    return NULL;
  }
  *size = trial->size;
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, NULL, *size, 0, 0);
  gst_buffer_pool_set_config (pool, config);
  return g_steal_pointer (&pool);
}
