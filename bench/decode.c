/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* FFmpeg's libraries alone: as the floor of reading a file, and to make a long
 * one. */

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* Decodes the first track on the CPU, and returns how many frames it has. */
int bench_decode (const char *path, int n_threads);

/* Copies the first track so many @times. Returns 0 or an error of FFmpeg. */
int bench_repeat (const char *from, const char *to, int times);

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

static int
copy_packets (AVFormatContext *in, AVFormatContext *out, int64_t shift)
{
  AVPacket *packet = av_packet_alloc ();
  int result = av_seek_frame (in, 0, 0, AVSEEK_FLAG_BACKWARD);

  while (result >= 0 && av_read_frame (in, packet) >= 0) {
    packet->pts += shift;
    packet->dts += shift;
    av_packet_rescale_ts (
        packet, in->streams[0]->time_base, out->streams[0]->time_base);
    result = av_interleaved_write_frame (out, packet);
  }
  av_packet_free (&packet);
  return result;
}

int
bench_repeat (const char *from, const char *to, int times)
{
  AVFormatContext *in = NULL, *out = NULL;
  int result;

  if ((result = avformat_open_input (&in, from, NULL, NULL)) >= 0 &&
      (result = avformat_alloc_output_context2 (&out, NULL, NULL, to)) >= 0 &&
      (result = avcodec_parameters_copy (
           avformat_new_stream (out, NULL)->codecpar,
           in->streams[0]->codecpar)) >= 0 &&
      (result = avio_open (&out->pb, to, AVIO_FLAG_WRITE)) >= 0)
    result = avformat_write_header (out, NULL);
  for (int i = 0; result >= 0 && i < times; i++)
    result = copy_packets (in, out, i * in->streams[0]->duration);
  if (result >= 0)
    result = av_write_trailer (out);
  if (out)
    avio_closep (&out->pb);
  avformat_free_context (out);
  avformat_close_input (&in);
  return result;
}
