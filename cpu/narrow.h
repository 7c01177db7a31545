/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts rows that are too narrow for the vector loops, several as one. */

#pragma once

#include "core/batch.h"
#include "cpu/rows.h"

bool cgs_rows_are_narrow (
    const CgsBand *band, const CgsJob *job, CgsCpuFlags flags);

/* Makes a @band of such a job in each picture of a @batch. */
void cgs_convert_narrow_rows (const CgsBand *band, const CgsJob *job,
    const CgsBatch *batch, CgsCpuFlags flags);
