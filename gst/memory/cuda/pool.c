/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pool of CUDA memory for every output format. */

#include "gst/common/idle-buffers.h"
#include "gst/common/report.h"
#include "gst/memory/cuda/buffer.h"
#include "gst/memory/cuda/interop.h"
#include "gst/memory/cuda/stream.h"

G_DECLARE_FINAL_TYPE (
    CgsDevicePool, cgs_device_pool, CGS, DEVICE_POOL, GstBufferPool)

struct _CgsDevicePool {
  GstBufferPool parent;
  CgsDeviceAllocator *allocator;
  CgsVideo video;
  GError *error; /* of the last allocation, which the streaming thread makes */
};

G_DEFINE_TYPE (CgsDevicePool, cgs_device_pool, GST_TYPE_BUFFER_POOL)

static GstFlowReturn
cgs_device_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CgsDevicePool *self = CGS_DEVICE_POOL (pool);

  g_clear_error (&self->error);
  *buffer = cgs_device_buffer_new (self->allocator, &self->video, &self->error);
  return *buffer ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static void
cgs_device_pool_finalize (GObject *object)
{
  CgsDevicePool *self = CGS_DEVICE_POOL (object);

  gst_object_unref (self->allocator);
  g_clear_error (&self->error);
  G_OBJECT_CLASS (cgs_device_pool_parent_class)->finalize (object);
}

static void
cgs_device_pool_class_init (CgsDevicePoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cgs_device_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = cgs_device_pool_alloc_buffer;
  cgs_pool_class_free_idle_buffers (GST_BUFFER_POOL_CLASS (klass));
}

static void
cgs_device_pool_init (CgsDevicePool *self)
{
}

/* Chooses the memory's stream, and so what to wait for before it is reused. */
static void
choose_stream (CgsDeviceMemorySpec *spec, const CgsVideo *video,
    GstBufferPool *proposed, gboolean stream_ordered)
{
#if CGS_HAVE_STREAMS
  /* Downstream reads on the stream of the pool that it proposes. */
  if (proposed && GST_IS_CUDA_BUFFER_POOL (proposed) &&
      GST_CUDA_BUFFER_POOL (proposed)->context == spec->shared) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (proposed);

    spec->stream =
        (GstMiniObject *) gst_buffer_pool_config_get_cuda_stream (config);
  }
#endif
  /* GStreamer's CUDA elements, which take every output but gray, release a
   * buffer while they still read it, and a tee hides their stream from us. */
  spec->unknown_readers =
      !spec->stream && video->format.model != CGS_MODEL_GRAY;
#if CGS_HAVE_STREAMS
  /* With unknown readers the wait is for the legacy stream, which covers this
   * one only if it is blocking. If it cannot be made, frames are waited for. */
  if (!spec->stream && stream_ordered) {
    spec->stream = (GstMiniObject *) (spec->unknown_readers
            ? gst_cuda_stream_new (spec->shared)
            : cgs_interop_stream_new (spec->shared, spec->context));
  }
#endif
}

GstBufferPool *
cgs_interop_pool_new (GstObject *shared, CgsCudaContext *context,
    const CgsVideo *video, GstBufferPool *proposed, gboolean stream_ordered,
    guint *size, GError **error)
{
  CgsDeviceMemorySpec spec = { .shared = GST_CUDA_CONTEXT (shared),
    .context = context };
  CgsDevicePool *self;
  GstStructure *config;

  if (!cgs_device_buffer_describe (&spec, video)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "GStreamer cannot describe a %dx%d %s frame in CUDA memory: its "
        "estimate must be under 4 GiB. Use system memory",
        video->width, video->rows, video->format.name);
    return NULL;
  }
  choose_stream (&spec, video, proposed, stream_ordered);

  self = gst_object_ref_sink (g_object_new (cgs_device_pool_get_type (), NULL));
  self->video = *video;
  self->allocator = cgs_device_allocator_new (&spec);
  GST_DEBUG_OBJECT (self, "memory names the stream %p, and is %s", spec.stream,
      spec.unknown_readers ? "reused after the legacy stream"
                           : "read on no other");
  gst_clear_mini_object (&spec.stream);

  *size = spec.info.size;
  config = gst_buffer_pool_get_config (&self->parent);
  gst_buffer_pool_config_set_params (config, NULL, *size, 0, 0);
  gst_buffer_pool_set_config (&self->parent, config);
  return &self->parent;
}

GError *
cgs_interop_pool_take_error (GstBufferPool *pool)
{
  return CGS_IS_DEVICE_POOL (pool)
      ? g_steal_pointer (&CGS_DEVICE_POOL (pool)->error)
      : NULL;
}
