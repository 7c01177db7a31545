/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pool that CUDA producers are offered. They take only a GstCudaBufferPool,
 * but that frees a trial frame whenever it is configured, and its frames when
 * it stops, and each free waits for the whole context. This subclass computes
 * the size of a frame, and its memory comes from the cache and goes back there.
 */

#include "gst/common/report.h"
#include "gst/memory/cuda/buffer.h"
#include "gst/memory/cuda/interop.h"
#include "gst/memory/cuda/stream.h"
#include "gst/neighbours/walk.h"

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
  /* Without a stream, the producer works on a blocking stream of its own. */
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

/* Returns NULL if the pool cannot hold frames of @caps. */
static GstBufferPool *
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

/* Whether the producer has our context. NVDEC does not check that before it
 * takes a pool and its stream. */
static gboolean
producer_shares (GstPad *sinkpad, GstObject *shared)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  g_autoptr (GstObject) theirs = NULL;
  GstContext *context = NULL;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_context (query, &context);
  if (context)
    gst_structure_get (gst_context_get_structure (context),
        GST_CUDA_CONTEXT_TYPE, GST_TYPE_CUDA_CONTEXT, &theirs, NULL);
  return theirs == shared;
}

static gboolean
is_given_cuda_memory (GstPad *before, GstPad *after)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (before);

  return caps &&
      gst_caps_features_contains (
          gst_caps_get_features (caps, 0), CGS_CAPS_FEATURE_CUDA) &&
      !CGS_IS_NAMED (after, "cudagrayscale");
}

/* For JPEG alone, NVDEC does a part of its work on the legacy stream. */
static gboolean
carries_jpeg (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "image/jpeg");
}

/* Whether it is safe for upstream to work on a non-blocking stream. cudaconvert
 * releases its input while it still reads it. Another cudagrayscale or an
 * application may then wait only for the legacy stream before it writes there
 * again, and that covers only blocking streams. So frames must enter the GPU
 * through an element such as a decoder, or come straight from a source.
 */
static gboolean
nothing_relies_on_blocking (GstPad *sinkpad)
{
  g_autofree gchar *stream_id = gst_pad_get_stream_id (sinkpad);
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, is_given_cuda_memory);
  g_autoptr (GstPad) feed = pad ? cgs_walk_feed (pad, stream_id) : NULL;
  g_autoptr (GstElement) element =
      pad ? gst_pad_get_parent_element (pad) : NULL;

  if (feed)
    return !CGS_IS_NAMED (pad, "cudagrayscale") && !carries_jpeg (feed);
  return pad == peer && (!element || element->numsinkpads == 0);
}

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps, guint *size)
{
  if (!producer_shares (sinkpad, shared) ||
      !nothing_relies_on_blocking (sinkpad))
    return NULL;
  if (!*stream)
    *stream = (GstMiniObject *) cgs_interop_stream_new (
        GST_CUDA_CONTEXT (shared), context);
  if (!*stream)
    return NULL;
  return cgs_input_pool_new (GST_CUDA_CONTEXT (shared), context,
      (GstCudaStream *) *stream, caps, size);
}

#else

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps, guint *size)
{
  return NULL;
}

#endif
