/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Caps negotiation, from the format table. */

#pragma once

#include "gst/video.h"

GstCaps *cgs_caps_template (GstPadDirection direction);

/* What the other pad can have when the pad of @direction has @caps, in our
 * order of preference. CUDAMemory is left out unless @with_cuda. */
GstCaps *cgs_caps_transform (GstPadDirection direction, GstCaps *caps,
    GstCaps *filter, gboolean with_cuda);

/* Chooses the output for @in among @allowed. @downstream is the peer's answer
 * to an unfiltered query, which shows whether it names CUDAMemory or just takes
 * anything. The result is empty if nothing fits. */
GstCaps *cgs_caps_fixate (
    const CgsVideo *in, GstCaps *allowed, GstCaps *downstream);
