/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes consecutive rows of a job's output, whether it resizes or not. This
 * needs only the C library. */

#pragma once

#include "cpu/rows.h"

/* The bytes that a band of @job needs to work in, which may be 0. */
size_t cgs_band_scratch (const CgsJob *job);

/* Uses no more than the instruction sets in @flags. */
void cgs_band_convert (
    const CgsBand *band, const CgsJob *job, CgsCpuFlags flags);
