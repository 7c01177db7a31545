/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GPU's primary context, which tensor libraries use too. A device is opened
 * at its first use, and stays open. Any thread may call these. */

#pragma once

#include "cuda/backend.h"

#define CGS_ON_HOST (-1)

typedef struct {
  CgsCudaContext *context;
  gpointer stream; /* for copies and for the pool */
  gpointer pool; /* of the memory of frames */
  CgsBackend *queue; /* NULL until it is asked for */
} CgsDevice;

/* @with_queue also makes the back end, and so loads the kernels. That waits for
 * the GPU the first time. */
const CgsDevice *cgs_device_open (
    gint index, gboolean with_queue, GError **error);

/* For the child of a fork, in which no device opens if its parent had one. */
void cgs_device_note_fork (void);
