/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pixels move in square tiles, whose rows are the vectors of 16 bytes that
 * every processor has. */

#include "cpu/turn.h"

#define ROW_BYTES 16

typedef uint8_t Row __attribute__ ((vector_size (ROW_BYTES)));
typedef uint16_t Shorts __attribute__ ((vector_size (ROW_BYTES)));
typedef uint32_t Words __attribute__ ((vector_size (ROW_BYTES)));

#ifdef __clang__
#define SHUFFLE(Type, a, b, ...) \
  (Row) __builtin_shufflevector ((Type) (a), (Type) (b), __VA_ARGS__)
#else
#define SHUFFLE(Type, a, b, ...) \
  (Row) __builtin_shuffle ((Type) (a), (Type) (b), (Type){ __VA_ARGS__ })
#endif

/* The indices that interleave 2, 4 or 8 elements of two rows, from element @i
 * on. Those of the second row are greater by @apart. */
#define ZIP2(i, apart) (i), (i) + (apart), (i) + 1, (i) + 1 + (apart)
#define ZIP4(i, apart) ZIP2 (i, apart), ZIP2 ((i) + 2, apart)
#define ZIP8(i, apart) ZIP4 (i, apart), ZIP4 ((i) + 4, apart)

/* Interleaves the pixels of two rows, which have @size bytes. */
CGS_INLINE void
zip (int size, Row a, Row b, Row *two)
{
  if (size == 1) {
    two[0] = SHUFFLE (Row, a, b, ZIP8 (0, 16));
    two[1] = SHUFFLE (Row, a, b, ZIP8 (8, 16));
  } else if (size == 2) {
    two[0] = SHUFFLE (Shorts, a, b, ZIP4 (0, 8));
    two[1] = SHUFFLE (Shorts, a, b, ZIP4 (4, 8));
  } else {
    two[0] = SHUFFLE (Words, a, b, ZIP2 (0, 4));
    two[1] = SHUFFLE (Words, a, b, ZIP2 (2, 4));
  }
}

CGS_INLINE Row
reverse (int size, Row row)
{
  row = SHUFFLE (Words, row, row, 3, 2, 1, 0);
  if (size < 4)
    row = (Row) ((Words) row << 16 | (Words) row >> 16);
  return size < 2 ? (Row) ((Shorts) row << 8 | (Shorts) row >> 8) : row;
}

CGS_INLINE Row
load_row (const uint8_t *from)
{
  Row row;

  memcpy (&row, from, sizeof (row));
  return row;
}

/* Makes @width pixels of the rows of a tile, from row @y down. Interleaving the
 * upper half of a tile with the lower, once for each bit of its side,
 * transposes it. */
CGS_INLINE void
transpose_rows (int size, const CgsPlacement *job, ptrdiff_t width, int32_t y)
{
  const int side = ROW_BYTES / size;
  /* Where the input runs upwards, a tile's first column is its last row. */
  const int32_t first = job->down > 0 ? y : y + side - 1;
  const ptrdiff_t across = job->across;
  const ptrdiff_t stride = job->down > 0 ? job->out_stride : -job->out_stride;
  const uint8_t *from = cgs_placed_pixel (job, 0, first);
  uint8_t *line = job->out + first * job->out_stride;
  const uintptr_t below = (uintptr_t) job->out + (y + side) * job->out_stride;

  for (ptrdiff_t x = 0; x < width; x += side) {
    Row rows[2][ROW_BYTES];
    uint8_t *to = line + x * size;
    int current = 0;

    /* Four tiles share the lines of the cache that they write. So each
     * prefetches a quarter of those that the tiles below them will. */
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < side / 4; i++) {
      __builtin_prefetch (
          (void *) (below + (x / side % 4 * side / 4 + i) * job->out_stride +
              x * size),
          1, 2);
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; i++, from += across)
      rows[0][i] = load_row (from);
#pragma GCC unroll 4
    for (int bit = 1; bit < side; bit *= 2, current ^= 1) {
#pragma GCC unroll 8
      for (ptrdiff_t i = 0; i < side / 2; i++)
        zip (size, rows[current][i], rows[current][i + side / 2],
            &rows[!current][2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; i++, to += stride)
      memcpy (to, &rows[current][i], ROW_BYTES);
  }
}

CGS_INLINE void
mirror_row (int size, const CgsPlacement *job, ptrdiff_t width, int32_t y)
{
  const int side = ROW_BYTES / size;
  const uint8_t *from = cgs_placed_pixel (job, 0, y);
  uint8_t *to = job->out + y * job->out_stride;

  if (job->across > 0) {
    memcpy (to, from, width * size);
    return;
  }
  for (ptrdiff_t x = 0; x < width; x += side) {
    const Row row = reverse (size, load_row (from - (x + side - 1) * size));

    memcpy (to + x * size, &row, ROW_BYTES);
  }
}

/* Narrows row @y where it lies. */
static void
narrow_row (const CgsPlacement *job, int32_t y)
{
  const CgsNarrowing how = job->narrowing;
  const ptrdiff_t width = job->width;
  uint8_t *line = job->out + y * job->out_stride;

  for (ptrdiff_t x = 0; x < width; x++)
    cgs_narrow_stored (how, line, x);
}

CGS_INLINE void
turn_as (int size, const CgsPlacement *job, const CgsBand *band)
{
  const int side = ROW_BYTES / size;
  const int32_t width = job->width - job->width % side;

  for (int32_t y = band->first, tiled = y; y < band->end; y++) {
    if (!job->transposes) {
      mirror_row (size, job, width, y);
      tiled++;
    } else if (y == tiled && y + side <= band->end) {
      transpose_rows (size, job, width, y);
      tiled += side;
    }
    for (ptrdiff_t x = y < tiled ? width : 0; x < job->width; x++)
      memcpy (job->out + y * job->out_stride + x * size,
          cgs_placed_pixel (job, x, y), size);
    if (size == 2 && job->narrowing.limit)
      narrow_row (job, y);
  }
}

void
cgs_turn_run (const CgsPlacement *job, const CgsBand *band)
{
  if (job->store.out == CGS_U8)
    turn_as (1, job, band);
  else if (cgs_sample_bytes (job->store.out) == 2)
    turn_as (2, job, band);
  else
    turn_as (4, job, band);
}
