/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/loader.h"

#define NO_SHAPE CGS_N_SHAPES

#define LIST_LOADER(shape, sample) [CGS_##shape][CGS_##sample] = true,
static const bool exists[NO_SHAPE + 1][CGS_N_SAMPLES] = { CGS_FOR_EACH_LOADER (
    LIST_LOADER) };

CgsSample
cgs_word_sample (const CgsFormat *format)
{
  if (format->word_bytes == 4)
    return format->is_float ? CGS_F32 : CGS_U32;
  if (format->is_float)
    return format->is_bfloat ? CGS_BF16 : CGS_F16;
  return format->word_bytes == 2 ? CGS_U16 : CGS_U8;
}

static CgsSample
sample_of (const CgsFormat *format)
{
  if (format->packing != CGS_PACKING_NONE &&
      format->packing != CGS_PACKING_V210)
    return format->plane[0].pixels == 4 ? CGS_QUADS : CGS_PAIRS;
  return cgs_word_sample (format);
}

/* The place of a component in a 32-bit word that holds a whole pixel. */
static int
first_bit (const CgsComponent *component)
{
  return 8 * component->offset + component->shift;
}

/* The shape of three components that lie in one plane. */
static CgsShape
packed_shape (const CgsFormat *format, bool first_only)
{
  const CgsComponent *first = &format->component[0];
  const CgsComponent *second = &format->component[1];
  const int size = format->word_bytes;
  /* The 8-bit packed loaders take whole bytes and whole weights. */
  const bool needs_fields = size == 1 &&
      (first->depth < 8 || (format->model == CGS_MODEL_YUV && !first_only));

  if (second->x_shift == 1)
    return first->step == 2 * size && second->step == 4 * size ? CGS_PACKED422
                                                               : NO_SHAPE;
  if (second->x_shift > 0 || second->step != first->step)
    return NO_SHAPE;
  if (first->step == size || needs_fields)
    return first->step == 4 && !format->big_endian ? CGS_FIELDS : NO_SHAPE;
  if (first->step == 3 * size)
    return CGS_PACKED3;
  return first->step == 4 * size ? CGS_PACKED4 : NO_SHAPE;
}

/* The shape of three components of which the first has a plane to itself. */
static CgsShape
planar_shape (const CgsFormat *format)
{
  const CgsComponent *c = format->component;
  const int size = format->word_bytes;

  if (c[0].step != size || c[1].x_shift > 1 ||
      format->plane[c[1].plane].y_shift > 1 || c[0].plane == c[2].plane)
    return NO_SHAPE;
  if (c[1].plane != c[2].plane && c[1].step == size)
    return c[1].x_shift ? CGS_PLANAR_HALF : CGS_PLANAR;
  if (c[0].plane == 0 && c[1].plane == 1 && c[2].plane == 1 &&
      c[1].step == 2 * size)
    return c[1].x_shift ? CGS_SEMIPLANAR : CGS_SEMIPLANAR_FULL;
  return NO_SHAPE;
}

static CgsShape
shape_of (const CgsFormat *format, bool first_only)
{
  const CgsComponent *c = format->component;

  if (format->packing == CGS_PACKING_V210)
    return CGS_V210;
  if (format->model == CGS_MODEL_BAYER)
    return CGS_BAYER;
  if (format->packing != CGS_PACKING_NONE)
    return CGS_MONO;
  if (first_only && c[0].plane == 0 && c[0].step == format->word_bytes &&
      (format->model == CGS_MODEL_GRAY || c[1].plane != 0))
    return CGS_MONO;
  if (c[0].step == 0 || c[0].x_shift > 0 || c[1].x_shift != c[2].x_shift ||
      c[1].step != c[2].step)
    return NO_SHAPE;
  if (c[0].plane == 0 && c[1].plane == 0 && c[2].plane == 0)
    return packed_shape (format, first_only);
  return planar_shape (format);
}

static int
slot_of (const CgsFormat *format, CgsShape shape, int index)
{
  const CgsComponent *c = format->component;
  const int nth_word = c[index].offset / format->word_bytes;
  int below = 0;

  switch (shape) {
    case CGS_PACKED3:
    case CGS_PACKED4:
      return nth_word;
    case CGS_FIELDS:
      for (int i = 0; i < 3; i++)
        below += first_bit (&c[i]) < first_bit (&c[index]);
      return below;
    case CGS_PLANAR:
    case CGS_PLANAR_HALF:
    case CGS_SEMIPLANAR:
    case CGS_SEMIPLANAR_FULL:
      return c[index].plane + nth_word;
    case CGS_PACKED422:
      /* Only the 8-bit loader finds U and V wherever they are. */
      return format->word_bytes > 1 && index > 0 ? 1 + nth_word / 2 : index;
    default:
      return index;
  }
}

/* Only the loader of fields reads each component in its own way, and only it
 * and those of 16-bit words take less than a whole word. */
static bool
reads_words (const CgsLoader *loader, const CgsFormat *format)
{
  const CgsComponent *c = format->component;
  const bool single = loader->shape == CGS_MONO || loader->shape == CGS_BAYER;

  if (loader->shape == CGS_FIELDS)
    return true;
  if (c[0].shift > 0 && loader->sample != CGS_U16)
    return false;
  for (int i = 1; !single && i < 3; i++) {
    if (c[i].depth != c[0].depth || c[i].shift != c[0].shift)
      return false;
  }
  return true;
}

bool
cgs_loader_find (CgsLoader *loader, const CgsFormat *format, bool first_only)
{
  loader->shape = shape_of (format, first_only);
  loader->sample = loader->shape == CGS_FIELDS ? CGS_U32 : sample_of (format);
  for (int i = 0; i < 3; i++)
    loader->slot[i] = slot_of (format, loader->shape, i);

  /* Luma that is every other byte is read as a part of a 16-bit word. */
  if (first_only && loader->shape == CGS_PACKED422 &&
      loader->sample == CGS_U8) {
    loader->shape = CGS_MONO;
    loader->sample = CGS_U16;
  }
  return exists[loader->shape][loader->sample] && reads_words (loader, format);
}
