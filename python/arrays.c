/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "python/arrays.h"

#include "core/workers.h"
#include "cpu/backend.h"
#include "gst/common/video.h"
#include "python/device.h"

#include <string.h>

/* The kernels take frames of less than this, with rows less than half of it
 * apart. */
#define MAX_FRAME_BYTES ((gint64) G_MAXUINT32)

/* CPU back ends that no call is using. */
static GSList *idle_backends;
static GMutex lock;

typedef struct {
  gint64 size, in_stride, out_stride;
} Axis;

/* The arrays as a stack of frames. */
typedef struct {
  const CgsArrayJob *job;
  Axis axis[CGS_MAX_AXES]; /* the columns, the rows, and then the others */
  gint n_axes;
  CgsFramePlan plans;
  CgsBackend *cpu; /* NULL on a GPU */
} Stack;

static gint64
channel_stride (const CgsArray *in)
{
  return in->stride[in->n_axes - 1];
}

static gint
count_channels (const CgsArray *in)
{
  return (gint) in->size[in->n_axes - 1];
}

/* The stride of an axis of one element means nothing. */
static gboolean
has_stride (const CgsArray *array, gint axis, gint64 stride)
{
  return array->size[axis] == 1 || array->stride[axis] == stride;
}

/* The channels may run backwards, as in a view of OpenCV's BGR. */
static gboolean
is_packed (const CgsArray *in)
{
  const gint64 word = cgs_sample_bytes (in->sample);

  return has_stride (in, in->n_axes - 2, count_channels (in) * word) &&
      (channel_stride (in) == word ||
          (channel_stride (in) == -word && count_channels (in) == 3));
}

static gboolean
is_planar (const CgsArray *in)
{
  return count_channels (in) == 3 &&
      has_stride (in, in->n_axes - 2, cgs_sample_bytes (in->sample));
}

/* The address of the array's lowest byte, or with @sign 1 of its highest. */
static guintptr
end_of (const CgsArray *array, gint sign)
{
  guintptr end = (guintptr) array->data +
      (sign > 0 ? cgs_sample_bytes (array->sample) - 1 : 0);

  for (gint i = 0; i < array->n_axes; i++) {
    if (array->stride[i] * sign > 0)
      end += (array->size[i] - 1) * array->stride[i];
  }
  return end;
}

gboolean
cgs_arrays_suit (const CgsArrayJob *job)
{
  const CgsArray *in = &job->in, *out = &job->out;

  return (is_packed (in) || is_planar (in)) &&
      has_stride (out, out->n_axes - 1, cgs_sample_bytes (out->sample)) &&
      (end_of (in, 1) < end_of (out, -1) || end_of (out, 1) < end_of (in, -1));
}

static CgsFormat
describe (const CgsArray *array, gint channels, gboolean packed)
{
  const gint word = (gint) cgs_sample_bytes (array->sample);
  const gint step = packed ? channels * word : word;
  const gboolean backwards = channels == 3 && channel_stride (array) < 0;
  CgsFormat format = { .model = channels > 1 ? CGS_MODEL_RGB : CGS_MODEL_GRAY,
    .word_bytes = word,
    .is_float = cgs_is_float (array->sample),
    .n_planes = packed ? 1 : channels };

  for (gint i = 0; i < channels; i++) {
    CgsComponent *component = i < 3 ? &format.component[i] : &format.alpha;

    *component = (CgsComponent){ .plane = packed ? 0 : i,
      .offset = packed ? (backwards ? 2 - i : i) * word : 0,
      .step = step,
      .depth = 8 * word };
    format.plane[component->plane] = (CgsPlaneFormat){ 1, step, 0 };
  }
  return format;
}

/* Pictures that follow each other evenly become one tall one. */
static void
find_axes (Stack *self)
{
  const CgsArray *in = &self->job->in, *out = &self->job->out;

  self->n_axes = 0;
  for (gint i = out->n_axes - 1; i >= 0; i--) {
    const Axis axis = { out->size[i], in->stride[i], out->stride[i] };
    Axis *last = self->n_axes > 1 ? &self->axis[self->n_axes - 1] : NULL;

    if (last && last->size == 1)
      *last = axis;
    else if (last && axis.in_stride == last->size * last->in_stride &&
        axis.out_stride == last->size * last->out_stride)
      last->size *= axis.size;
    else
      self->axis[self->n_axes++] = axis;
  }
}

/* Here and below, @in and @out are offsets into the arrays. */
static gboolean
convert_frame (
    const Stack *self, gint64 in, gint64 out, CgsSize size, GError **error)
{
  const CgsArrayJob *job = self->job;
  const CgsPlan *plan = &self->plans.direct;
  const CgsMemory memory = self->cpu ? CGS_MEMORY_PAGEABLE : CGS_MEMORY_DEVICE;
  const gint n_planes = cgs_shape_planes (plan->shape);
  const gint64 apart = channel_stride (&job->in);
  const gint64 in_bytes = cgs_row_bytes (plan->shape, plan->in, 0, size.width);
  const gint64 out_bytes = size.width * cgs_sample_bytes (job->out.sample);
  const CgsRectangle whole = { 0, 0, size.width, size.height };
  CgsFrame frame = { .plan = &self->plans,
    .in = { .n_planes = n_planes, size.width, size.height, memory },
    .out = { .n_planes = 1, size.width, size.height, memory },
    .source = whole,
    .destination = whole };

  if (n_planes == 1 && apart < 0)
    in += 2 * apart;
  for (gint i = 0; i < n_planes; i++) {
    frame.in.plane[i] = (CgsPlane){ job->in.data + in + i * apart,
      size.height > 1 ? self->axis[1].in_stride : in_bytes, in_bytes,
      size.height, NULL };
  }
  frame.out.plane[0] = (CgsPlane){ job->out.data + out,
    size.height > 1 ? self->axis[1].out_stride : out_bytes, out_bytes,
    size.height, NULL };
  if (!self->cpu)
    return cgs_device_convert (job->in.device, &frame, job->stream, error);
  frame.max_threads = cgs_workers_limit (job->n_threads);
  return self->cpu->convert (self->cpu, &frame, error);
}

/* A picture that is too large for a frame is cut into several. */
static gboolean
convert_picture (const Stack *self, gint64 in, gint64 out, GError **error)
{
  const Axis *columns = &self->axis[0], *rows = &self->axis[1];
  const gint64 widest = MAX (ABS (rows->in_stride), ABS (rows->out_stride));
  const gint64 most_rows =
      CLAMP (MAX_FRAME_BYTES / MAX (widest, 1), 1, CGS_MAX_DIMENSION);

  for (gint64 y = 0; y < rows->size; y += most_rows) {
    for (gint64 x = 0; x < columns->size; x += CGS_MAX_DIMENSION) {
      const CgsSize size = { (gint) MIN (columns->size - x, CGS_MAX_DIMENSION),
        (gint) MIN (rows->size - y, most_rows) };

      if (!convert_frame (self,
              in + y * rows->in_stride + x * columns->in_stride,
              out + y * rows->out_stride + x * columns->out_stride, size,
              error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
convert_stack (const Stack *self, GError **error)
{
  gint64 count = 1;

  for (gint i = 2; i < self->n_axes; i++)
    count *= self->axis[i].size;
  for (gint64 n = 0; n < count; n++) {
    gint64 in = 0, out = 0, rest = n;

    for (const Axis *axis = self->axis + 2; axis < self->axis + self->n_axes;
         rest /= axis++->size) {
      in += rest % axis->size * axis->in_stride;
      out += rest % axis->size * axis->out_stride;
    }
    if (!convert_picture (self, in, out, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
convert_on_cpu (Stack *self, GError **error)
{
  gboolean ok;

  g_mutex_lock (&lock);
  self->cpu = idle_backends ? idle_backends->data : cgs_cpu_backend_new ();
  idle_backends = g_slist_remove (idle_backends, self->cpu);
  g_mutex_unlock (&lock);

  ok = convert_stack (self, error);

  g_mutex_lock (&lock);
  idle_backends = g_slist_prepend (idle_backends, self->cpu);
  g_mutex_unlock (&lock);
  return ok;
}

gboolean
cgs_arrays_convert (const CgsArrayJob *job, GError **error)
{
  const CgsFormat in =
      describe (&job->in, count_channels (&job->in), is_packed (&job->in));
  const CgsFormat out = describe (&job->out, 1, TRUE);
  Stack stack;

  stack.job = job;
  stack.cpu = NULL;
  find_axes (&stack);
  cgs_frame_plan_init (&stack.plans, &(CgsCoding){ .format = &in },
      &(CgsCoding){ .format = &out }, &job->values, NULL);
  if (job->in.device == CGS_ON_HOST)
    return convert_on_cpu (&stack, error);
  return convert_stack (&stack, error) &&
      (!job->waits || cgs_device_wait (job->in.device, job->stream, error));
}

void
cgs_arrays_forget_threads (void)
{
  idle_backends = NULL;
  memset (&lock, 0, sizeof (lock));
}
