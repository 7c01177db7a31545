/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the place of this directory in a build without the CUDA toolkit.
 * cgs_cuda_init () fails, so nothing else here is ever reached. */

#include "cuda/backend.h"
#include "cuda/cache.h"

gboolean
cgs_cuda_init (GError **error)
{
  g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
      "This plugin was built without CUDA. Install the CUDA toolkit "
      "(https://developer.nvidia.com/cuda-downloads) and build it again");
  return FALSE;
}

void
cgs_cuda_relax_capture_mode (void)
{
  g_return_if_reached ();
}

void
cgs_cuda_restore_capture_mode (void)
{
  g_return_if_reached ();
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

gboolean
cgs_cache_take (
    CgsCudaContext *context, CgsChunk *chunk, gsize size, GError **error)
{
  g_return_val_if_reached (FALSE);
}

void
cgs_cache_give_back (CgsCudaContext *context, CgsChunk *chunk)
{
  g_return_if_reached ();
}

gboolean
cgs_cuda_pin (
    CgsCudaContext *context, gpointer data, gsize size, GError **error)
{
  g_return_val_if_reached (FALSE);
}

void
cgs_cuda_unpin (CgsCudaContext *context, gpointer data)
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
