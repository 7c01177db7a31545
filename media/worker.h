/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A converter with the back ends that it runs on. Idle ones are kept, with
 * their threads and tables, and never freed. Any thread may take one. */

#pragma once

#include "core/converter.h"
#include "media/device.h"

/* All that a converter depends on. */
typedef struct {
  CgsOptions options;
  CgsImageInfo in, out;
} CgsSetup;

typedef struct {
  CgsConverter converter;
  CgsSetup setup; /* that it is configured for, or zeros */
  CgsBackend *cpu; /* NULL until it is needed */
} CgsWorker;

CgsWorker *cgs_worker_take (void);
void cgs_worker_give_back (CgsWorker *worker);

/* Returns FALSE if no loader reads the input. */
gboolean cgs_worker_configure (CgsWorker *worker, const CgsSetup *setup);

/* The back end for images on a GPU or CGS_ON_HOST, or NULL. */
CgsBackend *cgs_worker_backend (CgsWorker *worker, gint device, GError **error);

/* For the child of a fork, which has none of its parent's threads. */
void cgs_worker_note_fork (void);

CgsFormat cgs_gray_format (CgsSample sample);
