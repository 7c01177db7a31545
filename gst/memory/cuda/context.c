/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's protocol for sharing a context. If nobody offers one, we take the
 * primary context, where gst_cuda_ensure_element_context would create another.
 */

#include "gst/common/report.h"
#include "gst/memory/cuda/gstcuda.h"
#include "gst/memory/cuda/interop.h"

static gint
device_of (GstCudaContext *context)
{
  guint device_id;

  g_object_get (context, "cuda-device-id", &device_id, NULL);
  return (gint) device_id;
}

static GstCudaContext *
get_shared (GstElement *element, GstObject **shared)
{
  GstCudaContext *context;

  GST_OBJECT_LOCK (element);
  context = *shared ? gst_object_ref (*shared) : NULL;
  GST_OBJECT_UNLOCK (element);
  return context;
}

void
cgs_interop_set_context (GstElement *element, GstObject **shared,
    GstContext *context, gint device_id)
{
  gst_cuda_handle_set_context (
      element, context, device_id, (GstCudaContext **) shared);
}

gboolean
cgs_interop_answer_query (
    GstElement *element, GstObject **shared, GstQuery *query)
{
  GstCudaContext *context = get_shared (element, shared);
  const gboolean answered =
      context && gst_cuda_handle_context_query (element, query, context);

  gst_clear_object (&context);
  return answered;
}

static GstCudaContext *
ask_peer (GstElement *element, GstObject **shared, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  if (context)
    gst_element_set_context (element, context);
  return get_shared (element, shared);
}

/* Every answer arrives through the element's set_context. */
static GstCudaContext *
find_context (GstElement *element, GstObject **shared, gint device_id)
{
  g_autoptr (GstContext) kept =
      gst_element_get_context (element, GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context;

  /* cuda-device-id may have changed since a context was set. */
  GST_OBJECT_LOCK (element);
  if (*shared && device_id >= 0 &&
      device_of (GST_CUDA_CONTEXT (*shared)) != device_id)
    gst_clear_object (shared);
  if (kept)
    cgs_interop_set_context (element, shared, kept, device_id);
  GST_OBJECT_UNLOCK (element);

  context = get_shared (element, shared);
  if (!context)
    context = ask_peer (element, shared, "src");
  if (!context)
    context = ask_peer (element, shared, "sink");
  if (context)
    return context;

  gst_element_post_message (element,
      gst_message_new_need_context (
          GST_OBJECT (element), GST_CUDA_CONTEXT_TYPE));
  return get_shared (element, shared);
}

static GstCudaContext *
share_primary (
    GstElement *element, GstObject **shared, gint device_id, GError **error)
{
  CgsCudaContext *primary =
      cgs_cuda_context_new_primary (MAX (device_id, 0), error);
  GstCudaContext *wrapper;
  GstContext *context;

  if (!primary)
    return NULL;
  wrapper = gst_cuda_context_new_wrapped (primary->handle, primary->device);
  if (!wrapper) {
    cgs_cuda_context_unref (primary);
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
        "gst_cuda_context_new_wrapped failed: GST_DEBUG=cuda*:3 shows why");
    return NULL;
  }
  /* Buffers and other elements may hold the wrapper long after we stop. */
  g_object_set_data_full (G_OBJECT (wrapper), "cudagrayscale-primary", primary,
      (GDestroyNotify) cgs_cuda_context_unref);

  context = gst_context_new_cuda_context (wrapper);
  gst_object_unref (wrapper);
  gst_element_set_context (element, context);
  gst_element_post_message (
      element, gst_message_new_have_context (GST_OBJECT (element), context));
  return get_shared (element, shared);
}

CgsCudaContext *
cgs_interop_open (
    GstElement *element, GstObject **shared, gint device_id, GError **error)
{
  GstCudaContext *context;
  gboolean offered;

  /* This comes first, since libgstcuda 1.22 hangs once cuInit has failed inside
   * it. */
  if (!cgs_cuda_init (error))
    return NULL;
  if (!gst_cuda_load_library ()) {
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
        "GStreamer's CUDA library could not load the NVIDIA driver. Update "
        "the driver");
    return NULL;
  }
  gst_cuda_memory_init_once ();

  context = find_context (element, shared, device_id);
  offered = context != NULL;
  if (!offered) {
    cgs_cuda_relax_capture_mode ();
    context = share_primary (element, shared, device_id, error);
    cgs_cuda_restore_capture_mode ();
  }
  if (!context)
    return NULL;
  GST_DEBUG_OBJECT (element, "context: %p on device %d, %s",
      gst_cuda_context_get_handle (context), device_of (context),
      offered ? "from the application or the pipeline" : "the primary one");
  return cgs_cuda_context_new_wrapped (gst_cuda_context_get_handle (context),
      device_of (context), context, gst_object_unref);
}
