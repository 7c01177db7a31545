/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts new values of properties in force. A value that cannot be used is
 * refused, and the others are still taken. */

#pragma once

#include <gst/gst.h>

/* Values that can be checked only together. They are a struct of @size bytes,
 * which holds a few gints and nothing else. fit () checks such a struct. */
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
