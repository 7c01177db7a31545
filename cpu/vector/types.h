/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Vectors, as GCC and clang extend C with them.
 *
 * A vector is LANES lanes of 16 bytes, and nearly every operation works within
 * each lane alone. So the loaders and the stores read as if they were written
 * for one lane. An instruction set defines LANES before it includes this. */

#pragma once

#include "cpu/sets.h"

#define LANE_BYTES 16
#define VECTOR __attribute__ ((vector_size (LANES * LANE_BYTES)))

typedef uint8_t Bytes VECTOR;
typedef uint16_t Shorts VECTOR;
typedef int32_t Ints VECTOR;
typedef uint32_t Bits VECTOR;
typedef float Floats VECTOR;

/* As many doubles as one lane has floats. */
typedef double Doubles __attribute__ ((vector_size (2 * LANE_BYTES)));

/* EACH_LANE initialises every lane alike, and INDICES numbers the elements. */
#if LANES == 1
#define EACH_LANE(...) __VA_ARGS__
#define INDICES ((Ints){ 0, 1, 2, 3 })
#elif LANES == 2
#define EACH_LANE(...) __VA_ARGS__, __VA_ARGS__
#define INDICES ((Ints){ 0, 1, 2, 3, 4, 5, 6, 7 })
#else
#define EACH_LANE(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define INDICES ((Ints){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 })
#endif

/* In a table for shuffle (), an index from this one up gives a zero byte. */
#define ZERO 0x80

CGS_INLINE Shorts
all_shorts (int value)
{
  return (Shorts){ 0 } + (uint16_t) value;
}

/* A table for shuffle () that swaps the bytes of each short, or none. */
CGS_INLINE Bytes
byte_order (bool swaps)
{
  return (Bytes){
    EACH_LANE (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
  } ^ (uint8_t) swaps;
}

CGS_INLINE Bytes
load_vector (const uint8_t *from)
{
  Bytes vector;

  memcpy (&vector, from, sizeof (vector));
  return vector;
}
