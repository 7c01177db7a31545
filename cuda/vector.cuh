/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves a few dozen bytes between global memory and registers, with the widest
 * accesses that their size allows, from and to any address. */

#pragma once

#include "cuda/grid.h"

#define WARP CGS_WARP_THREADS
#define ALL_LANES 0xffffffffU

/* The sum of the @own values of all threads of a warp, up to this one. */
CGS_INLINE uint32_t
running_total (uint32_t own)
{
#pragma unroll
  for (uint32_t apart = 1; apart < WARP; apart *= 2) {
    const uint32_t before = __shfl_up_sync (ALL_LANES, own, apart);

    own += threadIdx.x % WARP >= apart ? before : 0;
  }
  return own;
}

/* Whether the input goes on to either side of a group. */
struct Sides {
  bool left, right;
};

/* Keeps the compiler from working out @address again for each row. */
template <typename Byte>
CGS_INLINE Byte *
opaque (Byte *address)
{
  asm("" : "+l"(address));
  __builtin_assume (__isGlobal (address));
  return address;
}

/* Goes @rows down from @top in one instruction. Strides fit 32 bits. */
template <typename Byte>
CGS_INLINE Byte *
rows_below (Byte *top, int32_t rows, ptrdiff_t stride)
{
  ptrdiff_t offset;

  asm("mul.wide.s32 %0, %1, %2;"
      : "=l"(offset)
      : "r"(rows), "r"((int32_t) stride));
  return top + offset;
}

/* Brings a line into the second-level cache. It cannot fault. */
CGS_INLINE void
prefetch (const uint8_t *address)
{
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

template <bool ALIGNED>
CGS_INLINE uint32_t
load_two_bytes (const uint8_t *from)
{
  if constexpr (ALIGNED)
    return __ldg (reinterpret_cast<const uint16_t *> (from));
  else
    return __ldg (from) | __ldg (from + 1) << 8;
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
load_aligned (uint32_t *regs, const uint8_t *from)
{
  using Vector = typename Access<ACCESS>::Type;

#pragma unroll
  for (int i = 0; i < BYTES / ACCESS; i++) {
    const Vector vector = __ldg (reinterpret_cast<const Vector *> (from) + i);

    memcpy (regs + i * ACCESS / 4, &vector, ACCESS);
  }
}

/* Selects between values, since an index or an address that is known only at
 * run time would move the array out of registers. */
template <int DROP, int COUNT>
CGS_INLINE void
drop_regs (uint32_t *regs, bool drop)
{
#pragma unroll
  for (int i = 0; i < COUNT - DROP; i++) {
    const uint32_t kept = regs[i], moved = regs[i + DROP];

    regs[i] = drop ? moved : kept;
  }
}

/* Loads the aligned vectors around the bytes and shifts them into place, so it
 * reads up to one access before and after them. */
template <int ACCESS, int BYTES>
CGS_INLINE void
load_unaligned (uint32_t *regs, const uint8_t *from)
{
  constexpr int count = (BYTES + ACCESS) / 4;
  const uint32_t skew = reinterpret_cast<uintptr_t> (from) % ACCESS;
  uint32_t around[count];

  load_aligned<ACCESS, BYTES + ACCESS> (around, from - skew);
  drop_regs<2, count> (around, skew & 8);
  drop_regs<1, count> (around, skew & 4);
#pragma unroll
  for (int i = 0; i < BYTES / 4; i++)
    regs[i] = __funnelshift_r (around[i], around[i + 1], 8 * skew);
}

template <int BYTES, bool ALIGNED>
CGS_INLINE void
load_bytes (uint32_t *regs, const uint8_t *from)
{
  if constexpr (BYTES % 4 == 2) {
#pragma unroll
    for (int i = 0; i < BYTES; i += 2)
      regs[i / 4] = (i % 4 ? regs[i / 4] : 0) |
          load_two_bytes<false> (from + i) << i % 4 * 8;
  } else if constexpr (ALIGNED) {
    load_aligned<cgs_access_bytes (BYTES), BYTES> (regs, from);
  } else {
    load_unaligned<cgs_access_bytes (BYTES), BYTES> (regs, from);
  }
}

/* Stores COUNT vectors for each thread of a whole warp. The threads trade them
 * first, so that each instruction writes consecutive addresses. */
template <typename Vector, int COUNT>
CGS_INLINE void
store_as_warp (Vector *to, const Vector *vectors)
{
  __shared__ Vector shared[CGS_BLOCK_THREADS * COUNT];
  const int lane = threadIdx.x % WARP;
  Vector *traded = shared + (threadIdx.x - lane) * COUNT;

#pragma unroll
  for (int i = 0; i < COUNT; i++)
    traded[lane * COUNT + i] = vectors[i];
  __syncwarp ();
#pragma unroll
  for (int i = lane; i < lane + COUNT * WARP; i += WARP) {
    const uintptr_t start =
        __shfl_sync (ALL_LANES, reinterpret_cast<uintptr_t> (to), i / COUNT);

    __stwb (reinterpret_cast<Vector *> (start) + i % COUNT, traded[i]);
  }
  __syncwarp ();
}

template <int BYTES>
CGS_INLINE void
store_aligned (uint8_t *to, const uint32_t *regs)
{
  using Vector = typename Access<cgs_access_bytes (BYTES)>::Type;
  constexpr int count = BYTES / sizeof (Vector);
  Vector vectors[count];

  memcpy (vectors, regs, BYTES);
  if constexpr (count > 1) {
    if (__activemask () == ALL_LANES) {
      store_as_warp<Vector, count> (reinterpret_cast<Vector *> (to), vectors);
      return;
    }
  }
#pragma unroll
  for (int i = 0; i < count; i++)
    __stwb (reinterpret_cast<Vector *> (to) + i, vectors[i]);
}

template <int BYTES>
CGS_INLINE void
store_bytes (uint8_t *to, const uint32_t *regs)
{
  if (__builtin_expect (
          reinterpret_cast<uintptr_t> (to) % cgs_access_bytes (BYTES), 0)) {
    /* GStreamer's default layout aligns rows this far. */
    if (reinterpret_cast<uintptr_t> (to) % 4 == 0) {
#pragma unroll
      for (int i = 0; i < BYTES / 4; i++)
        __stwb (reinterpret_cast<uint32_t *> (to) + i, regs[i]);
      return;
    }
#pragma unroll 1
    for (int byte = 0; byte < 4; byte++) {
#pragma unroll
      for (int i = 0; i < BYTES / 4; i++)
        to[4 * i + byte] = regs[i] >> 8 * byte;
    }
    return;
  }
  store_aligned<BYTES> (to, regs);
}
