/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GStreamer half of torch_gray.py: device pointers in, device pointers out.
 * Wrapping a pointer needs GStreamer 1.24. */

#define GST_USE_UNSTABLE_API
#include <gst/app/app.h>
#include <gst/cuda/gstcuda.h>

typedef struct {
  GstElement *pipeline, *source, *sink;
  GstCudaContext *context;
} Bridge;

Bridge *bridge_new (gint device);
void bridge_free (Bridge *bridge);

/* @gray stays valid until the result is given to gst_mini_object_unref (). */
GstSample *bridge_convert (Bridge *bridge, CUdeviceptr rgb, gint width,
    gint height, CUdeviceptr *gray, gint *gray_pitch);

void
bridge_free (Bridge *bridge)
{
  gst_element_set_state (bridge->pipeline, GST_STATE_NULL);
  gst_clear_object (&bridge->context);
  gst_object_unref (bridge->source);
  gst_object_unref (bridge->sink);
  gst_object_unref (bridge->pipeline);
  g_free (bridge);
}

Bridge *
bridge_new (gint device)
{
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source ! cudagrayscale backend=cuda cuda-device-id=%d ! "
      "video/x-raw(memory:CUDAMemory) ! "
      "appsink name=sink sync=false enable-last-sample=false",
      device);
  g_autoptr (GstContext) shared = NULL;
  Bridge *bridge;
  GstElement *pipeline;

  gst_init (NULL, NULL);
  pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  if (!pipeline)
    return NULL;
  bridge = g_new0 (Bridge, 1);
  bridge->pipeline = pipeline;
  bridge->source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  bridge->sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  /* The element announces the primary context, which PyTorch uses too. */
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE)
    shared = gst_element_get_context (pipeline, GST_CUDA_CONTEXT_TYPE);
  if (!shared ||
      !gst_cuda_handle_set_context (pipeline, shared, device, &bridge->context))
    g_clear_pointer (&bridge, bridge_free);
  return bridge;
}

/* Without a notify, GStreamer would free the tensor's memory itself. */
static void
leave_to_torch (gpointer unused)
{
}

GstSample *
bridge_convert (Bridge *bridge, CUdeviceptr rgb, gint width, gint height,
    CUdeviceptr *gray, gint *gray_pitch)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory), format=RGB_F32LE");
  GstBuffer *buffer = gst_buffer_new ();
  GstVideoInfo carrier;
  GstSample *sample;
  GstMemory *memory;
  GstMapInfo map;

  gst_caps_set_simple (
      caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  gst_app_src_set_caps (GST_APP_SRC (bridge->source), caps);
  /* GStreamer has no float formats yet, but RGBA has four bytes to a sample. */
  gst_video_info_set_format (
      &carrier, GST_VIDEO_FORMAT_RGBA, 3 * width, height);
  gst_buffer_append_memory (buffer,
      gst_cuda_allocator_alloc_wrapped (
          NULL, bridge->context, NULL, &carrier, rgb, NULL, leave_to_torch));
  gst_app_src_push_buffer (GST_APP_SRC (bridge->source), buffer);

  sample = gst_app_sink_try_pull_sample (
      GST_APP_SINK (bridge->sink), 30 * GST_SECOND);
  if (!sample)
    return NULL;
  memory = gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0);
  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA)) {
    gst_sample_unref (sample);
    return NULL;
  }
  *gray = (CUdeviceptr) map.data;
  *gray_pitch = GST_CUDA_MEMORY_CAST (memory)->info.stride[0];
  gst_memory_unmap (memory, &map);
  return sample;
}
