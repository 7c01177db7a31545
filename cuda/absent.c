/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the place of this directory in a build without the CUDA toolkit.
 * cgs_cuda_init () fails, so nothing else here is ever reached. */

#include "cuda/context.h"

gboolean
cgs_cuda_init (GError **error)
{
  return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_FAILED,
      "This plugin was built without CUDA. Install the CUDA toolkit "
      "(https://developer.nvidia.com/cuda-downloads) and build it again");
}

CGS_ABSENT (cgs_cache_give_back)
CGS_ABSENT (cgs_cache_take)
CGS_ABSENT (cgs_cuda_backend_new)
CGS_ABSENT (cgs_cuda_close_stream)
CGS_ABSENT (cgs_cuda_context_new_primary)
CGS_ABSENT (cgs_cuda_context_unref)
CGS_ABSENT (cgs_cuda_copy)
CGS_ABSENT (cgs_cuda_open_stream)
CGS_ABSENT (cgs_cuda_pack)
CGS_ABSENT (cgs_cuda_pin)
CGS_ABSENT (cgs_cuda_pool_give_back)
CGS_ABSENT (cgs_cuda_pool_new)
CGS_ABSENT (cgs_cuda_pool_take)
CGS_ABSENT (cgs_cuda_queue_new)
CGS_ABSENT (cgs_cuda_relax_capture_mode)
CGS_ABSENT (cgs_cuda_restore_capture_mode)
CGS_ABSENT (cgs_cuda_unpin)
CGS_ABSENT (cgs_cuda_wait)
CGS_ABSENT (cgs_fence_new)
CGS_ABSENT (cgs_fence_pass)
