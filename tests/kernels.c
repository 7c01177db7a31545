/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every kernel against the portable rows, on device memory that ends with the
 * last pixel and whose padding is never written. Under compute-sanitizer, any
 * access outside a row is then an error. */

#include "cuda/launch.h"
#include "support/cases.h"
#include "support/rig.h"

static CUdeviceptr
upload (
    const guint8 *host, gssize stride, gssize row_bytes, gint rows, gint skew)
{
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_HOST,
    .srcHost = host,
    .srcPitch = stride,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstPitch = stride,
    .WidthInBytes = row_bytes,
    .Height = rows };

  CALL (cuMemAlloc, &copy.dstDevice, skew + stride * (rows - 1) + row_bytes);
  copy.dstDevice += skew;
  CALL (cuMemcpy2DAsync, &copy, NULL);
  return copy.dstDevice;
}

static bool
check_kernel (const Case *test, void *kernels)
{
  const gssize size = (gssize) case_out_size (test);
  CgsJob job = test->job;
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = upload (job.out, size, size, 1, test->skew),
    .srcPitch = size,
    .dstMemoryType = CU_MEMORYTYPE_HOST,
    .dstHost = job.out,
    .dstPitch = size,
    .WidthInBytes = size,
    .Height = 1 };

  job.out = (guint8 *) copy.srcDevice;
  for (gint i = 0; i < cgs_shape_planes (job.plan.shape); i++) {
    job.in[i].data = (guint8 *) upload (job.in[i].data, job.in[i].stride,
        test->row_bytes[i], test->rows[i], test->skew);
  }
  fail_unless (cgs_kernels_launch (kernels, &job, 0, 2, NULL, NULL));
  fail_unless (cgs_kernels_launch (kernels, &job, 2, job.height, NULL, NULL));
  CALL (cuMemcpy2DAsync, &copy, NULL);
  CALL (cuStreamSynchronize, NULL);

  CALL (cuMemFree, copy.srcDevice - test->skew);
  for (gint i = 0; i < cgs_shape_planes (job.plan.shape); i++)
    CALL (cuMemFree, (CUdeviceptr) job.in[i].data - test->skew);
  return case_matches_portable (test, test->job.out);
}

GST_START_TEST (kernels_give_the_bytes_of_the_portable_rows)
{
  static const int widths[] = { 3, 48, 1051, 0 };
  CgsKernels kernels = { 0 };
  CgsCudaContext *context;
  CUdeviceptr keeper;

  fail_unless (cgs_cuda_init (NULL));
  context = cgs_cuda_context_new_primary (0, NULL);
  fail_unless (cgs_cuda_context_push (context, NULL));
  fail_unless (cgs_kernels_load (&kernels, NULL));
  /* Keeps the driver from unmapping its pages after every case. */
  CALL (cuMemAlloc, &keeper, 1);

  fail_unless (cases_run (widths, check_kernel, &kernels));

  CALL (cuMemFree, keeper);
  cgs_kernels_clear (&kernels);
  cgs_cuda_context_pop ();
  cgs_cuda_context_unref (context);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, kernels_give_the_bytes_of_the_portable_rows);
}

RIG_MAIN ("kernels", FALSE)
