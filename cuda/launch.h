/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The embedded kernels. Every call needs their context to be current. */

#pragma once

#include "core/pixel.h"
#include "cuda/driver.h"

typedef struct {
  CUmodule module;
  CUfunction function[CGS_N_SHAPES][CGS_N_SAMPLES][CGS_N_SAMPLES];
} CgsKernels;

/* @kernels starts out zeroed, and may be cleared whether it was loaded or not.
 */
gboolean cgs_kernels_load (CgsKernels *kernels, GError **error);
void cgs_kernels_clear (CgsKernels *kernels);

/* Queues the conversion of rows @first_row up to @end_row of @job, whose
 * pointers the device must be able to follow. */
gboolean cgs_kernels_launch (CgsKernels *kernels, const CgsJob *job,
    gint first_row, gint end_row, CUstream stream, GError **error);
