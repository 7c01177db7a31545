/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the place of device.c in a build without CUDA, where no device opens.
 */

#include "media/device.h"

CgsCudaContext *
cgs_device_open (gint device, GError **error)
{
  cgs_cuda_init (error);
  return NULL;
}

CgsBackend *
cgs_device_get_queue (gint device, GError **error)
{
  cgs_cuda_init (error);
  return NULL;
}

gboolean
cgs_device_pack (
    gint device, CgsChunk *chunk, const CgsPlane *plane, GError **error)
{
  g_return_val_if_reached (FALSE);
}

gpointer
cgs_device_fence (gint device)
{
  g_return_val_if_reached (NULL);
}

gboolean
cgs_device_pass (gint device, gpointer fence, gboolean waits)
{
  g_return_val_if_reached (TRUE);
}

void
cgs_device_finish (gint device)
{
  g_return_if_reached ();
}
