/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* AVX-512 has only the loaders whose arithmetic takes longer than their memory.
 * The others gain nothing, and it lowers the clock of some processors. */

#define LANES 4

#include "cpu/vector/loops.h"

#define FOR_EACH_LOADER(X) \
  X (MONO, U8)             \
  X (MONO, PAIRS)          \
  X (MONO, QUADS)          \
  X (PACKED4, U16)         \
  X (ALPHA4, U16)          \
  X (FIELDS, U32)          \
  X (PACKED422, U8)        \
  X (PACKED422, U16)       \
  X (V210, U32)            \
  X (PLANAR, U8)           \
  X (PLANAR, U16)          \
  X (PLANAR_HALF, U8)      \
  X (PLANAR_HALF, U16)     \
  X (SEMIPLANAR, U8)       \
  X (SEMIPLANAR, U16)      \
  X (SEMIPLANAR_FULL, U8)  \
  X (BAYER, U8)            \
  X (BAYER, U16)           \
  X (BAYER, PAIRS)         \
  X (BAYER, QUADS)

FOR_EACH_LOADER (DEFINE_LOOPS)

const CgsSet cgs_avx512_set = { { FOR_EACH_LOADER (LIST_LOOPS) },
  { LIST_TONE_LOOPS } };
