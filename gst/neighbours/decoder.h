/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads from a decoder's input what its parser dropped, or what no parser was
 * there to read: the range of an H.264 or H.265 stream, and a JPEG's
 * orientation.
 *
 * This happens in pad probes, on the decoder's own threads. Each result
 * travels in a sticky event, here called a note, just ahead of the frames that
 * it is about. So queues cannot put it out of step. Other elements pass a note
 * on without reading it. */

#pragma once

#include <gst/video/video.h>

/* Makes the nearest decoder on each path to @sinkpad send notes, for the rest
 * of its life. One that is running already does so from its next key frame.
 * Call this before the stream starts, and again whenever its source may be new.
 */
void cgs_decoder_watch (GstPad *sinkpad);

gboolean cgs_decoder_is_note (GstEvent *event);

/* The range that the last note on @pad gives to the stream @stream_id, or
 * UNKNOWN. */
GstVideoColorRange cgs_decoder_get_range (GstPad *pad, const gchar *stream_id);

/* Reads the orientation that @note gives to the stream on @sinkpad, if any. */
gboolean cgs_decoder_get_orientation (
    GstEvent *note, GstPad *sinkpad, GstVideoOrientationMethod *method);
