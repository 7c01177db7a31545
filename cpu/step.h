/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes a band of any step's rows. This needs only the C library. */

#pragma once

#include "core/step.h"
#include "cpu/rows.h"

/* The bytes that a band of @step needs to work in, which may be 0. */
size_t cgs_step_scratch (const CgsStep *step);

/* Uses no more than the instruction sets in @flags. */
void cgs_step_run (const CgsStep *step, const CgsBand *band, CgsCpuFlags flags);
