/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/input-pool.h"

#include "gst/common/report.h"
#include "gst/memory/cuda/buffer.h"

#if CGS_HAVE_STREAMS

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaBufferPool, gst_object_unref)
G_DECLARE_FINAL_TYPE (
    CgsInputPool, cgs_input_pool, CGS, INPUT_POOL, GstCudaBufferPool)

struct _CgsInputPool {
  GstCudaBufferPool parent;
  CgsCudaContext *context;
  CgsDeviceAllocator *allocator; /* NULL until the pool is configured */
  CgsVideo video;
};

G_DEFINE_TYPE (CgsInputPool, cgs_input_pool, GST_TYPE_CUDA_BUFFER_POOL)

/* The class of GstBufferPool, which is called in place of the parent's. */
static GstBufferPoolClass *base_class;

/* Fails unless @caps describe frames whose planes are rows of one pitch. */
static gboolean
parse_caps (CgsVideo *video, const GstCaps *caps)
{
  if (!caps || !gst_caps_is_fixed (caps) || !cgs_video_parse (video, caps))
    return FALSE;
  /* libgstcuda gives a single field the rows of a whole frame. */
  video->rows = video->height;
  return cgs_video_measure (video, NULL) &&
      video->gst_format != GST_VIDEO_FORMAT_UNKNOWN &&
      !cgs_video_is_tiled (video) && !cgs_video_is_palette (video, 1);
}

/* As the parent does, it puts the size of a frame in @config, where producers
 * read it back. The cache has no memory that other processes could map. */
static gboolean
cgs_input_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  CgsInputPool *self = CGS_INPUT_POOL (pool);
  /* Clearing a frame would wait while other kernels fill the GPU. */
  CgsDeviceMemorySpec spec = {
    .shared = self->parent.context, .context = self->context, .uncleared = TRUE
  };
  guint least, most;
  GstCaps *caps;
  CgsVideo video;

  if (!gst_buffer_pool_config_get_params (config, &caps, NULL, &least, &most) ||
      !parse_caps (&video, caps) ||
      !cgs_device_buffer_describe (&spec, &video) ||
      gst_buffer_pool_config_get_cuda_alloc_method (config) ==
          GST_CUDA_MEMORY_ALLOC_MMAP) {
    GST_WARNING_OBJECT (pool, "cannot serve %" GST_PTR_FORMAT, config);
    return FALSE;
  }
  spec.stream =
      (GstMiniObject *) gst_buffer_pool_config_get_cuda_stream (config);
  /* Without one, the producer works on a blocking stream of its own. */
  spec.unknown_readers = !spec.stream;
  gst_clear_object (&self->allocator);
  self->allocator = cgs_device_allocator_new (&spec);
  self->video = video;
  gst_clear_mini_object (&spec.stream);

  gst_buffer_pool_config_set_params (config, caps, spec.info.size, least, most);
  return base_class->set_config (pool, config);
}

static GstFlowReturn
cgs_input_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CgsInputPool *self = CGS_INPUT_POOL (pool);
  g_autoptr (GError) error = NULL;

  *buffer = cgs_device_buffer_new (self->allocator, &self->video, &error);
  if (*buffer)
    return GST_FLOW_OK;
  GST_ERROR_OBJECT (pool, "%s", error->message);
  return GST_FLOW_ERROR;
}

/* The config, which the base class frees, may have the last reference to the
 * stream. */
static void
cgs_input_pool_finalize (GObject *object)
{
  CgsInputPool *self = CGS_INPUT_POOL (object);
  CgsCudaContext *context = self->context;

  cgs_cuda_relax_capture_mode ();
  gst_clear_object (&self->allocator);
  G_OBJECT_CLASS (cgs_input_pool_parent_class)->finalize (object);
  cgs_cuda_restore_capture_mode ();
  cgs_cuda_context_unref (context);
}

static void
cgs_input_pool_class_init (CgsInputPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  base_class = g_type_class_peek (GST_TYPE_BUFFER_POOL);
  G_OBJECT_CLASS (klass)->finalize = cgs_input_pool_finalize;
  pool_class->set_config = cgs_input_pool_set_config;
  pool_class->alloc_buffer = cgs_input_pool_alloc_buffer;
  pool_class->start = base_class->start;
  pool_class->stop = base_class->stop;
}

static void
cgs_input_pool_init (CgsInputPool *self)
{
}

GstBufferPool *
cgs_input_pool_new (GstCudaContext *shared, CgsCudaContext *context,
    GstCudaStream *stream, GstCaps *caps, guint *size)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (cgs_input_pool_get_type (), NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  GST_CUDA_BUFFER_POOL (pool)->context = gst_object_ref (shared);
  CGS_INPUT_POOL (pool)->context = cgs_cuda_context_ref (context);
  gst_buffer_pool_config_set_params (config, caps, 0, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_cuda_stream (config, stream);
  if (!gst_buffer_pool_set_config (pool, config))
    return NULL;
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, size, NULL, NULL);
  gst_structure_free (config);
  return g_steal_pointer (&pool);
}

#endif
