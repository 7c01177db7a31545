/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame in host memory crosses in bands, so that its phases overlap:
 *
 *   host threads    stage 0 | stage 1  | stage 2
 *   upload stream           | upload 0 | upload 1    | upload 2
 *   main stream                        | kernel 0,   | kernel 1,   | ...
 *                                      | download 0  | download 1  |
 *
 * Only pageable input is staged, and a frame on the device is one band. The
 * last bands may be direct: their kernels write to the host, with no download.
 * Of a frame with several steps, only the first goes band by band, and not even
 * that if it needs the whole input.
 */

#include "cuda/backend.h"

#include "core/workers.h"
#include "cuda/copy.h"
#include "cuda/launch.h"
#include "cuda/pending.h"
#include "cuda/scratch.h"
#include "cuda/wait.h"

/* How many frames are being uploaded to each device. On a host with more
 * devices than counters, some share one, which can only cost a little speed. */
static gint frames_uploading[16];

typedef struct {
  CgsBackend parent;
  CgsCudaContext *context;
  CgsKernels kernels; /* a copy of the cache's */
  CUstream stream, upload_stream;
  CUevent reached; /* makes one stream wait for another */
  CgsPace pace;
  CgsArena staging, pageable_staging, device_in, device_out;
  gsize refused_bytes; /* staging of this size is not tried again */
  CgsScratch scratch;
  CgsWorkers *workers;
  CgsPending *pending; /* NULL until a frame is queued */
} CudaBackend;

/* The copies of a frame that its route leads through. */
typedef struct {
  CgsFrame *frame;
  CUstream stream; /* for all but the uploads of several bands */
  CgsImage host; /* what is uploaded: the input, or its staged copy */
  CgsFrame device; /* the input and the output in device memory */
  CgsSteps *steps; /* on the device */
  CgsStep *direct; /* the first step, as it writes to the host */
  guint n_slices; /* of staging; each band has one for each thread */
} Copies;

static gint *
uploads_of (const CudaBackend *self)
{
  return &frames_uploading[self->context->device %
      G_N_ELEMENTS (frames_uploading)];
}

/* The rows of an input plane that the first @i of @n parts of a frame read. */
static gint
rows_read (const CgsFrame *frame, gint plane, guint i, guint n)
{
  return cgs_frame_rows_read (frame, plane,
      (gint) ((gint64) cgs_frame_first_size (frame).height * i / n));
}

static void
stage_slice (gconstpointer data, guint slice, guint n_slices)
{
  const Copies *copies = data;

  for (gint i = 0; i < copies->host.n_planes; i++) {
    cgs_stage_rows (&copies->host, copies->frame, i,
        rows_read (copies->frame, i, slice, n_slices),
        rows_read (copies->frame, i, slice + 1, n_slices));
  }
}

/* Without pinned memory to stage in, the driver copies from pageable memory by
 * itself, more slowly. */
static gboolean
place_staging (CudaBackend *self, Copies *copies, gsize bytes)
{
  if (bytes != self->refused_bytes &&
      cgs_arena_place (&self->staging, &copies->host, NULL))
    return TRUE;
  self->refused_bytes = bytes;
  return FALSE;
}

/* Makes the step that writes straight to the host's output. Returns whether
 * bands may use it. */
static gboolean
find_direct_out (Copies *copies)
{
  CgsJob *job = &copies->direct->job;

  if (copies->steps->step[0].kind != CGS_STEP_PASS)
    return FALSE;
  copies->direct->kind = CGS_STEP_PASS;
  copies->direct->batch = copies->frame->batch;
  *job = copies->steps->step[0].job;
  job->out = cgs_image_device_address (&copies->frame->out);
  job->out_stride = copies->frame->out.plane[0].stride;
  return job->out && cgs_stores_coalesce (job);
}

/* Finds memory for the copies, and tells @facts whether staging has any. */
static gboolean
place_copies (
    CudaBackend *self, Copies *copies, CgsRouteFacts *facts, GError **error)
{
  CgsFrame *frame = copies->frame;

  if (frame->out.memory != CGS_MEMORY_DEVICE) {
    copies->device.out.n_planes = 1;
    if (!cgs_arena_place (&self->device_out, &copies->device.out, error))
      return FALSE;
  }
  if (frame->in.memory != CGS_MEMORY_DEVICE) {
    if (!cgs_arena_place (&self->device_in, &copies->device.in, error))
      return FALSE;
    if (!frame->unpacker.func && cgs_image_is_pinned (&frame->in))
      frame->in.memory = CGS_MEMORY_PINNED;
    else
      facts->can_stage = place_staging (self, copies, facts->bytes);
  }
  /* Unpacked rows must go somewhere, pinned or not. */
  if (frame->unpacker.func && !facts->can_stage) {
    if (!cgs_arena_place (&self->pageable_staging, &copies->host, error))
      return FALSE;
    facts->can_stage = TRUE;
  }
  return TRUE;
}

/* Plans the steps, chooses the route, and starts any staging. */
static gboolean
prepare (
    CudaBackend *self, Copies *copies, guint others_uploading, GError **error)
{
  CgsFrame *frame = copies->frame;
  CgsRouteFacts facts = { .bytes = cgs_image_bytes (&frame->in),
    .max_threads = frame->max_threads,
    .others_uploading = others_uploading };

  if (!place_copies (self, copies, &facts, error) ||
      !cgs_scratch_plan (&self->scratch, copies->steps, &copies->device,
          copies->stream, self->pending, error))
    return FALSE;
  facts.memory = frame->in.memory;
  if (frame->out.memory != CGS_MEMORY_DEVICE && copies->steps->count == 1 &&
      cgs_step_follows_bands (copies->steps->step)) {
    facts.downloaded = cgs_image_bytes (&copies->device.out);
    facts.can_write_host = find_direct_out (copies);
  }
  frame->route = cgs_route_on_gpu (&facts);
  if (frame->route.staged) {
    copies->n_slices = frame->route.n_bands * frame->route.n_threads;
    cgs_workers_start (self->workers, frame->route.n_threads, copies->n_slices,
        stage_slice, copies);
  }
  return TRUE;
}

static gint
first_row_of (const CgsFrame *frame, guint band)
{
  return cgs_route_cut (
      &frame->route, band, cgs_frame_first_size (frame).height);
}

/* Makes what is queued on @next from now on wait for what is on @first. */
static gboolean
order_streams (CudaBackend *self, CUstream first, CUstream next, GError **error)
{
  return first == next ||
      (CGS_CALL (error, cuEventRecord, self->reached, first) &&
          CGS_CALL (error, cuStreamWaitEvent, next, self->reached, 0));
}

static gboolean
upload_band (
    CudaBackend *self, const Copies *copies, guint band, GError **error)
{
  const CgsFrame *frame = copies->frame;
  const CgsRoute *route = &frame->route;
  CUstream stream = route->n_bands > 1 ? self->upload_stream : copies->stream;

  if (route->staged)
    cgs_workers_wait (self->workers, route->n_threads * (band + 1));
  for (gint i = 0; i < copies->host.n_planes; i++) {
    if (!cgs_copy_rows (&copies->device.in, &copies->host, i,
            cgs_frame_rows_read (frame, i, first_row_of (frame, band)),
            cgs_frame_rows_read (frame, i, first_row_of (frame, band + 1)),
            stream, error))
      return FALSE;
  }
  return order_streams (self, stream, copies->stream, error);
}

static gboolean
download_rows (const Copies *copies, gint first, gint end, GError **error)
{
  return copies->frame->out.memory == CGS_MEMORY_DEVICE ||
      cgs_copy_rows (&copies->frame->out, &copies->device.out, 0, first, end,
          copies->stream, error);
}

static gboolean
queue_band (CudaBackend *self, const Copies *copies, guint band, GError **error)
{
  const CgsFrame *frame = copies->frame;
  const gint first = first_row_of (frame, band),
             end = first_row_of (frame, band + 1);

  if (frame->in.memory != CGS_MEMORY_DEVICE &&
      !upload_band (self, copies, band, error))
    return FALSE;
  if (first == end || !cgs_step_follows_bands (copies->steps->step))
    return TRUE;
  if (band + frame->route.n_direct >= frame->route.n_bands)
    return cgs_kernels_run (
        &self->kernels, copies->direct, first, end, copies->stream, error);
  return cgs_kernels_run (&self->kernels, &copies->steps->step[0], first, end,
             copies->stream, error) &&
      (copies->steps->count > 1 || download_rows (copies, first, end, error));
}

static gboolean
queue_frame (CudaBackend *self, const Copies *copies, GError **error)
{
  const guint done = cgs_step_follows_bands (copies->steps->step) ? 1 : 0;

  for (guint band = 0; band < copies->frame->route.n_bands; band++) {
    if (!queue_band (self, copies, band, error))
      return FALSE;
  }
  return copies->steps->count == done ||
      (cgs_kernels_run_steps (
           &self->kernels, copies->steps, done, copies->stream, error) &&
          download_rows (copies, 0, copies->frame->out.height, error));
}

/* Orders the work on @next after the streams that the frame's planes name. If
 * @next is NULL, the host waits for them instead. An event would be a little
 * faster, but on a blocking stream, even an idle one, it waits for the legacy
 * stream, where a model may run. */
static gboolean
wait_for_others (
    CudaBackend *self, const CgsFrame *frame, CUstream next, GError **error)
{
  const CgsImage *images[] = { &frame->in, &frame->out };
  gpointer last = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (images); i++) {
    for (gint j = 0; j < images[i]->n_planes; j++) {
      gpointer stream = images[i]->plane[j].stream;

      if (!stream || stream == last || stream == frame->stream)
        continue;
      if (next ? !order_streams (self, stream, next, error)
               : !cgs_wait (stream, error))
        return FALSE;
      last = stream;
    }
  }
  return TRUE;
}

static gboolean
wait_for_frame (CudaBackend *self, const Copies *copies, GError **error)
{
  const CgsFrame *frame = copies->frame;

  if (frame->route.sleeps_throughout)
    return cgs_wait_asleep (copies->stream, error);
  return cgs_wait_for_frame (&self->pace,
      cgs_image_bytes (&frame->in) + cgs_image_bytes (&frame->out),
      copies->stream, error);
}

static gboolean
cuda_backend_convert (CgsBackend *backend, CgsFrame *frame, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  CgsSteps steps;
  CgsStep direct;
  Copies copies = { .frame = frame,
    .stream = frame->stream ? frame->stream : self->stream,
    .host = frame->in,
    .device = *frame,
    .steps = &steps,
    .direct = &direct };
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (self->context, error);
  guint others_uploading = 0;
  gboolean ok;

  if (!is_current)
    return FALSE;
  if (frame->in.memory != CGS_MEMORY_DEVICE)
    others_uploading = g_atomic_int_add (uploads_of (self), 1);

  ok = wait_for_others (self, frame, NULL, error) &&
      prepare (self, &copies, others_uploading, error) &&
      queue_frame (self, &copies, error) &&
      cgs_fill_chroma (frame, copies.stream, error) &&
      wait_for_frame (self, &copies, error);
  /* Whatever was started must end before the buffers go back to their
   * owners. */
  if (!ok) {
    cgs_workers_wait (self->workers, copies.n_slices);
    cgs_driver.cuStreamSynchronize (self->upload_stream);
    cgs_driver.cuStreamSynchronize (copies.stream);
  }
  if (frame->in.memory != CGS_MEMORY_DEVICE)
    g_atomic_int_add (uploads_of (self), -1);
  return ok;
}

static gboolean
start_pending (CudaBackend *self, GError **error)
{
  if (!self->pending &&
      CGS_CALL (
          error, cuCtxGetStreamPriorityRange, NULL, &self->kernels.priority))
    self->pending = cgs_pending_new (self->context, self->upload_stream, error);
  return self->pending != NULL;
}

/* Makes the streams that the input names wait for @reader, since a producer may
 * queue its next write there at once. */
static gboolean
protect_input (
    CudaBackend *self, const CgsImage *in, CUstream reader, GError **error)
{
  for (gint i = 0; i < in->n_planes; i++) {
    CUstream writer = in->plane[i].stream;

    if (writer && (i == 0 || writer != in->plane[i - 1].stream) &&
        !order_streams (self, reader, writer, error))
      return FALSE;
  }
  return TRUE;
}

/* The kernel goes on @stream itself, with a priority of its own. Going to our
 * stream and back would leave the GPU idle between frames. */
static gboolean
cuda_backend_enqueue (CgsBackend *backend, CgsFrame *frame, gpointer stream,
    gpointer input, GDestroyNotify release, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (self->context, error);
  CgsSteps steps;
  const gboolean ok = is_current && start_pending (self, error) &&
      wait_for_others (self, frame, stream, error) &&
      cgs_scratch_plan (
          &self->scratch, &steps, frame, stream, self->pending, error) &&
      cgs_kernels_run_steps (&self->kernels, &steps, 0, stream, error) &&
      cgs_fill_chroma (frame, stream, error) &&
      protect_input (self, &frame->in, stream, error) &&
      cgs_pending_add (self->pending, stream, input, release, error);

  if (is_current && !ok)
    cgs_driver.cuStreamSynchronize (stream);
  return ok;
}

static gboolean
cuda_backend_drain (CgsBackend *backend, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  g_auto (CgsCurrent) is_current =
      self->pending && cgs_cuda_context_push (self->context, error);

  return !self->pending ||
      (is_current && cgs_pending_drain (self->pending, error));
}

static void
cuda_backend_free (CgsBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;
  const gboolean pushed = cgs_cuda_context_push (self->context, NULL);

  g_clear_pointer (&self->pending, cgs_pending_free);
  cgs_arena_clear (&self->staging);
  cgs_arena_clear (&self->pageable_staging);
  cgs_arena_clear (&self->device_in);
  cgs_arena_clear (&self->device_out);
  cgs_scratch_clear (&self->scratch);
  g_clear_pointer (&self->reached, cgs_driver.cuEventDestroy);
  g_clear_pointer (&self->upload_stream, cgs_driver.cuStreamDestroy);
  g_clear_pointer (&self->stream, cgs_driver.cuStreamDestroy);
  if (self->kernels.module)
    cgs_cache_close (self->context);
  if (pushed)
    cgs_cuda_context_pop (pushed);

  cgs_workers_free (self->workers);
  cgs_cuda_context_unref (self->context);
  g_free (self);
}

static gboolean
create_resources (CudaBackend *self, GError **error)
{
  g_auto (CgsCurrent) is_current = cgs_cuda_context_push (self->context, error);
  const CgsKernels *kernels =
      is_current ? cgs_cache_open (self->context, error) : NULL;

  if (!kernels)
    return FALSE;
  self->kernels = *kernels;
  return CGS_CALL (error, cuDeviceGetName, self->parent.device,
             sizeof (self->parent.device), self->context->device) &&
      cgs_driver_new_stream (&self->stream, error) &&
      cgs_driver_new_stream (&self->upload_stream, error) &&
      CGS_CALL (error, cuEventCreate, &self->reached, CU_EVENT_DISABLE_TIMING);
}

CgsBackend *
cgs_cuda_backend_new (CgsCudaContext *context, GError **error)
{
  CudaBackend *self = g_new0 (CudaBackend, 1);

  self->parent.name = "cuda";
  self->parent.convert = cuda_backend_convert;
  self->parent.enqueue = cuda_backend_enqueue;
  self->parent.drain = cuda_backend_drain;
  self->parent.free = cuda_backend_free;
  self->context = cgs_cuda_context_ref (context);
  self->staging = (CgsArena){ context, { .memory = CGS_MEMORY_PINNED } };
  self->pageable_staging =
      (CgsArena){ context, { .memory = CGS_MEMORY_PAGEABLE } };
  self->device_in = (CgsArena){ context, { .memory = CGS_MEMORY_DEVICE } };
  self->device_out = self->scratch.images = self->scratch.tables =
      self->device_in;
  self->workers = cgs_workers_new ();
  if (create_resources (self, error))
    return &self->parent;
  cuda_backend_free (&self->parent);
  return NULL;
}
