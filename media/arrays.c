/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "media/arrays.h"

#include "media/axes.h"
#include "media/worker.h"

#include <string.h>

/* A job in the converter's terms. */
typedef struct {
  CgsSetup setup;
  gint64 plane_offset[CGS_FORMAT_PLANES]; /* into the input array */
  CgsArrayAxis columns, rows; /* with the sizes of the output */
  gboolean keeps_pictures; /* they are not merged into longer rows */
  CgsBatch batch;
} Description;

gint64
cgs_array_remove_axis (CgsArray *array, gint axis)
{
  const gint64 stride = array->stride[axis];

  array->n_axes--;
  for (gint i = axis; i < array->n_axes; i++) {
    array->size[i] = array->size[i + 1];
    array->stride[i] = array->stride[i + 1];
  }
  return stride;
}

/* Shapes and layouts */

static gboolean
shapes_match (const CgsArrayJob *job)
{
  const CgsView *view = &job->options.view;
  const gint rows = job->in.n_axes - 2;
  const gboolean transposes = cgs_view_orientation (view).transposes;
  const gint64 *in, *out;
  gint64 height, width;

  if (rows < 0 || job->out.n_axes != job->in.n_axes ||
      memcmp (job->in.size, job->out.size, rows * sizeof (gint64)) != 0)
    return FALSE;
  in = job->in.size + rows;
  out = job->out.size + rows;
  height = in[transposes] - view->top - view->bottom;
  width = in[!transposes] - view->left - view->right;
  if (view->resize != CGS_RESIZE_NONE || view->left || view->right ||
      view->top || view->bottom) {
    if (height < 1 || width < 1)
      return FALSE;
  }
  return view->resize != CGS_RESIZE_NONE ||
      (out[0] == height && out[1] == width);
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

/* Whether the columns lie @samples apart. A single one may have any stride. */
static gboolean
has_columns_of (const CgsArray *array, gint64 samples)
{
  const gint last = array->n_axes - 1;

  return array->size[last] == 1 ||
      array->stride[last] == samples * cgs_sample_bytes (array->sample);
}

/* The address of the array's lowest byte, or with @sign 1 of its highest. Its
 * last channel lies @to_last bytes after its first. */
static guintptr
end_of (const CgsArray *array, gint64 to_last, gint sign)
{
  guintptr end = (guintptr) array->data + (to_last * sign > 0 ? to_last : 0) +
      (sign > 0 ? cgs_sample_bytes (array->sample) - 1 : 0);

  for (gint i = 0; i < array->n_axes; i++) {
    if (array->stride[i] * sign > 0)
      end += (array->size[i] - 1) * array->stride[i];
  }
  return end;
}

static gboolean
can_write (const CgsArrayJob *job)
{
  const CgsArray *in = &job->in, *out = &job->out;
  const gint64 to_last =
      ((gint64) strlen (job->order) - 1) * job->channel_stride;

  for (gint i = 0; i < out->n_axes; i++) {
    if (out->size[i] > 1 && out->stride[i] == 0)
      return FALSE;
  }
  return has_columns_of (out, 1) &&
      (end_of (in, to_last, 1) < end_of (out, 0, -1) ||
          end_of (out, 0, 1) < end_of (in, to_last, -1));
}

/* Channels are packed, or each has a plane. Packed ones may run backwards, as
 * in a view of OpenCV's BGR. Returns FALSE if no loader reads them. */
static gboolean
describe_channels (Description *self, const CgsArrayJob *job)
{
  const gint count = (gint) strlen (job->order);
  const gint word = (gint) cgs_sample_bytes (job->in.sample);
  const gboolean packed =
      ABS (job->channel_stride) == word && has_columns_of (&job->in, count);
  const gint64 lowest = packed ? MIN ((count - 1) * job->channel_stride, 0) : 0;
  CgsFormat *format = &self->setup.in.format;

  *format = cgs_gray_format (job->in.sample);
  for (gint i = 0; count > 1 && i < CGS_FORMAT_PLANES; i++) {
    const gchar *letter = strchr (job->order, "rgba"[i]);
    const gint64 offset =
        letter ? (letter - job->order) * job->channel_stride - lowest : 0;
    const gint plane = packed ? 0 : i, step = packed ? count * word : word;

    if (!letter)
      break;
    /* The loaders of packed floats need the colours to come first. */
    if (packed && format->is_float && i < 3 && offset == 3 * (gint64) word)
      return FALSE;
    format->model = CGS_MODEL_RGB;
    format->n_planes = plane + 1;
    format->plane[plane] = (CgsPlaneFormat){ 1, step, 0 };
    *(i < 3 ? &format->component[i] : &format->alpha) =
        (CgsComponent){ .plane = plane,
          .offset = packed ? (gint) offset : 0,
          .step = step,
          .depth = 8 * word };
    self->plane_offset[plane] = packed ? lowest : offset;
  }
  return packed || has_columns_of (&job->in, 1);
}

/* A picture that is turned, resized or given automatic contrast must be one
 * frame. Returns FALSE with no error if its strides are too large for that. */
static gboolean
describe_pictures (Description *self, const CgsArrayJob *job, GError **error)
{
  const gint64 *size = job->in.size + job->in.n_axes - 2;
  const gint64 pixel =
      (gint64) strlen (job->order) * self->setup.in.format.word_bytes;

  if (MAX (size[0], size[1]) > CGS_MAX_DIMENSION ||
      MAX (size[0] * size[1] * pixel,
          self->rows.size * self->columns.size *
              self->setup.out.format.word_bytes) >= CGS_MAX_PICTURE_BYTES)
    return CGS_FAIL (error, CGS_ERROR, CGS_ERROR_OPTION,
        "With size, video_direction or auto_contrast, a picture must have at "
        "most %d pixels a side, and less than 4 GiB",
        CGS_MAX_DIMENSION);
  self->setup.in.height = (gint) size[0];
  self->setup.in.width = (gint) size[1];
  return ABS (self->rows.stride.in) * size[0] <= CGS_MAX_PICTURE_BYTES &&
      ABS (self->rows.stride.out) * self->rows.size <= CGS_MAX_PICTURE_BYTES;
}

/* A crop alone is only a view of the input, whose rows may then be merged. */
static gboolean
describe_axes (Description *self, const CgsArrayJob *job, GError **error)
{
  const CgsArray *in = &job->in, *out = &job->out;
  const gint last = in->n_axes - 1;
  CgsView *view = &self->setup.options.view;
  CgsArrayAxis axes[CGS_MAX_AXES];
  gint taken = 2;

  for (gint i = 0; i <= MAX (last, 1); i++)
    axes[i] = (CgsArrayAxis){ out->size[last - i],
      { in->stride[last - i], out->stride[last - i] } };
  self->columns = axes[0];
  self->rows = axes[1];
  self->keeps_pictures = job->options.values.auto_contrast ||
      cgs_orientation_turns (cgs_view_orientation (view)) ||
      axes[0].size != in->size[last] - view->left - view->right ||
      axes[1].size != in->size[last - 1] - view->top - view->bottom;
  if (!self->keeps_pictures) {
    for (gint i = 0; i < self->setup.in.format.n_planes; i++)
      self->plane_offset[i] +=
          view->left * axes[0].stride.in + view->top * axes[1].stride.in;
    *view = (CgsView){ .transfer = view->transfer };
    taken = cgs_axes_make_picture (axes, in->n_axes, in->device == CGS_ON_HOST,
        &self->columns, &self->rows);
  }
  return (!self->keeps_pictures || describe_pictures (self, job, error)) &&
      cgs_axes_make_batch (axes + taken, in->n_axes - taken, &self->batch);
}

/* Converting */

static CgsImage
image_of (const CgsArray *array, const CgsImageInfo *info, gint n_planes,
    const gint64 *offsets, gint64 row_stride)
{
  const gssize bytes = (gssize) info->width * info->format.plane[0].bytes;
  CgsImage image = { .n_planes = n_planes,
    info->width,
    info->height,
    array->device == CGS_ON_HOST ? CGS_MEMORY_PAGEABLE : CGS_MEMORY_DEVICE };

  for (gint i = 0; i < n_planes; i++) {
    image.plane[i] = (CgsPlane){ array->data + offsets[i],
      info->height > 1 ? row_stride : 0, bytes, info->height, NULL };
  }
  return image;
}

/* Rows that are too long for a frame are cut into several. */
static gboolean
convert_frames (Description *self, const CgsArrayJob *job, CgsWorker *worker,
    CgsBackend *backend, GError **error)
{
  const CgsConverter *converter = &worker->converter;
  gboolean ok = TRUE;

  for (gint64 x = 0; ok && x < self->columns.size; x += CGS_MAX_COLUMNS) {
    CgsImage from, to;

    self->setup.out.width =
        (gint) MIN (self->columns.size - x, CGS_MAX_COLUMNS);
    self->setup.out.height = (gint) self->rows.size;
    if (!self->keeps_pictures) {
      self->setup.in.width = self->setup.out.width;
      self->setup.in.height = self->setup.out.height;
    }
    if (!cgs_worker_configure (worker, &self->setup))
      return CGS_FAIL (
          error, CGS_ERROR, CGS_ERROR_FAILED, "No loader reads this array");
    from = image_of (&job->in, &self->setup.in,
        cgs_converter_input_planes (converter), self->plane_offset,
        self->rows.stride.in);
    to = image_of (&job->out, &self->setup.out, 1,
        &(gint64){ x * self->columns.stride.out }, self->rows.stride.out);
    ok = cgs_converter_run (
        converter, backend, &from, &to, &self->batch, job->stream, error);
    for (gint i = 0; i < CGS_FORMAT_PLANES; i++)
      self->plane_offset[i] += CGS_MAX_COLUMNS * self->columns.stride.in;
  }
  return ok;
}

static gboolean
run (Description *self, const CgsArrayJob *job, GError **error)
{
  const gint device = job->in.device;
  CgsWorker *worker = cgs_worker_take ();
  CgsBackend *backend = cgs_worker_backend (worker, device, error);
  gboolean ok;

  /* A GPU needs no threads, and the default of 0 would count the processors,
   * which takes microseconds. */
  if (device != CGS_ON_HOST)
    self->setup.options.n_threads = 1;
  ok = backend && convert_frames (self, job, worker, backend, error);
  cgs_worker_give_back (worker);
  return ok &&
      (device == CGS_ON_HOST || !job->waits ||
          cgs_cuda_wait (cgs_device_open (device, FALSE, NULL)->context,
              job->stream, error));
}

gboolean
cgs_arrays_convert (const CgsArrayJob *job, GError **error)
{
  Description self = { .setup = { job->options, { .curve = CGS_FUNCTION_SRGB },
                           { .format = cgs_gray_format (job->out.sample) } } };

  return shapes_match (job) &&
      (is_empty (&job->out) ||
          (can_write (job) && describe_channels (&self, job) &&
              describe_axes (&self, job, error) && run (&self, job, error)));
}
