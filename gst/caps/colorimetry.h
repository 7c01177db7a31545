/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The colorimetry of the output. */

#pragma once

#include "core/view.h"
#include "gst/common/video.h"

/* Whether @s, which downstream allows, has a colorimetry that the output can
 * have. */
gboolean cgs_colorimetry_is_possible (
    const GstStructure *s, CgsTransfer setting, const CgsVideo *in);

/* Fixates it in @s, and removes the HDR fields unless the output is HDR. YUV
 * has limited range unless it must have @full_range. */
void cgs_colorimetry_fixate (GstStructure *s, CgsTransfer setting,
    const CgsVideo *in, const CgsFormat *out, gboolean full_range);
