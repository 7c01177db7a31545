/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Devices, contexts, modules and faults. */

#include "internal.h"

#include <stdlib.h>

#define N_DEVICES 2

Standin standin;

static GMutex lock;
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

/* Every test on the stand-in is a leak test too, but for those of the Python
 * package, which keeps a device open until the process ends. */
__attribute__ ((destructor)) static void
check_for_leaks (void)
{
  if (!g_getenv ("STANDIN_STAYS_OPEN") &&
      (standin.live != 0 || context_depth != 0)) {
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
  *pi = attrib == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT
      ? PITCH_ALIGNMENT
      : attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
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

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  ENTER_UNSAFE;
  standin_run_everything ();
  *module = (CUmodule) image;
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule hmod)
{
  ENTER_TO_RELEASE;
  standin_unsafe_call ();
  standin_run_everything ();
  standin.live--;
  return fault;
}

CUresult
cuModuleGetFunction (CUfunction *hfunc, CUmodule hmod, const char *name)
{
  ENTER_IN_CONTEXT;
  standin_run_everything ();
  *hfunc = (CUfunction) name;
  return CUDA_SUCCESS;
}
