/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The description of a pixel format. It holds no pointers. */

#pragma once

#include <stdbool.h>

/* The most planes of a format, counting alpha. */
#define CGS_FORMAT_PLANES 4

typedef enum {
  CGS_MODEL_GRAY,
  CGS_MODEL_RGB,
  CGS_MODEL_YUV,
  CGS_MODEL_BAYER, /* one component, whose colour changes with its place */
} CgsModel;

/* Samples that do not lie in words of their own. */
typedef enum {
  CGS_PACKING_NONE,
  /* These hold 10 or 12 bits of gray or Bayer; docs/formats.md shows how. */
  CGS_PACKING_MIPI,
  CGS_PACKING_PFNC,
  CGS_PACKING_GIGE,
  CGS_PACKING_V210,
} CgsPacking;

/* A row of a plane is a run of macropixels: the fewest pixels that fill whole
 * bytes. */
typedef struct {
  int pixels, bytes; /* 0 bytes if only GStreamer knows them */
  int y_shift; /* a row serves 2^y_shift rows of the frame */
} CgsPlaneFormat;

/* A word is the unit in which a format stores samples, of 1, 2 or 4 bytes. A
 * sample is @depth bits of one, above its lowest @shift bits. */
typedef struct {
  int plane;
  int offset; /* of the first word in a row, in bytes */
  int step; /* from word to word in bytes, or 0 if they lie unevenly */
  int depth, shift;
  int x_shift; /* a sample serves 2^x_shift pixels of a row */
} CgsComponent;

typedef struct {
  char name[32]; /* as in caps */
  CgsModel model;
  int word_bytes;
  bool is_float, big_endian;
  bool is_bfloat; /* floats of two bytes are bfloat16, and not half floats */
  CgsPacking packing;
  int n_planes;
  CgsPlaneFormat plane[CGS_FORMAT_PLANES];
  CgsComponent component[3]; /* R, G, B or Y, U, V, or only the first */
  CgsComponent alpha; /* straight; its depth is 0 if the format is opaque */
  /* For Bayer: the colours of the top-left 2x2 pixels, as in "rggb". */
  char cell[4];
} CgsFormat;
