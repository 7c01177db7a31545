/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The steps that enlarge gray and add borders. */

#pragma once

#include "core/place.h"
#include "cpu/rows.h"

size_t cgs_enlarge_scratch (const CgsPlacement *job);
void cgs_enlarge_run (
    const CgsPlacement *job, const CgsBand *band, CgsCpuFlags flags);

void cgs_borders_run (const CgsBorders *borders, const CgsBand *band);
