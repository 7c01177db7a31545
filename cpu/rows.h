/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Works on rows: the vector loops take what they can of each, and the portable
 * loops take the ends. */

#pragma once

#include "cpu/sets.h"

/* Consecutive rows of an output, which one thread makes. */
typedef struct {
  int32_t first, end; /* rows of the output */
  void *scratch; /* for the thread alone, aligned as malloc () does */
  /* If not NULL, it points @job at input row @y before that is read. */
  void (*fetch) (CgsJob *job, int32_t y, void *data);
  void *data;
} CgsBand;

/* How the columns of a job are divided between the vector and the portable
 * loops. */
typedef struct {
  const CgsLoops *loops; /* or NULL */
  CgsColumns all;
  CgsColumns inner[2]; /* for the vector loops, in even and odd input rows */
} CgsDivision;

/* Uses no more than the instruction sets in @flags. */
CgsDivision cgs_divide_rows (const CgsJob *job, CgsCpuFlags flags);

/* The part of a @division that has the columns of a @strip. Its vector loops
 * may take a few more, to fill their groups. */
CgsDivision cgs_divide_strip (CgsDivision division, CgsColumns strip);

/* Converts row @y of the output. */
void cgs_convert_row (
    const CgsJob *job, const CgsDivision *division, int32_t y);

/* The same for one or three @jobs, which store floats and differ only in their
 * weights. */
void cgs_convert_channels (
    const CgsJob *jobs, int count, const CgsDivision *division, int32_t y);

/* Makes a @band of a job that does not resize. */
void cgs_convert_rows (const CgsBand *band, CgsJob job, CgsCpuFlags flags);

/* The first phase of resizing: adds rows, times their weights, to the totals of
 * the source's columns. */
void cgs_add_rows (const CgsJob *job, const CgsDivision *division,
    const CgsStack *stack, double *totals);

/* A job that writes a row of float @values with the level and the store of
 * @store. Its input has a stride of 0, so it reads @values for every row. */
CgsJob cgs_storing_job (const CgsPlan *store, const float *values, uint8_t *out,
    ptrdiff_t out_stride, int32_t width);
