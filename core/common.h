/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the headers share that are compiled as C for the host and as C++ for the
 * GPU. They need only the C library. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On the GPU, an inline function is for kernels only. A constexpr one is for
 * both sides, and may size an array. */
#ifdef __CUDACC__
#define CGS_INLINE static __device__ __forceinline__
#define CGS_CONSTEXPR static __host__ __device__ constexpr
#define CGS_NO_UNROLL _Pragma ("unroll 1")
#else
#define CGS_INLINE static inline __attribute__ ((always_inline, unused))
#define CGS_CONSTEXPR CGS_INLINE
#define CGS_NO_UNROLL
#endif

/* The first multiple of @step from @count on. Neither may be negative. */
CGS_CONSTEXPR ptrdiff_t
cgs_round_up (ptrdiff_t count, ptrdiff_t step)
{
  return (count + step - 1) / step * step;
}
