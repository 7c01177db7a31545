/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts wanted values in force. One that cannot be used stays out, and costs no
 * other its place. */

#pragma once

#include <gst/gst.h>

/* Values that can be judged only together: a struct of a few gints. */
typedef struct {
  gsize size;
  gconstpointer in_force;
  gboolean (*fit) (gconstpointer values, gpointer data, GError **error);
  gpointer data;
} CgsGroup;

/* Sets the fewest of the wanted @values back to those in force, so that they
 * fit. The last call of fit () is for the result.
 *
 * @refused has a bit for each value that was set back. One that was not refused
 * before brings a warning from @element. If nothing fits, @values and @refused
 * stay as they were, and @error says why the values in force do not. */
gboolean cgs_adopt (const CgsGroup *group, gpointer values, guint *refused,
    GstElement *element, GError **error);
