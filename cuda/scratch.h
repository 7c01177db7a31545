/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The device memory that the steps of a frame work in. Every call needs the
 * context to be current. */

#pragma once

#include "core/steps.h"
#include "cuda/arena.h"
#include "cuda/pending.h"

/* It starts with two new arenas on the device. */
typedef struct {
  CgsArena images, tables;
  CgsConversion conversion; /* whose tables it has, or zeros */
  CUstream user; /* the stream of the last frame that used it */
} CgsScratch;

/* Plans the @steps of a @frame on the device, which will run on @stream. It may
 * have to wait for the frames of @pending, which may be NULL. */
gboolean cgs_scratch_plan (CgsScratch *scratch, CgsSteps *steps,
    const CgsFrame *frame, CUstream stream, CgsPending *pending,
    GError **error);

void cgs_scratch_clear (CgsScratch *scratch);
