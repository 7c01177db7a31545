/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What streams.c, which orders work, shares with work.c, which does it. */

#pragma once

#include "internal.h"

#include "cuda/grid.h"

#define HIGHEST_PRIORITY (-5)

struct CUstream_st {
  GQueue work;
  guint64 queued, done;
  gboolean blocking;
  gint priority;
};

/* A point in a stream. */
struct CUevent_st {
  CUstream stream;
  guint64 position;
  guint queries; /* since it was recorded */
};

typedef struct {
  enum {
    COPY,
    FILL,
    LAUNCH,
    WAIT,
    CALL
  } kind;
  guint8 *to;
  const guint8 *from;
  gsize to_pitch, from_pitch, width, rows;
  guint16 value; /* two bytes to fill with */
  CgsStep step;
  gint first_row, end_row;
  struct CUevent_st event;
  CUhostFn function;
  gpointer data;
} Work;

/* The legacy stream has two handles, which are no pointers. */
CUstream standin_resolve (CUstream stream);
CUresult standin_queue (CUstream stream, Work work);
void standin_run (CUstream stream);
void standin_do (const Work *work);
