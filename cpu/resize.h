/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes a band of a job that shrinks. */

#pragma once

#include "cpu/rows.h"

size_t cgs_resize_scratch (const CgsJob *job);
void cgs_resize_rows (const CgsBand *band, CgsJob job, CgsCpuFlags flags);
