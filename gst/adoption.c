/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/adoption.h"

#include "gst/common/report.h"

#include <string.h>

#define VALUE(values, i) G_STRUCT_MEMBER (gint, values, (i) * sizeof (gint))

/* @set has a bit for each value. Sets those @values back to the ones in force,
 * and returns FALSE if one of them had not changed. */
static gboolean
set_back (const CgsGroup *group, gpointer values, guint set)
{
  for (guint i = 0; set >> i; i++) {
    if (!(set & 1U << i))
      continue;
    if (VALUE (values, i) == VALUE (group->in_force, i))
      return FALSE;
    VALUE (values, i) = VALUE (group->in_force, i);
  }
  return TRUE;
}

/* Tries the sets of values to set back, smallest first, until one fits. @last
 * is the last that was tried. @reasons gets the error of each that failed. */
static gboolean
find_set (const CgsGroup *group, gpointer values, GError **reasons, guint *last)
{
  const gint count = (gint) (group->size / sizeof (gint));
  g_autofree gpointer trial = g_malloc (group->size);

  for (gint size = 1; size <= count; size++) {
    for (guint set = 1; set < 1U << count; set++) {
      if (__builtin_popcount (set) != size ||
          !set_back (group, memcpy (trial, values, group->size), set))
        continue;
      *last = set;
      if (group->fit (trial, group->data, &reasons[set])) {
        memcpy (values, trial, group->size);
        return TRUE;
      }
    }
  }
  return FALSE;
}

gboolean
cgs_adopt (const CgsGroup *group, gpointer values, guint *refused,
    GstElement *element, GError **error)
{
  const guint n_sets = 1U << group->size / sizeof (gint);
  g_autofree GError **reasons = NULL;
  GError *reason = NULL;
  guint last = 0;
  gboolean found;

  if (group->fit (values, group->data, &reason)) {
    *refused = 0;
    return TRUE;
  }
  reasons = g_new0 (GError *, n_sets);
  reasons[0] = reason;
  found = find_set (group, values, reasons, &last);
  /* The error for a refused value is that of the trial which set back all the
   * other refused values, but not this one. */
  for (guint bit = 1; found && bit <= last; bit <<= 1) {
    if (last & bit & ~*refused) {
      GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
          ("%s. Keeping the last value", reasons[last & ~bit]->message),
          (NULL));
    }
  }
  if (found)
    *refused = last;
  else
    g_propagate_error (error, g_steal_pointer (&reasons[last]));
  for (guint i = 0; i < n_sets; i++)
    g_clear_error (&reasons[i]);
  return found;
}
