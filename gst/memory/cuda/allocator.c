/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* libgstcuda's own memory frees its device chunk and its copy on the host with
 * calls that wait for the whole context. It makes those calls, and those of a
 * map, in the capture mode of the calling thread, where they may spoil a graph
 * capture. So this subclass keeps both chunks itself, and follows the same
 * transfer flags. */

#include "gst/memory/cuda/allocator.h"

#include "cuda/cache.h"
#include "gst/common/report.h"

#define NEED_UPLOAD GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD
#define NEED_DOWNLOAD GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD

struct _CgsDeviceAllocator {
  GstCudaAllocator parent;
  CgsDeviceMemorySpec spec;
  gpointer stream; /* the handle of the spec's stream, or NULL */
  gpointer own_stream; /* for its own work, once it has cleared a memory */
};

G_DEFINE_TYPE (
    CgsDeviceAllocator, cgs_device_allocator, GST_TYPE_CUDA_ALLOCATOR)

typedef struct {
  CgsCudaContext *context; /* the allocator's */
  GMutex lock;
  CgsChunk device;
  CgsChunk host; /* empty until the first map on the host */
} Backing;

static void
free_backing (gpointer data)
{
  Backing *backing = data;

  cgs_cache_give_back (backing->context, &backing->device);
  cgs_cache_give_back (backing->context, &backing->host);
  g_mutex_clear (&backing->lock);
  g_free (backing);
}

#if CGS_HAVE_STREAMS
#define NEED_SYNC GST_CUDA_MEMORY_TRANSFER_NEED_SYNC

static GstMemory *
wrap (CgsDeviceAllocator *self, Backing *backing)
{
  return gst_cuda_allocator_alloc_wrapped (&self->parent, self->spec.shared,
      (GstCudaStream *) self->spec.stream, &self->spec.info,
      (CUdeviceptr) backing->device.data, backing, free_backing);
}

static Backing *
backing_of (GstMemory *memory)
{
  return gst_cuda_memory_get_user_data (GST_CUDA_MEMORY_CAST (memory));
}

static void
unwrap (GstMemory *memory)
{
  GST_ALLOCATOR_CLASS (cgs_device_allocator_parent_class)
      ->free (memory->allocator, memory);
}
#else
#define NEED_SYNC 0

/* 1.22 cannot wrap a pointer. But there, only the functions that this file
 * replaces look beyond a memory's public fields. */
typedef struct {
  GstCudaMemory parent;
  Backing *backing;
} Wrapper;

static GstMemory *
wrap (CgsDeviceAllocator *self, Backing *backing)
{
  Wrapper *wrapper = g_new0 (Wrapper, 1);
  const gsize size = self->spec.info.size;

  wrapper->parent.context = self->spec.shared;
  wrapper->parent.info = self->spec.info;
  wrapper->backing = backing;
  gst_memory_init (
      &wrapper->parent.mem, 0, GST_ALLOCATOR (self), NULL, size, 0, 0, size);
  return &wrapper->parent.mem;
}

static Backing *
backing_of (GstMemory *memory)
{
  return ((Wrapper *) memory)->backing;
}

static void
unwrap (GstMemory *memory)
{
  free_backing (backing_of (memory));
  g_free (memory);
}
#endif

static gboolean
clear (CgsDeviceAllocator *self, const CgsChunk *chunk, GError **error)
{
  if (!self->own_stream)
    self->own_stream = cgs_cuda_open_stream (self->spec.context, error);
  return self->own_stream &&
      cgs_cuda_clear (self->spec.context, chunk->data, self->spec.info.size,
          self->own_stream, error);
}

GstMemory *
cgs_device_allocator_alloc (CgsDeviceAllocator *self, GError **error)
{
  const gsize size = self->spec.info.size;
  Backing *backing = g_new0 (Backing, 1);

  backing->context = self->spec.context;
  backing->device.memory = CGS_MEMORY_DEVICE;
  backing->host.memory = CGS_MEMORY_PINNED;
  g_mutex_init (&backing->lock);
  if (!cgs_cache_take (backing->context, &backing->device, size, error) ||
      (!self->spec.uncleared && !clear (self, &backing->device, error))) {
    free_backing (backing);
    return NULL;
  }
  GST_DEBUG_OBJECT (self,
      "%" G_GSIZE_FORMAT " bytes in the device chunk %p of %" G_GSIZE_FORMAT,
      size, backing->device.data, backing->device.size);
  return wrap (self, backing);
}

/* A wait for the legacy stream covers every blocking stream, and so all of
 * GStreamer's. */
gpointer
cgs_device_allocator_busy_stream (const CgsDeviceAllocator *self)
{
  return self->spec.unknown_readers ? CU_STREAM_LEGACY : self->stream;
}

static void
cgs_device_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  const CgsDeviceAllocator *self = CGS_DEVICE_ALLOCATOR (allocator);
  gpointer stream = cgs_device_allocator_busy_stream (self);

  cgs_cuda_relax_capture_mode ();
  if (stream)
    cgs_cuda_wait (self->spec.context, stream, NULL);
  unwrap (memory);
  cgs_cuda_restore_capture_mode ();
}

/* The stream that is ordered after whatever may have written the memory. */
static gpointer
copying_stream (const CgsDeviceAllocator *self)
{
  if (self->stream)
    return self->stream;
  return self->spec.unknown_readers ? CU_STREAM_LEGACY : self->own_stream;
}

/* If @memory has the flag @stale, brings @to up to date with @from. */
static gboolean
refresh (GstMemory *memory, guint stale, const CgsChunk *to,
    const CgsChunk *from, GError **error)
{
  const CgsDeviceAllocator *self = CGS_DEVICE_ALLOCATOR (memory->allocator);

  if (!GST_MEMORY_FLAG_IS_SET (memory, stale))
    return TRUE;
  if (!cgs_cuda_copy (self->spec.context, to->data, from->data, memory->maxsize,
          copying_stream (self), error))
    return FALSE;
  GST_MEMORY_FLAG_UNSET (memory, stale | NEED_SYNC);
  return TRUE;
}

static gboolean
refresh_host (GstMemory *memory, Backing *backing, GError **error)
{
  if (!backing->host.data) {
    if (!cgs_cache_take (
            backing->context, &backing->host, memory->maxsize, error))
      return FALSE;
    GST_MINI_OBJECT_FLAG_SET (memory, NEED_DOWNLOAD);
  }
  return refresh (
      memory, NEED_DOWNLOAD, &backing->host, &backing->device, error);
}

/* Notes that a map with @flags may have changed its side of @memory. */
static void
note_write (GstMemory *memory, GstMapFlags flags)
{
  const CgsDeviceAllocator *self = (CgsDeviceAllocator *) memory->allocator;
  const guint on_device =
      self->stream ? NEED_DOWNLOAD | NEED_SYNC : NEED_DOWNLOAD;

  if (flags & GST_MAP_WRITE)
    GST_MINI_OBJECT_FLAG_SET (
        memory, flags & GST_MAP_CUDA ? on_device : NEED_UPLOAD);
}

static gpointer
map_memory (GstMemory *memory, gsize maxsize, GstMapFlags flags)
{
  Backing *backing = backing_of (memory);
  CGS_LOCK (&backing->lock);
  g_autoptr (GError) error = NULL;

  if (!(flags & GST_MAP_CUDA))
    refresh_host (memory, backing, &error);
  else if (backing->host.data)
    refresh (memory, NEED_UPLOAD, &backing->device, &backing->host, &error);
  if (error) {
    GST_ERROR_OBJECT (memory->allocator, "%s", error->message);
    return NULL;
  }
  note_write (memory, flags);
  return flags & GST_MAP_CUDA ? backing->device.data : backing->host.data;
}

static void
unmap_memory (GstMemory *memory, GstMapInfo *info)
{
  Backing *backing = backing_of (memory);

  g_mutex_lock (&backing->lock);
  note_write (memory, info->flags);
  g_mutex_unlock (&backing->lock);
}

/* CUDA memory holds only whole frames, so a part goes to system memory. */
static GstMemory *
copy_part (GstMemory *memory, gssize offset, gssize size)
{
  const gsize length = size < 0 ? memory->size - offset : (gsize) size;
  GstMapInfo map;
  gpointer part;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;
  part = memcpy (g_malloc (MAX (length, 1)), map.data + offset, length);
  gst_memory_unmap (memory, &map);
  return gst_memory_new_wrapped (0, part, length, 0, length, part, g_free);
}

/* GStreamer calls this unchecked for a part of a buffer, and copies the part if
 * it fails. GST_MEMORY_FLAG_NO_SHARE would make it copy whole frames too. */
static GstMemory *
share_memory (GstMemory *memory, gssize offset, gssize size)
{
  return NULL;
}

static GstMemory *
copy_memory (GstMemory *memory, gssize offset, gssize size)
{
  CgsDeviceAllocator *self = CGS_DEVICE_ALLOCATOR (memory->allocator);
  g_autoptr (GstMemory) copy = NULL;
  GstMapInfo map;
  gboolean ok;

  if (offset != 0 || memory->size != memory->maxsize ||
      (size >= 0 && (gsize) size != memory->size))
    return copy_part (memory, offset, size);
  copy = cgs_device_allocator_alloc (self, NULL);
  if (!copy || !gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    return NULL;
  ok = cgs_cuda_copy (self->spec.context, backing_of (copy)->device.data,
      map.data, map.size, copying_stream (self), NULL);
  gst_memory_unmap (memory, &map);
  return ok ? g_steal_pointer (&copy) : NULL;
}

static void
cgs_device_allocator_finalize (GObject *object)
{
  CgsDeviceAllocator *self = CGS_DEVICE_ALLOCATOR (object);
  CgsDeviceMemorySpec *spec = &self->spec;

  if (self->own_stream)
    cgs_cuda_close_stream (spec->context, self->own_stream);
  cgs_cuda_relax_capture_mode ();
  gst_clear_mini_object (&spec->stream);
  cgs_cuda_restore_capture_mode ();
  gst_object_unref (spec->shared);
  cgs_cuda_context_unref (spec->context);
  G_OBJECT_CLASS (cgs_device_allocator_parent_class)->finalize (object);
}

static void
cgs_device_allocator_class_init (CgsDeviceAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cgs_device_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->free = cgs_device_allocator_free;
}

static void
cgs_device_allocator_init (CgsDeviceAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_map = map_memory;
  allocator->mem_unmap_full = unmap_memory;
  allocator->mem_copy = copy_memory;
  allocator->mem_share = share_memory;
}

CgsDeviceAllocator *
cgs_device_allocator_new (const CgsDeviceMemorySpec *spec)
{
  CgsDeviceAllocator *self =
      g_object_new (cgs_device_allocator_get_type (), NULL);

  self->spec = *spec;
  self->spec.shared = gst_object_ref (spec->shared);
  self->spec.context = cgs_cuda_context_ref (spec->context);
#if CGS_HAVE_STREAMS
  if (spec->stream) {
    self->stream = gst_cuda_stream_get_handle (
        gst_cuda_stream_ref ((GstCudaStream *) spec->stream));
  }
#endif
  return gst_object_ref_sink (self);
}
