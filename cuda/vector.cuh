/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves a few dozen bytes between global memory and registers, with the widest
 * accesses that their size allows, from and to any address. */

#pragma once

#include "cuda/grid.h"

/* The largest power of two, up to a whole vector, that divides @bytes. */
CGS_CONSTEXPR int
access_bytes (int bytes)
{
  return (bytes & -bytes) < CGS_VECTOR_BYTES ? bytes & -bytes
                                             : CGS_VECTOR_BYTES;
}

template <int BYTES>
struct Access;
template <>
struct Access<4> {
  using Type = uint32_t;
};
template <>
struct Access<8> {
  using Type = uint2;
};
template <>
struct Access<16> {
  using Type = uint4;
};

template <int ACCESS, int BYTES>
CGS_INLINE void
load_aligned (uint32_t *words, const uint8_t *from)
{
  using Vector = typename Access<ACCESS>::Type;

#pragma unroll
  for (int i = 0; i < BYTES / ACCESS; i++) {
    const Vector vector = __ldg (reinterpret_cast<const Vector *> (from) + i);

    memcpy (words + i * ACCESS / 4, &vector, ACCESS);
  }
}

/* Selects between values, since an index or an address that is known only at
 * run time would move the array out of registers. */
template <int DROP, int COUNT>
CGS_INLINE void
drop_words (uint32_t *words, bool drop)
{
#pragma unroll
  for (int i = 0; i < COUNT - DROP; i++) {
    const uint32_t kept = words[i], moved = words[i + DROP];

    words[i] = drop ? moved : kept;
  }
}

/* Loads the aligned vectors around the bytes and shifts them into place, so it
 * reads up to one access before and after them. */
template <int ACCESS, int BYTES>
CGS_INLINE void
load_unaligned (uint32_t *words, const uint8_t *from)
{
  constexpr int count = (BYTES + ACCESS) / 4;
  const uint32_t skew = reinterpret_cast<uintptr_t> (from) % ACCESS;
  uint32_t around[count];

  load_aligned<ACCESS, BYTES + ACCESS> (around, from - skew);
  drop_words<2, count> (around, skew & 8);
  drop_words<1, count> (around, skew & 4);
#pragma unroll
  for (int i = 0; i < BYTES / 4; i++)
    words[i] = __funnelshift_r (around[i], around[i + 1], 8 * skew);
}

template <int BYTES, bool ALIGNED>
CGS_INLINE void
load_bytes (uint32_t *words, const uint8_t *from)
{
  if constexpr (BYTES == 2)
    words[0] = __ldg (from) | __ldg (from + 1) << 8;
  else if constexpr (ALIGNED)
    load_aligned<access_bytes (BYTES), BYTES> (words, from);
  else
    load_unaligned<access_bytes (BYTES), BYTES> (words, from);
}

template <int BYTES>
CGS_INLINE void
store_bytes (uint8_t *to, const uint32_t *words)
{
  using Vector = typename Access<BYTES>::Type;

  if (__builtin_expect (reinterpret_cast<uintptr_t> (to) % BYTES == 0, 1)) {
    Vector vector;

    memcpy (&vector, words, BYTES);
    __stwb (reinterpret_cast<Vector *> (to), vector);
  } else {
#pragma unroll
    for (int i = 0; i < BYTES; i++)
      to[i] = words[i / 4] >> (8 * (i % 4));
  }
}
