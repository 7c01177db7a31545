/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* H.264 counts its reference frames in frame_num. A gap in that count is a
 * loss, unless the SPS allows it. */

#pragma once

#include "media/ffmpeg/nal.h"

typedef struct CgsGaps CgsGaps;

CgsGaps *cgs_gaps_new (void);
void cgs_gaps_free (CgsGaps *gaps);

/* Reads the parameter sets, in either form that extradata has. */
void cgs_gaps_read_extradata (CgsGaps *gaps, const guint8 *data, gsize size);

/* Whether a loss comes before the @units of the next packet. A gap before a key
 * frame does not count, since streams are joined and thinned there. */
gboolean cgs_gaps_find (CgsGaps *gaps, CgsNalUnits units, gboolean is_key);

/* Call it when the next packet does not follow the last. */
void cgs_gaps_restart (CgsGaps *gaps);
