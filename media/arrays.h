/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Describes arrays to the converter. Any thread may call these. */

#pragma once

#include "core/options.h"
#include "media/device.h"

#define CGS_MAX_AXES 32

typedef struct {
  guint8 *data;
  gint device; /* a GPU, or CGS_ON_HOST */
  CgsSample sample;
  gint n_axes;
  gint64 size[CGS_MAX_AXES];
  gint64 stride[CGS_MAX_AXES]; /* in bytes */
} CgsArray;

typedef struct {
  CgsArray in, out; /* on one device */
  CgsOptions options;
  gpointer stream; /* on a GPU, where the work is queued */
  gboolean waits; /* for that stream */
} CgsArrayJob;

/* Whether @in has pictures with 3 or 4 channels last, @out has its other axes,
 * and both can be used as they lie. Compact ones can, unless they overlap. */
gboolean cgs_arrays_suit (const CgsArrayJob *job);

/* The arrays must suit. */
gboolean cgs_arrays_convert (const CgsArrayJob *job, GError **error);

/* For the child of a fork, which has none of its parent's threads. */
void cgs_arrays_forget_threads (void);
