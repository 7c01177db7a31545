/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/cuda/stream.h"

#include "gst/common/report.h"
#include "gst/memory/cuda/interop.h"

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

gpointer
cgs_interop_memory_defer (GstMemory *memory)
{
  GstCudaStream *stream =
      gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));

  if (stream)
    GST_MINI_OBJECT_FLAG_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  return gst_cuda_stream_get_handle (stream);
}

#else

gpointer
cgs_interop_memory_own_stream (GstMemory *memory)
{
  return NULL;
}

gpointer
cgs_interop_memory_defer (GstMemory *memory)
{
  return NULL;
}

#endif
