/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of cpu/band.h for jobs that resize. */

#pragma once

#include "cpu/band.h"

size_t cgs_resize_scratch (const CgsJob *job);

/* It may point @job at other input rows. */
void cgs_resize_rows (const CgsBand *band, CgsJob *job, CgsCpuFlags flags);
