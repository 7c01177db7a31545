/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Caps negotiation. */

#pragma once

#include "gst/caps/sizes.h"

#include <gst/base/gstbasetransform.h>

/* The size and the pixel aspect ratio of an output, or zeros for none. */
typedef struct {
  CgsSize size, pixel;
} CgsOutputSize;

/* What negotiation depends on, besides the caps. */
typedef struct {
  GstBaseTransform *element;
  CgsView view;
  gboolean with_cuda; /* CUDAMemory is offered */
  gboolean never_enlarges;
  CgsOutputSize held; /* the size to keep, if downstream allows it */
} CgsCapsRules;

GstCaps *cgs_caps_template (GstPadDirection direction);

/* What the other pad can have when the pad of @direction has @caps, in our
 * order of preference. */
GstCaps *cgs_caps_transform (const CgsCapsRules *rules,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter);

/* Chooses the output for fixed @in among @allowed. The result is empty if
 * nothing fits. */
GstCaps *cgs_caps_fixate (
    const CgsCapsRules *rules, GstCaps *in, GstCaps *allowed);

/* Answers a caps query on the pad of @direction. The base class would also
 * intersect each result with its template, which changes nothing and, with this
 * many formats, takes a third of the negotiation. */
GstCaps *cgs_caps_query (
    const CgsCapsRules *rules, GstPadDirection direction, GstCaps *filter);

/* Fails unless @view can make @out of @in. */
gboolean cgs_caps_check (const CgsView *view, const CgsVideo *in,
    const CgsVideo *out, GError **error);

/* Fails if negotiation would, for the input caps @in. It asks downstream only
 * if the view may need other caps than the one @in_force, and then sets
 * @changes to whether the output caps would change. Either may be NULL. */
gboolean cgs_caps_try (const CgsCapsRules *rules, const CgsView *in_force,
    GstCaps *in, gboolean *changes, GError **error);
