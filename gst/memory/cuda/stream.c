/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/stream.h"

#include "gst/common/report.h"
#include "gst/memory/cuda/input-pool.h"
#include "gst/memory/cuda/interop.h"
#include "gst/neighbours/walk.h"

#if CGS_HAVE_STREAMS

/* A stream of ours has its handle under this key too. */
static G_DEFINE_QUARK (cgs_own_stream, own_stream);

/* libgstcuda has no call that makes a non-blocking stream, or wraps one. Its
 * handle is the first private field in every release, which this checks. */
GstCudaStream *
cgs_interop_stream_new (GstCudaContext *shared, CgsCudaContext *context)
{
  GstCudaStream *stream;
  gpointer *field, own = NULL;

  cgs_cuda_relax_capture_mode ();
  stream = gst_cuda_stream_new (shared);
  cgs_cuda_restore_capture_mode ();
  field = stream ? (gpointer *) stream->priv : NULL;
  if (field && *field == gst_cuda_stream_get_handle (stream))
    own = cgs_cuda_open_stream (context, NULL);
  if (own) {
    cgs_cuda_close_stream (context, *field);
    *field = own;
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (stream), own_stream_quark (), own, NULL);
  } else {
    GST_WARNING_OBJECT (shared,
        "could not make a non-blocking stream, so frames will wait for the "
        "legacy stream");
  }
  return stream;
}

gpointer
cgs_interop_memory_own_stream (GstMemory *memory)
{
  GstCudaStream *stream =
      gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));

  return stream ? gst_mini_object_get_qdata (
                      GST_MINI_OBJECT (stream), own_stream_quark ())
                : NULL;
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

/* cudaconvert lets go of its input while it still reads it. One of us, or an
 * application, may then wait only for the legacy stream before it writes there
 * again, which covers no other stream than a blocking one. So frames must enter
 * the GPU through an element such as a decoder, or come straight from a source.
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

gpointer
cgs_interop_memory_own_stream (GstMemory *memory)
{
  return NULL;
}

GstBufferPool *
cgs_interop_input_pool_new (GstPad *sinkpad, GstObject *shared,
    CgsCudaContext *context, GstMiniObject **stream, GstCaps *caps, guint *size)
{
  return NULL;
}

#endif
