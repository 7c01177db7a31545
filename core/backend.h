/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the element asks of a back end. Arguments are checked before they get
 * here: every row of every plane lies inside mapped memory. */

#pragma once

#include "core/pixel.h"

#include <glib.h>

#define CGS_NEUTRAL_CHROMA 128

typedef struct {
  guint8 *data; /* the top row */
  gssize stride;
  gsize row_bytes;
  gint rows;
  gpointer stream; /* a CUDA stream that may still use the plane, or NULL */
} CgsPlane;

typedef struct {
  CgsPlane plane[CGS_MAX_PLANES];
  gint n_planes;
  gboolean on_device; /* in the memory of the back end's CUDA context */
} CgsImage;

typedef struct {
  const CgsPlan *plan;
  gint width;
  gboolean interlaced;
  guint max_threads; /* 0 chooses by the size of the frame */
  CgsImage in; /* only the planes that the plan reads */
  CgsImage out; /* gray, and any chroma planes to make neutral */
} CgsFrame;

typedef struct _CgsBackend CgsBackend;

/* A back end is used by one thread at a time. */
struct _CgsBackend {
  /* Once this returns, with or without success, nothing touches the frame. */
  gboolean (*convert) (
      CgsBackend *backend, const CgsFrame *frame, GError **error);
  void (*free) (CgsBackend *backend);

  /* Diagnostics. */
  gchar device[128];
  gpointer stream;
  guint64 staged_frames;
};

CgsJob cgs_frame_job (const CgsFrame *frame);

/* The first row of part @i when the frame is cut into @n. It is a multiple of
 * 4, so that a chroma row never serves two parts, or else the height. */
gint cgs_frame_cut (const CgsFrame *frame, guint i, guint n);

gsize cgs_image_bytes (const CgsImage *image);

/* Makes the chroma planes of an image in host memory neutral. */
void cgs_image_fill_chroma (const CgsImage *image);
