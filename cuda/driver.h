/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CUDA driver, loaded at run time so that the plugin works without one. */

#pragma once

#include "core/error.h"

#include <cuda.h>

/* cuda.h renames many of these to versioned symbols, and those are loaded. */
#define CGS_FOR_EACH_DRIVER_CALL(X) \
  X (cuCtxGetStreamPriorityRange)   \
  X (cuCtxPopCurrent)               \
  X (cuCtxPushCurrent)              \
  X (cuCtxSynchronize)              \
  X (cuDeviceGet)                   \
  X (cuDeviceGetAttribute)          \
  X (cuDeviceGetCount)              \
  X (cuDeviceGetName)               \
  X (cuDevicePrimaryCtxRelease)     \
  X (cuDevicePrimaryCtxRetain)      \
  X (cuEventCreate)                 \
  X (cuEventDestroy)                \
  X (cuEventQuery)                  \
  X (cuEventRecord)                 \
  X (cuEventSynchronize)            \
  X (cuGetErrorName)                \
  X (cuGetErrorString)              \
  X (cuInit)                        \
  X (cuLaunchKernel)                \
  X (cuLaunchKernelEx)              \
  X (cuMemAlloc)                    \
  X (cuMemAllocFromPoolAsync)       \
  X (cuMemAllocHost)                \
  X (cuMemFree)                     \
  X (cuMemFreeAsync)                \
  X (cuMemFreeHost)                 \
  X (cuMemHostRegister)             \
  X (cuMemHostUnregister)           \
  X (cuMemPoolCreate)               \
  X (cuMemPoolSetAttribute)         \
  X (cuMemcpy2DAsync)               \
  X (cuMemcpyAsync)                 \
  X (cuMemsetD2D16Async)            \
  X (cuMemsetD2D8Async)             \
  X (cuModuleGetFunction)           \
  X (cuModuleLoadData)              \
  X (cuModuleUnload)                \
  X (cuPointerGetAttributes)        \
  X (cuStreamCreateWithPriority)    \
  X (cuStreamDestroy)               \
  X (cuStreamQuery)                 \
  X (cuStreamSynchronize)           \
  X (cuStreamWaitEvent)             \
  X (cuThreadExchangeStreamCaptureMode)

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define CGS_DECLARE_CALL(name) __typeof__ (name) *name;
  CGS_FOR_EACH_DRIVER_CALL (CGS_DECLARE_CALL)
  /* It came with CUDA 12.5, and is NULL with an older driver. */
  CUresult (*cuCtxRecordEvent) (CUcontext context, CUevent event);
} CgsDriver;

/* Valid once cgs_driver_load () has succeeded, which any thread may call. */
extern CgsDriver cgs_driver;
gboolean cgs_driver_load (GError **error);

/* Makes a call. On failure it sets @error, unless an earlier failure has, to
 * the name of the call and the driver's reason, and is FALSE. */
#define CGS_CALL(error, name, ...) \
  cgs_driver_check (cgs_driver.name (__VA_ARGS__), #name, error)

gboolean cgs_driver_check (CUresult result, const gchar *call, GError **error);

/* A non-blocking stream of the highest priority, in the current context. A
 * frame is microseconds of work, and should not queue behind a model. */
gboolean cgs_driver_new_stream (CUstream *stream, GError **error);
