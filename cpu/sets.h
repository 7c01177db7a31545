/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Instruction sets, and the loops that each has. All of them give the bytes of
 * the portable loops. */

#pragma once

#include "core/mean.h"
#include "core/tone.h"

#define CGS_CACHE_LINE 64

/* Memory is prefetched this many bytes ahead. */
#define CGS_INPUT_DISTANCE 8192
#define CGS_OUTPUT_DISTANCE 2048

/* With none of these, only the portable loops run. */
typedef enum {
  CGS_CPU_AVX2 = 1 << 0, /* with F16C and FMA */
  CGS_CPU_AVX512 = 1 << 1, /* F and BW */
  CGS_CPU_NEON = 1 << 2,
} CgsCpuFlags;

/* At most this many rows of integer sums can be added without overflow. */
#define CGS_MAX_STACK 8

/* Consecutive input rows of one field, and their weights. */
typedef struct {
  int32_t y, count;
  const double *weights;
  bool starts; /* the totals are set, and not added to */
  /* If not 0, the last row is shared with the next output row, whose totals lie
   * this many doubles away. It starts those, with one more entry of
   * @weights. */
  ptrdiff_t carry;
} CgsStack;

#define CGS_QUAD 4

/* The weights of the columns that each pixel of an output row covers. Pixels go
 * in fours, in the order 0, 2, 1, 3. First come up to four weights for each of
 * them, then the next four for each, and so on. */
typedef struct {
  CgsAxis axis;
  ptrdiff_t first, width; /* its pixels; both are multiples of CGS_QUAD */
  ptrdiff_t taps; /* the weights of a pixel: 2, or a multiple of CGS_QUAD */
  const double *weights;
} CgsFilter;

/* Consecutive columns. */
typedef struct {
  ptrdiff_t first, end;
} CgsColumns;

/* Whether a loader may be asked for luma alone, which lies among chroma. */
CGS_INLINE bool
cgs_interleaves_luma (CgsShape shape, CgsSample in)
{
  return shape == CGS_V210 ||
      (in == CGS_U16 && (shape == CGS_PACKED4 || shape == CGS_PACKED422));
}

/* One loader's vector loops. They take only the columns that cpu/rows.c has
 * found safe for them, and never fewer than a group. */
typedef struct {
  ptrdiff_t group; /* the pixels that one iteration of a loop takes */
  /* Converts input row @y. @to is the output of the first column. */
  void (*convert) (
      const CgsJob *job, int32_t y, CgsColumns columns, uint8_t *to);
  /* The same for three @jobs that store floats and differ only in their
   * weights. Only the loaders that HDR video commonly takes have it. */
  void (*convert_three) (const CgsJob *jobs, int32_t y, CgsColumns columns);
  /* Adds whole groups to @totals, which start with the first column. Unless
   * cgs_sum_is_whole (), the stack must be one row. */
  void (*add) (const CgsJob *job, const CgsStack *stack, CgsColumns columns,
      double *totals);
  /* Makes means of totals in fixed point. */
  void (*filter) (const CgsFilter *filter, const double *totals, float to_mean,
      float *means);
  /* Makes the whole of output row @y, for a job that halves both sides. */
  void (*halve) (const CgsJob *job, int32_t y);
} CgsLoops;

/* The loops of a tone step, on floats. They may go on past @count, up to the
 * end of a group. Those with a table take at most a strip. */
#define CGS_TONE_GROUP 16
#define CGS_TONE_STRIP 512
typedef struct {
  /* Adds a decoded and weighted channel to @light, or sets @light to it if it
   * @starts. It may overwrite the @levels. */
  void (*decode) (const CgsSegment *table, float weight, bool starts,
      float *levels, float *light, ptrdiff_t count);
  void (*curve) (
      const CgsSegment *table, float to_curve, float *values, ptrdiff_t count);
  void (*contrast) (CgsContrast contrast, float *values, ptrdiff_t count);
  /* Lays @values over the background, by a @row with a byte of alpha for each.
   * It stops at @count. */
  void (*flatten) (
      CgsAlpha alpha, const uint8_t *row, float *values, ptrdiff_t count);
} CgsToneLoops;

typedef struct {
  /* An entry is all zeros where a set leaves the loader to the next best. */
  CgsLoops loaders[CGS_N_SHAPES][CGS_N_SAMPLES];
  CgsToneLoops tone;
} CgsSet;

extern const CgsSet cgs_avx2_set, cgs_avx512_set, cgs_neon_set;

/* The instruction sets that this processor has. */
CgsCpuFlags cgs_cpu_flags (void);

/* The name of the best instruction set in @flags, or "portable". */
const char *cgs_cpu_name (CgsCpuFlags flags);

/* The fastest loops for @job that use no more than @flags, or NULL if only the
 * portable ones serve. */
const CgsLoops *cgs_cpu_loops (const CgsJob *job, CgsCpuFlags flags);
const CgsToneLoops *cgs_cpu_tone_loops (CgsCpuFlags flags);
