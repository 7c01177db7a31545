/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/interop/gstcuda.h"
#include "gst/interop/interop.h"

const GstVideoInfo *
cgs_interop_memory_info (GstMemory *memory)
{
  return gst_is_cuda_memory (memory) ? &GST_CUDA_MEMORY_CAST (memory)->info
                                     : NULL;
}

/* By handle: several wrappers may stand for the primary context. */
gboolean
cgs_interop_memory_is_in (GstMemory *memory, CgsCudaContext *context)
{
  return gst_is_cuda_memory (memory) &&
      gst_cuda_context_get_handle (GST_CUDA_MEMORY_CAST (memory)->context) ==
      context->handle;
}

/* Where nothing names the stream, the legacy stream stands for all that are
 * blocking, as all of GStreamer's are. */
static gpointer
busy_stream (GstCudaMemory *memory, GstMapFlags flags)
{
#if CGS_HAVE_STREAMS
  GstCudaStream *stream = gst_cuda_memory_get_stream (memory);

  /* Whatever the NEED_SYNC flag says: it knows neither of readers, nor of
   * writers that wrapped their own pointer and never mapped it. */
  if (stream)
    return gst_cuda_stream_get_handle (stream);
  /* Memory without a stream is complete. But stock elements, which can read our
   * YUV output, let go of it while still reading, and a tee hides their stream
   * from us. */
  if (!(flags & GST_MAP_WRITE) || !GST_VIDEO_INFO_IS_YUV (&memory->info))
    return NULL;
#endif
  /* In 1.22 even gst_memory_copy () returns while it is still copying. */
  return CU_STREAM_LEGACY;
}

gboolean
cgs_interop_memory_map (
    GstMemory *memory, GstMapInfo *map, GstMapFlags flags, gpointer *stream)
{
  /* First, since mapping may queue an upload. */
  if (!gst_memory_map (memory, map, flags | GST_MAP_CUDA))
    return FALSE;
  *stream = busy_stream (GST_CUDA_MEMORY_CAST (memory), flags);
  return TRUE;
}
