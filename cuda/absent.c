/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the place of this directory in a build without the CUDA toolkit.
 * cgs_cuda_init () fails, so nothing else here is ever reached. */

#include "cuda/backend.h"

gboolean
cgs_cuda_init (GError **error)
{
  g_set_error_literal (error, CGS_CUDA_ERROR, CGS_CUDA_ERROR_FAILED,
      "This plugin was built without CUDA. Install the CUDA toolkit "
      "(https://developer.nvidia.com/cuda-downloads) and build it again");
  return FALSE;
}

CgsCudaContext *
cgs_cuda_context_new_primary (gint device_id, GError **error)
{
  g_return_val_if_reached (NULL);
}

void
cgs_cuda_context_unref (CgsCudaContext *context)
{
  g_return_if_reached ();
}

gpointer
cgs_cuda_alloc_pinned (CgsCudaContext *context, gsize size)
{
  g_return_val_if_reached (NULL);
}

void
cgs_cuda_free_pinned (CgsCudaContext *context, gpointer memory)
{
  g_return_if_reached ();
}

gboolean
cgs_cuda_wait (CgsCudaContext *context, gpointer stream, GError **error)
{
  g_return_val_if_reached (FALSE);
}

CgsBackend *
cgs_cuda_backend_new (CgsCudaContext *context, GError **error)
{
  g_return_val_if_reached (NULL);
}
