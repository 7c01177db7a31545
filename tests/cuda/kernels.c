/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every kernel against the portable loops, on device memory that ends with the
 * last pixel and whose padding is never written. Under compute-sanitizer, any
 * access outside a row is then an error. */

#include "cuda/context.h"
#include "cuda/launch.h"
#include "gst/common/formats.h"
#include "tests/support/cases.h"
#include "tests/support/described.h"
#include "tests/support/rig.h"
#include "tests/support/scenes.h"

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
  const gint cut = test->job.height / 2;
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
  fail_unless (cut == 0 ||
      cgs_kernels_run (kernels, &(CgsStep){ CGS_STEP_PASS, .job = job }, 0, cut,
          NULL, NULL));
  fail_unless (cgs_kernels_run (kernels,
      &(CgsStep){ CGS_STEP_PASS, .job = job }, cut, job.height, NULL, NULL));
  CALL (cuMemcpy2DAsync, &copy, NULL);
  CALL (cuStreamSynchronize, NULL);

  CALL (cuMemFree, copy.srcDevice - test->skew);
  for (gint i = 0; i < cgs_shape_planes (job.plan.shape); i++)
    CALL (cuMemFree, (CUdeviceptr) job.in[i].data - test->skew);
  return case_matches_portable (test, test->job.out);
}

/* The memory between steps is poisoned, since a tile may read its padding. */
static CUdeviceptr
new_scratch (gsize size)
{
  g_autofree guint8 *poison = memset (g_malloc (size), CASE_POISON, size);

  return upload (poison, (gssize) size, (gssize) size, 1, 0);
}

static void
run_steps (const CgsKernels *kernels, const CgsFrame *frame)
{
  const CgsLight *light = frame->plan->light;
  const CUdeviceptr tables = light
      ? upload ((const guint8 *) &light->tables, sizeof (CgsTables),
            sizeof (CgsTables), 1, 0)
      : 0;
  CUdeviceptr scratch;
  CgsSteps steps;

  cgs_steps_init (&steps, frame, NULL, (CgsTables *) tables);
  scratch = new_scratch (MAX (steps.scratch_bytes, 1));
  cgs_steps_init (&steps, frame, (guint8 *) scratch, (CgsTables *) tables);
  for (guint i = 0; i < steps.count; i++) {
    const CgsStep *step = &steps.step[i];
    const gint rows = cgs_step_rows (step),
               cut = i == 0 && cgs_step_follows_bands (step) ? rows / 2 : 0;

    fail_unless (
        cut == 0 || cgs_kernels_run (kernels, step, 0, cut, NULL, NULL));
    fail_unless (cgs_kernels_run (kernels, step, cut, rows, NULL, NULL));
  }
  CALL (cuStreamSynchronize, NULL);
  CALL (cuMemFree, scratch);
  if (tables)
    CALL (cuMemFree, tables);
}

static bool
check_steps (const Scene *scene, void *kernels)
{
  CgsFrame frame = scene->frame;
  CgsPlane *out = &frame.out.plane[0];
  const gssize size = (gssize) scene_plane_size (out);
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = upload (out->data, size, size, 1, scene->skew),
    .srcPitch = size,
    .dstMemoryType = CU_MEMORYTYPE_HOST,
    .dstHost = out->data,
    .dstPitch = size,
    .WidthInBytes = size,
    .Height = 1 };

  out->data = (guint8 *) copy.srcDevice;
  for (gint i = 0; i < frame.in.n_planes; i++) {
    CgsPlane *in = &frame.in.plane[i];

    in->data = (guint8 *) upload (
        in->data, in->stride, (gssize) in->row_bytes, in->rows, scene->skew);
  }
  run_steps (kernels, &frame);
  CALL (cuMemcpy2DAsync, &copy, NULL);
  CALL (cuStreamSynchronize, NULL);

  CALL (cuMemFree, copy.srcDevice - scene->skew);
  for (gint i = 0; i < frame.in.n_planes; i++)
    CALL (cuMemFree, (CUdeviceptr) frame.in.plane[i].data - scene->skew);
  return scene_matches_portable (scene);
}

/* Runs @cases with the kernels loaded, for every format. */
static void
check_cases (bool (*cases) (GArray *formats, CgsKernels *kernels))
{
  g_autoptr (GArray) formats = described_inputs ();
  CgsKernels kernels = { 0 };
  CgsCudaContext *context;
  CUdeviceptr keeper;

  fail_unless (cgs_cuda_init (NULL));
  context = cgs_cuda_context_new_primary (0, NULL);
  fail_unless (cgs_cuda_context_push (context, NULL));
  fail_unless (cgs_kernels_load (&kernels, 0, NULL));
  /* Keeps the driver from unmapping its pages after every case. */
  CALL (cuMemAlloc, &keeper, 1);

  fail_unless (cases (formats, &kernels));

  CALL (cuMemFree, keeper);
  cgs_kernels_clear (&kernels);
  cgs_cuda_context_pop (TRUE);
  cgs_cuda_context_unref (context);
}

static bool
converting_cases (GArray *formats, CgsKernels *kernels)
{
  static const int widths[] = { 3, 48, 1051, 0 };

  return cases_run ((CgsFormat *) formats->data, widths, check_kernel, kernels);
}

/* Formats that share their loaders differ in nothing that resizing adds. */
static void
keep_one_for_each_loader (GArray *formats)
{
  gboolean seen[2][2][CGS_N_SHAPES + 1][CGS_N_SAMPLES] = { 0 };

  for (guint i = formats->len; i-- > 0;) {
    const CgsFormat *format = &g_array_index (formats, CgsFormat, i);
    const gboolean gray = format->model == CGS_MODEL_GRAY;
    CgsLoader loader;

    cgs_loader_find (&loader, format, gray);
    if (seen[format->model == CGS_MODEL_YUV][format->alpha.depth > 0]
            [loader.shape][loader.sample]++)
      g_array_remove_index (formats, i);
  }
}

static bool
resizing_cases (GArray *formats, CgsKernels *kernels)
{
  /* Totals of bytes that just fit 32 bits, and that do not. */
  static const CaseResize large[] = { { { 2903, 2897 }, { 300, 40 } },
    { { 4999, 4001 }, { 301, 400 } }, { { 4999, 4001 }, { 2, 2 } },
    { { 0, 0 }, { 0, 0 } } };
  /* Halves, and wide pixels in rows of whole vectors, for a kernel's shortcuts.
   */
  static const CaseResize shortcuts[] = { { { 16, 2 }, { 8, 1 } },
    { { 528, 18 }, { 264, 9 } }, { { 1056, 14 }, { 528, 7 } },
    { { 1024, 20 }, { 512, 10 } }, { { 1056, 83 }, { 30, 9 } },
    { { 2048, 200 }, { 84, 3 } }, { { 992, 31 }, { 4, 2 } },
    { { 1536, 9 }, { 127, 9 } }, { { 0, 0 }, { 0, 0 } } };
  CgsFormat gray[2] = { 0 };

  keep_one_for_each_loader (formats);
  return cgs_format_describe (&gray[0], "GRAY8") &&
      cases_resize (gray, large, check_kernel, kernels) &&
      cases_resize (gray, shortcuts, check_kernel, kernels) &&
      cases_resize (
          (CgsFormat *) formats->data, case_resizes, check_kernel, kernels);
}

static bool
stepping_cases (GArray *formats, CgsKernels *kernels)
{
  /* These have tone kernels of their own, so they get more turns. */
  static const gchar *const names[] = { "P010_10LE", "I420_10LE", "NV12",
    "GRAY_F32LE" };
  CgsFormat common[G_N_ELEMENTS (names) + 1] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    fail_unless (cgs_format_describe (&common[i], names[i]));
  return scenes_run (common, 60, check_steps, kernels) &&
      scenes_run ((CgsFormat *) formats->data, 4, check_steps, kernels);
}

GST_START_TEST (kernels_give_the_bytes_of_the_portable_loops)
{
  check_cases (converting_cases);
}
GST_END_TEST;

GST_START_TEST (resizing_kernels_give_the_bytes_of_the_portable_code)
{
  check_cases (resizing_cases);
}
GST_END_TEST;

GST_START_TEST (the_other_steps_give_the_bytes_of_the_portable_code)
{
  check_cases (stepping_cases);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, kernels_give_the_bytes_of_the_portable_loops);
  tcase_add_test (tcase, resizing_kernels_give_the_bytes_of_the_portable_code);
  tcase_add_test (tcase, the_other_steps_give_the_bytes_of_the_portable_code);
}

RIG_MAIN ("kernels", FALSE)
