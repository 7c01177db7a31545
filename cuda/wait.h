/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Waiting for a stream. The driver's own wait takes a core for as long as it
 * lasts, which beside a model can be most of the time. These spin only while
 * the end is likely to be near. Every call needs the context to be current, and
 * returns only once the work has ended, with or without success. */

#pragma once

#include "cuda/driver.h"

/* How long the last waits for frames of one size took. It starts out zeroed. */
typedef struct {
  gsize bytes;
  gint64 micros[2];
} CgsPace;

gboolean cgs_wait (CUstream stream, GError **error);

/* For a frame of @bytes. It sleeps until just before such a frame is due, so
 * that a long one on an idle GPU is not noticed late. */
gboolean cgs_wait_for_frame (
    CgsPace *pace, gsize bytes, CUstream stream, GError **error);

/* Sleeps on an event. It does not spin at all, and so wakes late. */
gboolean cgs_wait_asleep (CUstream stream, GError **error);
