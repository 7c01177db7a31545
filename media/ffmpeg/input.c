/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/input.h"

#include <errno.h>
#include <unistd.h>

#define BUFFER_BYTES (64 << 10)

/* Each demuxer has its own position in a local source. */
typedef struct {
  const CgsInput *input;
  gint64 offset;
} Position;

CgsInput *
cgs_input_new (const CgsInput *fields)
{
  CgsInput *self = g_atomic_rc_box_new (CgsInput);

  *self = *fields;
  return self;
}

static void
clear (gpointer data)
{
  CgsInput *self = data;

  g_free (self->uri);
  g_free (self->suffix);
  if (self->fd >= 0)
    close (self->fd);
  if (self->release)
    self->release (self->data);
}

void
cgs_input_unref (CgsInput *input)
{
  g_atomic_rc_box_release_full (input, clear);
}

static int
read_bytes (void *data, uint8_t *to, int size)
{
  Position *at = data;
  const CgsInput *input = at->input;
  const gssize count = input->read
      ? input->read (input->data, at->offset, to, size)
      : pread (input->fd, to, size, at->offset);

  if (count < 0)
    return input->read ? AVERROR (EIO) : AVERROR (errno);
  at->offset += count;
  return count > 0 ? (int) count : AVERROR_EOF;
}

/* FFmpeg turns SEEK_CUR into SEEK_SET before it calls this. */
static int64_t
seek (void *data, int64_t offset, int whence)
{
  Position *at = data;

  if (whence == AVSEEK_SIZE)
    return at->input->size;
  if (whence != SEEK_SET || offset < 0)
    return AVERROR (EINVAL);
  return at->offset = offset;
}

static void
free_reader (AVIOContext *reader)
{
  if (reader) {
    g_free (reader->opaque);
    av_free (reader->buffer);
    avio_context_free (&reader);
  }
}

/* A playlist or a session description could name any file or URL. */
static int
refuse_other_file (AVFormatContext *demuxer, AVIOContext **reader,
    const char *url, int flags, AVDictionary **options)
{
  av_log (NULL, AV_LOG_ERROR, "It names other sources, which are not opened");
  return AVERROR (EPERM);
}

/* The demuxers of GIF and APNG cannot open a pipe, since they seek. Such a pipe
 * is only copied, so a demuxer that reads nothing takes their place. */
static const AVInputFormat *
probe_pipe (AVIOContext *reader, const gchar *name)
{
  const AVInputFormat *format = NULL;

  av_probe_input_buffer2 (reader, &format, name, NULL, 0, 0);
  return format && av_match_name (format->name, "apng,gif")
      ? av_find_input_format ("gif_pipe")
      : format;
}

static gint
open_local (AVFormatContext **demuxer, const CgsInput *input)
{
  g_autofree gchar *name = g_strconcat ("source.", input->suffix, NULL);
  AVIOContext *reader =
      avio_alloc_context (av_malloc (BUFFER_BYTES), BUFFER_BYTES, FALSE,
          g_memdup2 (&(Position){ input, 0 }, sizeof (Position)), read_bytes,
          NULL, input->size < 0 ? NULL : seek);
  gint result;

  (*demuxer)->pb = reader;
  (*demuxer)->io_open = refuse_other_file;
  (*demuxer)->protocol_whitelist = av_strdup ("none");
  result = avformat_open_input (
      demuxer, name, input->size < 0 ? probe_pipe (reader, name) : NULL, NULL);
  if (result < 0)
    free_reader (reader);
  return result;
}

AVDictionary *
cgs_input_network_options (void)
{
  AVDictionary *options = NULL;

  /* Over TCP no packet is lost, and a server that goes away is noticed. */
  av_dict_set (&options, "rtsp_flags", "prefer_tcp", 0);
  av_dict_set (&options, "allowed_media_types", "video", 0);
  av_dict_set (&options, "pattern_type", "none", 0);
  /* By itself, FFmpeg would accept any certificate. */
  av_dict_set (&options, "tls_verify", "1", 0);
  return options;
}

AVFormatContext *
cgs_input_open (
    CgsInput *input, AVIOInterruptCB interrupt, CgsLog *log, GError **error)
{
  AVFormatContext *demuxer = avformat_alloc_context ();
  AVDictionary *options = input->uri ? cgs_input_network_options () : NULL;
  gint result;

  demuxer->interrupt_callback = interrupt;
  result = input->uri
      ? avformat_open_input (&demuxer, input->uri, NULL, &options)
      : open_local (&demuxer, input);
  av_dict_free (&options);
  if (result < 0)
    cgs_log_fail (log, result,
        result == AVERROR_INVALIDDATA
            ? "It is no video or picture that can be read"
            : "It cannot be opened",
        error);
  return demuxer;
}

void
cgs_input_close (AVFormatContext *demuxer)
{
  AVIOContext *own = demuxer->flags & AVFMT_FLAG_CUSTOM_IO ? demuxer->pb : NULL;

  avformat_close_input (&demuxer);
  free_reader (own);
}
