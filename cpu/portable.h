/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The portable loops, which run core/pixel.h as it stands. They take any
 * columns of input row @y, its edges included. */

#pragma once

#include "cpu/sets.h"

/* @line is the whole output row. */
void cgs_portable_convert (
    const CgsJob *job, int32_t y, CgsColumns columns, uint8_t *line);

/* The level of one pixel. */
float cgs_portable_level (const CgsJob *job, int32_t x, int32_t y);

/* Adds the pixels, times @weight, to the totals of the source's columns. */
void cgs_portable_add (const CgsJob *job, int32_t y, CgsColumns columns,
    int32_t weight, double *totals);
