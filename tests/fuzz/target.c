/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A libFuzzer target for caps and layouts. Whatever passes their checks is
 * converted, so that a check that lets too much through is a memory error. */

#include "cpu/backend.h"
#include "gst/caps.h"
#include "gst/mapping.h"

typedef struct {
  guint8 format, interlace_mode, weights, flags;
  gint32 width, height;
  guint16 size, split;
  guint32 meta_width, meta_height;
  guint64 offset[GST_VIDEO_MAX_PLANES];
  gint32 stride[GST_VIDEO_MAX_PLANES];
  guint8 meta_format, meta_planes, out_format, input_bits;
  gchar colorimetry[20];
} Input;

enum {
  HAS_META = 1 << 0,
  OTHER_META_FORMAT = 1 << 1,
  SMALL_NUMBERS = 1 << 2,
  INTERLACED_FRAME = 1 << 3,
};

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static const CgsFormat *
nth_format (guint n)
{
  guint count = 1;

  while (cgs_formats[count].name)
    count++;
  return &cgs_formats[n % count];
}

static GstCaps *
new_caps (const Input *input)
{
  static const gchar *const modes[] = { "progressive", "interleaved", "mixed",
    "fields", "alternate", "nonsense" };
  const CgsFormat *format = nth_format (input->format);
  g_autofree gchar *colorimetry =
      g_utf8_make_valid (input->colorimetry, sizeof (input->colorimetry));

  return gst_caps_new_simple (cgs_media_type (format), "format", G_TYPE_STRING,
      format->name, "width", G_TYPE_INT, input->width, "height", G_TYPE_INT,
      input->height, "interlace-mode", G_TYPE_STRING,
      modes[input->interlace_mode % G_N_ELEMENTS (modes)], "colorimetry",
      G_TYPE_STRING, colorimetry, NULL);
}

/* Exact allocations, so that AddressSanitizer sees the first byte too many. */
static GstBuffer *
new_buffer (gsize size, gsize split)
{
  const gsize sizes[] = { MIN (size, split), size - MIN (size, split) };
  GstBuffer *buffer = gst_buffer_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    if (sizes[i] > 0)
      buffer = gst_buffer_append (
          buffer, gst_buffer_new_wrapped (g_malloc0 (sizes[i]), sizes[i]));
  }
  return buffer;
}

static void
add_meta (GstBuffer *buffer, const Input *input, const CgsVideo *video)
{
  GstVideoMeta *meta =
      gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 1, 1);

  meta->format =
      input->flags & OTHER_META_FORMAT ? input->meta_format : video->gst_format;
  meta->width = input->meta_width;
  meta->height = input->meta_height;
  meta->n_planes = input->meta_planes % (GST_VIDEO_MAX_PLANES + 1);
  for (gint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    meta->offset[i] = input->offset[i];
    meta->stride[i] = input->stride[i];
  }
}

static void
convert (const Input *input, const CgsVideo *in, const CgsVideo *out,
    GstBuffer *from)
{
  const CgsSettings settings = { input->weights % (CGS_WEIGHTS_CUSTOM + 1),
    { 30000, -30000, 1 },
    input->input_bits % 2 ? 8 + input->input_bits % 9 : 0 };
  const CgsCoding codings[] = { cgs_video_coding (in), cgs_video_coding (out) };
  g_autoptr (GstBuffer) to = NULL;
  g_auto (CgsMapping) in_mapping = { 0 };
  g_auto (CgsMapping) out_mapping = { 0 };
  g_autoptr (GError) error = NULL;
  CgsBufferLayout in_layout, out_layout;
  CgsBackend *backend;
  CgsPlan plan;
  CgsFrame frame = { .plan = &plan,
    .width = in->width,
    .max_threads = 1,
    .interlaced = input->flags & INTERLACED_FRAME };

  if (!cgs_layout_find (&in_layout, in, from, &error)) {
    g_assert_nonnull (error);
    return;
  }
  cgs_plan_init (&plan, &codings[0], &codings[1], &settings);
  frame.in.n_planes = cgs_shape_planes (plan.shape);
  frame.out.n_planes = cgs_format_planes (out->format);
  to = new_buffer (cgs_video_default_layout (out).size, 0);
  g_assert_true (cgs_layout_find (&out_layout, out, to, NULL) &&
      cgs_mapping_open (&in_mapping, &frame.in, in, &in_layout, from,
          GST_MAP_READ, NULL, NULL) &&
      cgs_mapping_open (&out_mapping, &frame.out, out, &out_layout, to,
          GST_MAP_WRITE, NULL, NULL));

  backend = cgs_cpu_backend_new ();
  backend->convert (backend, &frame, NULL);
  backend->free (backend);
}

static gboolean
negotiate (const Input *input, GstCaps *caps, CgsVideo *in, CgsVideo *out)
{
  const CgsFormat *wanted = nth_format (input->out_format);
  g_autoptr (GstCaps) downstream = wanted->flags & CGS_FORMAT_OUTPUT
      ? gst_caps_new_simple (
            "video/x-raw", "format", G_TYPE_STRING, wanted->name, NULL)
      : gst_caps_new_any ();
  g_autoptr (GstCaps) allowed =
      cgs_caps_transform (GST_PAD_SINK, caps, downstream, FALSE);
  g_autoptr (GstCaps) fixed = NULL;

  g_assert_true (cgs_video_parse (in, caps, NULL));
  fixed = cgs_caps_fixate (in, allowed, downstream);
  g_assert_true (cgs_video_parse (out, fixed, NULL));
  return cgs_video_check (in, NULL) && cgs_video_check (out, NULL);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GstCaps) caps = NULL;
  g_autoptr (GstBuffer) buffer = NULL;
  Input input = { 0 };
  CgsVideo in, out;

  gst_init (NULL, NULL);
  memcpy (&input, data, MIN (size, sizeof (input)));
  if (input.flags & SMALL_NUMBERS) {
    input.width = (guint8) input.width;
    input.height &= 15;
    for (gint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
      input.offset[i] &= 0x7fff;
      input.stride[i] %= 4096;
    }
  }

  caps = new_caps (&input);
  if (negotiate (&input, caps, &in, &out)) {
    buffer = new_buffer (input.size, input.split);
    if (input.flags & HAS_META)
      add_meta (buffer, &input, &in);
    convert (&input, &in, &out, buffer);
  }
  return 0;
}
