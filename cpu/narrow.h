/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts rows that are too narrow for the vector loops, several as one. */

#pragma once

#include "cpu/rows.h"

bool cgs_rows_are_narrow (const CgsBand *band, const CgsJob *job);

/* Makes a @band of such a job, which does not resize. */
void cgs_convert_narrow_rows (
    const CgsBand *band, CgsJob job, CgsCpuFlags flags);
