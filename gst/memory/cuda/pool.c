/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pool of CUDA memory for every output format. libgstcuda aborts (1.22) or
 * fails on memory that says gray, so gray rides in memory that says RGBA and
 * has rows of as many bytes. */

#include "gst/report.h"
#include "gst/memory/cuda/allocator.h"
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

static void
add_meta (GstBuffer *buffer, const CgsVideo *video, gint pitch)
{
  CgsLayout layout = cgs_video_pitched_layout (video, pitch);
  gint strides[GST_VIDEO_MAX_PLANES] = { pitch, pitch, pitch };

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      video->gst_format, video->width, video->height, video->format.n_planes,
      layout.offset, strides);
}

static GstFlowReturn
cgs_device_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  CgsDevicePool *self = CGS_DEVICE_POOL (pool);
  GstMemory *memory;

  g_clear_error (&self->error);
  memory = cgs_device_allocator_alloc (self->allocator, &self->error);
  if (!memory)
    return GST_FLOW_ERROR;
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

  gst_object_unref (self->allocator);
  g_clear_error (&self->error);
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

/* Chooses the stream that the memory names, and so what to wait for when the
 * memory comes back. */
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
  /* Stock elements, which read every output but gray, let go of it while they
   * still read, and a tee hides their stream from us. */
  spec->hidden_readers = !spec->stream && video->format.model != CGS_MODEL_GRAY;
#if CGS_HAVE_STREAMS
  /* A wait for hidden readers must cover this stream too, so it is a blocking
   * one then. If it cannot be made, frames are waited for. */
  if (!spec->stream && stream_ordered) {
    spec->stream = (GstMiniObject *) (spec->hidden_readers
            ? gst_cuda_stream_new (spec->shared)
            : cgs_interop_stream_new (spec->shared, spec->context));
  }
#endif
}

/* Lays the planes out as libgstcuda does: with one pitch that suits textures,
 * and with room for an even height where chroma is subsampled. Gray has the
 * layout of system memory, which makes it a compact tensor. */
static gboolean
describe_memory (CgsDeviceMemorySpec *spec, const CgsVideo *video)
{
  const gsize alignment = gst_cuda_context_get_texture_alignment (spec->shared);
  const gsize row_bytes = cgs_video_row_bytes (video, 0);
  const gboolean is_gray = video->format.model == CGS_MODEL_GRAY;
  const gsize pitch = is_gray ? (gsize) video->default_layout.stride[0]
                              : GST_ROUND_UP_N (row_bytes, alignment);
  const CgsLayout layout = cgs_video_pitched_layout (video, pitch);
  GstVideoInfo *info = &spec->info;

  if (!gst_video_info_set_format (info,
          is_gray ? GST_VIDEO_FORMAT_RGBA : video->gst_format,
          is_gray ? (row_bytes + 3) / 4 : (gsize) video->width, video->rows))
    return FALSE;
  info->size = video->format.n_planes > 1 ? pitch * (video->rows % 2) : 0;
  for (gint i = 0; i < video->format.n_planes; i++) {
    info->stride[i] = (gint) pitch;
    info->offset[i] = layout.offset[i];
    info->size += pitch * cgs_video_plane_rows (video, i);
  }
  return info->size <= G_MAXUINT;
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

  if (!describe_memory (&spec, video)) {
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
      spec.hidden_readers ? "reused after the legacy stream"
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
