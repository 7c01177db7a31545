/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* FFmpeg's demuxer and decoder alone, as the floor of reading a file. */

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* Decodes the first track on the CPU, and returns how many frames it has. */
int bench_decode (const char *path, int n_threads);

static int
decode_all (AVFormatContext *demuxer, AVCodecContext *codec)
{
  AVPacket *packet = av_packet_alloc ();
  AVFrame *frame = av_frame_alloc ();
  int count = 0, result;

  do {
    result = av_read_frame (demuxer, packet);
    avcodec_send_packet (codec, result < 0 ? NULL : packet);
    av_packet_unref (packet);
    while (avcodec_receive_frame (codec, frame) == 0)
      count++;
  } while (result >= 0);
  av_frame_free (&frame);
  av_packet_free (&packet);
  return count;
}

int
bench_decode (const char *path, int n_threads)
{
  AVFormatContext *demuxer = NULL;
  const AVCodecParameters *track;
  AVCodecContext *codec;
  int count = 0;

  if (avformat_open_input (&demuxer, path, NULL, NULL) < 0)
    return 0;
  track = demuxer->streams[0]->codecpar;
  codec = avcodec_alloc_context3 (avcodec_find_decoder (track->codec_id));
  avcodec_parameters_to_context (codec, track);
  codec->thread_count = n_threads;
  if (avcodec_open2 (codec, NULL, NULL) == 0)
    count = decode_all (demuxer, codec);
  avcodec_free_context (&codec);
  avformat_close_input (&demuxer);
  return count;
}
