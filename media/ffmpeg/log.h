/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps FFmpeg's messages about our sources from being printed. Some demuxers
 * tell of damage only in those. The messages of other users of FFmpeg in the
 * process go to its default callback. */

#pragma once

#include "media/output.h"

#include <libavformat/avformat.h>

/* It starts out zeroed. */
typedef struct {
  const AVFormatContext *demuxer; /* whose errors are damage, or NULL */
  gchar damage[160]; /* the first of those errors, or empty */
  gint64 damage_at; /* how far the demuxer had read by then */
  gchar cause[160]; /* FFmpeg's first error since this was emptied */

  /* Any thread of a decoder may set these, atomically. They tell of faults for
   * which FFmpeg may return no error and flag no frame. */
  gint has_concealed;
  gint lacks_reference;
} CgsLog;

/* CGS_LOG_TO does not reach a decoder's own threads, so give its context this
 * log_level_offset to silence them. If it has threads, its opaque must point to
 * the CgsLog for the next packet. FFmpeg hands that on with the packet. */
#define CGS_LOG_SILENCE 128

/* Sends this thread's messages to @log, until the end of the scope. */
#define CGS_LOG_TO(log) \
  G_GNUC_UNUSED g_auto (CgsOuterLog) outer_log = cgs_log_enter (log)

typedef struct {
  CgsLog *log;
} CgsOuterLog;

CgsOuterLog cgs_log_enter (CgsLog *log);
void cgs_log_leave (CgsOuterLog *outer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CgsOuterLog, cgs_log_leave)

/* Sets @error to @what, FFmpeg's @code and the cause, and is FALSE. */
gboolean cgs_log_fail (
    const CgsLog *log, gint code, const gchar *what, GError **error);
