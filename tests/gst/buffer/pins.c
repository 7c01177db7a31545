/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pin-input property. A pin that outlived its pages would show as an old
 * picture, so every frame here is a new one. */

#define _GNU_SOURCE

#include "gst/buffer/pins.h"
#include "tests/support/model.h"
#include "tests/support/rig.h"

#include <gst/allocators/gstfdmemory.h>
#include <sys/mman.h>
#include <unistd.h>

static Picture *
new_input (void)
{
  return picture_new ("NV12", 320, 200, NULL);
}

static Rig *
new_rig (const Picture *in, const gchar *properties)
{
  Rig *rig = rig_new (properties);

  rig_set (rig, "weights", "bt709");
  rig_negotiate (rig, in->caps, "GRAY8");
  return rig;
}

static GstBuffer *
wrap (GstMemory *memory)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, memory);
  return buffer;
}

/* Checks a frame of @buffer, which holds @in. Returns whether it was staged. */
static gboolean
push (Rig *rig, const Picture *in, GstBuffer *buffer)
{
  const guint64 before = rig_stat (rig->element, "staged-frames");

  rig_check_buffer (rig, in, gst_buffer_ref (buffer));
  return rig_stat (rig->element, "staged-frames") > before;
}

static gboolean
refill_and_push (Rig *rig, Picture *in, GstBuffer *buffer)
{
  static guint64 seed;

  picture_randomise (in, ++seed);
  fail_unless_equals_int (
      gst_buffer_fill (buffer, 0, in->data, in->size), in->size);
  return push (rig, in, buffer);
}

/* Returns how many of three new frames in @buffer were staged. */
static gint
recycle (Rig *rig, Picture *in, GstBuffer *buffer)
{
  gint staged = 0;

  for (gint i = 0; i < 3; i++)
    staged += refill_and_push (rig, in, buffer);
  return staged;
}

static gboolean
is_pinned (gconstpointer data)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  guint type = 0;
  gpointer value = &type;

  CALL (cuPointerGetAttributes, 1, &attribute, &value, (CUdeviceptr) data);
  return type == CU_MEMORYTYPE_HOST;
}

/* With @address, these are new pages in the place of the old ones. */
static guint8 *
map_pages (gpointer address, gsize size)
{
  guint8 *pages = mmap (address, size, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);

  fail_if (pages == MAP_FAILED);
  return pages;
}

static GstBuffer *
wrap_pages (guint8 *pages, gsize max_size, gsize size)
{
  return gst_buffer_new_wrapped_full (0, pages, max_size, 0, size, NULL, NULL);
}

GST_START_TEST (memory_is_pinned_when_it_comes_round_again)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "crop-left=7 crop-top=3");
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, in->size, NULL);

  fail_unless_equals_int (recycle (rig, in, buffer), 3);
  rig_set (rig, "pin-input", "true");
  fail_unless_equals_int (recycle (rig, in, buffer), 1);
}
GST_END_TEST;

GST_START_TEST (a_pin_ends_with_its_memory)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  guint8 *pages = NULL;

  for (gint i = 0; i < 3; i++) {
    GstBuffer *buffer;

    pages = map_pages (pages, in->size);
    buffer = wrap_pages (pages, in->size, in->size);
    fail_unless_equals_int (recycle (rig, in, buffer), 1);
    if (i == 2)
      g_clear_pointer (&rig, rig_free);
    fail_unless (is_pinned (pages));
    gst_buffer_unref (buffer);
    fail_if (is_pinned (pages));
  }
  munmap (pages, in->size);
}
GST_END_TEST;

GST_START_TEST (an_address_that_comes_round_again_is_not_pinned)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");

  for (gint i = 0; i < 3; i++) {
    picture_randomise (in, i);
    rig_check_buffer (rig, in, picture_wrap (in));
  }
  fail_unless_equals_uint64 (rig_stat (rig->element, "staged-frames"), 3);
}
GST_END_TEST;

GST_START_TEST (frames_in_one_memory_are_pinned_on_the_second_round)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  g_autoptr (GstBuffer) ring =
      gst_buffer_new_allocate (NULL, 3 * in->size, NULL);

  for (gint i = 0; i < 6; i++) {
    const gsize offset = i % 3 * in->size;
    g_autoptr (GstBuffer) part = NULL;

    picture_randomise (in, i);
    gst_buffer_fill (ring, offset, in->data, in->size);
    part =
        gst_buffer_copy_region (ring, GST_BUFFER_COPY_MEMORY, offset, in->size);
    fail_unless_equals_int (push (rig, in, part), i < 3);
  }
}
GST_END_TEST;

GST_START_TEST (two_elements_share_one_pin)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) one = new_rig (in, "pin-input=true");
  g_autoptr (Rig) other = new_rig (in, "pin-input=true");
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, in->size, NULL);

  for (gint i = 0; i < 2; i++) {
    fail_unless_equals_int (refill_and_push (one, in, buffer), i == 0);
    fail_unless_equals_int (push (other, in, buffer), i == 0);
  }
  g_clear_pointer (&one, rig_free);
  fail_unless_equals_int (recycle (other, in, buffer), 0);
}
GST_END_TEST;

/* The tee keeps the source from taking our pool, and the elements race. */
GST_START_TEST (a_pool_behind_a_tee_is_pinned)
{
  GstElement *pipeline = rig_pipeline_new (
      "videotestsrc num-buffers=200 ! video/x-raw,format=RGB ! tee name=t "
      "t. ! queue max-size-buffers=1 ! cudagrayscale name=gray pin-input=true "
      "! fakesink "
      "t. ! queue max-size-buffers=1 ! cudagrayscale pin-input=true ! "
      "fakesink");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "gray");

  rig_pipeline_run (pipeline);
  fail_unless_equals_uint64 (rig_stat (element, "frames"), 200);
  fail_unless (rig_stat (element, "staged-frames") < 100);
  rig_pipeline_free (pipeline);
}
GST_END_TEST;

/* Without KEEP_MAPPED, two files take turns at one address. */
GST_START_TEST (files_are_pinned_unless_their_mapping_is_private)
{
  static const GstFdMemoryFlags flags[] = { GST_FD_MEMORY_FLAG_NONE,
    GST_FD_MEMORY_FLAG_KEEP_MAPPED,
    GST_FD_MEMORY_FLAG_KEEP_MAPPED | GST_FD_MEMORY_FLAG_MAP_PRIVATE };
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  g_autoptr (GstAllocator) allocator = gst_fd_allocator_new ();
  GstBuffer *files[2];

  for (gint i = 0; i < 2; i++) {
    const gint fd = memfd_create ("frame", 0);

    fail_unless_equals_int (ftruncate (fd, (off_t) (100 + in->size)), 0);
    files[i] = wrap (
        gst_fd_allocator_alloc (allocator, fd, 100 + in->size, flags[__i__]));
    gst_buffer_resize (files[i], 100, -1);
  }
  for (gint i = 0; i < 6; i++) {
    fail_unless_equals_int (
        refill_and_push (rig, in, files[i % 2]), i < 2 || __i__ == 2);
  }
  gst_buffer_unref (files[0]);
  gst_buffer_unref (files[1]);
}
GST_END_TEST;

GST_START_TEST (v4l2_memory_is_pinned_only_if_it_is_a_shared_mapping)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  guint8 *pages = mmap (NULL, in->size, PROT_READ | PROT_WRITE,
      MAP_ANONYMOUS | (__i__ ? MAP_SHARED : MAP_PRIVATE), -1, 0);
  GstBuffer *buffer = wrap_pages (pages, in->size, in->size);
  GstAllocator *allocator = gst_buffer_peek_memory (buffer, 0)->allocator;

  /* There is no camera, so system memory is given the type name of V4L2 memory.
   */
  allocator->mem_type = "V4l2Memory";
  fail_unless_equals_int (recycle (rig, in, buffer), __i__ ? 1 : 3);
  allocator->mem_type = GST_ALLOCATOR_SYSMEM;
  gst_buffer_unref (buffer);
  munmap (pages, in->size);
}
GST_END_TEST;

GST_START_TEST (what_the_driver_refuses_is_staged)
{
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  guint8 *pages = map_pages (NULL, in->size);
  GstBuffer *buffer = wrap_pages (pages, in->size, in->size);

  /* The driver refuses to pin bytes that are pinned already. */
  CALL (cuMemHostRegister, pages, 4096, 0);
  fail_unless_equals_int (recycle (rig, in, buffer), 3);
  gst_buffer_unref (buffer);
  CALL (cuMemHostUnregister, pages);
  munmap (pages, in->size);
}
GST_END_TEST;

GST_START_TEST (pins_stay_within_their_limit)
{
  const gsize size = CGS_MAX_PINNED_BYTES / 2 + 4096;
  g_autoptr (Picture) in = new_input ();
  g_autoptr (Rig) rig = new_rig (in, "pin-input=true");
  guint8 *pages = map_pages (NULL, 2 * size);
  GstBuffer *one = wrap_pages (pages, size, in->size);
  GstBuffer *other = wrap_pages (pages + size, size, in->size);

  fail_unless_equals_int (recycle (rig, in, one), 1);
  fail_unless_equals_int (recycle (rig, in, other), 3);
  gst_buffer_unref (one);
  gst_buffer_unref (other);
  other = wrap_pages (pages + size, size, in->size);
  fail_unless_equals_int (recycle (rig, in, other), 1);
  gst_buffer_unref (other);
  munmap (pages, 2 * size);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_checked_fixture (tcase, model_enter_context, model_leave_context);
  tcase_add_test (tcase, memory_is_pinned_when_it_comes_round_again);
  tcase_add_test (tcase, a_pin_ends_with_its_memory);
  tcase_add_test (tcase, an_address_that_comes_round_again_is_not_pinned);
  tcase_add_test (tcase, frames_in_one_memory_are_pinned_on_the_second_round);
  tcase_add_test (tcase, two_elements_share_one_pin);
  tcase_add_test (tcase, a_pool_behind_a_tee_is_pinned);
  tcase_add_loop_test (
      tcase, files_are_pinned_unless_their_mapping_is_private, 0, 3);
  tcase_add_loop_test (
      tcase, v4l2_memory_is_pinned_only_if_it_is_a_shared_mapping, 0, 2);
  tcase_add_test (tcase, what_the_driver_refuses_is_staged);
  tcase_add_test (tcase, pins_stay_within_their_limit);
}

RIG_MAIN ("pins", FALSE)
