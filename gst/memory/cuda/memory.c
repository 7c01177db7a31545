/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/allocator.h"
#include "gst/memory/cuda/interop.h"

const GstVideoInfo *
cgs_interop_memory_info (GstMemory *memory)
{
  return gst_is_cuda_memory (memory) ? &GST_CUDA_MEMORY_CAST (memory)->info
                                     : NULL;
}

/* This compares handles, since several GstCudaContexts may wrap one context. */
gboolean
cgs_interop_memory_is_in (GstMemory *memory, CgsCudaContext *context)
{
  return context && gst_is_cuda_memory (memory) &&
      gst_cuda_context_get_handle (GST_CUDA_MEMORY_CAST (memory)->context) ==
      context->handle;
}

/* The stream that may still be writing an input. */
static gpointer
writing_stream (GstCudaMemory *memory)
{
#if CGS_HAVE_STREAMS
  /* This ignores the NEED_SYNC flag, which misses a writer that wrapped its own
   * pointer and never mapped it. Memory without a stream is complete.
   */
  return gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (memory));
#else
  if (CGS_IS_DEVICE_ALLOCATOR (memory->mem.allocator))
    return cgs_device_allocator_busy_stream (
        CGS_DEVICE_ALLOCATOR (memory->mem.allocator));
  /* In 1.22 even gst_memory_copy () returns while it is still copying. A wait
   * for the legacy stream covers every blocking stream, and so all of
   * GStreamer's. */
  return CU_STREAM_LEGACY;
#endif
}

gboolean
cgs_interop_memory_map (
    GstMemory *memory, GstMapInfo *map, GstMapFlags flags, gpointer *stream)
{
  /* The map comes first, since it may queue an upload on the stream. */
  if (!gst_memory_map (memory, map, flags | GST_MAP_CUDA))
    return FALSE;
  *stream = flags & GST_MAP_WRITE
      ? cgs_device_allocator_busy_stream (
            CGS_DEVICE_ALLOCATOR (memory->allocator))
      : writing_stream (GST_CUDA_MEMORY_CAST (memory));
  return TRUE;
}

gboolean
cgs_interop_memory_read (GstMemory *memory, GstMapInfo *map, gint *device_id)
{
  GstCudaMemory *on_gpu = GST_CUDA_MEMORY_CAST (memory);

  if (!gst_memory_map (memory, map, GST_MAP_READ | GST_MAP_CUDA))
    return FALSE;
#if CGS_HAVE_STREAMS
  gst_cuda_memory_sync (on_gpu);
#endif
  g_object_get (on_gpu->context, "cuda-device-id", device_id, NULL);
  return TRUE;
}
