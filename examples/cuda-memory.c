/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives the pipeline the application's own CUDA context, and takes gray frames
 * from it as device pointers. */

#define GST_USE_UNSTABLE_API
#include <gst/app/gstappsink.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

/* Stands for the application's own kernels: it fetches the last pixel. The
 * frame is complete already, and we finish with it before letting go. */
static gboolean
use_frame (GstCudaContext *context, GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  guint8 pixel = 0;
  /* Rows are padded to a multiple of four bytes. */
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcPitch = meta->stride[0],
    .dstMemoryType = CU_MEMORYTYPE_HOST,
    .dstHost = &pixel,
    .dstPitch = 1,
    .WidthInBytes = 1,
    .Height = 1 };
  GstMapInfo map;
  gboolean ok;

  if (GST_CUDA_MEMORY_CAST (memory)->context != context ||
      !gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    return FALSE;
  copy.srcDevice = (CUdeviceptr) map.data + copy.srcPitch * (meta->height - 1) +
      meta->width - 1;
  gst_cuda_context_push (context);
  ok = CuMemcpy2D (&copy) == CUDA_SUCCESS;
  gst_cuda_context_pop (NULL);
  gst_memory_unmap (memory, &map);

  g_print ("%ux%u in our context, pitch %d, last pixel %u\n", meta->width,
      meta->height, meta->stride[0], pixel);
  return ok;
}

static gboolean
run (GstCudaContext *context)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc num-buffers=3 pattern=red ! "
      "video/x-raw,width=1366,height=768 ! "
      "cudagrayscale backend=cuda ! video/x-raw(memory:CUDAMemory) ! "
      "appsink name=sink sync=false",
      NULL);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstContext) offer = gst_context_new_cuda_context (context);
  gboolean ok;

  /* Before the pipeline leaves NULL. */
  gst_element_set_context (pipeline, offer);
  ok = gst_element_set_state (pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE;
  for (gint i = 0; ok && i < 3; i++) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 30 * GST_SECOND);

    ok = sample && use_frame (context, gst_sample_get_buffer (sample));
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok;
}

int
main (int argc, char **argv)
{
  GstCudaContext *context = NULL;
  gboolean ok;

  gst_init (&argc, &argv);
  /* For a CUcontext that exists already, use gst_cuda_context_new_wrapped ().
   */
  if (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS)
    context = gst_cuda_context_new (0);
  if (!context) {
    g_printerr ("There is no usable NVIDIA GPU\n");
    return 1;
  }
  ok = run (context);
  gst_object_unref (context);
  if (!ok)
    g_printerr ("No frame came out. Is cudagrayscale in GST_PLUGIN_PATH?\n");
  return ok ? 0 : 1;
}
