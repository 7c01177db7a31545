/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "codecs.h"

#include <gst/video/video.h>

#define PICTURES "video/x-raw, format={GRAY8,I420,NV12,Y444}"

static void
describe (gpointer klass, const gchar *kind, const gchar *in, const gchar *out)
{
  g_autoptr (GstCaps) sink = gst_caps_from_string (in);
  g_autoptr (GstCaps) src = gst_caps_from_string (out);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));
  gst_element_class_set_static_metadata (
      klass, "Codec", kind, "Stands in for a codec", "The tests");
}

static gboolean
set_format (GstVideoDecoder *decoder, GstVideoCodecState *state)
{
  gst_video_codec_state_unref (gst_video_decoder_set_output_state (
      decoder, GST_VIDEO_FORMAT_I420, CODECS_WIDTH, CODECS_HEIGHT, state));
  return TRUE;
}

static GstFlowReturn
decode (GstVideoDecoder *decoder, GstVideoCodecFrame *frame)
{
  const GstFlowReturn ret =
      gst_video_decoder_allocate_output_frame (decoder, frame);

  if (ret != GST_FLOW_OK) {
    gst_video_decoder_release_frame (decoder, frame);
    return ret;
  }
  gst_buffer_memset (frame->output_buffer, 0, CODECS_LUMA,
      gst_buffer_get_size (frame->output_buffer));
  return gst_video_decoder_finish_frame (decoder, frame);
}

static GstFlowReturn
encode (GstVideoEncoder *encoder, GstVideoCodecFrame *frame)
{
  return gst_video_encoder_finish_frame (encoder, frame);
}

static gboolean
set_encoder_format (GstVideoEncoder *encoder, GstVideoCodecState *state)
{
  gst_video_codec_state_unref (gst_video_encoder_set_output_state (encoder,
      gst_caps_make_writable (gst_pad_get_pad_template_caps (encoder->srcpad)),
      state));
  return TRUE;
}

static void
decoder_class_init (gpointer klass, gpointer unused)
{
  describe (klass, "Codec/Decoder/Video",
      "image/jpeg; video/x-h264; video/x-h265", "video/x-raw, format=I420");
  GST_VIDEO_DECODER_CLASS (klass)->set_format = set_format;
  GST_VIDEO_DECODER_CLASS (klass)->handle_frame = decode;
}

static void
encoder_class_init (gpointer klass, gpointer media)
{
  describe (klass,
      g_str_has_prefix (media, "image") ? "Codec/Encoder/Image"
                                        : "Codec/Encoder/Video",
      PICTURES, media);
  GST_VIDEO_ENCODER_CLASS (klass)->set_format = set_encoder_format;
  GST_VIDEO_ENCODER_CLASS (klass)->handle_frame = encode;
}

static void
add (const gchar *name, GType parent, GClassInitFunc init, const gchar *media)
{
  GTypeQuery sizes;

  g_type_query (parent, &sizes);
  gst_element_register (NULL, name, GST_RANK_NONE,
      g_type_register_static (parent, name,
          &(GTypeInfo){ .class_size = sizes.class_size,
              .class_init = init,
              .class_data = media,
              .instance_size = sizes.instance_size },
          0));
}

void
codecs_register (void)
{
  add ("mockdec", GST_TYPE_VIDEO_DECODER, decoder_class_init, NULL);
  add ("mockh264enc", GST_TYPE_VIDEO_ENCODER, encoder_class_init,
      "video/x-h264");
  add ("mockjpegenc", GST_TYPE_VIDEO_ENCODER, encoder_class_init, "image/jpeg");
}
