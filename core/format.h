/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The format table, which drives the pad templates and the choice of loader. */

#pragma once

#include "core/shape.h"

/* In the order that the sink pad prefers them. */
typedef enum {
  CGS_FAMILY_RGB,
  CGS_FAMILY_DEEP_RGB,
  CGS_FAMILY_YUV,
  CGS_FAMILY_FLOAT_RGB,
  CGS_FAMILY_BAYER,
  CGS_FAMILY_GRAY,
  CGS_N_FAMILIES
} CgsFamily;

typedef enum {
  CGS_FORMAT_OUTPUT = 1 << 0, /* the element can write it too */
  CGS_FORMAT_HALF_HEIGHT = 1 << 1, /* a chroma row covers two luma rows */
  CGS_FORMAT_HIGH_BITS = 1 << 2, /* the value fills a sample from the top */
  CGS_FORMAT_BIG_ENDIAN = 1 << 3,
  CGS_FORMAT_ALPHA_PLANE = 1 << 4,
} CgsFormatFlags;

typedef struct {
  const char *name; /* as in caps */
  CgsFamily family;
  CgsShape shape;
  CgsSample sample;
  int bits; /* significant bits of a sample */
  const char *order; /* channels in memory order; Bayer: the top-left cell */
  unsigned flags; /* CgsFormatFlags */
} CgsFormat;

/* Ends with a NULL name. */
extern const CgsFormat cgs_formats[];

/* Returns NULL if there is no such format. */
const CgsFormat *cgs_format_find (const char *name);

int cgs_format_planes (const CgsFormat *format);
