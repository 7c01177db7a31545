/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams and the work that waits on them. */

#include "internal.h"

#include "cpu/rows.h"
#include "cuda/grid.h"

struct CUstream_st {
  GQueue work;
  guint64 queued, done;
  gboolean blocking;
};

/* A point in a stream. */
struct CUevent_st {
  CUstream stream;
  guint64 position;
};

typedef struct {
  enum {
    COPY,
    FILL,
    LAUNCH,
    WAIT
  } kind;
  guint8 *to;
  const guint8 *from;
  gsize to_pitch, from_pitch, width, rows;
  guint8 value;
  CgsGrid grid;
  struct CUevent_st event;
} Work;

static struct CUstream_st legacy;
/* Never freed, so that events can outlive their stream. */
static GSList *streams;

static CUstream
resolve (CUstream stream)
{
  return !stream || stream == CU_STREAM_LEGACY ? &legacy : stream;
}

static void
launch (const CgsGrid *grid)
{
  CgsJob job = grid->job;

  job.out = TO_HOST (job.out);
  for (gint i = 0; i < cgs_shape_planes (job.plan.shape); i++)
    job.in[i].data = TO_HOST (job.in[i].data);
  for (gint y = 0; y < grid->rows; y++)
    cgs_row_func (&job, CGS_CPU_PORTABLE) (&job, grid->first_row + y);
}

static void
/* NOLINTNEXTLINE(misc-no-recursion): a wait runs the stream that it is for */
run_until (CUstream stream, guint64 position)
{
  for (; stream && stream->done < position; stream->done++) {
    g_autofree Work *work = g_queue_pop_head (&stream->work);

    if (work->kind == WAIT)
      run_until (work->event.stream, work->event.position);
    if (work->kind == LAUNCH)
      launch (&work->grid);
    for (gsize y = 0; y < work->rows; y++) {
      guint8 *row = work->to + y * work->to_pitch;

      if (work->kind == COPY)
        memcpy (row, work->from + y * work->from_pitch, work->width);
      else
        memset (row, work->value, work->width);
    }
  }
}

/* The legacy stream waits for every blocking one. */
static void
run (CUstream stream)
{
  stream = resolve (stream);
  for (GSList *link = streams; stream == &legacy && link; link = link->next) {
    CUstream other = link->data;

    if (other->blocking)
      run_until (other, other->queued);
  }
  run_until (stream, stream->queued);
}

void
standin_run_everything (void)
{
  for (GSList *link = streams; link; link = link->next)
    run (link->data);
  run (&legacy);
}

static CUresult
queue (CUstream stream, Work work)
{
  Work *copy = g_new (Work, 1);

  *copy = work;
  stream = resolve (stream);
  g_queue_push_tail (&stream->work, copy);
  stream->queued++;
  return CUDA_SUCCESS;
}

CUresult
cuStreamCreate (CUstream *phStream, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  *phStream = g_new0 (struct CUstream_st, 1);
  (*phStream)->blocking = !(Flags & CU_STREAM_NON_BLOCKING);
  streams = g_slist_prepend (streams, *phStream);
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream hStream)
{
  ENTER_TO_RELEASE;
  run (hStream);
  standin.live--;
  return fault;
}

CUresult
cuStreamSynchronize (CUstream hStream)
{
  ENTER_IN_CONTEXT;
  run (hStream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamWaitEvent (CUstream hStream, CUevent hEvent, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  return queue (hStream, (Work){ .kind = WAIT, .event = *hEvent });
}

CUresult
cuEventCreate (CUevent *phEvent, unsigned int Flags)
{
  ENTER_IN_CONTEXT;
  *phEvent = g_new0 (struct CUevent_st, 1);
  standin.live++;
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent hEvent)
{
  ENTER_TO_RELEASE;
  g_free (hEvent);
  standin.live--;
  return fault;
}

CUresult
cuEventRecord (CUevent hEvent, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  hEvent->stream = resolve (hStream);
  hEvent->position = hEvent->stream->queued;
  return CUDA_SUCCESS;
}

CUresult
cuEventSynchronize (CUevent hEvent)
{
  ENTER_IN_CONTEXT;
  run_until (hEvent->stream, hEvent->position);
  return CUDA_SUCCESS;
}

/* A copy that involves the host is waited for if @wait, or if the memory is
 * pageable. One within the device never is. */
static CUresult
copy_2d (const CUDA_MEMCPY2D *copy, CUstream stream, gboolean wait)
{
  const gboolean up = copy->srcMemoryType == CU_MEMORYTYPE_HOST;
  const gboolean down = copy->dstMemoryType == CU_MEMORYTYPE_HOST;

  if (copy->srcPitch < copy->WidthInBytes ||
      copy->dstPitch < copy->WidthInBytes)
    return CUDA_ERROR_INVALID_VALUE;
  queue (stream,
      (Work){ .kind = COPY,
          .to = down ? copy->dstHost : TO_HOST (copy->dstDevice),
          .from = up ? copy->srcHost : TO_HOST (copy->srcDevice),
          .to_pitch = copy->dstPitch,
          .from_pitch = copy->srcPitch,
          .width = copy->WidthInBytes,
          .rows = copy->Height });
  if (up)
    standin.uploaded += copy->WidthInBytes * copy->Height;
  if ((up || down) &&
      (wait || !standin_is_pinned (up ? copy->srcHost : copy->dstHost)))
    run (stream);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  return copy_2d (pCopy, hStream, FALSE);
}

CUresult
cuMemcpy2D (const CUDA_MEMCPY2D *pCopy)
{
  ENTER_IN_CONTEXT;
  return copy_2d (pCopy, &legacy, TRUE);
}

CUresult
cuMemsetD2D8Async (CUdeviceptr dstDevice, size_t dstPitch, unsigned char uc,
    size_t Width, size_t Height, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  return queue (hStream,
      (Work){ .kind = FILL,
          .to = TO_HOST (dstDevice),
          .to_pitch = dstPitch,
          .width = Width,
          .rows = Height,
          .value = uc });
}

CUresult
cuLaunchKernel (CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
    unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
    unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
    void **kernelParams, void **extra)
{
  ENTER_IN_CONTEXT;
  if (gridDimX == 0)
    return CUDA_ERROR_INVALID_VALUE;
  standin.launch_stream = hStream;
  standin.launch_stream_blocks =
      resolve (hStream) == &legacy || hStream->blocking;
  return queue (
      hStream, (Work){ .kind = LAUNCH, .grid = *(CgsGrid *) kernelParams[0] });
}
