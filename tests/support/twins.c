/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "twins.h"

#ifdef HAVE_GST_CUDA
#include "gpu.h"
#endif

Twins *
twins_new (const gchar *properties)
{
  Twins *twins = g_new0 (Twins, 1);

  twins->rig = rig_new (properties);
  twins->cpu = rig_new ("backend=cpu n-threads=1");
  twins->settings = g_strdup ("");
  return twins;
}

void
twins_free (Twins *twins)
{
  rig_free (twins->rig);
  rig_free (twins->cpu);
  g_free (twins->settings);
  g_free (twins);
}

static void
apply (Rig *rig, const gchar *settings, gboolean undo)
{
  g_auto (GStrv) words = g_strsplit (settings, " ", -1);

  for (gchar **word = words; *word; word++) {
    gchar *equals = strchr (*word, '=');
    GParamSpec *spec;

    if (!equals)
      continue;
    *equals = 0;
    spec =
        g_object_class_find_property (G_OBJECT_GET_CLASS (rig->element), *word);
    fail_unless (spec != NULL, "there is no property %s", *word);
    if (undo)
      g_object_set_property (G_OBJECT (rig->element), *word,
          g_param_spec_get_default_value (spec));
    else
      rig_set (rig, *word, equals + 1);
  }
}

void
twins_set (Twins *twins, const gchar *format, ...)
{
  g_autofree gchar *before = twins->settings;
  va_list arguments;

  va_start (arguments, format);
  twins->settings = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  apply (twins->rig, before, TRUE);
  apply (twins->cpu, before, TRUE);
  apply (twins->rig, twins->settings, FALSE);
  apply (twins->cpu, twins->settings, FALSE);
}

void
twins_push_event (Twins *twins, GstEvent *event)
{
  gst_harness_push_event (twins->cpu->harness, gst_event_ref (event));
  gst_harness_push_event (twins->rig->harness, event);
}

/* Negotiates, and returns the buffer for the element under test. */
static GstBuffer *
prepare (Twins *twins, const Picture *in, const gchar *out)
{
  g_autoptr (GstCaps) caps = gst_caps_ref (in->caps);
  g_autofree gchar *in_cuda = NULL;
  GstBuffer *buffer = NULL;

#ifdef HAVE_GST_CUDA
  GstCudaContext *context =
      twins->memory && g_str_equal (rig_backend (), "cuda")
      ? gpu_context_of (twins->rig->element)
      : NULL;

  if (context && twins->memory & TWINS_CUDA_IN) {
    g_autoptr (GstCaps) named = gpu_caps (in->caps);
    g_autoptr (GstCaps) all =
        gst_pad_get_pad_template_caps (twins->rig->element->sinkpads->data);

    if (gst_caps_can_intersect (named, all))
      gst_caps_replace (&caps, named);
    buffer = gpu_upload_verbatim (context, in);
  }
  if (context && twins->memory & TWINS_CUDA_OUT && out &&
      !g_str_has_prefix (out, "video/") && !g_str_equal (out, "ANY"))
    in_cuda = g_strconcat (RIG_CUDA_CAPS ", format=", out, NULL);
  gst_clear_object (&context);
#endif
  if (out)
    rig_negotiate (twins->rig, caps, in_cuda ? in_cuda : out);
  return buffer ? buffer : guard_picture (in, in->size, twins->frames % 2 == 0);
}

static Picture *
push_and_read (Rig *rig, GstBuffer *buffer)
{
  gst_harness_push (rig->harness, buffer);
  rig_expect_silence (rig->bus);
  return rig_pull (rig);
}

Picture *
twins_convert (Twins *twins, const Picture *in, const gchar *out)
{
  g_autoptr (Picture) on_cpu = NULL;
  Picture *result;

  GST_INFO ("%" GST_PTR_FORMAT " to %s with %s, memory %u", in->caps,
      GST_STR_NULL (out), twins->settings, twins->memory);
  result = push_and_read (twins->rig, prepare (twins, in, out));
  rig_verify (twins->rig, in, result);

  if (out)
    rig_negotiate (twins->cpu, in->caps, out);
  on_cpu = push_and_read (
      twins->cpu, guard_picture (in, in->size, twins->frames++ % 2 == 1));
  fail_unless (picture_equal (result, on_cpu),
      "%s %dx%d to %s with %s differs from the CPU", in->format, in->width,
      in->height, GST_STR_NULL (out), twins->settings);
  return result;
}

void
twins_check (Twins *twins, const Picture *in, const gchar *out)
{
  picture_free (twins_convert (twins, in, out));
}

void
twins_expect_row (Twins *twins, const Picture *in, const gchar *out,
    const gdouble *values, gint count)
{
  g_autoptr (Picture) result = twins_convert (twins, in, out);

  for (gint y = 0; y < result->height; y++) {
    for (gint x = 0; x < result->width; x++) {
      const gdouble found = reference_code (result, x, y);

      if (found != values[x % count]) {
        ck_abort_msg ("%s with %s: pixel %d,%d is %.9g, not %.9g", in->format,
            twins->settings, x, y, found, values[x % count]);
      }
    }
  }
}
