/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GStreamer half of torch_batches.py: a file name in, the device pointers
 * of its gray frames out. */

#define GST_USE_UNSTABLE_API
#include <gst/app/gstappsink.h>
#include <gst/cuda/gstcudamemory.h>

typedef struct {
  GstElement *pipeline;
  GstElement *gray, *sink; /* they belong to the pipeline */
  GstPad *decoded;
  gchar *error;
} Video;

typedef struct {
  GstSample *sample; /* the rest is valid until this is unreffed */
  gpointer data;
  gint width, height, pitch;
  gboolean decoded_on_gpu;
} Frame;

typedef enum {
  VIDEO_FRAME,
  VIDEO_AGAIN,
  VIDEO_END,
  VIDEO_ERROR
} VideoStatus;

/* A @width and @height of 0 keep the file's size. The first read reports any
 * failure. */
Video *video_open (const gchar *path, const gchar *format, gint width,
    gint height, gdouble gain, gdouble offset);
/* Waits for a tenth of a second at the most, so that Python sees Ctrl-C. */
VideoStatus video_read (Video *video, Frame *frame);
const gchar *video_error (const Video *video);
void video_close (Video *video);

static GstElement *
borrow (const Video *video, const gchar *name)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (video->pipeline), name);

  return element;
}

static void
link_first_video (GstElement *decoder, GstPad *pad, Video *video)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (video->gray, "sink");
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);

  if (!video->decoded &&
      gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-raw")) {
    video->decoded = gst_object_ref (pad);
    gst_pad_link (pad, sink);
  }
}

static void
require_video (GstElement *decoder, Video *video)
{
  if (!video->decoded) {
    GST_ELEMENT_ERROR (decoder, STREAM, WRONG_TYPE,
        ("it has no video that GStreamer can decode"), (NULL));
  }
}

/* decodebin swallows the error of a demuxer that fails as soon as it starts,
 * and the stream then never ends. So demuxers post to the pipeline's bus. */
static void
hear_demuxer (GstElement *decoder, GstElement *element, Video *video)
{
  if (strstr (gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS),
          "Demux"))
    gst_element_set_bus (element, GST_ELEMENT_BUS (video->pipeline));
}

Video *
video_open (const gchar *path, const gchar *format, gint width, gint height,
    gdouble gain, gdouble offset)
{
  Video *video = g_new0 (Video, 1);
  g_autoptr (GstCaps) caps = NULL;
  g_autoptr (GError) error = NULL;

  gst_init (NULL, NULL);
  /* The element offers the decoder the primary context, which is PyTorch's. */
  video->pipeline = gst_parse_launch_full (
      "filesrc name=file ! decodebin name=decoder "
      "cudagrayscale name=gray backend=cuda resize=area ! "
      "appsink name=sink sync=false enable-last-sample=false max-buffers=4",
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!video->pipeline) {
    video->error = g_strdup_printf ("%s; see GST_PLUGIN_PATH", error->message);
    return video;
  }
  video->gray = borrow (video, "gray");
  video->sink = borrow (video, "sink");

  caps = gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");
  gst_caps_set_simple (caps, "format", G_TYPE_STRING, format, NULL);
  if (width > 0) {
    gst_caps_set_simple (
        caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  }
  g_object_set (borrow (video, "file"), "location", path, NULL);
  g_object_set (video->gray, "gain", gain, "offset", offset, NULL);
  g_object_set (video->sink, "caps", caps, NULL);
  g_signal_connect (borrow (video, "decoder"), "element-added",
      G_CALLBACK (hear_demuxer), video);
  g_signal_connect (borrow (video, "decoder"), "pad-added",
      G_CALLBACK (link_first_video), video);
  g_signal_connect (borrow (video, "decoder"), "no-more-pads",
      G_CALLBACK (require_video), video);
  gst_element_set_state (video->pipeline, GST_STATE_PLAYING);
  return video;
}

static gchar *
explain (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *detail = NULL;

  gst_message_parse_error (message, &error, &detail);
  return g_strjoin ("\n", error->message, detail, NULL);
}

static VideoStatus
describe (Video *video, GstSample *sample, Frame *frame)
{
  GstMemory *memory =
      gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0);
  g_autoptr (GstCaps) decoded = gst_pad_get_current_caps (video->decoded);
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA)) {
    video->error = g_strdup ("a frame could not be mapped on the GPU");
    return VIDEO_ERROR;
  }
  frame->sample = gst_sample_ref (sample);
  frame->data = map.data;
  frame->pitch = GST_CUDA_MEMORY_CAST (memory)->info.stride[0];
  frame->decoded_on_gpu = decoded &&
      gst_caps_features_contains (gst_caps_get_features (decoded, 0),
          GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY);
  gst_structure_get (gst_caps_get_structure (gst_sample_get_caps (sample), 0),
      "width", G_TYPE_INT, &frame->width, "height", G_TYPE_INT, &frame->height,
      NULL);
  gst_memory_unmap (memory, &map);
  return VIDEO_FRAME;
}

VideoStatus
video_read (Video *video, Frame *frame)
{
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (GstMessage) message = NULL;
  gboolean ended;

  if (video->error)
    return VIDEO_ERROR;
  sample = gst_app_sink_try_pull_sample (
      GST_APP_SINK (video->sink), GST_SECOND / 10);
  if (sample)
    return describe (video, sample, frame);

  /* An element that fails posts its error first, and then ends the stream. */
  ended = gst_app_sink_is_eos (GST_APP_SINK (video->sink));
  message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (video->pipeline), GST_MESSAGE_ERROR);
  if (!message)
    return ended ? VIDEO_END : VIDEO_AGAIN;
  video->error = explain (message);
  return VIDEO_ERROR;
}

const gchar *
video_error (const Video *video)
{
  return video->error;
}

void
video_close (Video *video)
{
  if (video->pipeline)
    gst_element_set_state (video->pipeline, GST_STATE_NULL);
  gst_clear_object (&video->decoded);
  gst_clear_object (&video->pipeline);
  g_free (video->error);
  g_free (video);
}
