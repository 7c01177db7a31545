/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/ffmpeg/copy.h"

#define MAX_COPIED_BYTES (256 << 20)

/* Whether the source is a picture or an animation that ends. A JPEG or PNG of
 * unknown length may be the first of an endless run, as a camera sends. */
static gboolean
is_picture (const AVFormatContext *demuxer, gint64 size)
{
  return av_match_name (
             demuxer->iformat->name, "apng,gif,gif_pipe,tiff_pipe,webp_pipe") ||
      (size > 0 && g_str_has_suffix (demuxer->iformat->name, "_pipe"));
}

/* Whether the demuxer has read past the frames of an MP4 file, to an index at
 * its end, and cannot go back. */
static gboolean
has_passed_its_frames (AVFormatContext *demuxer)
{
  const AVIndexEntry *first = demuxer->nb_streams > 0
      ? avformat_index_get_entry (demuxer->streams[0], 0)
      : NULL;

  return cgs_demuxer_is (demuxer, "mp4") && !demuxer->pb->seekable && first &&
      first->pos <
      demuxer->pb->pos - (demuxer->pb->buf_end - demuxer->pb->buffer);
}

static GBytes *
read_all (const CgsInput *input, AVIOContext *reader, const CgsLog *log,
    GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint8 part[16384];
  gint count;

  while ((count = avio_read (reader, part, sizeof (part))) > 0 &&
      bytes->len < MAX_COPIED_BYTES)
    g_byte_array_append (bytes, part, count);
  if (count == AVERROR_EOF || cgs_input_was_closed (input, reader, count))
    return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
  cgs_log_fail (log, count < 0 ? count : AVERROR (EFBIG),
      "It cannot be read to its end", error);
  return NULL;
}

static GBytes *
download (const CgsInput *input, const AVFormatContext *demuxer,
    const CgsLog *log, GError **error)
{
  AVDictionary *options = cgs_input_network_options ();
  AVIOContext *reader = NULL;
  const gint result = avio_open2 (&reader, input->uri, AVIO_FLAG_READ,
      &demuxer->interrupt_callback, &options);
  GBytes *bytes = result < 0 ? NULL : read_all (input, reader, log, error);

  if (result < 0)
    cgs_log_fail (log, result, "It cannot be opened", error);
  avio_closep (&reader);
  av_dict_free (&options);
  return bytes;
}

GBytes *
cgs_copy_if_needed (const CgsInput *input, AVFormatContext *demuxer,
    const CgsLog *log, GError **error)
{
  AVIOContext *reader = demuxer->pb;
  const gint64 size = reader ? avio_size (reader) : -1;

  /* This demuxer goes by the suffix of a URI, and has opened nothing yet. */
  if (!reader && cgs_demuxer_is (demuxer, "image2"))
    return download (input, demuxer, log, error);
  if (cgs_input_is_seekable (input) || !reader)
    return NULL;
  if (size <= MAX_COPIED_BYTES && is_picture (demuxer, size)) {
    if (avio_seek (reader, 0, SEEK_SET) == 0)
      return read_all (input, reader, log, error);
    return input->uri ? download (input, demuxer, log, error) : NULL;
  }
  if (!has_passed_its_frames (demuxer))
    return NULL;
  if (input->uri && size <= MAX_COPIED_BYTES)
    return download (input, demuxer, log, error);
  g_set_error (error, CGS_SOURCE_ERROR, 0,
      "Its index comes after its frames, and its source cannot go back. Save "
      "it as a file first");
  return NULL;
}
