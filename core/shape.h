/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How samples lie in a row. A shape and a sample type name a loader, which
 * serves every format that differs only in channel order or bit depth.
 *
 * Compiled as C for the host and as C++ for the GPU. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CGS_INLINE static __device__ __forceinline__
#define CGS_CONSTEXPR static __host__ __device__ constexpr
#else
#define CGS_INLINE static inline __attribute__ ((always_inline, unused))
#define CGS_CONSTEXPR CGS_INLINE
#endif

/* The most planes that a pixel is computed from, or that an output has. */
#define CGS_MAX_PLANES 3

typedef enum {
  CGS_U8,
  CGS_U16,
  CGS_F32,
  CGS_N_SAMPLES
} CgsSample;

typedef enum {
  CGS_MONO, /* one sample a pixel */
  CGS_PACKED3, /* three samples a pixel */
  CGS_PACKED4, /* four samples a pixel */
  CGS_PACKED10, /* three 10-bit fields in 32 bits */
  CGS_PACKED422, /* two luma and two chroma samples for two pixels */
  CGS_PLANAR, /* three planes of full width */
  CGS_PLANAR_HALF, /* luma, and two chroma planes of half width */
  CGS_SEMIPLANAR, /* luma, and one plane of chroma pairs */
  CGS_BAYER,
  CGS_N_SHAPES
} CgsShape;

/* Every loader. Each back end instantiates its loop from this list. */
#define CGS_FOR_EACH_LOADER(X) \
  X (MONO, U8)                 \
  X (MONO, U16)                \
  X (MONO, F32)                \
  X (PACKED3, U8)              \
  X (PACKED3, F32)             \
  X (PACKED4, U8)              \
  X (PACKED4, U16)             \
  X (PACKED4, F32)             \
  X (PACKED10, U16)            \
  X (PACKED422, U8)            \
  X (PLANAR, U8)               \
  X (PLANAR, U16)              \
  X (PLANAR, F32)              \
  X (PLANAR_HALF, U8)          \
  X (PLANAR_HALF, U16)         \
  X (SEMIPLANAR, U8)           \
  X (SEMIPLANAR, U16)          \
  X (BAYER, U8)                \
  X (BAYER, U16)

#define CGS_FOR_EACH_STORE(X, shape, in) \
  X (shape, in, U8) X (shape, in, U16) X (shape, in, F32)

CGS_CONSTEXPR ptrdiff_t
cgs_sample_bytes (CgsSample sample)
{
  return (ptrdiff_t) 1 << (int) sample;
}

/* The planes that a loader reads. */
CGS_CONSTEXPR int
cgs_shape_planes (CgsShape shape)
{
  if (shape == CGS_PLANAR || shape == CGS_PLANAR_HALF)
    return 3;
  return shape == CGS_SEMIPLANAR ? 2 : 1;
}

/* The bytes that @width pixels take in a row of @plane. */
CGS_CONSTEXPR ptrdiff_t
cgs_row_bytes (CgsShape shape, CgsSample sample, int plane, ptrdiff_t width)
{
  const ptrdiff_t size = cgs_sample_bytes (sample);
  const ptrdiff_t pairs = (width + 1) / 2;

  switch (shape) {
    case CGS_PACKED3:
      return 3 * size * width;
    case CGS_PACKED4:
      return 4 * size * width;
    case CGS_PACKED10:
      return 4 * width;
    case CGS_PACKED422:
      return 4 * size * pairs;
    case CGS_PLANAR_HALF:
      return size * (plane == 0 ? width : pairs);
    case CGS_SEMIPLANAR:
      return size * (plane == 0 ? width : 2 * pairs);
    default:
      return size * width;
  }
}
