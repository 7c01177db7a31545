/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The work that can be queued on a stream. */

#include "streams.h"

#include "cpu/step.h"

#define MOVE_TO_HOST(pointer) \
  ((pointer) = (pointer) ? (gpointer) TO_HOST (pointer) : NULL)

static void
launch (const Work *work)
{
  CgsStep step = work->step;
  g_autofree gpointer scratch = g_malloc (cgs_step_scratch (&step));

  if (step.kind == CGS_STEP_BORDERS) {
    MOVE_TO_HOST (step.borders.out);
  } else if (step.kind == CGS_STEP_PERCENTILES) {
    MOVE_TO_HOST (step.percentiles.spots);
    MOVE_TO_HOST (step.percentiles.out);
  } else if (!cgs_step_has_job (&step)) {
    MOVE_TO_HOST (step.placement.in);
    MOVE_TO_HOST (step.placement.out);
  } else {
    MOVE_TO_HOST (step.job.out);
    for (gint i = 0; i < cgs_shape_planes (step.job.plan.shape); i++)
      MOVE_TO_HOST (step.job.in[i].data);
    MOVE_TO_HOST (step.tone.decode);
    MOVE_TO_HOST (step.tone.curve);
    MOVE_TO_HOST (step.tone.contrast);
    MOVE_TO_HOST (step.tone.alpha.data);
  }
  for (guint i = 0; i < cgs_batch_count (&step.batch); i++) {
    CgsStep picture = step;

    cgs_step_move (&picture, cgs_batch_offsets (&step.batch, i));
    if (step.kind == CGS_STEP_TONE && step.tone.contrast)
      picture.tone.contrast += step.batch.first + i;
    cgs_step_run (&picture,
        &(CgsBand){ .first = work->first_row,
            .end = work->end_row,
            .scratch = scratch },
        0);
  }
}

void
standin_do (const Work *work)
{
  if (work->kind == LAUNCH)
    launch (work);
  if (work->kind == CALL)
    work->function (work->data);
  for (gsize y = 0; y < work->rows; y++) {
    guint8 *row = work->to + y * work->to_pitch;

    if (work->kind == COPY)
      memcpy (row, work->from + y * work->from_pitch, work->width);
    for (gsize x = 0; work->kind == FILL && x < work->width; x++)
      row[x] = work->value >> x % 2 * 8;
  }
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
  standin_queue (stream,
      (Work){ .kind = COPY,
          .to = down ? copy->dstHost : TO_HOST (copy->dstDevice),
          .from = up ? copy->srcHost : TO_HOST (copy->srcDevice),
          .to_pitch = copy->dstPitch,
          .from_pitch = copy->srcPitch,
          .width = copy->WidthInBytes,
          .rows = copy->Height });
  if (up)
    standin.uploaded += copy->WidthInBytes * copy->Height;
  if (down)
    standin.downloaded += copy->WidthInBytes * copy->Height;
  if ((up || down) &&
      (wait || !standin_is_pinned (up ? copy->srcHost : copy->dstHost)))
    standin_run (stream);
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
  ENTER_UNSAFE;
  return copy_2d (pCopy, NULL, TRUE);
}

CUresult
cuMemsetD2D8Async (CUdeviceptr dstDevice, size_t dstPitch, unsigned char uc,
    size_t Width, size_t Height, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  return standin_queue (hStream,
      (Work){ .kind = FILL,
          .to = TO_HOST (dstDevice),
          .to_pitch = dstPitch,
          .width = Width,
          .rows = Height,
          .value = uc * 0x101 });
}

CUresult
cuMemsetD2D16Async (CUdeviceptr dstDevice, size_t dstPitch, unsigned short us,
    size_t Width, size_t Height, CUstream hStream)
{
  ENTER_IN_CONTEXT;
  if ((dstDevice | dstPitch) % 2 != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return standin_queue (hStream,
      (Work){ .kind = FILL,
          .to = TO_HOST (dstDevice),
          .to_pitch = dstPitch,
          .width = 2 * Width,
          .rows = Height,
          .value = us });
}

static CUmemorytype
type_of (CUdeviceptr pointer)
{
  return pointer & DEVICE_BIT ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
}

CUresult
cuMemcpyAsync (
    CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
  const CUDA_MEMCPY2D copy = { .srcMemoryType = type_of (src),
    .srcHost = (gconstpointer) src,
    .srcDevice = src,
    .srcPitch = ByteCount,
    .dstMemoryType = type_of (dst),
    .dstHost = (gpointer) dst,
    .dstDevice = dst,
    .dstPitch = ByteCount,
    .WidthInBytes = ByteCount,
    .Height = 1 };

  ENTER_IN_CONTEXT;
  return copy_2d (&copy, hStream, FALSE);
}

CUresult
cuLaunchHostFunc (CUstream hStream, CUhostFn fn, void *userData)
{
  ENTER_IN_CONTEXT;
  return standin_queue (
      hStream, (Work){ .kind = CALL, .function = fn, .data = userData });
}

/* A function is the name of its kernel. */
static Work
read_launch (const gchar *name, void **parameters)
{
  const CgsGrid *grid = parameters[0];
  Work work = { .kind = LAUNCH };

  if (g_str_equal (name, "cgs_borders")) {
    work.step.kind = CGS_STEP_BORDERS;
    work.step.borders = *(CgsBorders *) parameters[0];
  } else if (g_str_equal (name, "cgs_percentiles")) {
    work.step.kind = CGS_STEP_PERCENTILES;
    work.step.percentiles = *(CgsPercentiles *) parameters[0];
  } else if (g_str_equal (name, "cgs_turn") ||
      g_str_equal (name, "cgs_enlarge")) {
    work.step.kind =
        g_str_equal (name, "cgs_turn") ? CGS_STEP_TURN : CGS_STEP_ENLARGE;
    work.step.placement = *(CgsPlacement *) parameters[0];
  } else {
    work.step.job = grid->job;
    work.step.batch = grid->batch;
    if (g_str_has_prefix (name, "cgs_tone")) {
      work.step.kind = CGS_STEP_TONE;
      work.step.tone = *(CgsTone *) parameters[1];
    }
    work.first_row = grid->first_y - grid->job.top;
    work.end_row = work.first_row + grid->rows;
    return work;
  }
  work.step.batch = *(CgsBatch *) parameters[1];
  work.end_row = cgs_step_rows (&work.step);
  return work;
}

static CUresult
queue_kernel (CUfunction function, CUstream stream, gint priority, guint blocks,
    void **parameters)
{
  if (blocks == 0)
    return CUDA_ERROR_INVALID_VALUE;
  standin.launch_stream = stream;
  standin.launch_stream_blocks = standin_resolve (stream)->blocking;
  standin.launch_is_urgent = priority == HIGHEST_PRIORITY;
  return standin_queue (
      stream, read_launch ((const gchar *) function, parameters));
}

CUresult
cuLaunchKernel (CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
    unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
    unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
    void **kernelParams, void **extra)
{
  ENTER_IN_CONTEXT;
  return queue_kernel (
      f, hStream, standin_resolve (hStream)->priority, gridDimX, kernelParams);
}

CUresult
cuLaunchKernelEx (const CUlaunchConfig *config, CUfunction f,
    void **kernelParams, void **extra)
{
  gint priority = standin_resolve (config->hStream)->priority;

  ENTER_IN_CONTEXT;
  for (guint i = 0; i < config->numAttrs; i++) {
    if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
      priority = config->attrs[i].value.priority;
  }
  return queue_kernel (
      f, config->hStream, priority, config->gridDimX, kernelParams);
}
