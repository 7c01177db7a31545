/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Row functions: portable C, which each instruction set overrides where it
 * helps. All of them give the same bytes. */

#pragma once

#include "core/pixel.h"

typedef enum {
  CGS_CPU_PORTABLE,
  CGS_CPU_AVX2,
} CgsCpuLevel;

/* Converts row @y of @job. */
typedef void (*CgsRowFunc) (const CgsJob *job, int32_t y);

/* The highest level that this processor runs. */
CgsCpuLevel cgs_cpu_level (void);

/* The fastest function, up to @level, for @job's plan and width. */
CgsRowFunc cgs_row_func (const CgsJob *job, CgsCpuLevel level);

/* Returns NULL where AVX2 has nothing better. Only built for x86-64. */
CgsRowFunc cgs_row_func_avx2 (const CgsJob *job);

/* Instantiate and list a file's convert_row () for a loader and every store. */
typedef CgsRowFunc CgsRowTable[CGS_N_SHAPES][CGS_N_SAMPLES][CGS_N_SAMPLES];

#define CGS_DEFINE_ROW(shape, in, out)                                  \
  static void row_##shape##_##in##_##out (const CgsJob *job, int32_t y) \
  {                                                                     \
    convert_row (CGS_##shape, CGS_##in, CGS_##out, job, y);             \
  }
#define CGS_LIST_ROW(shape, in, out) \
  [CGS_##shape][CGS_##in][CGS_##out] = row_##shape##_##in##_##out,
#define CGS_DEFINE_ROWS(shape, in) \
  CGS_FOR_EACH_STORE (CGS_DEFINE_ROW, shape, in)
#define CGS_LIST_ROWS(shape, in) CGS_FOR_EACH_STORE (CGS_LIST_ROW, shape, in)
