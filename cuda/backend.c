/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame in host memory crosses in bands, so that the steps overlap:
 *
 *   host threads    stage 0 | stage 1  | stage 2
 *   upload stream           | upload 0 | upload 1    | upload 2
 *   main stream                        | kernel 0,   | kernel 1,   | ...
 *                                      | download 0  | download 1  |
 *
 * Only pageable input is staged, and a frame on the device is one band. Kernels
 * could read and write pinned memory themselves, a little faster, but they
 * would hold multiprocessors while they wait for the bus. */

#include "cuda/backend.h"

#include "core/workers.h"
#include "cuda/launch.h"
#include "cuda/transfer.h"

/* Each band costs a few driver calls, so it must be worth them. */
#define MIN_BAND_BYTES (1400 << 10)
#define MAX_BANDS 8
#define STAGED_BYTES_PER_THREAD (1 << 20)

/* A sleeping wait wakes late, and a spinning one takes a core. So we sleep
 * until this much is left to upload, and spin for the rest. */
#define SPIN_BYTES (9 << 20)

/* With this many other frames crossing to a device, its bus is full. Bands
 * would only add transfers, and spinning would gain nothing. */
#define CROWD 3
static gint frames_crossing[16]; /* by device, which may share a count */

typedef struct {
  CgsBackend parent;
  CgsCudaContext *context;
  CgsKernels kernels;
  CUstream stream, upload_stream;
  CUevent uploaded, wake_up;
  CgsMirror staging, device_in, device_out;
  gsize unpinnable; /* the size of staging that could last not be had */
  CgsWorkers *workers;
} CudaBackend;

/* The way that one frame takes. */
typedef struct {
  const CgsFrame *frame;
  CgsImage source; /* what is uploaded: the input, or its staged copy */
  CgsFrame device; /* what the kernel sees */
  guint n_bands;
  guint n_slices; /* of staging, a multiple of n_bands; 0 if there is none */
  guint wake_band; /* sleep until this many bands are uploaded */
  gboolean crowded; /* sleep until the end instead */
} Route;

/* The rows of an input plane that the first @i of @n parts of a frame read. */
static gint
rows_read (const CgsFrame *frame, gint plane, guint i, guint n)
{
  const gint rows = frame->in.plane[plane].rows;
  const gint cut = cgs_frame_cut (frame, i, n);

  if (i == n)
    return rows;
  if (frame->plan->shape == CGS_BAYER && cut > 0)
    return cut + 1;
  return plane > 0 && frame->plan->half_height ? cut / 2 : cut;
}

static void
stage_slice (gconstpointer data, guint slice, guint n_slices)
{
  const Route *route = data;

  for (gint i = 0; i < route->source.n_planes; i++) {
    cgs_stage_rows (&route->source.plane[i], &route->frame->in.plane[i],
        rows_read (route->frame, i, slice, n_slices),
        rows_read (route->frame, i, slice + 1, n_slices));
  }
}

/* Without pinned memory to stage in, the driver copies from pageable memory by
 * itself, more slowly. */
static void
start_staging (CudaBackend *self, Route *route, gsize bytes)
{
  guint n_threads;

  if (bytes == self->unpinnable ||
      !cgs_mirror_place (&self->staging, &route->source, NULL)) {
    self->unpinnable = bytes;
    return;
  }
  n_threads = cgs_workers_count (
      route->frame->max_threads, bytes / STAGED_BYTES_PER_THREAD);
  route->n_slices = route->n_bands * n_threads;
  cgs_workers_start (
      self->workers, n_threads, route->n_slices, stage_slice, route);
  self->parent.staged_frames++;
}

static gboolean
plan_route (CudaBackend *self, Route *route, GError **error)
{
  const CgsFrame *frame = route->frame;
  const gsize bytes = cgs_image_bytes (&frame->in);
  gboolean pinned;

  if (!frame->out.on_device) {
    route->device.out.n_planes = 1;
    if (!cgs_mirror_place (&self->device_out, &route->device.out, error))
      return FALSE;
  }
  if (frame->in.on_device)
    return TRUE;
  if (!cgs_mirror_place (&self->device_in, &route->device.in, error))
    return FALSE;

  pinned = cgs_image_is_pinned (&frame->in);
  route->n_bands = CLAMP (bytes / MIN_BAND_BYTES, 1, MAX_BANDS);

  if (!pinned)
    start_staging (self, route, bytes);
  else if (route->crowded)
    route->n_bands = 1;
  else if (bytes > SPIN_BYTES)
    route->wake_band = route->n_bands * (bytes - SPIN_BYTES) / bytes;
  return TRUE;
}

static gboolean
upload_band (CudaBackend *self, const Route *route, guint band, GError **error)
{
  const guint n = route->n_bands;
  CUstream stream = n > 1 ? self->upload_stream : self->stream;
  CUevent event = band + 1 == route->wake_band ? self->wake_up : self->uploaded;

  if (route->n_slices > 0)
    cgs_workers_wait (self->workers, route->n_slices / n * (band + 1));
  for (gint i = 0; i < route->source.n_planes; i++) {
    if (!cgs_copy_rows (&route->device.in, &route->source, i,
            rows_read (route->frame, i, band, n),
            rows_read (route->frame, i, band + 1, n), stream, error))
      return FALSE;
  }
  return stream == self->stream ||
      (CGS_CALL (error, cuEventRecord, event, stream) &&
          CGS_CALL (error, cuStreamWaitEvent, self->stream, event, 0));
}

static gboolean
queue_bands (CudaBackend *self, const Route *route, GError **error)
{
  const CgsFrame *frame = route->frame;
  const CgsJob job = cgs_frame_job (&route->device);

  for (guint band = 0; band < route->n_bands; band++) {
    const gint first = cgs_frame_cut (frame, band, route->n_bands);
    const gint end = cgs_frame_cut (frame, band + 1, route->n_bands);

    if (!frame->in.on_device && !upload_band (self, route, band, error))
      return FALSE;
    if (first == end)
      continue;
    if (!cgs_kernels_launch (
            &self->kernels, &job, first, end, self->stream, error))
      return FALSE;
    if (!frame->out.on_device &&
        !cgs_copy_rows (&frame->out, &route->device.out, 0, first, end,
            self->stream, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fill_chroma (CudaBackend *self, const CgsImage *out, GError **error)
{
  if (!out->on_device) {
    cgs_image_fill_chroma (out);
    return TRUE;
  }
  for (gint i = 1; i < out->n_planes; i++) {
    const CgsPlane *plane = &out->plane[i];

    if (!CGS_CALL (error, cuMemsetD2D8Async, (CUdeviceptr) plane->data,
            plane->stride, CGS_NEUTRAL_CHROMA, plane->row_bytes, plane->rows,
            self->stream))
      return FALSE;
  }
  return TRUE;
}

/* We wait for the frame on the host anyway, so waiting for other streams there
 * costs nothing more, and less than an event when they are idle. */
static gboolean
wait_for_others (const CgsFrame *frame, GError **error)
{
  const CgsImage *images[] = { &frame->in, &frame->out };
  gpointer last = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (images); i++) {
    for (gint j = 0; j < images[i]->n_planes; j++) {
      gpointer stream = images[i]->plane[j].stream;

      if (stream && stream != last &&
          !CGS_CALL (error, cuStreamSynchronize, stream))
        return FALSE;
      last = stream;
    }
  }
  return TRUE;
}

static gboolean
finish (CudaBackend *self, const Route *route, GError **error)
{
  if (route->crowded &&
      !CGS_CALL (error, cuEventRecord, self->wake_up, self->stream))
    return FALSE;
  if ((route->crowded || route->wake_band > 0) &&
      !CGS_CALL (error, cuEventSynchronize, self->wake_up))
    return FALSE;
  return CGS_CALL (error, cuStreamSynchronize, self->stream);
}

static gboolean
cuda_backend_convert (
    CgsBackend *backend, const CgsFrame *frame, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  Route route = {
    .frame = frame, .source = frame->in, .device = *frame, .n_bands = 1
  };
  gint *crossing =
      &frames_crossing[self->context->device % G_N_ELEMENTS (frames_crossing)];
  gboolean ok;

  if (!cgs_cuda_context_push (self->context, error))
    return FALSE;
  if (!frame->in.on_device)
    route.crowded = g_atomic_int_add (crossing, 1) >= CROWD;

  ok = wait_for_others (frame, error) && plan_route (self, &route, error) &&
      queue_bands (self, &route, error) &&
      fill_chroma (self, &frame->out, error) && finish (self, &route, error);

  /* What was started must end before the buffers go back to their owners. */
  if (!ok) {
    cgs_workers_wait (self->workers, route.n_slices);
    cgs_driver.cuStreamSynchronize (self->upload_stream);
    cgs_driver.cuStreamSynchronize (self->stream);
  }
  if (!frame->in.on_device)
    g_atomic_int_add (crossing, -1);
  cgs_cuda_context_pop ();
  return ok;
}

static void
cuda_backend_free (CgsBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;
  const gboolean pushed = cgs_cuda_context_push (self->context, NULL);

  cgs_mirror_clear (&self->staging);
  cgs_mirror_clear (&self->device_in);
  cgs_mirror_clear (&self->device_out);
  g_clear_pointer (&self->uploaded, cgs_driver.cuEventDestroy);
  g_clear_pointer (&self->wake_up, cgs_driver.cuEventDestroy);
  g_clear_pointer (&self->upload_stream, cgs_driver.cuStreamDestroy);
  g_clear_pointer (&self->stream, cgs_driver.cuStreamDestroy);
  cgs_kernels_clear (&self->kernels);
  if (pushed)
    cgs_cuda_context_pop ();

  cgs_workers_free (self->workers);
  cgs_cuda_context_unref (self->context);
  g_free (self);
}

static gboolean
create_resources (CudaBackend *self, GError **error)
{
  return CGS_CALL (error, cuDeviceGetName, self->parent.device,
             sizeof (self->parent.device), self->context->device) &&
      cgs_kernels_load (&self->kernels, error) &&
      CGS_CALL (error, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING) &&
      CGS_CALL (error, cuStreamCreate, &self->upload_stream,
          CU_STREAM_NON_BLOCKING) &&
      CGS_CALL (
          error, cuEventCreate, &self->uploaded, CU_EVENT_DISABLE_TIMING) &&
      CGS_CALL (error, cuEventCreate, &self->wake_up,
          CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC);
}

CgsBackend *
cgs_cuda_backend_new (CgsCudaContext *context, GError **error)
{
  CudaBackend *self;
  gboolean ok;

  if (!cgs_cuda_context_push (context, error))
    return NULL;

  self = g_new0 (CudaBackend, 1);
  self->parent.convert = cuda_backend_convert;
  self->parent.free = cuda_backend_free;
  self->context = cgs_cuda_context_ref (context);
  self->staging.pinned = TRUE;
  self->workers = cgs_workers_new ();
  ok = create_resources (self, error);
  self->parent.stream = self->stream;
  cgs_cuda_context_pop ();

  if (!ok) {
    cuda_backend_free (&self->parent);
    return NULL;
  }
  return &self->parent;
}
