/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/memory/host-allocator.h"

#include "cuda/cache.h"
#include "gst/common/report.h"

/* A cache line. */
#define MIN_ALIGN_MASK 63

G_DECLARE_FINAL_TYPE (
    CgsHostAllocator, cgs_host_allocator, CGS, HOST_ALLOCATOR, GstAllocator)

struct _CgsHostAllocator {
  GstAllocator parent;
  CgsCudaContext *context;
};

G_DEFINE_TYPE (CgsHostAllocator, cgs_host_allocator, GST_TYPE_ALLOCATOR)

/* Pinned memory has its device under this key, plus one. */
static G_DEFINE_QUARK (cgs_pinned_device, pinned_device);

typedef struct {
  CgsChunk chunk;
  CgsCudaContext *context; /* NULL unless pinned */
} Backing;

static void
free_backing (gpointer data)
{
  Backing *backing = data;

  if (backing->context) {
    cgs_cache_give_back (backing->context, &backing->chunk);
    cgs_cuda_context_unref (backing->context);
  } else {
    g_free (backing->chunk.data);
  }
  g_free (backing);
}

/* The result is plain system memory, so sharing and copying work as usual. */
static GstMemory *
cgs_host_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  CgsHostAllocator *self = CGS_HOST_ALLOCATOR (allocator);
  const gsize mask = params->align | MIN_ALIGN_MASK;
  const gsize max_size = params->prefix + size + params->padding;
  Backing *backing = g_new0 (Backing, 1);
  CgsChunk *chunk = &backing->chunk;
  GstMemory *memory;

  chunk->memory = CGS_MEMORY_PINNED;
  if (self->context &&
      cgs_cache_take (self->context, chunk, max_size + mask, NULL)) {
    GST_DEBUG_OBJECT (self,
        "%" G_GSIZE_FORMAT " bytes in the pinned chunk %p of %" G_GSIZE_FORMAT,
        size, chunk->data, chunk->size);
    backing->context = cgs_cuda_context_ref (self->context);
    memset (chunk->data, 0, max_size + mask);
  } else {
    if (self->context)
      GST_WARNING_OBJECT (
          self, "Out of pinned memory: transfers will be slower");
    chunk->data = g_try_malloc0 (max_size + mask);
  }
  if (!chunk->data) {
    g_free (backing);
    return NULL;
  }
  memory = gst_memory_new_wrapped (params->flags,
      chunk->data + (-(guintptr) chunk->data & mask), max_size, params->prefix,
      size, backing, free_backing);
  if (backing->context) {
    gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), pinned_device_quark (),
        GINT_TO_POINTER (backing->context->device + 1), NULL);
  }
  return memory;
}

gint
cgs_host_memory_device (GstMemory *memory)
{
  gconstpointer noted = gst_mini_object_get_qdata (
      GST_MINI_OBJECT (memory), pinned_device_quark ());

  return GPOINTER_TO_INT (noted) - 1;
}

static void
cgs_host_allocator_finalize (GObject *object)
{
  g_clear_pointer (
      &CGS_HOST_ALLOCATOR (object)->context, cgs_cuda_context_unref);
  G_OBJECT_CLASS (cgs_host_allocator_parent_class)->finalize (object);
}

static void
cgs_host_allocator_class_init (CgsHostAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cgs_host_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = cgs_host_allocator_alloc;
}

static void
cgs_host_allocator_init (CgsHostAllocator *self)
{
}

GstAllocator *
cgs_host_allocator_new (CgsCudaContext *context)
{
  CgsHostAllocator *self = g_object_new (cgs_host_allocator_get_type (), NULL);

  self->context = context ? cgs_cuda_context_ref (context) : NULL;
  return gst_object_ref_sink (self);
}
