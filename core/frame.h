/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame as a back end sees it. Every row of every plane lies in mapped
 * memory. */

#pragma once

#include "core/pixel.h"
#include "core/route.h"

#define CGS_NEUTRAL_CHROMA 128

typedef struct {
  guint8 *data; /* the top row */
  gssize stride;
  gsize row_bytes;
  gint rows;
  gpointer stream; /* a CUDA stream that may still use the plane, or NULL */
} CgsPlane;

typedef struct {
  CgsPlane plane[CGS_FORMAT_PLANES];
  gint n_planes;
  gint width, height;
  CgsMemory memory;
} CgsImage;

typedef struct {
  gint left, top, width, height;
} CgsRectangle;

/* Makes the rows of an input that no loader can read where it lies. */
typedef struct {
  /* Writes the first @width pixels of row @y. Any thread may call it. */
  void (*func) (gconstpointer data, gint y, gint width, guint8 *row);
  gconstpointer data;
  gint left, top; /* of the narrowed input */
} CgsUnpacker;

typedef struct {
  CgsPlan plan;
  CgsUnpacker unpacker; /* if it has a func, @in has one plane and no data */
  CgsImage in; /* only the planes that the plan reads */
  CgsImage out; /* gray, and any chroma planes to make neutral */
  CgsRectangle source; /* the part of @in that becomes @out, and no smaller */
  gboolean interlaced;
  guint max_threads;
  CgsRoute route; /* the back end's choice */
} CgsFrame;

/* Narrows the input to the part that the output depends on. Returns FALSE if
 * the source rectangle does not fit the images; no back end may get such a
 * frame. */
gboolean cgs_frame_narrow (CgsFrame *frame);

/* The first output row of part @i, when the frame is cut into @n parts. */
gint cgs_frame_cut (const CgsFrame *frame, guint i, guint n);

/* The rows of an input plane that the first @rows of the output depend on. */
gint cgs_frame_rows_read (const CgsFrame *frame, gint plane, gint rows);

/* Room for cgs_frame_unpack_row (), which the caller frees. */
guint8 *cgs_frame_new_scratch (const CgsFrame *frame);

/* Unpacks row @y of the input, and returns where it starts in @scratch. */
const guint8 *cgs_frame_unpack_row (
    const CgsFrame *frame, gint y, guint8 *scratch);

CgsJob cgs_frame_job (const CgsFrame *frame);

gsize cgs_image_bytes (const CgsImage *image);

/* Makes the chroma planes of an image in host memory neutral. */
void cgs_image_fill_chroma (const CgsImage *image);
