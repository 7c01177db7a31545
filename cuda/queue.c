/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames may be under way on any number of streams, and in graphs. So scratch
 * memory is allocated and freed in the order of each frame's stream, and tables
 * stay on the device for good. */

#include "cuda/backend.h"
#include "cuda/copy.h"
#include "cuda/launch.h"
#include "cuda/pool.h"

typedef struct _Uploaded {
  CgsConversion conversion;
  const CgsTables *tables; /* in device memory */
  struct _Uploaded *next;
} Uploaded;

typedef struct {
  CgsBackend parent;
  CgsCudaContext *context;
  /* These are not the cache's: a queue is never freed, and would keep the cache
   * from ever freeing its memory. */
  CgsKernels kernels;
  GMutex lock; /* guards the rest, which is made when it is needed */
  gpointer pool;
  CUstream upload_stream;
  Uploaded *uploaded;
} Queue;

/* Returns once the upload has ended. The memory is not from the cache, which
 * may hand out a chunk as large as a frame, and would never get it back. */
static const CgsTables *
upload_tables (Queue *self, const CgsTables *tables, GError **error)
{
  CUdeviceptr copy;

  if (!self->upload_stream &&
      !cgs_driver_new_stream (&self->upload_stream, error))
    return NULL;
  if (!CGS_CALL (error, cuMemAlloc, &copy, sizeof (*tables)))
    return NULL;
  if (cgs_cuda_copy (self->context, (gpointer) copy, tables, sizeof (*tables),
          self->upload_stream, error))
    return (const CgsTables *) copy;
  cgs_driver.cuMemFree (copy);
  return NULL;
}

/* Returns the tables of @light in device memory, or NULL. */
static const CgsTables *
find_tables (Queue *self, const CgsLight *light, GError **error)
{
  CGS_LOCK (&self->lock);
  Uploaded added = { light->conversion, NULL, self->uploaded };

  for (const Uploaded *known = self->uploaded; known; known = known->next) {
    if (cgs_conversion_equal (&known->conversion, &light->conversion))
      return known->tables;
  }
  added.tables = upload_tables (self, &light->tables, error);
  if (added.tables) {
    self->uploaded = g_new (Uploaded, 1);
    *self->uploaded = added;
  }
  return added.tables;
}

static gpointer
take_scratch (Queue *self, gsize bytes, gpointer stream, GError **error)
{
  gpointer pool;

  g_mutex_lock (&self->lock);
  if (!self->pool)
    self->pool = cgs_cuda_pool_new (self->context, error);
  pool = self->pool;
  g_mutex_unlock (&self->lock);
  return pool ? cgs_cuda_pool_take (self->context, pool, bytes, stream, error)
              : NULL;
}

static gboolean
queue_enqueue (CgsBackend *backend, CgsFrame *frame, gpointer stream,
    gpointer input, GDestroyNotify release, GError **error)
{
  Queue *self = (Queue *) backend;
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (self->context, error);
  const CgsLight *light = frame->plan->light;
  const CgsTables *tables = NULL;
  gpointer scratch = NULL;
  CgsSteps steps;
  gboolean ok;

  if (!is_current || (light && !(tables = find_tables (self, light, error))))
    return FALSE;
  cgs_steps_init (&steps, frame, NULL, tables);
  if (steps.scratch_bytes > 0) {
    scratch = take_scratch (self, steps.scratch_bytes, stream, error);
    if (!scratch)
      return FALSE;
    cgs_steps_init (&steps, frame, scratch, tables);
  }
  ok = cgs_kernels_run_steps (&self->kernels, &steps, 0, stream, error) &&
      cgs_fill_chroma (frame, stream, error);
  if (scratch)
    cgs_cuda_pool_give_back (self->context, scratch, stream);
  return ok;
}

CgsBackend *
cgs_cuda_queue_new (CgsCudaContext *context, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (context, error);
  g_autofree Queue *self = g_new0 (Queue, 1);

  if (!is_current || !cgs_kernels_load (&self->kernels, context->device, error))
    return NULL;
  self->parent = (CgsBackend){ .enqueue = queue_enqueue, .name = "cuda" };
  self->context = cgs_cuda_context_ref (context);
  g_mutex_init (&self->lock);
  return &((Queue *) g_steal_pointer (&self))->parent;
}
