/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/adoption.h"

#include "gst/report.h"

#define FIELD(options, i) G_STRUCT_MEMBER (gint, options, group->fields[i])

/* Sets the values of the bits of @set to those in force. Returns FALSE if one
 * of them is that already. */
static gboolean
set_back (const CgsGroup *group, CgsOptions *options,
    const CgsOptions *in_force, guint set)
{
  for (guint i = 0; i < group->n_fields; i++) {
    if (!(set & 1U << i))
      continue;
    if (FIELD (options, i) == FIELD (in_force, i))
      return FALSE;
    FIELD (options, i) = FIELD (in_force, i);
  }
  return TRUE;
}

/* Tries the sets of values to set back, smallest first, until one fits. @last
 * is the last that was tried. @reasons gets the error of each that failed. */
static gboolean
find_set (const CgsGroup *group, CgsOptions *options,
    const CgsOptions *in_force, gpointer data, GError **reasons, guint *last)
{
  for (gint size = 1; size <= (gint) group->n_fields; size++) {
    for (guint set = 1; set < 1U << group->n_fields; set++) {
      CgsOptions trial = *options;

      if (__builtin_popcount (set) != size ||
          !set_back (group, &trial, in_force, set))
        continue;
      *last = set;
      if (group->fit (&trial, data, &reasons[set])) {
        *options = trial;
        return TRUE;
      }
    }
  }
  return FALSE;
}

gboolean
cgs_adopt (const CgsGroup *group, CgsOptions *options,
    const CgsOptions *in_force, gpointer data, guint *refused,
    GstElement *element, GError **error)
{
  g_autofree GError **reasons = NULL;
  GError *reason = NULL;
  guint last = 0;
  gboolean found;

  if (group->fit (options, data, &reason)) {
    *refused = 0;
    return TRUE;
  }
  reasons = g_new0 (GError *, 1U << group->n_fields);
  reasons[0] = reason;
  found = find_set (group, options, in_force, data, reasons, &last);
  if (found) {
    /* The trial that kept one more value says what is wrong with that one. */
    for (guint bit = 1; bit <= last; bit <<= 1) {
      if (last & bit & ~*refused)
        cgs_report_refusal (element, reasons[last & ~bit]);
    }
    *refused = last;
  } else {
    g_propagate_error (error, g_steal_pointer (&reasons[last]));
  }
  for (guint i = 0; i < 1U << group->n_fields; i++)
    g_clear_error (&reasons[i]);
  return found;
}
