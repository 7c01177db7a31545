/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What tests can ask of the stand-in libcuda, through its symbol "standin". */

#pragma once

#include <glib.h>

typedef struct {
  /* Set by tests. */
  gint fail_in; /* the call this many from now fails; 0 for none */
  gboolean paused; /* calls do not count towards that */
  const gchar *always_fail; /* the start of a call's name, or NULL */
  gint always_result;
  gsize capacity; /* of the device and of pinned memory, each; 0 for 80 GiB */

  /* Read by tests. */
  const gchar *failed_call;
  gint live; /* allocations, streams, events, modules and contexts */
  gint allocations; /* ever made */
  gsize device_bytes, pinned_bytes; /* allocated now */
  gsize uploaded, downloaded; /* bytes */
  gpointer launch_stream; /* of the last kernel */
  gboolean launch_stream_blocks;
  gboolean launch_is_urgent; /* it had the highest priority */
} Standin;
