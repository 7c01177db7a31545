/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

#include "cpu/rows.h"
#include "gst/video.h"

#ifdef HAVE_CUDA
#include "cuda/launch.h"
#endif

void
bench_init (void)
{
  g_autoptr (GError) error = NULL;
  GstPlugin *plugin;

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

gint
bench_picture_stride (const Picture *picture)
{
  return picture->stride[0];
}

gchar *
bench_compare (
    const Picture *in, const Picture *out, const gchar *weights, gdouble slack)
{
  const Recipe recipe = {
    .weights = weights, .row_step = in->height / 30 | 1, .slack = slack
  };

  return reference_compare (in, out, &recipe);
}

static CgsCoding
coding_of (const Picture *picture)
{
  CgsVideo video;

  cgs_video_parse (&video, picture->caps, NULL);
  return cgs_video_coding (&video);
}

CgsJob *
bench_job_new (const Picture *in, gpointer in_data, const Picture *out,
    gpointer out_data, gboolean own_luma)
{
  const CgsCoding from = coding_of (in), to = coding_of (out);
  const CgsSettings settings = { .weights = own_luma ? CGS_WEIGHTS_AUTO
                                                     : CGS_WEIGHTS_NTSC };
  CgsJob *job = g_new (CgsJob, 1);

  *job = (CgsJob){ .out = out_data,
    .out_stride = out->stride[0],
    .width = in->width,
    .height = in->height };
  cgs_plan_init (&job->plan, &from, &to, &settings);
  for (gint i = 0; i < cgs_shape_planes (job->plan.shape); i++) {
    job->in[i].data = (guint8 *) in_data + in->offset[i];
    job->in[i].stride = in->stride[i];
  }
  return job;
}

void
bench_job_run (const CgsJob *job)
{
  const CgsRowFunc convert_row = cgs_row_func (job, cgs_cpu_level ());

  for (gint y = 0; y < job->height; y++)
    convert_row (job, y);
}

gboolean
bench_job_launch (const CgsJob *job, gpointer stream)
{
#ifdef HAVE_CUDA
  static CgsKernels kernels;

  return (kernels.module ||
             (cgs_cuda_init (NULL) && cgs_kernels_load (&kernels, NULL))) &&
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

void
bench_cpu_floor (const guint8 *in, gsize in_bytes, guint8 *out, gsize out_bytes)
{
  typedef guint8 Half __attribute__ ((vector_size (32), aligned (1)));
  const gsize ratio = in_bytes / out_bytes;
  const Half *from = (const Half *) in;
  Half *to = (Half *) out;

  for (gsize line = 0; line < out_bytes / 64; line++, to += 2) {
    Half low = { 0 }, high = { 0 };

    for (gsize i = 0; i < ratio; i++, from += 2) {
      __builtin_prefetch (from + 256, 0, 2);
      low ^= from[0];
      high ^= from[1];
    }
    to[0] = low;
    to[1] = high;
  }
}
