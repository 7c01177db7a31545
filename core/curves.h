/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The curves of the input and the output: which conversion they and the
 * transfer option ask for, and its tables. */

#pragma once

#include "core/light.h"
#include "core/view.h"

/* Fails if the output cannot truly have the curve @out, which may be unknown.
 */
gboolean cgs_curves_choose (CgsConversion *conversion, CgsTransfer option,
    CgsImageInfo in, CgsTransferFunction out, GError **error);

/* The curve that the output has where its consumer demands none. */
CgsTransferFunction cgs_curves_of_output (CgsTransfer option, CgsImageInfo in);

gboolean cgs_curve_is_hdr (CgsTransferFunction transfer);

/* Returns NULL if nothing is converted. Free the result with g_free (). */
CgsLight *cgs_curves_make_light (const CgsConversion *conversion);
