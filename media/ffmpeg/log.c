/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/log.h"

static _Thread_local CgsLog *current;

G_GNUC_PRINTF (3, 0)
static void
take_message (void *context, int level, const char *format, va_list arguments)
{
  CgsLog *log = current;

  if (!log) {
    av_log_default_callback (context, level, format, arguments);
  } else if ((level & 0xff) <= AV_LOG_ERROR) {
    g_vsnprintf (log->last, sizeof (log->last), format, arguments);
    g_strchomp (log->last);
    if (context && context == log->demuxer && !*log->damage) {
      g_strlcpy (log->damage, log->last, sizeof (log->damage));
      log->damage_at = log->demuxer->pb ? avio_tell (log->demuxer->pb) : 0;
    }
  }
}

/* PyAV, OpenCV and GStreamer's libav plugin set the callback too, at any time.
 */
CgsOuterLog
cgs_log_enter (CgsLog *log)
{
  const CgsOuterLog outer = { current };

  av_log_set_callback (take_message);
  current = log;
  return outer;
}

void
cgs_log_leave (CgsOuterLog *outer)
{
  current = outer->log;
}

gboolean
cgs_log_fail (const CgsLog *log, gint code, const gchar *what, GError **error)
{
  return CGS_SOURCE_FAIL (error, *log->last ? "%s: %s (%s)" : "%s: %s", what,
      av_err2str (code), log->last);
}
