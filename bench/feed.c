/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

#ifdef HAVE_GST_CUDA
#include "tests/support/gpu.h"
#endif

struct _Feed {
  GstElement *pipeline, *sink;
  GstPad *pad;
  GstBufferPool *pool;
  /* Each load's buffers are kept, so that freeing them is never timed. */
  GPtrArray *loads;
  GPtrArray *buffers; /* the last load */
  guint turn;
  gpointer context; /* the GstCudaContext of CUDA frames */
};

#ifdef HAVE_GST_CUDA
#if CGS_HAVE_STREAMS
static gboolean
tell_context (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const Feed *self = pad->querydata;
  g_autoptr (GstContext) context = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !self->context)
    return gst_pad_query_default (pad, parent, query);
  context = gst_context_new_cuda_context (self->context);
  gst_query_set_context (query, context);
  return TRUE;
}

static GpuStream *
stream_of_pool (Feed *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstStructure) config = NULL;

  gst_pad_set_query_function_full (self->pad, tell_context, self, NULL);
  if (!gst_pad_peer_query (self->pad, query) ||
      gst_query_get_n_allocation_pools (query) == 0)
    return NULL;
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  config = pool ? gst_buffer_pool_get_config (pool) : NULL;
  return config ? gst_buffer_pool_config_get_cuda_stream (config) : NULL;
}
#endif

/* Frames as NVDEC makes them: pitched, and naming the stream of the pool that
 * it is offered if it @takes_pool, or else its own. */
static void
add_cuda_frames (
    Feed *self, const Picture *picture, gboolean takes_pool, guint count)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (self->pad);
  GpuStream *stream = NULL;

  gst_clear_object (&self->context);
  self->context = gpu_context_of (GST_PAD_PARENT (peer));
#if CGS_HAVE_STREAMS
  stream = takes_pool ? stream_of_pool (self) : NULL;
  if (!stream)
    stream = gst_cuda_stream_new (self->context);
#endif
  while (self->buffers->len < count) {
    GstBuffer *buffer = gpu_upload_pitched (self->context, stream, picture);
    Picture pitched = *picture;

    pitched.stride[0] = gpu_pitch (buffer);
    picture_add_meta (&pitched, buffer);
    g_ptr_array_add (self->buffers, buffer);
  }
  if (stream)
    gst_mini_object_unref (GST_MINI_OBJECT (stream));
}

/* With cudaconvert or stream-ordered=true, pushed frames are only queued. */
static void
wait_for_cuda (Feed *self)
{
  if (self->context && gst_cuda_context_push (self->context)) {
    g_autoptr (GstQuery) drain = gst_query_new_drain ();

    gst_pad_peer_query (self->pad, drain);
    CuStreamSynchronize (CU_STREAM_LEGACY);
    gst_cuda_context_pop (NULL);
  }
}
#else
#define gpu_caps(caps) NULL
#define gpu_pitch(buffer) 0
#define add_cuda_frames(self, picture, takes_pool, count)
#define wait_for_cuda(self)
#endif

static void
add_host_frames (
    Feed *self, const Picture *picture, gboolean pooled, guint count)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (picture->caps, TRUE);

  if (pooled && gst_pad_peer_query (self->pad, query)) {
    gst_query_parse_nth_allocation_pool (
        query, 0, &self->pool, NULL, NULL, NULL);
    gst_buffer_pool_set_active (self->pool, TRUE);
  }
  while (self->buffers->len < count) {
    GstBuffer *buffer = NULL;

    if (pooled)
      gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL);
    else
      buffer = gst_buffer_new_allocate (NULL, picture->size, NULL);
    gst_buffer_fill (buffer, 0, picture->data, picture->size);
    g_ptr_array_add (self->buffers, buffer);
  }
}

Feed *
feed_new (const gchar *description)
{
  g_autofree gchar *line = g_strconcat (description,
      " ! fakesink name=sink sync=false async=false enable-last-sample=false",
      NULL);
  g_autoptr (GstPad) first = NULL;
  Feed *self = g_new0 (Feed, 1);

  self->loads =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  self->pipeline = gst_object_ref_sink (gst_parse_launch (line, NULL));
  self->sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  self->pad = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  first = gst_bin_find_unlinked_pad (GST_BIN (self->pipeline), GST_PAD_SINK);
  gst_pad_link (self->pad, first);
  gst_pad_set_active (self->pad, TRUE);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  gst_pad_push_event (self->pad, gst_event_new_stream_start ("feed"));
  return self;
}

static void
drop_pool (Feed *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

gboolean
feed_load (
    Feed *feed, const Picture *picture, FeedMemory memory, guint n_buffers)
{
  g_autoptr (GstCaps) caps = memory >= FEED_CUDA ? gpu_caps (picture->caps)
                                                 : gst_caps_ref (picture->caps);
  GstSegment segment;

  if (!caps)
    return FALSE;
  drop_pool (feed);
  feed->buffers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  g_ptr_array_add (feed->loads, feed->buffers);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (feed->pad, gst_event_new_caps (caps));
  gst_pad_push_event (feed->pad, gst_event_new_segment (&segment));
  if (memory < FEED_CUDA) {
    add_host_frames (feed, picture, memory == FEED_PROPOSED_POOL, n_buffers);
  } else {
    add_cuda_frames (feed, picture, memory == FEED_CUDA, n_buffers);
  }
  return TRUE;
}

void
feed_lend_context (const Feed *feed, GstElement *pipeline)
{
  g_autoptr (GstContext) context =
      gst_element_get_context (feed->pipeline, "gst.cuda.context");

  g_assert_nonnull (context);
  gst_element_set_context (pipeline, context);
}

void
feed_stop (Feed *feed)
{
  gst_element_set_state (feed->pipeline, GST_STATE_NULL);
}

void
feed_free (Feed *feed)
{
  feed_stop (feed);
  g_ptr_array_unref (feed->loads);
  drop_pool (feed);
  gst_clear_object (&feed->context);
  gst_object_unref (feed->pad);
  gst_object_unref (feed->sink);
  gst_object_unref (feed->pipeline);
  g_free (feed);
}

gboolean
feed_push (Feed *feed, guint frames)
{
  for (guint i = 0; i < frames; i++) {
    GstBuffer *buffer = feed->buffers->pdata[feed->turn++ % feed->buffers->len];

    if (gst_pad_push (feed->pad, gst_buffer_ref (buffer)) != GST_FLOW_OK)
      return FALSE;
  }
  wait_for_cuda (feed);
  return TRUE;
}

Picture *
feed_last_picture (GstElement *sink)
{
  g_autoptr (GstSample) sample = NULL;
  GstBuffer *buffer;

  g_object_get (sink, "last-sample", &sample, NULL);
  buffer = gst_sample_get_buffer (sample);
  return picture_new_from_buffer (
      gst_sample_get_caps (sample), buffer, gpu_pitch (buffer));
}

Picture *
feed_sample (Feed *feed)
{
  Picture *picture;

  g_object_set (feed->sink, "enable-last-sample", TRUE, NULL);
  picture = feed_push (feed, 1) ? feed_last_picture (feed->sink) : NULL;
  g_object_set (feed->sink, "enable-last-sample", FALSE, NULL);
  return picture;
}
