/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/host-allocator.h"

#include "gst/debug.h"

/* A cache line. */
#define MIN_ALIGN_MASK 63

G_DECLARE_FINAL_TYPE (
    CgsHostAllocator, cgs_host_allocator, CGS, HOST_ALLOCATOR, GstAllocator)

struct _CgsHostAllocator {
  GstAllocator parent;
  CgsCudaContext *context;
};

G_DEFINE_TYPE (CgsHostAllocator, cgs_host_allocator, GST_TYPE_ALLOCATOR)

typedef struct {
  guint8 *data;
  CgsCudaContext *context; /* NULL unless pinned */
} Block;

static void
free_block (gpointer data)
{
  Block *block = data;

  if (block->context) {
    cgs_cuda_free_pinned (block->context, block->data);
    cgs_cuda_context_unref (block->context);
  } else {
    g_free (block->data);
  }
  g_free (block);
}

/* The result is plain system memory, so sharing and copying work as usual. */
static GstMemory *
cgs_host_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  CgsHostAllocator *self = CGS_HOST_ALLOCATOR (allocator);
  const gsize mask = params->align | MIN_ALIGN_MASK;
  const gsize max_size = params->prefix + size + params->padding;
  Block *block = g_new0 (Block, 1);

  if (self->context)
    block->data = cgs_cuda_alloc_pinned (self->context, max_size + mask);

  if (block->data) {
    block->context = cgs_cuda_context_ref (self->context);
    memset (block->data, 0, max_size + mask);
  } else {
    if (self->context)
      GST_WARNING_OBJECT (
          self, "Out of pinned memory: transfers will be slower");
    block->data = g_try_malloc0 (max_size + mask);
  }
  if (!block->data) {
    g_free (block);
    return NULL;
  }
  return gst_memory_new_wrapped (params->flags,
      block->data + (-(guintptr) block->data & mask), max_size, params->prefix,
      size, block, free_block);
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
