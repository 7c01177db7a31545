/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A tone step, a row at a time. The loops of the pass load each channel as
 * floats, and store the result. */

#pragma once

#include "core/tone.h"
#include "cpu/rows.h"

size_t cgs_tone_scratch (const CgsJob *job);
void cgs_tone_run (const CgsJob *job, const CgsTone *tone, const CgsBand *band,
    CgsCpuFlags flags);
