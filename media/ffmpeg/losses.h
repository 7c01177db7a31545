/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a reference frame is lost, FFmpeg's H.264 and H.265 decoders make one
 * up, or drop the frames that need it, and return no error. This follows the
 * packets that go into a decoder, to find such a loss. */

#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>

typedef struct CgsLosses CgsLosses;

CgsLosses *cgs_losses_new (const AVCodecParameters *track);
void cgs_losses_free (CgsLosses *losses);

/* The headers of H.264 show a loss. For H.265 the decoder's log does, except
 * where a stream starts or is joined. */
typedef enum {
  CGS_PACKET_NEEDS_REFERENCES, /* one that the decoder lacks is lost */
  CGS_PACKET_MAY_LACK_REFERENCES,
  CGS_PACKET_FOLLOWS_LOSS,
} CgsPacketState;

/* Call it with each packet, in order. */
CgsPacketState cgs_losses_judge (CgsLosses *losses, const AVPacket *packet);

/* Call it when the next packet does not follow the last. */
void cgs_losses_restart (CgsLosses *losses);
