/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/device.h"

#include "cuda/pool.h"

#include <string.h>

static GMutex lock;
static GHashTable *devices;
static gboolean is_stranded;

void
cgs_device_note_fork (void)
{
  is_stranded = devices != NULL;
  memset (&lock, 0, sizeof (lock));
}

const CgsDevice *
cgs_device_open (gint index, gboolean with_queue, GError **error)
{
  CGS_LOCK (&lock);
  CgsDevice *self;

  if (is_stranded) {
    g_set_error (error, CGS_ERROR, CGS_ERROR_FAILED,
        "CUDA does not survive a fork, and this process's parent has started "
        "it. Start workers with multiprocessing's spawn or forkserver");
    return NULL;
  }
  if (!devices)
    devices = g_hash_table_new (NULL, NULL);
  self = g_hash_table_lookup (devices, GINT_TO_POINTER (index));
  if (!self) {
    self = g_new0 (CgsDevice, 1);
    g_hash_table_insert (devices, GINT_TO_POINTER (index), self);
  }
  if (!self->context && cgs_cuda_init (error))
    self->context = cgs_cuda_context_new_primary (index, error);
  if (self->context && !self->stream)
    self->stream = cgs_cuda_open_stream (self->context, error);
  if (self->stream && !self->pool)
    self->pool = cgs_cuda_pool_new (self->context, error);
  if (self->pool && with_queue && !self->queue)
    self->queue = cgs_cuda_queue_new (self->context, error);
  return self->pool && (self->queue || !with_queue) ? self : NULL;
}
