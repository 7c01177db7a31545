/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Device memory and pinned memory. */

#include "streams.h"

#include <string.h>

#define USUAL_CAPACITY ((gsize) 80 << 30)

typedef struct {
  guint8 *data;
  gsize size;
} Range;

static GSList *device, *pinned, *registered;

static guint8 *
allocate (GSList **ranges, gsize *total, gsize size)
{
  Range *range;

  if (*total + size >
      (standin.capacity > 0 ? standin.capacity : USUAL_CAPACITY))
    return NULL;
  range = g_new (Range, 1);
  *range = (Range){ memset (g_malloc (size), 0xdd, size), size };
  *ranges = g_slist_prepend (*ranges, range);
  *total += size;
  standin.live++;
  standin.allocations++;
  return range->data;
}

static Range *
find (GSList *ranges, gconstpointer pointer)
{
  for (GSList *link = ranges; link; link = link->next) {
    Range *range = link->data;

    if ((guintptr) pointer - (guintptr) range->data < range->size)
      return range;
  }
  return NULL;
}

static void
forget (GSList **ranges, gsize *total, gpointer data)
{
  g_autofree Range *range = find (*ranges, data);

  *ranges = g_slist_remove (*ranges, range);
  *total -= range->size;
  g_free (data);
  standin.live--;
}

static CUresult
release (GSList **ranges, gsize *total, gpointer data, CUresult fault)
{
  standin_run_everything ();
  forget (ranges, total, data);
  return standin_unsafe_call () ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : fault;
}

static CUresult
allocate_on_device (CUdeviceptr *dptr, gsize size)
{
  const guint8 *data = allocate (&device, &standin.device_bytes, size);

  if (!data)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *dptr = (guintptr) data | DEVICE_BIT;
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc (CUdeviceptr *dptr, size_t bytesize)
{
  ENTER_UNSAFE;
  return allocate_on_device (dptr, bytesize);
}

CUresult
cuMemAllocPitch (CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes,
    size_t Height, unsigned int ElementSizeBytes)
{
  ENTER_UNSAFE;
  *pPitch = (WidthInBytes + PITCH_ALIGNMENT - 1) & -(gsize) PITCH_ALIGNMENT;
  return allocate_on_device (dptr, *pPitch * Height);
}

CUresult
cuMemFree (CUdeviceptr dptr)
{
  ENTER_TO_RELEASE;
  return release (&device, &standin.device_bytes, TO_HOST (dptr), fault);
}

static Range *
find_pinned (gconstpointer pointer)
{
  Range *range = find (pinned, pointer);

  return range ? range : find (registered, pointer);
}

gboolean
standin_is_pinned (gconstpointer pointer)
{
  return find_pinned (pointer) != NULL;
}

CUresult
cuMemHostRegister (void *p, size_t bytesize, unsigned int Flags)
{
  Range *range;

  ENTER_UNSAFE;
  if (find_pinned (p) || find_pinned ((guint8 *) p + bytesize - 1))
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  range = g_new (Range, 1);
  *range = (Range){ p, bytesize };
  registered = g_slist_prepend (registered, range);
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuMemHostUnregister (void *p)
{
  g_autofree Range *range = NULL;

  ENTER_TO_RELEASE;
  range = find (registered, p);
  g_assert_true (range && range->data == p);
  standin_run_everything ();
  registered = g_slist_remove (registered, range);
  standin.live--;
  return standin_unsafe_call () ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : fault;
}

CUresult
cuCtxSynchronize (void)
{
  ENTER_UNSAFE;
  standin_run_everything ();
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocHost (void **pp, size_t bytesize)
{
  ENTER_UNSAFE;
  *pp = allocate (&pinned, &standin.pinned_bytes, bytesize);
  return *pp ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult
cuMemFreeHost (void *p)
{
  ENTER_TO_RELEASE;
  return release (&pinned, &standin.pinned_bytes, p, fault);
}

CUresult
cuPointerGetAttributes (unsigned int numAttributes,
    /* NOLINTNEXTLINE(readability-non-const-parameter): as in cuda.h */
    CUpointer_attribute *attributes, void **data, CUdeviceptr ptr)
{
  const Range *range;

  ENTER;
  range = find_pinned ((gpointer) ptr);
  for (guint i = 0; range && i < numAttributes; i++) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *(guint *) data[i] = CU_MEMORYTYPE_HOST;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
      *(CUdeviceptr *) data[i] = (CUdeviceptr) range->data;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
      *(CUdeviceptr *) data[i] = ptr | DEVICE_BIT;
  }
  return CUDA_SUCCESS;
}

/* A pool is only a handle. Its memory is freed once its stream gets there. */

CUresult
cuMemPoolCreate (CUmemoryPool *pool, const CUmemPoolProps *poolProps)
{
  ENTER_UNSAFE;
  *pool = (CUmemoryPool) &device;
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAttribute (CUmemoryPool pool, CUmemPool_attribute attr, void *value)
{
  ENTER_UNSAFE;
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocFromPoolAsync (
    CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  return allocate_on_device (dptr, bytesize);
}

static void
free_on_device (gpointer data)
{
  forget (&device, &standin.device_bytes, data);
}

CUresult
cuMemFreeAsync (CUdeviceptr dptr, CUstream hStream)
{
  ENTER_TO_RELEASE;
  standin_queue (hStream,
      (Work){
          .kind = CALL, .function = free_on_device, .data = TO_HOST (dptr) });
  return fault;
}
