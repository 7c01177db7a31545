/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/log.h"

#include <libavcodec/avcodec.h>

static _Thread_local CgsLog *current;

/* The HLS demuxer only warns when it leaves out a segment. */
static gboolean
is_error (int level, const char *format)
{
  return (level & 0xff) <= AV_LOG_ERROR ||
      g_str_has_prefix (format, "Failed to open segment");
}

/* With threads, FFmpeg 5.1 may lose the flag of a concealed frame. FFmpeg 8
 * drops a frame of H.265 that has the picture order count of another. */
static gboolean
tells_of_concealment (const AVCodecContext *codec, const char *format)
{
  return (codec->thread_count > 1 &&
             g_str_has_prefix (format, "concealing ")) ||
      g_str_has_prefix (format, "Duplicate POC");
}

static void
note_decoder_message (const AVCodecContext *codec, const char *format)
{
  CgsLog *log;

  if (!codec || codec->av_class != avcodec_get_class () ||
      codec->log_level_offset != CGS_LOG_SILENCE)
    return;
  log = codec->thread_count > 1 ? codec->opaque : current;
  if (log && tells_of_concealment (codec, format))
    g_atomic_int_set (&log->has_concealed, TRUE);
  if (log && g_str_has_prefix (format, "Could not find ref"))
    g_atomic_int_set (&log->lacks_reference, TRUE);
}

G_GNUC_PRINTF (3, 0)
static void
take_message (void *context, int level, const char *format, va_list arguments)
{
  CgsLog *log = current;
  gchar text[sizeof (log->cause)];

  note_decoder_message (context, format);
  if (!log)
    av_log_default_callback (context, level, format, arguments);
  if (!log || !is_error (level, format))
    return;
  g_vsnprintf (text, sizeof (text), format, arguments);
  g_strchomp (text);
  if (!*log->cause)
    g_strlcpy (log->cause, text, sizeof (text));
  if (context && context == log->demuxer && !*log->damage) {
    g_strlcpy (log->damage, text, sizeof (text));
    log->damage_at = log->demuxer->pb ? avio_tell (log->demuxer->pb) : 0;
  }
}

/* The callback is set each time, since PyAV, OpenCV and GStreamer's libav
 * plugin may have replaced it. */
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
  return CGS_SOURCE_FAIL (error, *log->cause ? "%s: %s (%s)" : "%s: %s", what,
      av_err2str (code), log->cause);
}
