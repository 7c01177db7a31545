/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/options.h"

#include "core/error.h"

#include <math.h>

#define MAX_GAIN 1e6
#define LEAST_INPUT_BITS 8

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

static const GEnumValue turns[] = { { CGS_TURN_IDENTITY, NULL, "identity" },
  { CGS_TURN_90R, NULL, "90r" }, { CGS_TURN_180, NULL, "180" },
  { CGS_TURN_90L, NULL, "90l" }, { CGS_TURN_HORIZ, NULL, "horiz" },
  { CGS_TURN_VERT, NULL, "vert" }, { CGS_TURN_UL_LR, NULL, "ul-lr" },
  { CGS_TURN_UR_LL, NULL, "ur-ll" }, { CGS_TURN_AUTO, NULL, "auto" },
  { 0, NULL, NULL } };

#define ARRAYS CGS_OPTION_FOR_ARRAYS
#define PLAYING CGS_OPTION_WHEN_PLAYING
#define ANIMATED (PLAYING | CGS_OPTION_ANIMATED)

/* The field of an option, its type, its default and its limits. */
#define NUMBER(field, type, initial, least, most)                              \
  offsetof (CgsOptions, field), CGS_OPTION_##type, initial, least, most, NULL, \
      NULL
#define BOOLEAN(field, initial) NUMBER (field, BOOLEAN, initial, 0, 1)
#define CHOICE(field, initial, choices, type_name)             \
  offsetof (CgsOptions, field), CGS_OPTION_CHOICE, initial, 0, \
      (gint) G_N_ELEMENTS (choices) - 2, choices, type_name

const CgsOption cgs_options[] = {
  { "backend", "Back end",
      "What converts the frames; all give the same bytes. Set it in the NULL "
      "state",
      0, CHOICE (backend, CGS_BACKEND_AUTO, backends, "Backend") },
  { "cuda-device-id", "CUDA device ID",
      "The GPU to use; it is an error if it cannot be, even with backend=auto. "
      "-1 takes the pipeline's GPU, or else the first. Set it in the NULL "
      "state",
      0, NUMBER (device_id, INT, -1, -1, G_MAXINT) },
  { "stream-ordered", "Stream ordered",
      "With CUDA memory on both pads and GStreamer 1.24 or later, push each "
      "frame without waiting for its kernel. Consumers must then order their "
      "work after the stream that the memory names",
      CGS_OPTION_WHEN_READY, BOOLEAN (stream_ordered, FALSE) },
  { "pin-input", "Pin input",
      "Page-lock input buffers that come round again, up to 1 GiB in the "
      "process, so that the GPU fetches them without a copy. Freeing such a "
      "buffer then waits for all work in the CUDA context",
      PLAYING, BOOLEAN (pin_input, FALSE) },
  { "n-threads", "Threads",
      "The most host threads for converting on the CPU and for staging "
      "pageable memory. Small frames use fewer. 0 allows up to 8",
      ARRAYS | PLAYING, NUMBER (n_threads, UINT, 0, 0, G_MAXINT) },

  { "weights", "Weights", "How much red, green and blue count towards gray",
      ARRAYS | ANIMATED,
      CHOICE (values.weights, CGS_WEIGHTS_AUTO, weights, "Weights") },
  { "custom-weights", "Custom weights",
      "The red, green and blue weights, each from -3 to 3 and rounded to "
      "0.0001, as in \"<-1,2,-1>\". They apply unless weights names a preset",
      ARRAYS | PLAYING,
      NUMBER (values.custom, WEIGHTS, 0, -CGS_CUSTOM_LIMIT, CGS_CUSTOM_LIMIT) },
  { "gain", "Gain",
      "The result is gray * gain + offset, where black is 0 and white is 1",
      ARRAYS | ANIMATED, NUMBER (values.gain, DOUBLE, 1, -MAX_GAIN, MAX_GAIN) },
  { "offset", "Offset", "Added after the gain, where black is 0 and white is 1",
      ARRAYS | ANIMATED,
      NUMBER (values.offset, DOUBLE, 0, -MAX_GAIN, MAX_GAIN) },
  { "auto-contrast", "Automatic contrast",
      "Stretch each picture, so that its 0.5th percentile becomes black and "
      "its 99.5th white. Gain and offset come after",
      ARRAYS | ANIMATED, BOOLEAN (values.auto_contrast, FALSE) },
  { "background", "Background", "What transparent pixels are laid over",
      ARRAYS | ANIMATED,
      CHOICE (
          values.background, CGS_BACKGROUND_WHITE, backgrounds, "Background") },

  { "input-bits", "Input bits",
      "The significant low bits (8 to 16) of 16-bit gray, RGB or Bayer "
      "samples, for cameras that put 10, 12 or 14 there. Larger samples are "
      "clamped. 0 trusts the caps",
      ARRAYS | PLAYING, NUMBER (values.input_bits, UINT, 0, 0, 16) },
  { "input-range", "Input range",
      "Overrides the range in the caps, for sources that lose it, such as "
      "y4mdec. It has no effect on float",
      ARRAYS | PLAYING,
      CHOICE (values.input_range, CGS_RANGE_AUTO, ranges, "Range") },
  { "input-packing", "Input packing",
      "Says that GRAY16 or two-byte Bayer caps really hold packed samples, as "
      "aravissrc sends them. Their depth, 10 or 12, comes from input-bits or "
      "else from the caps",
      PLAYING, CHOICE (packing, CGS_PACKING_NONE, packings, "Packing") },
  { "input-stride", "Input stride",
      "The bytes from one row to the next, for one-plane frames that come "
      "without a usable GstVideoMeta. 0 goes by the caps and the buffer",
      PLAYING, NUMBER (stride, UINT, 0, 0, G_MAXINT) },

  { "crop-left", "Crop left", "The pixels to leave out at the left",
      ARRAYS | ANIMATED, NUMBER (view.left, INT, 0, 0, G_MAXINT) },
  { "crop-right", "Crop right", "The pixels to leave out at the right",
      ARRAYS | ANIMATED, NUMBER (view.right, INT, 0, 0, G_MAXINT) },
  { "crop-top", "Crop top", "The pixels to leave out at the top",
      ARRAYS | ANIMATED, NUMBER (view.top, INT, 0, 0, G_MAXINT) },
  { "crop-bottom", "Crop bottom", "The pixels to leave out at the bottom",
      ARRAYS | ANIMATED, NUMBER (view.bottom, INT, 0, 0, G_MAXINT) },
  { "resize", "Resize",
      "With area, downstream's caps may name any width and height", PLAYING,
      CHOICE (view.resize, CGS_RESIZE_NONE, resizes, "Resize") },
  { "video-direction", "Video direction",
      "How to turn the picture, before it is cropped. auto follows the "
      "image-orientation tag",
      ARRAYS | ANIMATED, CHOICE (view.direction, CGS_TURN_AUTO, turns, NULL) },
  { "add-borders", "Add borders",
      "Keep the picture's shape with black borders, where downstream fixes the "
      "size and the pixel aspect ratio",
      ARRAYS | PLAYING, BOOLEAN (view.add_borders, TRUE) },
  { "transfer", "Transfer", "The curve of the output", ARRAYS | PLAYING,
      CHOICE (view.transfer, CGS_TRANSFER_AUTO, transfers, "Transfer") },
  { .name = NULL },
};

CgsOptions
cgs_options_default (void)
{
  CgsOptions options = { .values = cgs_values_default () };

  for (const CgsOption *option = cgs_options; option->name; option++) {
    if (option->type != CGS_OPTION_WEIGHTS)
      cgs_option_set (option, &options, &option->initial);
  }
  return options;
}

gboolean
cgs_option_check (const CgsOption *option, const gdouble *numbers, guint count,
    GError **error)
{
  const gboolean is_weights = option->type == CGS_OPTION_WEIGHTS;
  gboolean fits = count == (is_weights ? 3 : 1);

  for (guint i = 0; fits && i < count; i++)
    fits = numbers[i] >= option->least && numbers[i] <= option->most;
  if (is_weights) {
    return fits ||
        CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
            "%s needs three numbers from %g to %g", option->name, option->least,
            option->most);
  }
  if (option->offset == offsetof (CgsOptions, values.input_bits)) {
    return (fits && (*numbers == 0 || *numbers >= LEAST_INPUT_BITS)) ||
        CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
            "%s must be 0 or from %d to %g, not %g", option->name,
            LEAST_INPUT_BITS, option->most, *numbers);
  }
  return fits ||
      CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
          "%s must be from %.10g to %.10g, not %.10g", option->name,
          option->least, option->most, *numbers);
}

void
cgs_option_set (
    const CgsOption *option, CgsOptions *options, const gdouble *numbers)
{
  if (option->type == CGS_OPTION_WEIGHTS) {
    for (gint i = 0; i < 3; i++)
      options->values.custom[i] = (gint) lround (numbers[i] * CGS_CUSTOM_UNIT);
    options->values.has_custom = true;
  } else if (option->type == CGS_OPTION_DOUBLE) {
    G_STRUCT_MEMBER (gdouble, options, option->offset) = *numbers;
  } else {
    G_STRUCT_MEMBER (gint, options, option->offset) = (gint) *numbers;
  }
}

void
cgs_option_get (
    const CgsOption *option, const CgsOptions *options, gdouble *numbers)
{
  if (option->type == CGS_OPTION_WEIGHTS) {
    for (gint i = 0; i < 3; i++)
      numbers[i] = (gdouble) options->values.custom[i] / CGS_CUSTOM_UNIT;
  } else if (option->type == CGS_OPTION_DOUBLE) {
    *numbers = G_STRUCT_MEMBER (gdouble, options, option->offset);
  } else {
    *numbers = G_STRUCT_MEMBER (gint, options, option->offset);
  }
}

const CgsOption *
cgs_option_find (const gchar *name)
{
  g_autofree gchar *hyphenated = g_strdelimit (g_strdup (name), "_", '-');
  const CgsOption *option = cgs_options;

  while (option->name && !g_str_equal (option->name, hyphenated))
    option++;
  return option->name ? option : NULL;
}
