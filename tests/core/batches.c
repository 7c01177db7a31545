/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame of several pictures, with all its steps, against the portable code on
 * each picture alone. On the GPU it is queued on a stream of the caller's. */

#include "cpu/backend.h"
#include "cuda/cache.h"
#include "cuda/driver.h"
#include "gst/common/formats.h"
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
  gssize stride; /* from one picture to the next */
} Block;

/* Points @image at @count copies of it, with @gap bytes of poison after each
 * plane. The rows of each picture are rolled by its number, so they differ. */
static Block
repeat (CgsImage *image, gint count, gsize gap)
{
  Block block = { 0 };
  gsize offset = 0;

  for (gint i = 0; i < image->n_planes; i++)
    block.stride +=
        image->plane[i].stride * image->plane[i].rows + (gssize) gap;
  block.size = block.stride * count;
  block.bytes = memset (g_malloc (block.size), CASE_POISON, block.size);
  for (CgsPlane *plane = image->plane; plane < image->plane + image->n_planes;
       plane++) {
    for (gint n = 0; n < count; n++) {
      for (gint y = 0; y < plane->rows; y++)
        memcpy (block.bytes + offset + n * block.stride + y * plane->stride,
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

/* Converts each of @count pictures by itself, into @expected. */
static void
convert_one_by_one (CgsFrame frame, gint count, Block in, Block expected)
{
  frame.out.plane[0].data = expected.bytes;
  for (gint n = 0; n < count; n++) {
    scene_convert (&frame, 0);
    move_planes (&frame.in, in.stride);
    move_planes (&frame.out, expected.stride);
  }
}

/* The first axis has the longest strides, so no two can be merged. */
static CgsBatch
lay_out (const gint *sizes, gint count, Block in, Block out)
{
  CgsBatch batch = { 0 };

  for (; *sizes; sizes++) {
    count /= *sizes;
    cgs_batch_repeat (
        &batch, *sizes, (CgsOffsets){ count * in.stride, count * out.stride });
  }
  return batch;
}

static bool
check_batch (const Scene *scene, void *data)
{
  /* A count, and then the sizes of its axes. */
  static const gint shapes[][CGS_BATCH_AXES + 2] = { { 3, 3 },
    { 24, 2, 3, 2, 2 }, { 35, 5, 7 } };
  static const gsize gaps[] = { 0, 16, 4, 0, 7 };
  Target *target = data;
  const guint turn = target->turn++;
  const gint *shape = shapes[turn % G_N_ELEMENTS (shapes)];
  const gint count = cgs_takes_batches (scene->frame.plan->direct.shape) &&
          !scene->frame.interlaced
      ? shape[0]
      : 1;
  CgsFrame frame = scene->frame;
  const Block in = repeat (&frame.in, count, gaps[turn % G_N_ELEMENTS (gaps)]);
  const Block out =
      repeat (&frame.out, count, gaps[turn / 2 % G_N_ELEMENTS (gaps)]);
  g_autofree guint8 *expected = g_memdup2 (out.bytes, out.size);
  gsize i = 0;

  convert_one_by_one (
      frame, count, in, (Block){ expected, out.size, out.stride });
  if (count > 1)
    frame.batch = lay_out (shape + 1, count, in, out);
  frame.max_threads = 1 + turn % 4;
  if (target->stream)
    convert_on_gpu (target, frame, in, out);
  else
    fail_unless (target->backend->convert (target->backend, &frame, NULL));

  while (i < out.size && out.bytes[i] == expected[i])
    i++;
  if (i < out.size)
    g_printerr ("byte %zu of picture %zu of %d is %d, not %d\n", i % out.stride,
        i / out.stride, count, out.bytes[i], expected[i]);
  g_free (in.bytes);
  g_free (out.bytes);
  return i == out.size;
}

GST_START_TEST (each_picture_of_a_batch_equals_that_picture_alone)
{
  static const gchar *const names[] = { "GRAY8", "RGB", "GBR" };
  CgsFormat common[G_N_ELEMENTS (names) + 1] = { 0 };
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
  /* These have kernels for narrow pictures, so they get more turns. */
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    fail_unless (cgs_format_describe (&common[i], names[i]));
  fail_unless (scenes_run (common, 120, check_batch, &target));
  if (!gpu)
    target.backend->free (target.backend);
}
GST_END_TEST;

/* The queue keeps the tables of curves for good. If it put them in the idle
 * chunk of an element, that whole chunk would never be freed. */
GST_START_TEST (the_queue_leaves_the_idle_memory_of_elements_alone)
{
  const CgsDevice *gpu = cgs_device_open (0, TRUE, NULL);
  CgsCudaContext *context = gpu->context;
  CGS_ENTER (context);
  CgsBackend *element = cgs_cuda_backend_new (context, NULL);
  Target target = { gpu->queue, gpu->stream, 0 };
  CgsChunk chunk = { .memory = CGS_MEMORY_DEVICE };
  CgsFormat formats[2] = { 0 };
  const gsize size = 16 << 20;

  fail_unless (element && cgs_cache_take (context, &chunk, size, NULL));
  cgs_cache_give_back (context, &chunk);

  fail_unless (cgs_format_describe (&formats[0], "RGB"));
  fail_unless (scenes_run (formats, 16, check_batch, &target));

  /* Only the idle chunk has more bytes than are asked for. */
  fail_unless (cgs_cache_take (context, &chunk, 1, NULL));
  fail_unless_equals_uint64 (chunk.size, size);
  cgs_cache_give_back (context, &chunk);
  element->free (element);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  /* The stand-in is not to report the queue, which is never freed. */
  g_setenv ("STANDIN_STAYS_OPEN", "1", TRUE);
  /* This comes first, while the queue has no tables yet. */
  if (!g_str_equal (rig_backend (), "cpu"))
    tcase_add_test (tcase, the_queue_leaves_the_idle_memory_of_elements_alone);
  tcase_add_test (tcase, each_picture_of_a_batch_equals_that_picture_alone);
}

RIG_MAIN ("batches", FALSE)
