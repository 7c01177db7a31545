/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Converts arrays of RGB with the element's back ends, and no pipeline. Any
 * thread may call these. */

#pragma once

#include "core/frame.h"

#define CGS_MAX_AXES 32
#define CGS_ON_HOST (-1)

typedef struct {
  guint8 *data;
  gint device; /* a GPU, or CGS_ON_HOST */
  CgsSample sample;
  gint n_axes;
  gint64 size[CGS_MAX_AXES];
  gint64 stride[CGS_MAX_AXES]; /* in bytes */
} CgsArray;

/* @out has the axes of @in but its last, which has 3 or 4 channels. There are
 * at least two others, and neither array is empty. */
typedef struct {
  CgsArray in, out;
  CgsValues values;
  guint n_threads;
  gpointer stream; /* on a GPU, where the work is queued */
  gboolean waits; /* for that stream */
} CgsArrayJob;

/* Whether the arrays can be read and written as they lie. Compact ones that do
 * not overlap always can. */
gboolean cgs_arrays_suit (const CgsArrayJob *job);

gboolean cgs_arrays_convert (const CgsArrayJob *job, GError **error);

/* For the child of a fork, which has none of its parent's threads. */
void cgs_arrays_forget_threads (void);
