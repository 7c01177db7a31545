/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench/native.h"

#include "core/converter.h"
#include "cpu/step.h"
#include "gst/common/video.h"

#ifdef HAVE_CUDA
#include "cuda/context.h"
#include "cuda/launch.h"
#endif

struct _Work {
  const Picture *in, *out;
  CgsConverter converter;
  CgsSteps steps; /* for no frame in particular */
};

/* Detecting them takes an instruction that traps in a virtual machine. */
static CgsCpuFlags
cpu_flags (void)
{
  static CgsCpuFlags flags;

  if (!flags)
    flags = cgs_cpu_flags ();
  return flags;
}

static CgsImage
image_at (const Picture *picture, gint n_planes, gpointer data)
{
  CgsImage image = {
    .n_planes = n_planes, .width = picture->width, .height = picture->height
  };

  for (gint i = 0; i < n_planes; i++) {
    image.plane[i] = (CgsPlane){ (guint8 *) data + picture->offset[i],
      picture->stride[i], picture->row_bytes[i], picture->rows[i], NULL };
  }
  return image;
}

static void
plan_steps (
    const Work *self, CgsSteps *steps, guint8 *in, guint8 *out, guint8 *scratch)
{
  CgsFrame frame;

  cgs_converter_begin_frame (
      &self->converter, &self->converter.transform, &frame);
  frame.in = image_at (self->in, self->in->n_planes, in);
  frame.out = image_at (self->out, 1, out);
  cgs_steps_init (
      steps, &frame, scratch + sizeof (CgsTables), (const CgsTables *) scratch);
}

static gint
direction_of (const gchar *nick)
{
  g_autoptr (GEnumClass) directions =
      g_type_class_ref (GST_TYPE_VIDEO_ORIENTATION_METHOD);

  return g_enum_get_value_by_nick (directions, nick)->value;
}

Work *
work_new (const Picture *in, const Picture *out, const BenchSettings *settings)
{
  CgsOptions options = cgs_options_default ();
  Work *self = g_new (Work, 1);
  CgsVideo from, to;

  if (!g_str_equal (settings->weights, "auto"))
    options.values.weights = CGS_WEIGHTS_NTSC;
  if (!g_str_equal (settings->background, "white"))
    options.values.background = CGS_BACKGROUND_NONE;
  options.values.auto_contrast = settings->auto_contrast;
  options.view = (CgsView){ .resize = CGS_RESIZE_AREA,
    .direction = direction_of (settings->direction),
    .add_borders = settings->add_borders };
  cgs_video_parse (&from, in->caps);
  cgs_video_parse (&to, out->caps);
  *self = (Work){ .in = in, .out = out };
  cgs_converter_configure (
      &self->converter, &options, cgs_video_info (&from), cgs_video_info (&to));
  plan_steps (self, &self->steps, in->data, out->data, out->data);
  return self;
}

void
work_free (Work *work)
{
  cgs_converter_clear (&work->converter);
  g_free (work);
}

gsize
work_scratch_bytes (const Work *work)
{
  return sizeof (CgsTables) + work->steps.scratch_bytes;
}

gconstpointer
work_tables (const Work *work, gsize *bytes)
{
  *bytes = work->converter.light ? sizeof (CgsTables) : 0;
  return work->converter.light ? &work->converter.light->tables : NULL;
}

CgsSteps *
work_plan (const Work *work, gpointer in, gpointer out, gpointer scratch)
{
  CgsSteps *steps = g_new (CgsSteps, 1);

  plan_steps (work, steps, in, out, scratch);
  return steps;
}

const gchar *
bench_loader_name (guint n)
{
#define LIST_NAME(shape, sample) #shape "_" #sample,
  static const gchar *const names[] = { CGS_FOR_EACH_LOADER (LIST_NAME) };

  return n < G_N_ELEMENTS (names) ? names[n] : NULL;
}

const gchar *
work_loader (const Work *work)
{
#define PLACE_NAME(shape, sample) \
  [CGS_##shape][CGS_##sample] = LIST_NAME (shape, sample)
  static const gchar *const names[CGS_N_SHAPES][CGS_N_SAMPLES] = {
    CGS_FOR_EACH_LOADER (PLACE_NAME)
  };
  const CgsPlan *plan = &work->converter.plan.direct;

  return names[plan->shape][plan->in];
}

const gchar *
work_set (const Work *work)
{
  const CgsJob *job = &work->steps.step[0].job;
  const CgsCpuFlags flags = cpu_flags ();
  const CgsLoops *loops = cgs_cpu_loops (job, flags);

  /* The set in use is the only one that gives these loops by itself. */
  for (CgsCpuFlags flag = 1; loops && flag <= flags; flag <<= 1) {
    if (cgs_cpu_loops (job, flag & flags) == loops)
      return cgs_cpu_name (flag);
  }
  return cgs_cpu_name (0);
}

void
steps_run (const CgsSteps *steps)
{
  for (const CgsStep *step = steps->step; step < steps->step + steps->count;
       step++) {
    g_autofree gpointer scratch = g_malloc (cgs_step_scratch (step));

    cgs_step_run (step,
        &(CgsBand){ .end = cgs_step_rows (step), .scratch = scratch },
        cpu_flags ());
  }
}

gboolean
steps_launch (const CgsSteps *steps, gpointer stream)
{
#ifdef HAVE_CUDA
  static CgsKernels kernels;
  gboolean ok = kernels.module ||
      (cgs_cuda_init (NULL) && cgs_kernels_load (&kernels, 0, NULL));

  for (const CgsStep *step = steps->step;
       ok && step < steps->step + steps->count; step++)
    ok =
        cgs_kernels_run (&kernels, step, 0, cgs_step_rows (step), stream, NULL);
  return ok;
#else
  return FALSE;
#endif
}

gboolean
steps_launch_and_wait (
    const CgsSteps *const *steps, gint count, gint frames, gpointer stream)
{
  gboolean ok = TRUE;

  for (gint i = 0; ok && i < frames; i++) {
    ok = steps_launch (steps[i % count], stream);
#ifdef HAVE_CUDA
    ok = ok && CGS_CALL (NULL, cuStreamSynchronize, stream);
#endif
  }
  return ok;
}
