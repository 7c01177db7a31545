/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The view that is in force: the crop, turn, resize and curve that the caps are
 * negotiated for. It follows the properties and the orientation tag, as far as
 * the input and downstream allow. Each call needs the sink pad's stream lock,
 * unless it says otherwise. */

#pragma once

#include "gst/caps/direction.h"
#include "gst/settings.h"

typedef struct {
  GstBaseTransform *element;
  CgsProperties *properties;

  /* These change under the object lock too, so any thread can read them. */
  gboolean has_caps; /* no view is in force before the first input caps */
  CgsView view; /* its direction is never auto */
  CgsOutputSize held; /* the size that is kept for a recording, if any */

  CgsDirection direction;
  guint version; /* of the last wanted view that was tried */
  guint refused; /* for cgs_adopt () */
  /* Of the last output whose size was not held. */
  CgsOutputSize last_size;
  gboolean last_transposed;
} CgsActiveView;

/* Forgets all that it has learned of the stream. */
void cgs_active_view_reset (CgsActiveView *self);

/* The view to convert with. It resizes while a size is held. */
CgsView cgs_active_view_get (const CgsActiveView *self);

/* Puts the @wanted view in force, as far as it suits the input caps. @caps are
 * those that are about to be set, or NULL for the present ones. Returns whether
 * the view has changed. */
gboolean cgs_active_view_update (CgsActiveView *self, const CgsSettings *wanted,
    gboolean with_cuda, GstCaps *caps);

/* Notes that frames now go out as @out. */
void cgs_active_view_note_output (CgsActiveView *self, const CgsVideo *out);

/* The rules for the view in force, or for the wanted one until there is one.
 * Any thread may call this. */
CgsCapsRules cgs_active_view_get_rules (
    CgsActiveView *self, gboolean with_cuda);

/* Answers a caps query on the pad of @direction, for the view in force and for
 * those that may soon replace it. Any thread may call this. */
GstCaps *cgs_active_view_query_caps (CgsActiveView *self, gboolean with_cuda,
    GstPadDirection direction, GstCaps *filter);
