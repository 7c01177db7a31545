/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Devices, contexts, memory and faults. */

#include "internal.h"

#include <stdlib.h>
#include <string.h>

#define N_DEVICES 2
#define PITCH_ALIGNMENT 512

typedef struct {
  guint8 *data;
  gsize size;
} Range;

Standin standin;

static GMutex lock;
static GSList *pinned;
static gchar primary_contexts[N_DEVICES];
static _Thread_local gint context_depth;

GMutexLocker *
standin_lock (void)
{
  return g_mutex_locker_new (&lock);
}

CUresult
standin_fault (const gchar *call)
{
  if (standin.always_fail && g_str_has_prefix (call, standin.always_fail))
    return standin.always_result;
  if (standin.paused || standin.fail_in == 0 || --standin.fail_in > 0)
    return CUDA_SUCCESS;
  standin.failed_call = call;
  return CUDA_ERROR_UNKNOWN;
}

gboolean
standin_has_context (void)
{
  return context_depth > 0;
}

/* Every test on the stand-in is a leak test too. */
__attribute__ ((destructor)) static void
check_for_leaks (void)
{
  if (standin.live != 0 || context_depth != 0) {
    g_printerr ("stand-in: %d objects were never released, %d contexts never "
                "popped\n",
        standin.live, context_depth);
    _Exit (EXIT_FAILURE);
  }
}

CUresult
cuInit (unsigned int Flags)
{
  ENTER;
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorName (CUresult error, const char **pStr)
{
  *pStr = "CUDA_ERROR_STANDIN";
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorString (CUresult error, const char **pStr)
{
  *pStr = "planted fault";
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  ENTER;
  *count = N_DEVICES;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  ENTER;
  *device = ordinal;
  return ordinal < N_DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult
cuDeviceGetName (char *name, int len, CUdevice dev)
{
  ENTER;
  g_snprintf (name, len, "stand-in %d", dev);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *pi, CUdevice_attribute attrib, CUdevice dev)
{
  ENTER;
  *pi = attrib == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? PITCH_ALIGNMENT : 0;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *pctx, CUdevice dev)
{
  ENTER;
  *pctx = (CUcontext) &primary_contexts[dev];
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice dev)
{
  ENTER_TO_RELEASE;
  standin.live--;
  return fault;
}

/* The version that libgstcuda loads, which CUDA 13's header no longer has. */
CUresult cuCtxCreate_v2 (CUcontext *pctx, unsigned int flags, CUdevice dev);

CUresult
cuCtxCreate_v2 (CUcontext *pctx, unsigned int flags, CUdevice dev)
{
  ENTER;
  *pctx = g_malloc (1);
  context_depth++;
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuCtxDestroy (CUcontext ctx)
{
  ENTER_TO_RELEASE;
  g_free (ctx);
  standin.live--;
  return fault;
}

CUresult
cuCtxPushCurrent (CUcontext ctx)
{
  ENTER;
  context_depth++;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *pctx)
{
  ENTER_TO_RELEASE;
  if (context_depth == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  context_depth--;
  return fault;
}

static guint8 *
allocate (gsize size)
{
  standin.live++;
  standin.allocations++;
  return memset (g_malloc (size), 0xdd, size);
}

CUresult
cuMemAlloc (CUdeviceptr *dptr, size_t bytesize)
{
  ENTER_IN_CONTEXT;
  *dptr = (guintptr) allocate (bytesize) | DEVICE_BIT;
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocPitch (CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes,
    size_t Height, unsigned int ElementSizeBytes)
{
  ENTER_IN_CONTEXT;
  *pPitch = (WidthInBytes + PITCH_ALIGNMENT - 1) & -(gsize) PITCH_ALIGNMENT;
  *dptr = (guintptr) allocate (*pPitch * Height) | DEVICE_BIT;
  return CUDA_SUCCESS;
}

CUresult
cuMemFree (CUdeviceptr dptr)
{
  ENTER_TO_RELEASE;
  standin_run_everything ();
  g_free (TO_HOST (dptr));
  standin.live--;
  return fault;
}

static Range *
find_pinned (gconstpointer pointer)
{
  for (GSList *link = pinned; link; link = link->next) {
    Range *range = link->data;

    if ((guintptr) pointer - (guintptr) range->data < range->size)
      return range;
  }
  return NULL;
}

gboolean
standin_is_pinned (gconstpointer pointer)
{
  return find_pinned (pointer) != NULL;
}

CUresult
cuMemAllocHost (void **pp, size_t bytesize)
{
  Range *range;

  ENTER_IN_CONTEXT;
  range = g_new (Range, 1);
  *range = (Range){ allocate (bytesize), bytesize };
  pinned = g_slist_prepend (pinned, range);
  *pp = range->data;
  return CUDA_SUCCESS;
}

CUresult
cuMemFreeHost (void *p)
{
  Range *range;

  ENTER_TO_RELEASE;
  standin_run_everything ();
  range = find_pinned (p);
  pinned = g_slist_remove (pinned, range);
  g_free (range);
  g_free (p);
  standin.live--;
  return fault;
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
  }
  return CUDA_SUCCESS;
}

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  ENTER_IN_CONTEXT;
  *module = (CUmodule) image;
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule hmod)
{
  ENTER_TO_RELEASE;
  standin.live--;
  return fault;
}

CUresult
cuModuleGetFunction (CUfunction *hfunc, CUmodule hmod, const char *name)
{
  ENTER_IN_CONTEXT;
  *hfunc = (CUfunction) name;
  return CUDA_SUCCESS;
}
