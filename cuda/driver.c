/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/driver.h"

#include <gmodule.h>

#define LIBRARY "libcuda.so.1"

CgsDriver cgs_driver;

static gboolean
load (GError **error)
{
#define LIST_CALL(name) { G_STRINGIFY (name), (gpointer *) &cgs_driver.name },
  static const struct {
    const gchar *name;
    gpointer *slot;
  } calls[] = { CGS_FOR_EACH_DRIVER_CALL (LIST_CALL) };
  /* Never closed: the driver cannot be unloaded safely. */
  GModule *module =
      g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gboolean found = module != NULL;

  for (gsize i = 0; found && i < G_N_ELEMENTS (calls); i++)
    found = g_module_symbol (module, calls[i].name, calls[i].slot);
  if (!found) {
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
        "Could not load the NVIDIA driver (%s). Install or update it; in a "
        "container, pass the GPU in",
        g_module_error ());
  }
  g_module_symbol (
      module, "cuCtxRecordEvent", (gpointer *) &cgs_driver.cuCtxRecordEvent);
  return TRUE;
}

gboolean
cgs_driver_load (GError **error)
{
  static GMutex lock;
  static gboolean loaded;
  CGS_LOCK (&lock);

  loaded = loaded || load (error);
  return loaded;
}

static const gchar *
cure_for (CUresult result)
{
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return ". Free some GPU memory, or use smaller or fewer frames";
    case CUDA_ERROR_NO_DEVICE:
      return ". Check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return ". The driver or the GPU is too old for the kernels: update the "
             "driver, or rebuild with a CUDA toolkit and cuda-archs that suit "
             "them";
    default:
      return "";
  }
}

gboolean
cgs_driver_check (CUresult result, const gchar *call, GError **error)
{
  const gchar *name = NULL, *reason = NULL;

  if (G_LIKELY (result == CUDA_SUCCESS))
    return TRUE;
  if (!error || *error)
    return FALSE;

  cgs_driver.cuGetErrorName (result, &name);
  cgs_driver.cuGetErrorString (result, &reason);
  return CGS_FAIL (error, CGS_ERROR,
      result == CUDA_ERROR_OUT_OF_MEMORY ? CGS_ERROR_MEMORY : CGS_ERROR_FAILED,
      "%s failed: %s (%s)%s", call, reason ? reason : "unknown error",
      name ? name : "no name", cure_for (result));
}

gboolean
cgs_driver_new_stream (CUstream *stream, GError **error)
{
  gint highest;

  return CGS_CALL (error, cuCtxGetStreamPriorityRange, NULL, &highest) &&
      CGS_CALL (error, cuStreamCreateWithPriority, stream,
          CU_STREAM_NON_BLOCKING, highest);
}
