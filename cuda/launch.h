/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The embedded kernels. Every call needs their context to be current. */

#pragma once

#include "core/steps.h"
#include "cuda/driver.h"
#include "cuda/grid.h"

typedef struct _CgsKernels {
  CUmodule module;
  gint priority; /* of each launch, or 0 for that of its stream */
  CUfunction convert[CGS_N_SHAPES][CGS_N_SAMPLES][3]; /* to 1, 2 or 4 bytes */
  CUfunction resize[CGS_N_SHAPES][CGS_N_SAMPLES];
  CUfunction shrink_luma; /* for a single picture of bytes */
  CUfunction shortcut[CGS_SHORTCUT_NARROW];
  CUfunction narrow[CGS_N_SHAPES]; /* for bytes */
  CUfunction step[CGS_STEP_BORDERS + 1]; /* those that serve every format */
  CUfunction tone[CGS_N_SHAPES][CGS_N_SAMPLES]; /* NULL for most loaders */
  CUfunction decode; /* the tone step for any loader, if it decodes */
  gint multiprocessors;
} CgsKernels;

/* @kernels starts out zeroed, and may be cleared whether it was loaded or
 * not. */
gboolean cgs_kernels_load (CgsKernels *kernels, gint device, GError **error);
void cgs_kernels_clear (CgsKernels *kernels);

/* Queues rows @first_row up to @end_row of @step, whose pointers the device
 * must be able to follow. Only a pass and a tone step may leave rows out. */
gboolean cgs_kernels_run (const CgsKernels *kernels, const CgsStep *step,
    gint first_row, gint end_row, CUstream stream, GError **error);

/* Queues the whole of each step from @first on. */
gboolean cgs_kernels_run_steps (const CgsKernels *kernels,
    const CgsSteps *steps, guint first, CUstream stream, GError **error);
