/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

#include "cpu/band.h"
#include "gst/caps/video.h"

#ifdef HAVE_CUDA
#include "cuda/launch.h"
#endif

/* Detecting them takes an instruction that traps in a virtual machine. */
static CgsCpuFlags cpu_flags;

void
bench_init (void)
{
  g_autoptr (GError) error = NULL;
  GstPlugin *plugin;

  cpu_flags = cgs_cpu_flags ();
  gst_init (NULL, NULL);
  plugin = gst_plugin_load_file (PLUGIN_FILE, &error);
  if (!plugin)
    g_error ("%s", error->message);
  gst_object_unref (plugin);
}

gboolean
bench_has_element (const gchar *name)
{
  return gst_registry_check_feature_version (
      gst_registry_get (), name, 0, 0, 0);
}

guint8 *
bench_picture_data (const Picture *picture)
{
  return picture->data;
}

gsize
bench_picture_size (const Picture *picture)
{
  return picture->size;
}

guint8 *
bench_picture_plane (const Picture *picture, gint plane, gint *stride)
{
  *stride = picture->stride[plane];
  return plane < picture->n_planes ? picture_row (picture, plane, 0) : NULL;
}

Picture *
bench_picture_stack (const Picture *strip, gint count, guint8 *data)
{
  Picture *stack = g_new (Picture, 1);

  *stack = *strip;
  stack->data = data;
  stack->size *= count;
  stack->height *= count;
  stack->caps = gst_caps_copy (strip->caps);
  gst_caps_set_simple (stack->caps, "height", G_TYPE_INT, stack->height, NULL);
  stack->format = gst_structure_get_string (
      gst_caps_get_structure (stack->caps, 0), "format");
  for (gint i = 0; i < strip->n_planes; i++) {
    const gsize bytes = (gsize) strip->rows[i] * strip->stride[i];

    stack->offset[i] *= count;
    stack->rows[i] *= count;
    for (gint n = 0; n < count; n++)
      memcpy (data + stack->offset[i] + n * bytes, picture_row (strip, i, 0),
          bytes);
  }
  return stack;
}

void
bench_picture_unstack (Picture *stack)
{
  stack->data = NULL;
  picture_free (stack);
}

gsize
bench_picture_bytes_read (const Picture *picture, gboolean own_luma)
{
  const GstVideoFormatInfo *info = picture->info;
  gsize bytes = 0;

  for (gint i = 0; i < picture->n_planes; i++) {
    /* Alpha comes last where it has a plane of its own. */
    if (info && i > 0 && info->n_components == 4 && info->plane[3] == (guint) i)
      break;
    bytes += (gsize) picture->rows[i] * picture->row_bytes[i];
    if (own_luma && info && GST_VIDEO_FORMAT_INFO_IS_YUV (info))
      break;
  }
  return bytes;
}

const gchar *
bench_format_name (guint n)
{
  guint count;
  const GstVideoFormat *formats = gst_video_formats_raw (&count);

  return n < count ? gst_video_format_to_string (formats[n]) : NULL;
}

gchar *
bench_compare (const Picture *in, const Picture *out, const gchar *weights,
    gdouble slack, gboolean resizes)
{
  const Recipe recipe = { .weights = weights,
    .row_step = out->height / 30 | 1,
    .slack = slack,
    .resizes = resizes };

  return reference_compare (in, out, &recipe);
}

CgsJob *
bench_job_new (const Picture *in, gpointer in_data, const Picture *out,
    gpointer out_data, gboolean own_luma)
{
  CgsVideo in_video, out_video;
  CgsCoding from, to;
  const CgsValues settings = {
    .weights = own_luma ? CGS_WEIGHTS_AUTO : CGS_WEIGHTS_NTSC, .gain = 1
  };
  CgsJob *job = g_new (CgsJob, 1);

  *job = (CgsJob){ .out = out_data,
    .out_stride = out->stride[0],
    .in_width = in->width,
    .in_height = in->height,
    .width = out->width,
    .height = out->height };
  cgs_video_parse (&in_video, in->caps);
  cgs_video_parse (&out_video, out->caps);
  from = cgs_video_coding (&in_video);
  to = cgs_video_coding (&out_video);
  cgs_plan_init (&job->plan, &from, &to, &settings);
  job->area = cgs_area (&job->plan, (CgsSize){ in->width, in->height },
      (CgsSize){ out->width, out->height }, FALSE);
  for (gint i = 0; i < cgs_shape_planes (job->plan.shape); i++) {
    job->in[i].data = (guint8 *) in_data + in->offset[i];
    job->in[i].stride = in->stride[i];
  }
  return job;
}

const gchar *
bench_loader_name (guint n)
{
#define LIST_NAME(shape, sample) cgs_loader_name (CGS_##shape, CGS_##sample),
  const gchar *const names[] = { CGS_FOR_EACH_LOADER (LIST_NAME) };

  return n < G_N_ELEMENTS (names) ? names[n] : NULL;
}

const gchar *
bench_job_loader (const CgsJob *job)
{
  return cgs_loader_name (job->plan.shape, job->plan.in);
}

const gchar *
bench_job_set (const CgsJob *job)
{
  const CgsLoops *loops = cgs_cpu_loops (job, cpu_flags);

  /* The set in use is the only one that gives these loops by itself. */
  for (CgsCpuFlags flag = 1; loops && flag <= cpu_flags; flag <<= 1) {
    if (cgs_cpu_loops (job, flag & cpu_flags) == loops)
      return cgs_cpu_name (flag);
  }
  return cgs_cpu_name (0);
}

void
bench_job_run (const CgsJob *job)
{
  g_autofree gpointer room = g_malloc (cgs_band_room (job));

  cgs_band_convert (
      &(CgsBand){ .end = job->height, .room = room }, job, cpu_flags);
}

gboolean
bench_job_launch (const CgsJob *job, gpointer stream)
{
#ifdef HAVE_CUDA
  static CgsKernels kernels;

  return (kernels.module ||
             (cgs_cuda_init (NULL) && cgs_kernels_load (&kernels, 0, NULL))) &&
      cgs_kernels_launch (&kernels, job, 0, job->height, stream, NULL);
#else
  return FALSE;
#endif
}

gboolean
bench_launch_and_wait (
    const CgsJob *const *jobs, gint count, gint frames, gpointer stream)
{
  gboolean ok = TRUE;

  for (gint i = 0; ok && i < frames; i++) {
    ok = bench_job_launch (jobs[i % count], stream);
#ifdef HAVE_CUDA
    ok = ok && CGS_CALL (NULL, cuStreamSynchronize, stream);
#endif
  }
  return ok;
}
