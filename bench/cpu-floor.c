/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The least time in which one thread moves a conversion's bytes. No one way is
 * the fastest on every processor, so the benchmark tries them all. */

#include "bench/native.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LINE 64
#define INPUT_DISTANCE 8192
#define OUTPUT_DISTANCE 2048
#define MAX_CUTS 4

/* Each bit of a way's number turns one of these on. */
enum {
  SEVERAL_CUTS = 1 << 0, /* the frame is cut up, and the cuts take turns */
  PAST_THE_CACHE = 1 << 1, /* stores do not read their line first */
  WHOLE_LINES = 1 << 2, /* moves take 64 bytes, where the processor can */
  N_WAYS = 1 << 3
};

typedef long long Line __attribute__ ((vector_size (LINE), may_alias));
typedef long long Half __attribute__ ((vector_size (LINE / 2), may_alias));

/* What has been read. The stores write it, so that no load can be left out. */
typedef struct {
  Line line;
  Half low, high;
} Mixture;

CGS_INLINE void
read_line (guint way, const guint8 *from, Mixture *mixture)
{
  __builtin_prefetch ((void *) ((guintptr) from + INPUT_DISTANCE), 0, 2);
  if (way & WHOLE_LINES) {
    mixture->line ^= *(const Line *) from;
  } else {
    mixture->low ^= ((const Half *) from)[0];
    mixture->high ^= ((const Half *) from)[1];
  }
}

CGS_INLINE void
write_line (guint way, guint8 *to, const Mixture *mixture)
{
#ifdef __AVX512F__
  if (way & PAST_THE_CACHE && way & WHOLE_LINES) {
    _mm512_stream_si512 ((__m512i *) to, mixture->line);
    return;
  }
#endif
#ifdef __AVX__
  if (way & PAST_THE_CACHE && !(way & WHOLE_LINES)) {
    _mm256_stream_si256 ((__m256i *) to, mixture->low);
    _mm256_stream_si256 ((__m256i *) to + 1, mixture->high);
    return;
  }
#endif
  __builtin_prefetch ((void *) ((guintptr) to + OUTPUT_DISTANCE), 1, 3);
  if (way & WHOLE_LINES) {
    *(Line *) to = mixture->line;
  } else {
    ((Half *) to)[0] = mixture->low;
    ((Half *) to)[1] = mixture->high;
  }
}

/* Spreads the reads evenly among the writes. */
CGS_INLINE void
move_lines (
    guint way, const guint8 *in, gsize in_lines, guint8 *out, gsize out_lines)
{
  const gsize cuts = way & SEVERAL_CUTS ? MAX_CUTS : 1;
  const gsize reads = in_lines / cuts, writes = out_lines / cuts;
  Mixture mixture = { 0 };
  gsize owed = 0;

  for (gsize n = 0; n < writes; n++, out += LINE) {
    for (owed += reads; owed >= writes; owed -= writes, in += LINE) {
#pragma GCC unroll 4
      for (gsize i = 0; i < cuts; i++)
        read_line (way, in + i * reads * LINE, &mixture);
    }
#pragma GCC unroll 4
    for (gsize i = 0; i < cuts; i++)
      write_line (way, out + i * writes * LINE, &mixture);
  }
}

guint
bench_cpu_floor_ways (void)
{
  return N_WAYS;
}

void
bench_cpu_floor (
    guint way, const guint8 *in, gsize in_bytes, guint8 *out, gsize out_bytes)
{
  /* Only whole lines are moved, which leaves out a few bytes at either end. */
  const gsize in_skip = -(guintptr) in % LINE,
              out_skip = -(guintptr) out % LINE;

  /* Unrolled, so that each way is a loop of its own. */
#pragma GCC unroll 8
  for (guint each = 0; each < N_WAYS; each++) {
    if (each == way) {
      move_lines (each, in + in_skip, (in_bytes - in_skip) / LINE,
          out + out_skip, (out_bytes - out_skip) / LINE);
    }
  }
#ifdef __x86_64__
  _mm_sfence ();
#endif
}
