/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The names, types and descriptions of the writable properties. */

#include "gst/properties.h"

#define INSTALL(klass, field, spec) \
  g_object_class_install_property (klass, CGS_PROPERTY_ID (field), spec)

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
      "custom once custom-weights is set. Otherwise the stream's own luma for "
      "YUV, and ntsc for RGB and Bayer, or bt601 into 16 bits",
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
  { CGS_PACKING_PFNC, "One bit stream, lowest bit first (Mono12p)", "pfnc" },
  { CGS_PACKING_GIGE,
      "Two high bytes with their low bits between them (Mono12Packed)",
      "gige" },
  { 0, NULL, NULL },
};

static const GEnumValue resizes[] = {
  { CGS_RESIZE_NONE, "The output has the size of the input, less the crop",
      "none" },
  { CGS_RESIZE_AREA, "Each output pixel is the mean of the area that it covers",
      "area" },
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
install_device (GObjectClass *klass)
{
  INSTALL (klass, backend,
      g_param_spec_enum ("backend", "Back end",
          "What converts the frames; all give the same bytes. Set it in the "
          "NULL state",
          register_enum ("GstCudaGrayscaleBackend", backends), CGS_BACKEND_AUTO,
          SET_IN_NULL));
  INSTALL (klass, device_id,
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use; it is an error if it cannot be, even with "
          "backend=auto. -1 takes the pipeline's GPU, or else the first. Set "
          "it in the NULL state",
          -1, G_MAXINT, -1, SET_IN_NULL));
  INSTALL (klass, stream_ordered,
      g_param_spec_boolean ("stream-ordered", "Stream ordered",
          "With CUDA memory on both pads and GStreamer 1.24 or later, push "
          "each frame without waiting for its kernel. Consumers must then "
          "order their work after the stream that the memory names",
          FALSE, SET_IN_NULL | GST_PARAM_MUTABLE_READY));
  INSTALL (klass, pin_input,
      g_param_spec_boolean ("pin-input", "Pin input",
          "Page-lock input buffers that come round again, up to 1 GiB in the "
          "process, so that the GPU fetches them without a copy. Freeing such "
          "a buffer then waits for all work in the CUDA context",
          FALSE, SET_ANY_TIME));
  INSTALL (klass, n_threads,
      g_param_spec_uint ("n-threads", "Threads",
          "The most host threads for converting on the CPU and for staging "
          "pageable memory. Small frames use fewer. 0 allows up to 8",
          0, G_MAXINT, 0, SET_ANY_TIME));
}

static void
install_values (GObjectClass *klass)
{
  INSTALL (klass, settings.weights,
      g_param_spec_enum ("weights", "Weights",
          "How much red, green and blue count towards gray",
          register_enum ("GstCudaGrayscaleWeights", weights), CGS_WEIGHTS_AUTO,
          CONTROLLABLE));
  INSTALL (klass, settings.custom,
      gst_param_spec_array ("custom-weights", "Custom weights",
          "The red, green and blue weights, each from -3 to 3 and rounded to "
          "0.0001, as in \"<-1,2,-1>\". They apply unless weights names a "
          "preset",
          /* A specification of the elements would admit one type of number. */
          NULL, SET_ANY_TIME));
  INSTALL (klass, settings.gain,
      g_param_spec_double ("gain", "Gain",
          "The result is gray * gain + offset, where black is 0 and white is 1",
          -MAX_GAIN, MAX_GAIN, 1, CONTROLLABLE));
  INSTALL (klass, settings.offset,
      g_param_spec_double ("offset", "Offset",
          "Added after the gain, where black is 0 and white is 1", -MAX_GAIN,
          MAX_GAIN, 0, CONTROLLABLE));
}

static void
install_input (GObjectClass *klass)
{
  INSTALL (klass, settings.input_bits,
      g_param_spec_uint ("input-bits", "Input bits",
          "The significant low bits (8 to 16) of 16-bit gray, RGB or Bayer "
          "samples, for cameras that put 10, 12 or 14 there. Larger samples "
          "are clamped. 0 trusts the caps",
          0, 16, 0, SET_ANY_TIME));
  INSTALL (klass, settings.input_range,
      g_param_spec_enum ("input-range", "Input range",
          "Overrides the range in the caps, for sources that lose it, such as "
          "y4mdec. It has no effect on float",
          register_enum ("GstCudaGrayscaleRange", ranges), CGS_RANGE_AUTO,
          SET_ANY_TIME));
  INSTALL (klass, input_packing,
      g_param_spec_enum ("input-packing", "Input packing",
          "Says that GRAY16 or two-byte Bayer caps really hold packed samples, "
          "as aravissrc sends them. Their depth, 10 or 12, comes from "
          "input-bits or else from the caps",
          register_enum ("GstCudaGrayscalePacking", packings), CGS_PACKING_NONE,
          SET_ANY_TIME));
  INSTALL (klass, input_stride,
      g_param_spec_uint ("input-stride", "Input stride",
          "The bytes from one row to the next, for one-plane frames that come "
          "without a usable GstVideoMeta. 0 goes by the caps and the buffer",
          0, G_MAXINT, 0, SET_ANY_TIME));
}

static void
install_geometry (GObjectClass *klass)
{
  INSTALL (klass, wanted.left,
      g_param_spec_int ("crop-left", "Crop left",
          "The pixels to leave out at the left", 0, G_MAXINT, 0, CONTROLLABLE));
  INSTALL (klass, wanted.right,
      g_param_spec_int ("crop-right", "Crop right",
          "The pixels to leave out at the right", 0, G_MAXINT, 0,
          CONTROLLABLE));
  INSTALL (klass, wanted.top,
      g_param_spec_int ("crop-top", "Crop top",
          "The pixels to leave out at the top", 0, G_MAXINT, 0, CONTROLLABLE));
  INSTALL (klass, wanted.bottom,
      g_param_spec_int ("crop-bottom", "Crop bottom",
          "The pixels to leave out at the bottom", 0, G_MAXINT, 0,
          CONTROLLABLE));
  INSTALL (klass, wanted.resize,
      g_param_spec_enum ("resize", "Resize",
          "With area, downstream's caps may name a smaller width and height",
          register_enum ("GstCudaGrayscaleResize", resizes), CGS_RESIZE_NONE,
          SET_ANY_TIME));
}

void
cgs_properties_install (GObjectClass *klass)
{
  install_device (klass);
  install_values (klass);
  install_input (klass);
  install_geometry (klass);
}
