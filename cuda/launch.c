/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/launch.h"

/* Generated from kernels.cu. */
extern const unsigned long long cgs_fatbin[];

static gint
slot_of (const CgsJob *job)
{
  return cgs_job_resizes (job) ? CGS_N_SAMPLES : (gint) job->plan.out;
}

static CUfunction
function_of (const CgsKernels *kernels, const CgsGrid *grid)
{
  const CgsJob *job = &grid->job;

  if (cgs_job_resizes (job) && grid->tiling.shortcut != CGS_NO_SHORTCUT)
    return kernels->shortcut[grid->tiling.shortcut];
  return kernels->function[job->plan.shape][job->plan.in][slot_of (job)];
}

/* The driver loads a kernel when it is first asked for, and may wait for the
 * whole context to do so. So we ask for all of them at once. */
static gboolean
find_functions (CgsKernels *kernels, GError **error)
{
#define LIST_KERNEL(shape, in, out) { CGS_##shape, CGS_##in, CGS_##out, FALSE },
#define LIST_KERNELS(shape, in)            \
  { CGS_##shape, CGS_##in, CGS_U8, TRUE }, \
      CGS_FOR_EACH_STORE (LIST_KERNEL, shape, in)
  static const struct {
    CgsShape shape;
    CgsSample in, out;
    gboolean resizes;
  } all[] = { CGS_FOR_EACH_LOADER (LIST_KERNELS) };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++) {
    const CgsJob job = {
      .plan = { .shape = all[i].shape, .in = all[i].in, .out = all[i].out },
      .area.source_width = all[i].resizes
    };

    if (!CGS_CALL (error, cuModuleGetFunction,
            &kernels->function[all[i].shape][all[i].in][slot_of (&job)],
            kernels->module, cgs_kernel_name (&job)))
      return FALSE;
  }
  for (CgsShortcut i = CGS_NO_SHORTCUT + 1; i < CGS_N_SHORTCUTS; i++) {
    if (!CGS_CALL (error, cuModuleGetFunction, &kernels->shortcut[i],
            kernels->module, cgs_shortcut_name (i)))
      return FALSE;
  }
  return TRUE;
}

gboolean
cgs_kernels_load (CgsKernels *kernels, GError **error)
{
  if (CGS_CALL (error, cuModuleLoadData, &kernels->module, cgs_fatbin) &&
      find_functions (kernels, error))
    return TRUE;
  cgs_kernels_clear (kernels);
  return FALSE;
}

void
cgs_kernels_clear (CgsKernels *kernels)
{
  g_clear_pointer (&kernels->module, cgs_driver.cuModuleUnload);
}

gboolean
cgs_kernels_launch (const CgsKernels *kernels, const CgsJob *job,
    gint first_row, gint end_row, CUstream stream, GError **error)
{
  CgsGrid grid;
  CUfunction function;
  gpointer arguments[] = { &grid };

  cgs_grid_deal (&grid, job, first_row, end_row);
  function = function_of (kernels, &grid);

  if (kernels->priority != 0) {
    CUlaunchAttribute priority = { .id = CU_LAUNCH_ATTRIBUTE_PRIORITY,
      .value.priority = kernels->priority };
    const CUlaunchConfig config = { grid.blocks, grid.block_rows, grid.layers,
      CGS_BLOCK_THREADS, 1, 1, 0, stream, &priority, 1 };

    return CGS_CALL (
        error, cuLaunchKernelEx, &config, function, arguments, NULL);
  }
  return CGS_CALL (error, cuLaunchKernel, function, grid.blocks,
      grid.block_rows, grid.layers, CGS_BLOCK_THREADS, 1, 1, 0, stream,
      arguments, NULL);
}
