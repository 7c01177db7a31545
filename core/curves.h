/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses the conversion between the transfer functions of the input and the
 * output, given the transfer option. core/tables.c computes it. */

#pragma once

#include "core/light.h"
#include "core/view.h"

/* The peak of PQ's code values, and that of HLG and of PQ without metadata. */
#define CGS_PQ_NITS 10000
#define CGS_USUAL_PEAK_NITS 1000

/* Fails if this input and this @option cannot give the curve @out. An unknown
 * @out accepts any. */
gboolean cgs_curves_choose (CgsConversion *conversion, CgsTransfer option,
    CgsImageInfo in, CgsTransferFunction out, GError **error);

/* The curve that the output has where its consumer demands none. */
CgsTransferFunction cgs_curves_of_output (CgsTransfer option, CgsImageInfo in);

gboolean cgs_curve_is_hdr (CgsTransferFunction transfer);
