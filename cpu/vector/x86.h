/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What vector extensions cannot say, or compile badly, for AVX2 and AVX-512.
 * neon.h has the same functions, and the comments here apply to both. */

#pragma once

#include "cpu/vector/types.h"

#include <immintrin.h>

#if LANES == 2
#define X86(name) _mm256_##name
typedef __m256i Native;
typedef __m128i HalfNative;
#else
#define X86(name) _mm512_##name
typedef __m512i Native;
typedef __m256i HalfNative;
#endif

#define DEFINE_BINARY(name, Result, Operand, instruction)       \
  CGS_INLINE Result name (Operand a, Operand b)                 \
  {                                                             \
    return (Result) X86 (instruction) ((Native) a, (Native) b); \
  }

/* The bytes of the first operand that the second one indexes. */
DEFINE_BINARY (shuffle, Bytes, Bytes, shuffle_epi8)
/* The low or the high halves of the operands, element by element in turn. */
DEFINE_BINARY (zip_low_shorts, Shorts, Shorts, unpacklo_epi16)
DEFINE_BINARY (zip_high_shorts, Shorts, Shorts, unpackhi_epi16)
DEFINE_BINARY (zip_low, Floats, Floats, unpacklo_epi32)
DEFINE_BINARY (zip_high, Floats, Floats, unpackhi_epi32)
DEFINE_BINARY (least, Shorts, Shorts, min_epu16)
/* These two take shorts as signed. One adds the products of neighbours, and the
 * other divides each product by 2^15, rounding half up. */
DEFINE_BINARY (dot_shorts, Ints, Shorts, madd_epi16)
DEFINE_BINARY (scale_shorts, Shorts, Shorts, mulhrs_epi16)
/* The signed elements of one operand and then the other, saturated to half
 * their size. */
DEFINE_BINARY (pack_signed_shorts, Shorts, Ints, packs_epi32)
DEFINE_BINARY (pack_shorts, Shorts, Ints, packus_epi32)
DEFINE_BINARY (pack_bytes, Bytes, Shorts, packus_epi16)

/* Floats @i and @j of @a, and then @k and @l of @b. */
#define MIX(a, b, i, j, k, l) \
  ((Floats) X86 (shuffle_ps) (a, b, _MM_SHUFFLE (l, k, j, i)))

/* Loads one byte for each int. */
CGS_INLINE Ints
load_bytes_as_ints (const uint8_t *from)
{
#if LANES == 2
  return (Ints) _mm256_cvtepu8_epi32 (_mm_loadu_si64 (from));
#else
  return (Ints) _mm512_cvtepu8_epi32 (_mm_loadu_si128 ((const __m128i *) from));
#endif
}

CGS_INLINE Floats
to_floats (Ints ints)
{
  return X86 (cvtepi32_ps) ((Native) ints);
}

/* Rounds towards zero. NaN gives a number that is not positive. Floats beyond
 * 32 bits must go through cap () first. */
CGS_INLINE Ints
to_ints (Floats floats)
{
  return (Ints) X86 (cvttps_epi32) (floats);
}

/* Whether @bits has all the bits of @mask. */
CGS_INLINE bool
has_all (Bits bits, Bits mask)
{
#if LANES == 2
  return _mm256_testc_si256 ((Native) bits, (Native) mask);
#else
  return _mm512_test_epi32_mask ((Native) ~bits, (Native) mask) == 0;
#endif
}

/* Makes levels safe for to_ints (), and changes none that a store can hold. */
CGS_INLINE Floats
cap (Floats levels)
{
  return X86 (min_ps) (X86 (set1_ps) (UINT16_MAX), levels);
}

/* As a > b ? a : b, and as a < b ? a : b. So NaN on either side gives @b. */
CGS_INLINE Floats
larger (Floats a, Floats b)
{
  return X86 (max_ps) (a, b);
}

CGS_INLINE Floats
smaller (Floats a, Floats b)
{
  return X86 (min_ps) (a, b);
}

/* Loads the segments of a @table that @indices name. Each lane has its first
 * two in @front, and its last two in @back. A gather is no faster, and on some
 * processors far slower. */
CGS_INLINE void
load_segments (const CgsSegment *table, const uint32_t *indices, Floats *front,
    Floats *back)
{
#if LANES == 2
  __m128i pairs[4];

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < 4; i++) {
    pairs[i] = (__m128i) _mm_loadh_pi (
        (__m128) _mm_loadu_si64 (&table[indices[2 * i]]),
        (const __m64 *) &table[indices[2 * i + 1]]);
  }
  *front = (Floats) _mm256_set_m128i (pairs[2], pairs[0]);
  *back = (Floats) _mm256_set_m128i (pairs[3], pairs[1]);
#else
  __m512d halves[2] = { 0 };

#pragma GCC unroll 8
  for (ptrdiff_t i = 0; i < 8; i++) {
    uint64_t two;

    memcpy (&two, indices + 2 * i, sizeof (two));
#pragma GCC unroll 2
    for (int n = 0; n < 2; n++, two >>= 32) {
      double segment;

      memcpy (&segment, &table[(uint32_t) two], sizeof (segment));
      halves[i % 2] = _mm512_mask_broadcastsd_pd (
          halves[i % 2], 1 << (i - i % 2 + n), _mm_set_sd (segment));
    }
  }
  *front = (Floats) halves[0];
  *back = (Floats) halves[1];
#endif
}

/* Takes element i of the result from element @order[i], across lanes. */
CGS_INLINE Bytes
permute (Bytes vector, Ints order)
{
#if LANES == 2
  return (Bytes) _mm256_permutevar8x32_epi32 ((Native) vector, (Native) order);
#else
  return (Bytes) _mm512_permutexvar_epi32 ((Native) order, (Native) vector);
#endif
}

/* The last float of @before, and then all but the last of @floats. */
CGS_INLINE Floats
slide (Floats before, Floats floats)
{
#if LANES == 2
  return (Floats) _mm256_alignr_epi8 ((Native) floats,
      _mm256_permute2x128_si256 ((Native) before, (Native) floats, 0x21), 12);
#else
  return (Floats) _mm512_alignr_epi32 ((Native) floats, (Native) before, 15);
#endif
}

/* Makes @two vectors of the lanes of @a and @b in turn. */
CGS_INLINE void
zip_lanes (Floats a, Floats b, Floats *two)
{
#if LANES == 2
  two[0] = _mm256_permute2f128_ps (a, b, 0x20);
  two[1] = _mm256_permute2f128_ps (a, b, 0x31);
#else
  const Ints order = INDICES / 8 * 4 + INDICES / 4 % 2 * 16 + INDICES % 4;

  two[0] = _mm512_permutex2var_ps (a, (Native) order, b);
  two[1] = _mm512_permutex2var_ps (a, (Native) (order + 8), b);
#endif
}

/* Cuts each lane into pieces of @bytes, which is 4, 8 or 16. Returns the first
 * piece of every lane, then the second of every lane, and so on. */
CGS_INLINE Bytes
collate (Bytes vector, ptrdiff_t bytes)
{
  const int32_t size = (int32_t) bytes / 4;
  const Ints piece = INDICES / size;

  if (bytes == LANE_BYTES)
    return vector;
  return permute (
      vector, piece % LANES * 4 + piece / LANES * size + INDICES % size);
}

CGS_INLINE __m128i
load_lane (const uint8_t *from)
{
  return _mm_loadu_si128 ((const __m128i *) from);
}

/* Each lane lies @step bytes after the one before it. */
CGS_INLINE Bytes
load_lanes (const uint8_t *from, ptrdiff_t step)
{
  if (step == LANE_BYTES)
    return load_vector (from);
#if LANES == 2
  return (Bytes) _mm256_inserti128_si256 (
      _mm256_castsi128_si256 (load_lane (from)), load_lane (from + step), 1);
#else
  /* The masks keep these loads within the bytes of the lanes. */
  const Ints pairs = INDICES / 4 * (int32_t) (step / 2) + INDICES % 4 * 2;

  if (step < LANE_BYTES && step % 4 == 0) {
    return permute (
        (Bytes) _mm512_maskz_loadu_epi32 ((1U << (3 * step / 4 + 4)) - 1, from),
        pairs / 2);
  }
  if (step < LANE_BYTES) {
    return (Bytes) _mm512_permutexvar_epi16 (
        (Native) (pairs * 0x10001 + 0x10000),
        _mm512_maskz_loadu_epi16 ((1U << (3 * step / 2 + 8)) - 1, from));
  }
  if (step == 32) {
    return (Bytes) _mm512_shuffle_i32x4 ((Native) load_vector (from),
        (Native) load_vector (from + 48), _MM_SHUFFLE (3, 1, 2, 0));
  }
  Native lanes = _mm512_castsi128_si512 (load_lane (from));

  lanes = _mm512_inserti32x4 (lanes, load_lane (from + step), 1);
  lanes = _mm512_inserti32x4 (lanes, load_lane (from + 2 * step), 2);
  return (Bytes) _mm512_inserti32x4 (lanes, load_lane (from + 3 * step), 3);
#endif
}

CGS_INLINE void
store_lanes (uint8_t *to, ptrdiff_t step, Bytes vector)
{
  const Native lanes = (Native) vector;

  if (step == LANE_BYTES) {
    memcpy (to, &vector, sizeof (vector));
    return;
  }
#if LANES == 2
  _mm_storeu_si128 ((__m128i *) to, _mm256_castsi256_si128 (lanes));
  _mm_storeu_si128 (
      (__m128i *) (to + step), _mm256_extracti128_si256 (lanes, 1));
#else
  _mm_storeu_si128 ((__m128i *) to, _mm512_castsi512_si128 (lanes));
  _mm_storeu_si128 (
      (__m128i *) (to + step), _mm512_extracti32x4_epi32 (lanes, 1));
  _mm_storeu_si128 (
      (__m128i *) (to + 2 * step), _mm512_extracti32x4_epi32 (lanes, 2));
  _mm_storeu_si128 (
      (__m128i *) (to + 3 * step), _mm512_extracti32x4_epi32 (lanes, 3));
#endif
}

/* Eight bytes for each lane, which lie @step apart, in a row. */
CGS_INLINE HalfNative
load_eights (const uint8_t *from, ptrdiff_t step)
{
  HalfNative eights;

  if (step == 8) {
    memcpy (&eights, from, sizeof (eights));
    return eights;
  }
  long long each[LANES];

#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < LANES; i++)
    memcpy (&each[i], from + i * step, sizeof (each[i]));
#if LANES == 2
  return (HalfNative){ each[0], each[1] };
#else
  return (HalfNative){ each[0], each[1], each[2], each[3] };
#endif
}

/* Eight consecutive bytes for each lane, widened to shorts. */
CGS_INLINE Shorts
load_bytes_widened (const uint8_t *from)
{
  return (Shorts) X86 (cvtepu8_epi16) (load_eights (from, 8));
}

/* Four shorts for each lane, each followed by a zero. Lanes lie @step bytes
 * apart. */
CGS_INLINE Shorts
load_shorts_widened (const uint8_t *from, ptrdiff_t step)
{
  return (Shorts) X86 (cvtepu16_epi32) (load_eights (from, step));
}

/* Four half floats for each lane, which lie @step bytes apart. */
CGS_INLINE Floats
load_halves (const uint8_t *from, ptrdiff_t step)
{
  return X86 (cvtph_ps) (load_eights (from, step));
}

/* The floats of @a and then of @b, as halves. */
CGS_INLINE Shorts
pack_halves (Floats a, Floats b)
{
  const HalfNative first = X86 (cvtps_ph) (a, _MM_FROUND_TO_NEAREST_INT);
  const HalfNative second = X86 (cvtps_ph) (b, _MM_FROUND_TO_NEAREST_INT);
#if LANES == 2
  const Native both =
      _mm256_inserti128_si256 (_mm256_castsi128_si256 (first), second, 1);
#else
  const Native both =
      _mm512_inserti64x4 (_mm512_castsi256_si512 (first), second, 1);
#endif

  return (Shorts) permute ((Bytes) both,
      INDICES / 4 * 2 + INDICES / 2 % 2 * 2 * LANES + INDICES % 2);
}

/* Resizing uses AVX2 even where there is AVX-512. */
#if LANES == 2
#define RESIZES

CGS_INLINE Doubles
ints_to_doubles (Ints ints, int lane)
{
  return _mm256_cvtepi32_pd (lane ? _mm256_extracti128_si256 ((Native) ints, 1)
                                  : _mm256_castsi256_si128 ((Native) ints));
}

CGS_INLINE Doubles
floats_to_doubles (Floats floats, int lane)
{
  return _mm256_cvtps_pd (lane ? _mm256_extractf128_ps (floats, 1)
                               : _mm256_castps256_ps128 (floats));
}

/* Every product here is exact, so fusing changes nothing. */
CGS_INLINE Doubles
add_product (Doubles total, Doubles a, Doubles b)
{
  return _mm256_fmadd_pd (a, b, total);
}

CGS_INLINE Doubles
load_pairs (const double *low, const double *high)
{
  return _mm256_loadu2_m128d (high, low);
}

/* The halves of @a added together, and then those of @b. */
CGS_INLINE Doubles
fold_to_pairs (Doubles a, Doubles b)
{
  return _mm256_blend_pd (a, b, 0xc) + _mm256_permute2f128_pd (a, b, 0x21);
}

/* Stores the sums of the pairs as floats, times @factor: the first of @even,
 * the first of @odd, and then their second ones. */
CGS_INLINE void
store_sums (float *to, Doubles even, Doubles odd, float factor)
{
  _mm_storeu_ps (to,
      _mm256_cvtpd_ps (
          _mm256_unpacklo_pd (even, odd) + _mm256_unpackhi_pd (even, odd)) *
          factor);
}
#endif
