/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the bytes of a video come from, and a demuxer that is open on them. */

#pragma once

#include "media/ffmpeg/log.h"

#include <libavutil/avstring.h>

/* It is reference-counted, and several threads may read through it. */
typedef struct {
  gchar *uri; /* NULL for a local source, which has the rest */
  gchar *suffix; /* of its name, by which FFmpeg knows some formats */
  gint64 size; /* or -1 if it can only be read in order */
  gint fd; /* or -1 */

  /* Reads where there is no descriptor. It returns a count, or -1 for a
   * failure. */
  gssize (*read) (gpointer data, gint64 offset, guint8 *to, gsize size);
  gpointer data;
  GDestroyNotify release;
} CgsInput;

/* Takes over all that @fields point to, and the descriptor. */
CgsInput *cgs_input_new (const CgsInput *fields);
#define cgs_input_ref(input) g_atomic_rc_box_acquire (input)
void cgs_input_unref (CgsInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CgsInput, cgs_input_unref)

/* Whether several demuxers may read it, each from any place. */
static inline gboolean
cgs_input_is_seekable (const CgsInput *input)
{
  return !input->uri && input->size >= 0;
}

/* The demuxer of a local source can open nothing else. It waits for no network
 * once @interrupt says so. @input must outlive it. */
AVFormatContext *cgs_input_open (
    CgsInput *input, AVIOInterruptCB interrupt, CgsLog *log, GError **error);
void cgs_input_close (AVFormatContext *demuxer);

/* FFmpeg's options for opening any URI. The caller frees them. */
AVDictionary *cgs_input_network_options (void);

/* Whether a read's @result may only mean that a server has ended a file of
 * unknown length by closing the connection. FFmpeg's HTTP reports that as an
 * error. */
static inline gboolean
cgs_input_was_closed (const CgsInput *input, AVIOContext *reader, gint result)
{
  return input->uri && result == AVERROR (EIO) && avio_size (reader) <= 0;
}

static inline gboolean
cgs_demuxer_is (const AVFormatContext *demuxer, const gchar *name)
{
  return av_match_name (name, demuxer->iformat->name);
}
