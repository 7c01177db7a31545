/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/properties.h"

#include "gst/settings.h"

static GParamSpec *specs[N_PROPERTIES];

#define SET_IN_NULL (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define SET_ANY_TIME (SET_IN_NULL | GST_PARAM_MUTABLE_PLAYING)
#define CONTROLLABLE (SET_ANY_TIME | GST_PARAM_CONTROLLABLE)

#define MAX_GAIN 1e6

static const GEnumValue backends[] = {
  { CGS_BACKEND_AUTO, "CUDA if it is usable, else the CPU with a warning",
      "auto" },
  { CGS_BACKEND_CUDA, "CUDA, or an error", "cuda" },
  { CGS_BACKEND_CPU, "The CPU; the driver is never loaded", "cpu" },
  { 0, NULL, NULL },
};

static const GEnumValue weights[] = {
  { CGS_WEIGHTS_AUTO,
      "custom once custom-weights is set. Otherwise luminance if a curve is "
      "converted, the input's own luma for YUV, and ntsc for RGB and Bayer, or "
      "bt601 into 16 bits",
      "auto" },
  { CGS_WEIGHTS_NTSC, "0.2989 R + 0.5870 G + 0.1140 B (sums to 0.9999)",
      "ntsc" },
  { CGS_WEIGHTS_BT601, "0.299 R + 0.587 G + 0.114 B", "bt601" },
  { CGS_WEIGHTS_BT709, "0.2126 R + 0.7152 G + 0.0722 B", "bt709" },
  { CGS_WEIGHTS_BT2020, "0.2627 R + 0.6780 G + 0.0593 B", "bt2020" },
  { CGS_WEIGHTS_OPENCV,
      "(9798 R + 19235 G + 3735 B) / 32768, as OpenCV 4's cvtColor", "opencv" },
  { CGS_WEIGHTS_AVERAGE, "(R + G + B) / 3", "average" },
  { CGS_WEIGHTS_CUSTOM, "From the custom-weights property", "custom" },
  { 0, NULL, NULL },
};

static const GEnumValue ranges[] = {
  { CGS_RANGE_AUTO, "As the caps say", "auto" },
  { CGS_RANGE_FULL, "Black is 0 and white is 255, in 8-bit terms", "full" },
  { CGS_RANGE_LIMITED, "Black is 16 and white is 235, in 8-bit terms",
      "limited" },
  { 0, NULL, NULL },
};

static const GEnumValue packings[] = {
  { CGS_PACKING_NONE, "Each sample has two bytes", "none" },
  { CGS_PACKING_MIPI,
      "The high bytes of 2 or 4 samples, then their low bits (MIPI CSI-2)",
      "mipi" },
  { CGS_PACKING_PFNC, "One run of bits, lowest bit first (Mono12p)", "pfnc" },
  { CGS_PACKING_GIGE,
      "Two high bytes with their low bits between them (Mono12Packed)",
      "gige" },
  { 0, NULL, NULL },
};

static const GEnumValue resizes[] = {
  { CGS_RESIZE_NONE, "The output has the size of the input, less the crop",
      "none" },
  { CGS_RESIZE_AREA,
      "A side that shrinks is averaged over the area of each pixel, and one "
      "that grows is bilinear",
      "area" },
  { 0, NULL, NULL },
};

static const GEnumValue backgrounds[] = {
  { CGS_BACKGROUND_WHITE, "White", "white" },
  { CGS_BACKGROUND_BLACK, "Black", "black" },
  { CGS_BACKGROUND_NONE, "Alpha is ignored", "none" },
  { 0, NULL, NULL },
};

static const GEnumValue transfers[] = {
  { CGS_TRANSFER_AUTO,
      "The input's, but PQ and HLG become SDR, and downstream may demand "
      "linear or SDR",
      "auto" },
  { CGS_TRANSFER_KEEP, "The input's; coded values are weighed as they are",
      "keep" },
  { CGS_TRANSFER_LINEAR,
      "Luminance in linear light, where 1 is white, or 203 nits for HDR",
      "linear" },
  { CGS_TRANSFER_SRGB, "That luminance in the sRGB curve", "srgb" },
  { 0, NULL, NULL },
};

static GType
register_enum (const gchar *name, const GEnumValue *values)
{
  const GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

static void
describe_device (void)
{
  /**
   * GstCudaGrayscale:backend:
   *
   * What converts the frames. Every back end gives the same bytes.
   */
  specs[PROP_BACKEND] = g_param_spec_enum ("backend", "Back end",
      "What converts the frames; all give the same bytes. Set it in the "
      "NULL state",
      register_enum ("GstCudaGrayscaleBackend", backends), CGS_BACKEND_AUTO,
      SET_IN_NULL);
  /**
   * GstCudaGrayscale:cuda-device-id:
   *
   * The GPU to use, or -1 for the pipeline's.
   */
  specs[PROP_CUDA_DEVICE_ID] =
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use; it is an error if it cannot be, even with "
          "backend=auto. -1 takes the pipeline's GPU, or else the first. Set "
          "it in the NULL state",
          -1, G_MAXINT, -1, SET_IN_NULL);
  /**
   * GstCudaGrayscale:stream-ordered:
   *
   * Whether a frame in CUDA memory is pushed before its kernel has ended.
   *
   * Since: 1.1
   */
  specs[PROP_STREAM_ORDERED] =
      g_param_spec_boolean ("stream-ordered", "Stream ordered",
          "With CUDA memory on both pads and GStreamer 1.24 or later, push "
          "each frame without waiting for its kernel. Consumers must then "
          "order their work after the stream that the memory names",
          FALSE, SET_IN_NULL | GST_PARAM_MUTABLE_READY);
  /**
   * GstCudaGrayscale:pin-input:
   *
   * Whether recycled input buffers are page-locked, to be uploaded without a
   * copy.
   *
   * Since: 1.1
   */
  specs[PROP_PIN_INPUT] = g_param_spec_boolean ("pin-input", "Pin input",
      "Page-lock input buffers that come round again, up to 1 GiB in the "
      "process, so that the GPU fetches them without a copy. Freeing such "
      "a buffer then waits for all work in the CUDA context",
      FALSE, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:n-threads:
   *
   * The most host threads that a frame may use.
   */
  specs[PROP_N_THREADS] = g_param_spec_uint ("n-threads", "Threads",
      "The most host threads for converting on the CPU and for staging "
      "pageable memory. Small frames use fewer. 0 allows up to 8",
      0, G_MAXINT, 0, SET_ANY_TIME);
}

static void
describe_values (void)
{
  /**
   * GstCudaGrayscale:weights:
   *
   * The weights of red, green and blue.
   */
  specs[PROP_WEIGHTS] = g_param_spec_enum ("weights", "Weights",
      "How much red, green and blue count towards gray",
      register_enum ("GstCudaGrayscaleWeights", weights), CGS_WEIGHTS_AUTO,
      CONTROLLABLE);
  /**
   * GstCudaGrayscale:custom-weights:
   *
   * Three weights, which apply unless #GstCudaGrayscale:weights names a preset.
   */
  specs[PROP_CUSTOM_WEIGHTS] =
      gst_param_spec_array ("custom-weights", "Custom weights",
          "The red, green and blue weights, each from -3 to 3 and rounded to "
          "0.0001, as in \"<-1,2,-1>\". They apply unless weights names a "
          "preset",
          /* A specification of the elements would admit one type of number. */
          NULL, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:gain:
   *
   * The factor for gray that runs from 0 to 1.
   *
   * Since: 1.1
   */
  specs[PROP_GAIN] = g_param_spec_double ("gain", "Gain",
      "The result is gray * gain + offset, where black is 0 and white is 1",
      -MAX_GAIN, MAX_GAIN, 1, CONTROLLABLE);
  /**
   * GstCudaGrayscale:offset:
   *
   * What is added after #GstCudaGrayscale:gain.
   *
   * Since: 1.1
   */
  specs[PROP_OFFSET] = g_param_spec_double ("offset", "Offset",
      "Added after the gain, where black is 0 and white is 1", -MAX_GAIN,
      MAX_GAIN, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:background:
   *
   * What transparent pixels are laid over.
   *
   * Since: 2.0
   */
  specs[PROP_BACKGROUND] = g_param_spec_enum ("background", "Background",
      "What transparent pixels are laid over",
      register_enum ("GstCudaGrayscaleBackground", backgrounds),
      CGS_BACKGROUND_WHITE, CONTROLLABLE);
}

static void
describe_input (void)
{
  /**
   * GstCudaGrayscale:input-bits:
   *
   * The significant low bits of 16-bit samples, or 0 to go by the caps.
   */
  specs[PROP_INPUT_BITS] = g_param_spec_uint ("input-bits", "Input bits",
      "The significant low bits (8 to 16) of 16-bit gray, RGB or Bayer "
      "samples, for cameras that put 10, 12 or 14 there. Larger samples "
      "are clamped. 0 trusts the caps",
      0, 16, 0, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-range:
   *
   * Overrides the range in the input caps.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_RANGE] = g_param_spec_enum ("input-range", "Input range",
      "Overrides the range in the caps, for sources that lose it, such as "
      "y4mdec. It has no effect on float",
      register_enum ("GstCudaGrayscaleRange", ranges), CGS_RANGE_AUTO,
      SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-packing:
   *
   * How samples are packed, where the caps say two bytes.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_PACKING] =
      g_param_spec_enum ("input-packing", "Input packing",
          "Says that GRAY16 or two-byte Bayer caps really hold packed samples, "
          "as aravissrc sends them. Their depth, 10 or 12, comes from "
          "input-bits or else from the caps",
          register_enum ("GstCudaGrayscalePacking", packings), CGS_PACKING_NONE,
          SET_ANY_TIME);
  /**
   * GstCudaGrayscale:input-stride:
   *
   * The bytes from row to row, for a buffer without a #GstVideoMeta.
   *
   * Since: 1.1
   */
  specs[PROP_INPUT_STRIDE] = g_param_spec_uint ("input-stride", "Input stride",
      "The bytes from one row to the next, for one-plane frames that come "
      "without a usable GstVideoMeta. 0 goes by the caps and the buffer",
      0, G_MAXINT, 0, SET_ANY_TIME);
}

static void
describe_view (void)
{
  /**
   * GstCudaGrayscale:crop-left:
   *
   * The pixels to leave out at the left.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_LEFT] = g_param_spec_int ("crop-left", "Crop left",
      "The pixels to leave out at the left", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-right:
   *
   * The pixels to leave out at the right.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_RIGHT] = g_param_spec_int ("crop-right", "Crop right",
      "The pixels to leave out at the right", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-top:
   *
   * The pixels to leave out at the top.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_TOP] = g_param_spec_int ("crop-top", "Crop top",
      "The pixels to leave out at the top", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:crop-bottom:
   *
   * The pixels to leave out at the bottom.
   *
   * Since: 1.1
   */
  specs[PROP_CROP_BOTTOM] = g_param_spec_int ("crop-bottom", "Crop bottom",
      "The pixels to leave out at the bottom", 0, G_MAXINT, 0, CONTROLLABLE);
  /**
   * GstCudaGrayscale:resize:
   *
   * Whether downstream's caps may name another size.
   *
   * Since: 1.1
   */
  specs[PROP_RESIZE] = g_param_spec_enum ("resize", "Resize",
      "With area, downstream's caps may name any width and height",
      register_enum ("GstCudaGrayscaleResize", resizes), CGS_RESIZE_NONE,
      SET_ANY_TIME);
  /**
   * GstCudaGrayscale:video-direction:
   *
   * The property of #GstVideoDirection. Here its default is auto.
   *
   * Since: 2.0
   */
  specs[PROP_VIDEO_DIRECTION] =
      g_param_spec_enum ("video-direction", "Video direction",
          "How to turn the picture, before it is cropped. auto follows the "
          "image-orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO,
          CONTROLLABLE);
  /**
   * GstCudaGrayscale:add-borders:
   *
   * Whether black borders keep the shape of a resized picture.
   *
   * Since: 2.0
   */
  specs[PROP_ADD_BORDERS] = g_param_spec_boolean ("add-borders", "Add borders",
      "Keep the picture's shape with black borders, where downstream fixes the "
      "size and the pixel aspect ratio",
      TRUE, SET_ANY_TIME);
  /**
   * GstCudaGrayscale:transfer:
   *
   * The curve of the output.
   *
   * Since: 2.0
   */
  specs[PROP_TRANSFER] =
      g_param_spec_enum ("transfer", "Transfer", "The curve of the output",
          register_enum ("GstCudaGrayscaleTransfer", transfers),
          CGS_TRANSFER_AUTO, SET_ANY_TIME);
}

guint
cgs_properties_install (GObjectClass *klass)
{
  describe_device ();
  describe_values ();
  describe_input ();
  describe_view ();
  g_object_class_install_properties (klass, N_PROPERTIES, specs);
  return N_PROPERTIES;
}

GParamSpec *
cgs_property_spec (guint id)
{
  return specs[id];
}
