/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads from a decoder's input what its parser dropped, or what no parser was
 * there to read: the range of an H.264 or H.265 byte stream, and a JPEG's
 * orientation.
 *
 * The reading happens in pad probes, on the decoder's own threads. Each result
 * travels in a sticky event, here called a note, just ahead of the frames that
 * it is about. So queues cannot put it out of step. Other elements pass a note
 * on without reading it. */

#pragma once

#include <gst/video/video.h>

/* Has the decoder ahead of @sinkpad, if there is one, send notes for the rest
 * of its life. Call this for a caps event or an allocation query: a decoder
 * waits for the end of its negotiation with its first frame still at hand. */
void cgs_decoder_watch (GstPad *sinkpad);

gboolean cgs_decoder_is_note (GstEvent *event);

/* The range that the last note on @sinkpad gives to the stream @stream_id, or
 * UNKNOWN. */
GstVideoColorRange cgs_decoder_get_range (
    GstPad *sinkpad, const gchar *stream_id);

/* Reads the orientation that @note gives to the stream on @sinkpad, if any. */
gboolean cgs_decoder_get_orientation (
    GstEvent *note, GstPad *sinkpad, GstVideoOrientationMethod *method);
