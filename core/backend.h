/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The interface of a back end, which converts frames. One thread at a time may
 * use it. */

#pragma once

#include "core/frame.h"

typedef struct _CgsBackend CgsBackend;

struct _CgsBackend {
  /* Converts the frame and sets its route. Once this returns, with or without
   * success, nothing touches the frame. */
  gboolean (*convert) (CgsBackend *backend, CgsFrame *frame, GError **error);

  /* Queues a frame that lies wholly on the device on a CUDA @stream, after the
   * streams that its planes name. On success it owns @input, and calls @release
   * on any thread once the input has been read. It may report the failure of an
   * earlier frame. The CPU back end has neither this call nor the next. */
  gboolean (*enqueue) (CgsBackend *backend, CgsFrame *frame, gpointer stream,
      gpointer input, GDestroyNotify release, GError **error);

  /* Waits for every queued frame, and releases its input. */
  gboolean (*drain) (CgsBackend *backend, GError **error);

  void (*free) (CgsBackend *backend);

  const gchar *name; /* "cpu" or "cuda" */
  gchar device[128];
};
