/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a track's packets, and notices where some are missing. Many demuxers
 * take the end of their bytes for that of the video. */

#pragma once

#include "media/ffmpeg/track.h"

/* Returns FALSE at the end. If packets are missing here, or this one is
 * incomplete, it sets @damage, whatever it returns. An earlier @damage is
 * kept. */
gboolean cgs_track_read (CgsTrack *track, AVPacket *packet, GError **damage);
