/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* AVX2 rows. A loader gives the weighted sums of 32 pixels and a store writes
 * them, each with the operations of core/pixel.h in the same order. */

#include "cpu/rows.h"

#include <immintrin.h>

#define BLOCK 32
/* Bayer blocks keep up to two pixels away from either end of the row. */
#define MIN_WIDTH (BLOCK + 4)
#define PREFETCH_DISTANCE 8192
#define CACHE_LINE 64

/* Part i has pixels 4i to 4i + 3 in its low half, and those 16 further on in
 * its high half: the order in which AVX2 unpacks 32 bytes, and packs them
 * again. */
typedef struct {
  __m256 part[4];
} Sums;

CGS_INLINE __m256i
load_32 (const uint8_t *bytes)
{
  return _mm256_loadu_si256 ((const __m256i *) bytes);
}

CGS_INLINE __m256i
load_halves (const uint8_t *low, const uint8_t *high)
{
  return _mm256_loadu2_m128i ((const __m128i *) high, (const __m128i *) low);
}

CGS_INLINE __m256i
pair_of (int32_t first, int32_t second)
{
  return _mm256_set1_epi32 (
      (int32_t) ((uint32_t) second << 16 | (uint16_t) first));
}

CGS_INLINE __m256
dot_pairs (__m256i a, __m256i a_weights, __m256i b, __m256i b_weights)
{
  return _mm256_cvtepi32_ps (_mm256_add_epi32 (
      _mm256_madd_epi16 (a, a_weights), _mm256_madd_epi16 (b, b_weights)));
}

CGS_INLINE Sums
widen (__m256i first, __m256i second)
{
  const __m256i zero = _mm256_setzero_si256 ();

  return (Sums){ { _mm256_cvtepi32_ps (_mm256_unpacklo_epi16 (first, zero)),
      _mm256_cvtepi32_ps (_mm256_unpackhi_epi16 (first, zero)),
      _mm256_cvtepi32_ps (_mm256_unpacklo_epi16 (second, zero)),
      _mm256_cvtepi32_ps (_mm256_unpackhi_epi16 (second, zero)) } };
}

CGS_INLINE __m256i
load_mono_16 (const CgsPlan *plan, const uint8_t *pixels)
{
  const __m256i stored = load_halves (pixels, pixels + 32);
  const __m256i rotated =
      _mm256_or_si256 (_mm256_srli_epi16 (stored, (int) plan->shift),
          _mm256_slli_epi16 (stored, (int) (16 - plan->shift)));

  return _mm256_min_epu16 (_mm256_set1_epi16 ((short) plan->limit),
      _mm256_and_si256 (rotated, _mm256_set1_epi16 ((short) plan->mask)));
}

CGS_INLINE Sums
sum_mono (CgsSample sample, const CgsPlan *plan, const uint8_t *pixels)
{
  const __m256i zero = _mm256_setzero_si256 ();

  if (sample == CGS_U16)
    return widen (
        load_mono_16 (plan, pixels), load_mono_16 (plan, pixels + 16));
  return widen (_mm256_unpacklo_epi8 (load_32 (pixels), zero),
      _mm256_unpackhi_epi8 (load_32 (pixels), zero));
}

CGS_INLINE __m256i
even_bytes (__m256i bytes)
{
  return _mm256_and_si256 (bytes, _mm256_set1_epi16 (0xff));
}

CGS_INLINE __m256i
odd_bytes (__m256i bytes)
{
  return _mm256_srli_epi16 (bytes, 8);
}

/* Four 3-byte pixels in each half, starting at byte @skip. */
CGS_INLINE __m256
sum_rgb (const CgsPlan *plan, __m256i pixels, char skip)
{
  const __m256i start = _mm256_set1_epi8 (skip);
  const __m256i first_two = _mm256_broadcastsi128_si256 (_mm_setr_epi8 (
      0, -128, 1, -128, 3, -128, 4, -128, 6, -128, 7, -128, 9, -128, 10, -128));
  const __m256i third = _mm256_broadcastsi128_si256 (_mm_setr_epi8 (2, -128, 2,
      -128, 5, -128, 5, -128, 8, -128, 8, -128, 11, -128, 11, -128));

  return dot_pairs (
      _mm256_shuffle_epi8 (pixels, _mm256_add_epi8 (first_two, start)),
      pair_of (plan->whole[0], plan->whole[1]),
      _mm256_shuffle_epi8 (pixels, _mm256_add_epi8 (third, start)),
      pair_of (plan->whole[2], 0));
}

CGS_INLINE __m256
sum_rgbx (const CgsPlan *plan, __m256i pixels)
{
  return dot_pairs (even_bytes (pixels),
      pair_of (plan->whole[0], plan->whole[2]), odd_bytes (pixels),
      pair_of (plan->whole[1], plan->whole[3]));
}

CGS_INLINE __m256
sum_float_rgb (const CgsPlan *plan, const uint8_t *pixels)
{
  const __m256 a = _mm256_castsi256_ps (load_halves (pixels, pixels + 192));
  const __m256 b =
      _mm256_castsi256_ps (load_halves (pixels + 16, pixels + 208));
  const __m256 c =
      _mm256_castsi256_ps (load_halves (pixels + 32, pixels + 224));
  const __m256 gb01 = _mm256_shuffle_ps (a, b, _MM_SHUFFLE (1, 0, 2, 1));
  const __m256 rg23 = _mm256_shuffle_ps (b, c, _MM_SHUFFLE (2, 1, 3, 2));
  const __m256 red = _mm256_shuffle_ps (a, rg23, _MM_SHUFFLE (2, 0, 3, 0));
  const __m256 green = _mm256_shuffle_ps (gb01, rg23, _MM_SHUFFLE (3, 1, 2, 0));
  const __m256 blue = _mm256_shuffle_ps (gb01, c, _MM_SHUFFLE (3, 0, 3, 1));

  return red * plan->weight[0] + green * plan->weight[1] +
      blue * plan->weight[2];
}

/* Along a row, red or blue sites alternate with green ones, and each is a sum
 * of three terms. The taps' powers of two move to the samples, since the
 * weights must fit 16 bits. */
typedef struct {
  __m256i colour, green, diagonal, vertical;
} BayerTaps;

CGS_INLINE BayerTaps
bayer_taps (const int32_t *colour, const int32_t *green)
{
  return (BayerTaps){ pair_of (colour[0] / 4, colour[1]),
    pair_of (green[0] / 4, green[1] / 2), pair_of (colour[3], 0),
    pair_of (0, green[2] / 2) };
}

/* @x is a red or blue site. */
CGS_INLINE Sums
sum_bayer (const BayerTaps *taps, const CgsRow *row, ptrdiff_t x)
{
  /* Pairs of bytes that end with a colour site, and that start with a green. */
  const __m256i left = load_32 (row->line[0] + x - 1);
  const __m256i right = load_32 (row->line[0] + x + 1);
  const __m256i above = load_32 (row->line[1] + x - 1);
  const __m256i below = load_32 (row->line[2] + x - 1);
  /* No 16-bit sum overflows, so wider additions serve. */
  const __m256i column_sum = even_bytes (load_32 (row->line[1] + x + 1)) +
      even_bytes (load_32 (row->line[2] + x + 1));
  const __m256i own_colour = _mm256_slli_epi16 (odd_bytes (left), 2);
  const __m256i cross = even_bytes (left) + even_bytes (right) +
      odd_bytes (above) + odd_bytes (below);
  const __m256i diagonal = column_sum + even_bytes (above) + even_bytes (below);
  const __m256i own_green = _mm256_slli_epi16 (even_bytes (right), 2);
  const __m256i row_sum = odd_bytes (left) + odd_bytes (right);
  const __m256i horizontal = row_sum + row_sum;
  const __m256i vertical = column_sum + column_sum;

  const __m256i third_low = _mm256_unpacklo_epi16 (diagonal, vertical);
  const __m256i third_high = _mm256_unpackhi_epi16 (diagonal, vertical);
  const __m256 colour_low =
      dot_pairs (_mm256_unpacklo_epi16 (own_colour, cross), taps->colour,
          third_low, taps->diagonal);
  const __m256 colour_high =
      dot_pairs (_mm256_unpackhi_epi16 (own_colour, cross), taps->colour,
          third_high, taps->diagonal);
  const __m256 green_low =
      dot_pairs (_mm256_unpacklo_epi16 (own_green, horizontal), taps->green,
          third_low, taps->vertical);
  const __m256 green_high =
      dot_pairs (_mm256_unpackhi_epi16 (own_green, horizontal), taps->green,
          third_high, taps->vertical);

  return (Sums){ { _mm256_unpacklo_ps (colour_low, green_low),
      _mm256_unpackhi_ps (colour_low, green_low),
      _mm256_unpacklo_ps (colour_high, green_high),
      _mm256_unpackhi_ps (colour_high, green_high) } };
}

CGS_INLINE __m256
sum_packed (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const uint8_t *block, ptrdiff_t part)
{
  const uint8_t *pixels = block + cgs_row_bytes (shape, sample, 0, 4 * part);
  /* The last load of 3-byte pixels starts early, so as to end with the block.
   */
  const char skip = part == 3 ? 4 : 0;

  if (sample == CGS_F32)
    return sum_float_rgb (plan, pixels);
  if (shape == CGS_PACKED4)
    return sum_rgbx (plan, load_halves (pixels, pixels + 64));
  return sum_rgb (plan, load_halves (pixels - skip, pixels + 48 - skip), skip);
}

CGS_INLINE Sums
sum_block (CgsShape shape, CgsSample sample, const CgsPlan *plan,
    const BayerTaps *taps, const CgsRow *row, ptrdiff_t x)
{
  const uint8_t *block = row->line[0] + cgs_row_bytes (shape, sample, 0, x);

  if (shape == CGS_MONO)
    return sum_mono (sample, plan, block);
  if (shape == CGS_BAYER)
    return sum_bayer (taps, row, x);
  return (Sums){ { sum_packed (shape, sample, plan, block, 0),
      sum_packed (shape, sample, plan, block, 1),
      sum_packed (shape, sample, plan, block, 2),
      sum_packed (shape, sample, plan, block, 3) } };
}

CGS_INLINE __m256
level_of (const CgsPlan *plan, __m256 sum)
{
  return sum * plan->scale + plan->offset;
}

/* NaN and levels past 32 bits convert to INT32_MIN, which packs to 0. That is
 * right for all but large levels, and only float input can reach those. */
CGS_INLINE __m256i
truncate (CgsSample in, const CgsPlan *plan, __m256 sum)
{
  const __m256 level = level_of (plan, sum);

  return _mm256_cvttps_epi32 (
      in == CGS_F32 ? _mm256_min_ps (_mm256_set1_ps (65535), level) : level);
}

/* Stores the low halves of two vectors at @to, and the high halves @apart. */
CGS_INLINE void
store_halves (uint8_t *to, ptrdiff_t apart, __m256i first, __m256i second)
{
  _mm256_storeu_si256 (
      (__m256i *) to, _mm256_permute2x128_si256 (first, second, 0x20));
  _mm256_storeu_si256 ((__m256i *) (to + apart),
      _mm256_permute2x128_si256 (first, second, 0x31));
}

CGS_INLINE __m256i
pack_16 (CgsSample in, CgsSample out, const CgsPlan *plan, const __m256 *parts)
{
  const __m256i first = truncate (in, plan, parts[0]);
  const __m256i second = truncate (in, plan, parts[1]);
  const __m256i value = out == CGS_U8 ? _mm256_packs_epi32 (first, second)
                                      : _mm256_packus_epi32 (first, second);

  if (out == CGS_U16 && plan->swap_output)
    return _mm256_or_si256 (odd_bytes (value), _mm256_slli_epi16 (value, 8));
  return value;
}

CGS_INLINE void
store_block (
    CgsSample in, CgsSample out, const CgsPlan *plan, uint8_t *to, Sums sums)
{
  if (out == CGS_U8) {
    _mm256_storeu_si256 ((__m256i *) to,
        _mm256_packus_epi16 (pack_16 (in, out, plan, sums.part),
            pack_16 (in, out, plan, sums.part + 2)));
  } else if (out == CGS_U16) {
    store_halves (to, 32, pack_16 (in, out, plan, sums.part),
        pack_16 (in, out, plan, sums.part + 2));
  } else {
    for (ptrdiff_t i = 0; i < 4; i += 2) {
      store_halves (to + 16 * i, 64,
          _mm256_castps_si256 (level_of (plan, sums.part[i])),
          _mm256_castps_si256 (level_of (plan, sums.part[i + 1])));
    }
  }
}

/* Into the second-level cache, which can have more misses in flight. A prefetch
 * cannot fault, so it may point past the frame. */
CGS_INLINE void
prefetch (const uint8_t *block, ptrdiff_t bytes)
{
  for (ptrdiff_t i = 0; i < bytes; i += CACHE_LINE)
    __builtin_prefetch (
        (void *) ((uintptr_t) block + PREFETCH_DISTANCE + i), 0, 2);
}

CGS_INLINE void
convert_row (
    CgsShape shape, CgsSample in, CgsSample out, const CgsJob *job, int32_t y)
{
  const CgsPlan plan = job->plan;
  const CgsRow row = cgs_row (shape, job, y);
  const bool bayer = shape == CGS_BAYER;
  const int colour = plan.green_first ^ row.parity;
  const int32_t (*sites)[4] = job->plan.bayer[row.parity];
  const BayerTaps taps = bayer_taps (sites[colour], sites[!colour]);
  const ptrdiff_t width = job->width;
  const ptrdiff_t start = bayer ? 2 - colour : 0;
  const ptrdiff_t end = bayer ? start + ((width - 1 - start) & ~1) : width;
  uint8_t *line = job->out + y * job->out_stride;

  for (ptrdiff_t next = start; next < end; next += BLOCK) {
    /* The last block overlaps the one before it. */
    const ptrdiff_t x = next < end - BLOCK ? next : end - BLOCK;

    prefetch (row.line[bayer ? 2 : 0] + cgs_row_bytes (shape, in, 0, x),
        cgs_row_bytes (shape, in, 0, BLOCK));
    store_block (in, out, &plan, line + x * cgs_sample_bytes (out),
        sum_block (shape, in, &plan, &taps, &row, x));
  }
  for (ptrdiff_t x = 0; x < start; x++)
    cgs_convert_pixel (shape, in, out, &job->plan, &row, line, x, width);
  for (ptrdiff_t x = end; x < width; x++)
    cgs_convert_pixel (shape, in, out, &job->plan, &row, line, x, width);
}

#define FOR_EACH_AVX2_LOADER(X) \
  X (MONO, U8)                  \
  X (MONO, U16)                 \
  X (PACKED3, U8)               \
  X (PACKED3, F32)              \
  X (PACKED4, U8)               \
  X (BAYER, U8)

FOR_EACH_AVX2_LOADER (CGS_DEFINE_ROWS)

CgsRowFunc
cgs_row_func_avx2 (const CgsJob *job)
{
  static const CgsRowTable rows = { FOR_EACH_AVX2_LOADER (CGS_LIST_ROWS) };

  if (job->width < MIN_WIDTH)
    return NULL;
  return rows[job->plan.shape][job->plan.in][job->plan.out];
}
