/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cuda/launch.h"

#include "cuda/grid.h"

/* Generated from kernels.cu. */
extern const unsigned long long cgs_fatbin[];

#define LIST_NAME(shape, in, out) \
  [CGS_##shape][CGS_##in][CGS_##out] = "cgs_" #shape "_" #in "_" #out,
#define LIST_NAMES(shape, in) CGS_FOR_EACH_STORE (LIST_NAME, shape, in)
static const gchar *const names[CGS_N_SHAPES][CGS_N_SAMPLES][CGS_N_SAMPLES] = {
  CGS_FOR_EACH_LOADER (LIST_NAMES)
};

gboolean
cgs_kernels_load (CgsKernels *kernels, GError **error)
{
  return CGS_CALL (error, cuModuleLoadData, &kernels->module, cgs_fatbin);
}

void
cgs_kernels_clear (CgsKernels *kernels)
{
  if (kernels->module)
    cgs_driver.cuModuleUnload (kernels->module);
}

static gboolean
rows_are_aligned (const CgsJob *job)
{
  guintptr bits = 0;

  for (gint i = 0; i < cgs_shape_planes (job->plan.shape); i++)
    bits |= (guintptr) job->in[i].data | (guintptr) job->in[i].stride;
  return bits % CGS_VECTOR_BYTES == 0;
}

static guint
blocks_for (guint threads)
{
  return (threads + CGS_BLOCK_THREADS - 1) / CGS_BLOCK_THREADS;
}

static void
deal_out (CgsGrid *grid)
{
  const CgsJob *job = &grid->job;
  const gint pixels =
      cgs_group_pixels (job->plan.shape, job->plan.in, job->plan.out);
  gint groups = job->width / pixels;

  /* An unaligned load reaches into the groups on either side. */
  if (!rows_are_aligned (job)) {
    grid->first_x = pixels;
    groups = MAX (groups - 2, 0);
  }
  grid->groups_per_row = groups;
  grid->groups = groups * grid->rows;
  grid->edge_blocks = blocks_for ((job->width - groups * pixels) * grid->rows);
  /* Exact for 2^28 groups in rows of 2^13, which the largest frame has. */
  if (groups > 0)
    grid->reciprocal = ((guint64) 1 << CGS_RECIPROCAL_BITS) / groups + 1;
}

gboolean
cgs_kernels_launch (CgsKernels *kernels, const CgsJob *job, gint first_row,
    gint end_row, CUstream stream, GError **error)
{
  const CgsPlan *plan = &job->plan;
  CUfunction *function = &kernels->function[plan->shape][plan->in][plan->out];
  CgsGrid grid = {
    .first_row = first_row, .rows = end_row - first_row, .job = *job
  };
  gpointer arguments[] = { &grid };

  if (!*function &&
      !CGS_CALL (error, cuModuleGetFunction, function, kernels->module,
          names[plan->shape][plan->in][plan->out]))
    return FALSE;

  deal_out (&grid);
  return CGS_CALL (error, cuLaunchKernel, *function,
      grid.edge_blocks + blocks_for (grid.groups), 1, 1, CGS_BLOCK_THREADS, 1,
      1, 0, stream, arguments, NULL);
}
