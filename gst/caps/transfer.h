/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The curves of the input and the output: which conversion caps and the
 * transfer property ask for, and its tables. */

#pragma once

#include "core/light.h"
#include "gst/caps/transform.h"

/* All that a conversion depends on. */
typedef struct {
  CgsTransfer target; /* keep, linear or srgb */
  GstVideoTransferFunction from;
  GstVideoColorPrimaries primaries;
  guint peak_nits;
} CgsConversion;

/* Fails if the output cannot truly have the curve @out. */
gboolean cgs_transfer_choose (CgsConversion *conversion, CgsTransfer setting,
    const CgsVideo *in, GstVideoTransferFunction out, GError **error);

/* Gives @colorimetry the curve and the primaries that the output has where
 * downstream demands none. */
void cgs_transfer_tag (
    GstVideoColorimetry *colorimetry, CgsTransfer setting, const CgsVideo *in);

gboolean cgs_transfer_is_hdr (GstVideoTransferFunction transfer);

/* Returns NULL if nothing is converted. Free the result with g_free (). */
CgsLight *cgs_transfer_make_light (const CgsConversion *conversion);
