/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame of several pictures, with all its steps, against the portable code on
 * each picture alone. On the GPU it is queued on a stream of the caller's. */

#include "cpu/backend.h"
#include "cuda/driver.h"
#include "media/device.h"
#include "tests/support/described.h"
#include "tests/support/rig.h"
#include "tests/support/scenes.h"

typedef struct {
  CgsBackend *backend;
  CUstream stream; /* NULL on the CPU */
  guint turn;
} Target;

/* One allocation with the planes of all pictures. */
typedef struct {
  guint8 *bytes;
  gsize size;
} Block;

/* Points @image at @count copies of it, with @gap bytes of poison after each
 * plane. The rows of each picture are rolled by its number, so they differ. */
static Block
repeat (CgsImage *image, gint count, gsize gap)
{
  gsize offset = 0;
  Block block;

  image->picture_stride = 0;
  for (gint i = 0; i < image->n_planes; i++)
    image->picture_stride +=
        image->plane[i].stride * image->plane[i].rows + (gssize) gap;
  block.size = image->picture_stride * count;
  block.bytes = memset (g_malloc (block.size), CASE_POISON, block.size);
  for (CgsPlane *plane = image->plane; plane < image->plane + image->n_planes;
       plane++) {
    for (gint n = 0; n < count; n++) {
      for (gint y = 0; y < plane->rows; y++)
        memcpy (block.bytes + offset + n * image->picture_stride +
                y * plane->stride,
            plane->data + (y + n) % plane->rows * plane->stride,
            plane->row_bytes);
    }
    plane->data = block.bytes + offset;
    offset += plane->stride * plane->rows + gap;
  }
  return block;
}

static void
move_planes (CgsImage *image, gssize bytes)
{
  for (gint i = 0; i < image->n_planes; i++)
    image->plane[i].data = (guint8 *) ((guintptr) image->plane[i].data + bytes);
}

static CUdeviceptr
upload (CgsImage *image, Block block, CUstream stream)
{
  CUdeviceptr copy;

  CALL (cuMemAlloc, &copy, block.size);
  CALL (cuMemcpyAsync, copy, (CUdeviceptr) block.bytes, block.size, stream);
  move_planes (image, (gssize) (copy - (CUdeviceptr) block.bytes));
  image->memory = CGS_MEMORY_DEVICE;
  return copy;
}

static void
convert_on_gpu (const Target *target, CgsFrame frame, Block in, Block out)
{
  const CUdeviceptr from = upload (&frame.in, in, target->stream);
  const CUdeviceptr to = upload (&frame.out, out, target->stream);

  fail_unless (target->backend->enqueue (
      target->backend, &frame, target->stream, NULL, NULL, NULL));
  CALL (cuMemcpyAsync, (CUdeviceptr) out.bytes, to, out.size, target->stream);
  CALL (cuStreamSynchronize, target->stream);
  CALL (cuMemFree, from);
  CALL (cuMemFree, to);
}

/* Converts each picture of @frame by itself, into @expected. */
static void
convert_one_by_one (CgsFrame frame, guint8 *expected)
{
  const gint count = frame.count;

  frame.count = 1;
  frame.out.plane[0].data = expected;
  for (gint n = 0; n < count; n++) {
    scene_convert (&frame, 0);
    move_planes (&frame.in, frame.in.picture_stride);
    move_planes (&frame.out, frame.out.picture_stride);
  }
}

static bool
check_batch (const Scene *scene, void *data)
{
  static const gint counts[] = { 3, 2, 37 };
  static const gsize gaps[] = { 0, 16, 4, 0, 7 };
  Target *target = data;
  const guint turn = target->turn++;
  const gint count = counts[turn % G_N_ELEMENTS (counts)];
  CgsFrame frame = scene->frame;
  const Block in = repeat (&frame.in, count, gaps[turn % G_N_ELEMENTS (gaps)]);
  const Block out =
      repeat (&frame.out, count, gaps[turn / 2 % G_N_ELEMENTS (gaps)]);
  g_autofree guint8 *expected = g_memdup2 (out.bytes, out.size);
  gsize i = 0;

  frame.count = count;
  frame.max_threads = 1 + turn % 4;
  convert_one_by_one (frame, expected);
  if (target->stream)
    convert_on_gpu (target, frame, in, out);
  else
    fail_unless (target->backend->convert (target->backend, &frame, NULL));

  while (i < out.size && out.bytes[i] == expected[i])
    i++;
  if (i < out.size)
    g_printerr ("byte %zu of picture %zu of %d is %d, not %d\n",
        i % frame.out.picture_stride, i / frame.out.picture_stride, count,
        out.bytes[i], expected[i]);
  g_free (in.bytes);
  g_free (out.bytes);
  return i == out.size;
}

GST_START_TEST (each_picture_of_a_batch_equals_that_picture_alone)
{
  g_autoptr (GArray) formats = described_inputs ();
  const CgsDevice *gpu = g_str_equal (rig_backend (), "cpu")
      ? NULL
      : cgs_device_open (0, TRUE, NULL);
  G_GNUC_UNUSED g_auto (CgsCurrent) is_current =
      gpu && cgs_cuda_context_push (gpu->context, NULL);
  Target target = { gpu ? gpu->queue : cgs_cpu_backend_new (),
    gpu ? gpu->stream : NULL, 0 };

  fail_unless_equals_string (target.backend->name, rig_backend ());
  fail_unless (
      scenes_run ((CgsFormat *) formats->data, 4, check_batch, &target));
  if (!gpu)
    target.backend->free (target.backend);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  /* The stand-in is not to report the queue, which is never freed. */
  g_setenv ("STANDIN_STAYS_OPEN", "1", TRUE);
  tcase_add_test (tcase, each_picture_of_a_batch_equals_that_picture_alone);
}

RIG_MAIN ("batches", FALSE)
