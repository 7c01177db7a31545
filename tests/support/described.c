/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "described.h"

#include "core/loader.h"
#include "gst/common/formats.h"

/* The formats that may go through GStreamer's unpacking: tiles, palettes,
 * samples across bytes, 4:1:x, and packed YUV of three bytes. */
#define RARE                                                                   \
  "^NV1[26]_|^MT2110|^(RGB|BGR)1[56]$|^(RGB8P|UYVP|GRAY10_LE32|r210|Y41B|IYU[" \
  "12]|YUV9|YVU9|v308)$"

/* The last GstVideoFormat of 1.28. Later ones may be rare in new ways. */
#define LAST_KNOWN 142

/* Only arrays come in this format, for which GStreamer has no name. */
static const CgsFormat rgb48 = { .name = "RGB48",
  .model = CGS_MODEL_RGB,
  .word_bytes = 2,
  .n_planes = 1,
  .plane = { { 1, 6, 0 } },
  .component = { { .offset = 0, .step = 6, .depth = 16 },
      { .offset = 2, .step = 6, .depth = 16 },
      { .offset = 4, .step = 6, .depth = 16 } } };

gboolean
described_is_rare (const gchar *name)
{
  return g_regex_match_simple (RARE, name, 0, 0) ||
      gst_video_format_from_string (name) > LAST_KNOWN;
}

GArray *
described_inputs (void)
{
  GArray *formats = g_array_new (TRUE, TRUE, sizeof (CgsFormat));
  g_autoptr (GstCaps) caps = NULL;

  gst_init (NULL, NULL);
  caps = gst_caps_normalize (cgs_input_formats (8));
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const gchar *name =
        gst_structure_get_string (gst_caps_get_structure (caps, i), "format");
    CgsFormat format;
    CgsLoader loader;

    g_assert_true (cgs_format_describe (&format, name));
    if (!cgs_loader_find (&loader, &format, format.model == CGS_MODEL_GRAY)) {
      if (!described_is_rare (name))
        g_error ("No loader reads %s in place", name);
      cgs_format_describe_unpacked (
          &format, gst_video_format_from_string (name));
    }
    g_array_append_val (formats, format);
    /* Only arrays have bfloat16, in each layout that half floats have. */
    if (format.is_float && format.word_bytes == 2) {
      format.is_bfloat = true;
      g_strlcat (format.name, " as bfloat16", sizeof (format.name));
      g_array_append_val (formats, format);
    }
  }
  g_array_append_val (formats, rgb48);
  return formats;
}
