/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes consecutive rows of a job's output, whether it resizes or not. This
 * needs only the C library. */

#pragma once

#include "cpu/sets.h"

typedef struct {
  int32_t first, end; /* rows of the output */
  void *scratch; /* cgs_band_scratch () bytes, aligned as malloc () does */
  /* If not NULL, it points @job at input row @y before that is read. */
  void (*fetch) (CgsJob *job, int32_t y, void *data);
  void *data;
} CgsBand;

/* The bytes that a band of @job needs to work in, which may be 0. */
size_t cgs_band_scratch (const CgsJob *job);

/* Uses no more than the instruction sets in @flags. */
void cgs_band_convert (
    const CgsBand *band, const CgsJob *job, CgsCpuFlags flags);

/* A job that stores a row of @values as float gray would be. The stride of its
 * input is 0, so that row serves as any. */
CgsJob cgs_storing_job (const CgsPlan *store, const float *values, uint8_t *out,
    ptrdiff_t out_stride, int32_t width);
