/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/arrays.h"

#include "core/converter.h"
#include "cpu/backend.h"

#include <string.h>

/* The kernels take frames of less than this, with rows less than half of it
 * apart. */
#define MAX_FRAME_BYTES ((gint64) G_MAXUINT32)

/* What one call works with. It is kept for a later one. */
typedef struct {
  CgsConverter converter;
  CgsBackend *cpu; /* NULL until it is needed */
} Worker;

static GSList *idle_workers;
static GMutex lock;

typedef struct {
  gint64 size, in_stride, out_stride;
} Axis;

typedef struct {
  const CgsArrayJob *job;
  Axis axis[CGS_MAX_AXES]; /* the columns, the rows, the pictures, the rest */
  CgsImageInfo in, out;
  CgsConverter *converter;
  CgsBackend *backend;
} Batch;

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

/* Finds the columns, the rows and the pictures. Pictures that follow each other
 * evenly become one tall one. Returns the last axis. */
static Axis *
find_axes (Axis *axes, const CgsArray *in, const CgsArray *out)
{
  Axis *last = &axes[1];

  axes[0] = axes[1] = axes[2] = (Axis){ 1, 0, 0 };
  for (gint i = out->n_axes - 1; i >= 0; i--) {
    const Axis axis = { out->size[i], in->stride[i], out->stride[i] };

    if (i >= out->n_axes - 2 || last->size == 1)
      *(i == out->n_axes - 1 ? axes : last) = axis;
    else if (axis.size == 1 ||
        (axis.in_stride == last->size * last->in_stride &&
            axis.out_stride == last->size * last->out_stride))
      last->size *= axis.size;
    else
      *++last = axis;
  }
  return last;
}

static gboolean
is_empty (const CgsArray *array)
{
  for (gint i = 0; i < array->n_axes; i++) {
    if (array->size[i] == 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
cgs_arrays_suit (const CgsArrayJob *job)
{
  const CgsArray *in = &job->in, *out = &job->out;

  if (in->n_axes < 3 || out->n_axes != in->n_axes - 1 ||
      in->size[out->n_axes] < 3 || in->size[out->n_axes] > 4 ||
      memcmp (in->size, out->size, out->n_axes * sizeof (gint64)) != 0)
    return FALSE;
  for (gint i = 0; i < out->n_axes; i++) {
    if (out->size[i] > 1 && out->stride[i] == 0)
      return is_empty (out);
  }
  return is_empty (out) ||
      ((is_packed (in) || is_planar (in)) &&
          has_stride (out, out->n_axes - 1, cgs_sample_bytes (out->sample)) &&
          (end_of (in, 1) < end_of (out, -1) ||
              end_of (out, 1) < end_of (in, -1)));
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

/* The image whose first plane starts @offset bytes into the array. */
static CgsImage
image_at (const CgsArray *array, const CgsImageInfo *info, gint64 offset,
    gint64 row_stride, gint64 picture_stride)
{
  const gssize bytes = (gssize) info->width * info->format.plane[0].bytes;
  CgsImage image = { .n_planes = info->format.n_planes,
    info->width,
    info->height,
    array->device == CGS_ON_HOST ? CGS_MEMORY_PAGEABLE : CGS_MEMORY_DEVICE,
    picture_stride };

  for (gint i = 0; i < image.n_planes; i++) {
    image.plane[i] =
        (CgsPlane){ array->data + offset + i * channel_stride (array),
          info->height > 1 ? row_stride : bytes, bytes, info->height, NULL };
  }
  return image;
}

/* @in and @out are offsets into the arrays. */
static gboolean
convert_frame (Batch *self, gint64 in, gint64 out, GError **error)
{
  const CgsArrayJob *job = self->job;
  const Axis *rows = &self->axis[1], *pictures = &self->axis[2];
  const gint64 lowest = self->in.format.n_planes == 1
      ? MIN (2 * channel_stride (&job->in), 0)
      : 0;
  const CgsImage from = image_at (
      &job->in, &self->in, in + lowest, rows->in_stride, pictures->in_stride);
  const CgsImage to = image_at (
      &job->out, &self->out, out, rows->out_stride, pictures->out_stride);

  cgs_converter_configure (self->converter, &job->options, self->in, self->out);
  return cgs_converter_run (self->converter, self->backend, &from, &to,
      (gint) pictures->size, job->stream, error);
}

/* Pictures that are too large for a frame are cut into several. */
static gboolean
convert_pictures (Batch *self, gint64 in, gint64 out, GError **error)
{
  const Axis *columns = &self->axis[0], *rows = &self->axis[1];
  const gint64 widest = MAX (ABS (rows->in_stride), ABS (rows->out_stride));
  const gint64 most_rows =
      CLAMP (MAX_FRAME_BYTES / MAX (widest, 1), 1, CGS_MAX_DIMENSION);

  for (gint64 y = 0; y < rows->size; y += most_rows) {
    for (gint64 x = 0; x < columns->size; x += CGS_MAX_DIMENSION) {
      self->in.width = self->out.width =
          (gint) MIN (columns->size - x, CGS_MAX_DIMENSION);
      self->in.height = self->out.height =
          (gint) MIN (rows->size - y, most_rows);
      if (!convert_frame (self,
              in + y * rows->in_stride + x * columns->in_stride,
              out + y * rows->out_stride + x * columns->out_stride, error))
        return FALSE;
    }
  }
  return TRUE;
}

/* Converts the pictures at each place along the further axes, up to @last. */
static gboolean
convert_all (Batch *self, const Axis *last, GError **error)
{
  for (gint64 n = 0;; n++) {
    gint64 in = 0, out = 0, rest = n;

    for (const Axis *axis = self->axis + 3; axis <= last;
         rest /= axis++->size) {
      in += rest % axis->size * axis->in_stride;
      out += rest % axis->size * axis->out_stride;
    }
    if (rest > 0 || !convert_pictures (self, in, out, error))
      return rest > 0;
  }
}

gboolean
cgs_arrays_convert (const CgsArrayJob *job, GError **error)
{
  const gboolean on_host = job->in.device == CGS_ON_HOST;
  const CgsDevice *gpu =
      on_host ? NULL : cgs_device_open (job->in.device, TRUE, error);
  Worker *worker;
  Batch batch;
  gboolean ok;

  if (!on_host && !gpu)
    return FALSE;
  g_mutex_lock (&lock);
  worker = idle_workers ? idle_workers->data : g_new0 (Worker, 1);
  idle_workers = g_slist_remove (idle_workers, worker);
  g_mutex_unlock (&lock);
  if (on_host && !worker->cpu)
    worker->cpu = cgs_cpu_backend_new ();

  batch.job = job;
  batch.in =
      (CgsImageInfo){ .format = describe (&job->in, count_channels (&job->in),
                          is_packed (&job->in)) };
  batch.out = (CgsImageInfo){ .format = describe (&job->out, 1, TRUE) };
  batch.converter = &worker->converter;
  batch.backend = on_host ? worker->cpu : gpu->queue;
  ok = is_empty (&job->out) ||
      convert_all (&batch, find_axes (batch.axis, &job->in, &job->out), error);

  g_mutex_lock (&lock);
  idle_workers = g_slist_prepend (idle_workers, worker);
  g_mutex_unlock (&lock);
  return ok &&
      (on_host || !job->waits ||
          cgs_cuda_wait (gpu->context, job->stream, error));
}

void
cgs_arrays_forget_threads (void)
{
  idle_workers = NULL;
  memset (&lock, 0, sizeof (lock));
}
