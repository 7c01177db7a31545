/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames may be under way on any number of streams, and in graphs. So scratch
 * memory is allocated and freed in the order of each frame's stream, and tables
 * stay on the device for as long as the back end lives. */

#include "cuda/backend.h"
#include "cuda/copy.h"
#include "cuda/launch.h"

/* The pool keeps this much idle scratch memory past a wait for the GPU. */
#define KEPT_BYTES (256 << 20)

typedef struct {
  CgsConversion conversion;
  CUdeviceptr data;
} Tables;

typedef struct {
  CgsBackend parent;
  CgsCudaContext *context;
  /* They are not the cache's, which frees its memory only once it is closed. */
  CgsKernels kernels;
  GMutex lock; /* guards the two below */
  CUmemoryPool pool; /* NULL until a frame needs it */
  GArray *tables;
} Queue;

/* Call it with the lock. The upload has a stream of its own, and has ended on
 * return. */
static gboolean
find_tables (
    Queue *self, const CgsLight *light, CUdeviceptr *found, GError **error)
{
  Tables added = { light->conversion, 0 };
  gpointer stream;
  gboolean ok;

  for (guint i = 0; i < self->tables->len; i++) {
    const Tables *known = &g_array_index (self->tables, Tables, i);

    *found = known->data;
    if (memcmp (&known->conversion, &light->conversion,
            sizeof (CgsConversion)) == 0)
      return TRUE;
  }
  stream = cgs_cuda_open_stream (self->context, error);
  ok = stream &&
      CGS_CALL (error, cuMemAlloc, &added.data, sizeof (CgsTables)) &&
      cgs_cuda_copy (self->context, (gpointer) added.data, &light->tables,
          sizeof (CgsTables), stream, error);
  if (stream)
    cgs_cuda_close_stream (self->context, stream);
  if (ok)
    g_array_append_val (self->tables, added);
  else if (added.data)
    cgs_driver.cuMemFree (added.data);
  *found = added.data;
  return ok;
}

/* Call it with the lock. */
static gboolean
open_pool (Queue *self, GError **error)
{
  const CUmemPoolProps kind = { .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location = {
        .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = self->context->device } };

  return self->pool ||
      (CGS_CALL (error, cuMemPoolCreate, &self->pool, &kind) &&
          CGS_CALL (error, cuMemPoolSetAttribute, self->pool,
              CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){ KEPT_BYTES }));
}

/* Gives @steps their memory, if they need any. The caller frees @scratch. */
static gboolean
plan_steps (Queue *self, CgsSteps *steps, const CgsFrame *frame,
    CUdeviceptr *scratch, CUstream stream, GError **error)
{
  const CgsLight *light = frame->plan->light;
  CUdeviceptr tables = 0;
  gboolean ok;

  g_mutex_lock (&self->lock);
  ok = !light || find_tables (self, light, &tables, error);
  cgs_steps_init (steps, frame, NULL, (const CgsTables *) tables);
  ok = ok && (steps->scratch_bytes == 0 || open_pool (self, error));
  g_mutex_unlock (&self->lock);
  if (!ok || steps->scratch_bytes == 0)
    return ok;
  ok = CGS_CALL (error, cuMemAllocFromPoolAsync, scratch, steps->scratch_bytes,
      self->pool, stream);
  cgs_steps_init (
      steps, frame, (gpointer) *scratch, (const CgsTables *) tables);
  return ok;
}

static gboolean
queue_enqueue (CgsBackend *backend, CgsFrame *frame, gpointer stream,
    gpointer input, GDestroyNotify release, GError **error)
{
  Queue *self = (Queue *) backend;
  CUdeviceptr scratch = 0;
  CgsSteps steps;
  gboolean ok;

  if (!cgs_cuda_context_push (self->context, error))
    return FALSE;
  ok = plan_steps (self, &steps, frame, &scratch, stream, error) &&
      cgs_kernels_run_steps (
          &self->kernels, &steps, 0, frame->count, stream, error) &&
      cgs_fill_chroma (frame, stream, error);
  if (scratch)
    ok = CGS_CALL (error, cuMemFreeAsync, scratch, stream) && ok;
  cgs_cuda_context_pop ();
  return ok;
}

static void
queue_free (CgsBackend *backend)
{
  Queue *self = (Queue *) backend;

  if (cgs_cuda_context_push (self->context, NULL)) {
    cgs_kernels_clear (&self->kernels);
    for (guint i = 0; i < self->tables->len; i++)
      cgs_driver.cuMemFree (g_array_index (self->tables, Tables, i).data);
    g_clear_pointer (&self->pool, cgs_driver.cuMemPoolDestroy);
    cgs_cuda_context_pop ();
  }
  g_array_unref (self->tables);
  g_mutex_clear (&self->lock);
  cgs_cuda_context_unref (self->context);
  g_free (self);
}

CgsBackend *
cgs_cuda_queue_new (CgsCudaContext *context, GError **error)
{
  CgsKernels kernels = { 0 };
  Queue *self;

  if (!cgs_cuda_context_push (context, error))
    return NULL;
  cgs_kernels_load (&kernels, context->device, error);
  cgs_cuda_context_pop ();
  if (!kernels.module)
    return NULL;
  self = g_new (Queue, 1);
  *self =
      (Queue){ { .enqueue = queue_enqueue, .free = queue_free, .name = "cuda" },
        cgs_cuda_context_ref (context), kernels,
        .tables = g_array_new (FALSE, FALSE, sizeof (Tables)) };
  g_mutex_init (&self->lock);
  return &self->parent;
}
