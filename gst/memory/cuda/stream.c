/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/stream.h"

#include "gst/caps/walk.h"
#include "gst/memory/cuda/interop.h"
#include "gst/report.h"

#if CGS_HAVE_STREAMS

/* libgstcuda has no call that makes a non-blocking stream, or wraps one. Its
 * handle is the first private field in every release, which this checks. */
GstCudaStream *
cgs_interop_stream_new (GstCudaContext *shared, CgsCudaContext *context)
{
  GstCudaStream *stream = gst_cuda_stream_new (shared);
  gpointer *field = stream ? (gpointer *) stream->priv : NULL;

  if (!field || *field != gst_cuda_stream_get_handle (stream) ||
      !cgs_cuda_replace_stream (context, field))
    GST_WARNING_OBJECT (shared,
        "could not make a non-blocking stream, so frames will wait for the "
        "legacy stream");
  return stream;
}

/* NVDEC would take the pool and the stream of another context too. */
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
is_another_element (GstPad *before, GstPad *after)
{
  return !CGS_IS_NAMED (after, "cudagrayscale");
}

/* Ahead of a tee, one of us waits for the legacy stream before it reuses its
 * output. That covers a reader between the two only on a blocking stream. */
static gboolean
follows_one_of_us (GstPad *sinkpad)
{
  g_autofree gchar *stream_id = gst_pad_get_stream_id (sinkpad);
  g_autoptr (GstPad) pad =
      cgs_walk_upstream (sinkpad, stream_id, is_another_element);

  return pad && CGS_IS_NAMED (pad, "cudagrayscale");
}

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstVideoInfo info;

  if (!producer_shares (sinkpad, shared) || follows_one_of_us (sinkpad) ||
      !gst_video_info_from_caps (&info, caps))
    return NULL;
  if (!*stream)
    *stream = (GstMiniObject *) cgs_interop_stream_new (
        GST_CUDA_CONTEXT (shared), context);
  if (!*stream)
    return NULL;
  pool = gst_cuda_buffer_pool_new (GST_CUDA_CONTEXT (shared));
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_cuda_stream (config, (GstCudaStream *) *stream);
  return gst_buffer_pool_set_config (pool, config) ? g_steal_pointer (&pool)
                                                   : NULL;
}

#else

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps)
{
  return NULL;
}

#endif
