/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts wanted values in force. One that cannot be used stays out, and costs no
 * other its place. */

#pragma once

#include "gst/properties.h"

/* Properties that can be judged only together. */
typedef struct {
  const gsize *fields; /* where each lies in CgsOptions, as a gint */
  guint n_fields;
  /* Whether @options can be used. */
  gboolean (*fit) (const CgsOptions *options, gpointer data, GError **error);
} CgsGroup;

/* Sets the fewest values of @group in @options back to those of @in_force, so
 * that it fits. The last call of fit () is for the result.
 *
 * @refused has a bit for each value that was set back. One that was not refused
 * before brings a warning from @element. If nothing fits, @options and @refused
 * stay as they were, and @error says why the values in force do not. */
gboolean cgs_adopt (const CgsGroup *group, CgsOptions *options,
    const CgsOptions *in_force, gpointer data, guint *refused,
    GstElement *element, GError **error);
