/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decodes one URI after another into the element, in a pipeline that plays.
 *
 *   uridecodebin  ->  decodebin  ->  the element
 *   for one URI       is kept
 *
 * A decoder on the GPU takes longer to start than a short clip takes to decode.
 * So the codecs that have one leave the first bin undecoded, and the second bin
 * serves as many URIs as it can. Any other video goes straight to the element.
 */

#pragma once

#include <gst/gst.h>

typedef struct {
  GstBin *pipeline;
  GstPad *target; /* the element's sink pad */
  gint device; /* the GPU whose decoders come first, or CGS_ON_HOST */
  gboolean tolerant; /* of errors in a file, as of those in any other stream */

  GstElement *source, *decoder; /* the two bins, which the pipeline owns */
  GstCaps *coded; /* what the next URI must have in common with the last */
  gboolean is_file;
  gint has_video; /* set atomically */
  const gchar *undecodable; /* the media type of video that has no decoder */
} CgsDecoding;

/* Failures are posted on the pipeline's bus. */
void cgs_decoding_start (CgsDecoding *decoding, const gchar *uri);

/* Readies the pipeline for another URI, once this one has reached its end. It
 * empties the bus. */
void cgs_decoding_end (CgsDecoding *decoding);

/* Call it before the pipeline stops, with no thread blocked downstream. */
void cgs_decoding_stop (CgsDecoding *decoding);
