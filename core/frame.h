/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame as a back end sees it. Every row of every plane lies in mapped
 * memory. */

#pragma once

#include "core/frame-plan.h"
#include "core/route.h"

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

/* Makes the rows of an input that no loader can read where it lies. */
typedef struct {
  /* Writes at least the pixels from @first to @end of row @y, each at its own
   * place in @row. Any thread may call it. */
  void (*func) (gconstpointer data, gint y, gint first, gint end, guint8 *row);
  gconstpointer data;
  gint left, top; /* of the narrowed input */
} CgsUnpacker;

typedef struct {
  const CgsFramePlan *plan;
  CgsUnpacker unpacker; /* if it has a func, @in has one plane and no data */
  CgsImage in; /* the loader's planes, and then any of alpha */
  CgsImage out; /* gray, and any chroma planes to make neutral */
  /* Several pictures need a loader that takes batches, and cannot have an
   * unpacker, fields or YUV output. */
  CgsBatch batch;
  CgsRectangle source; /* the part of @in that is shown */
  CgsOrientation orientation;
  CgsRectangle destination; /* the part of @out that is not border */
  gboolean interlaced;
  guint max_threads;
  gpointer stream; /* a non-blocking CUDA stream to convert it on, or NULL */
  CgsRoute route; /* the back end's choice */
} CgsFrame;

static inline gboolean
cgs_orientation_turns (CgsOrientation orientation)
{
  return orientation.transposes || orientation.mirrors_x ||
      orientation.mirrors_y;
}

static inline CgsSize
cgs_size_of (CgsRectangle rectangle)
{
  return (CgsSize){ rectangle.width, rectangle.height };
}

static inline CgsSize
cgs_size_turned (CgsSize size, CgsOrientation orientation)
{
  return orientation.transposes ? (CgsSize){ size.height, size.width } : size;
}

/* The size of the source after any shrinking, and before it is turned. */
CgsSize cgs_frame_shrunk_size (const CgsFrame *frame);

/* The size of the image that the first step makes. */
CgsSize cgs_frame_first_size (const CgsFrame *frame);

/* Reduces the input to the part that the output depends on. Returns FALSE if
 * the rectangles do not fit the images; no back end may get such a frame. */
gboolean cgs_frame_narrow (CgsFrame *frame);

/* How many rows of an input plane the first step reads to make its first
 * @rows. */
gint cgs_frame_rows_read (const CgsFrame *frame, gint plane, gint rows);

/* Memory for cgs_frame_unpack_row (), which the caller frees. */
guint8 *cgs_frame_new_row (const CgsFrame *frame);

/* Unpacks row @y of the input, and returns where it starts in @scratch. */
const guint8 *cgs_frame_unpack_row (
    const CgsFrame *frame, gint y, guint8 *scratch);

gsize cgs_image_bytes (const CgsImage *image);

/* Makes the chroma planes of an output in host memory neutral. */
void cgs_frame_fill_chroma (const CgsFrame *frame);
