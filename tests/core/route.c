/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every route must hold to, however its thresholds are tuned. */

#include "core/route.h"

#define TINY 1000
#define UHD_RGB ((gsize) 3840 * 2160 * 3)
#define VAST ((gsize) 1 << 30)
#define MANY 64

static CgsRouteFacts
facts_of (CgsMemory memory, gsize bytes)
{
  return (CgsRouteFacts){ .memory = memory, .bytes = bytes, .max_threads = 5 };
}

static void
expect_bands_to_cover_the_rows (const CgsRoute *route, gint rows)
{
  g_assert_cmpint (cgs_route_cut (route, 0, rows), ==, 0);
  for (guint band = 0; band < route->n_bands; band++) {
    g_assert_cmpint (cgs_route_cut (route, band, rows), <=,
        cgs_route_cut (route, band + 1, rows));
  }
  g_assert_cmpint (cgs_route_cut (route, route->n_bands, rows), ==, rows);
}

static void
threads_grow_with_the_frame_up_to_the_limit (void)
{
  guint before = 1;

  g_assert_cmpuint (cgs_route_on_cpu (TINY, MANY).n_threads, ==, 1);
  g_assert_cmpuint (cgs_route_on_cpu (VAST, 3).n_threads, ==, 3);
  for (gsize bytes = 1; bytes <= VAST; bytes *= 2) {
    const CgsRoute route = cgs_route_on_cpu (bytes, MANY);

    g_assert_cmpuint (route.n_threads, >=, before);
    g_assert_cmpuint (route.n_threads, <=, MANY);
    g_assert_cmpuint (route.n_bands, >=, route.n_threads);
    expect_bands_to_cover_the_rows (&route, 2160);
    before = route.n_threads;
  }
}

static void
expect_a_workable_route (const CgsRouteFacts *facts)
{
  const CgsRoute route = cgs_route_on_gpu (facts);
  const gboolean staged =
      facts->memory == CGS_MEMORY_PAGEABLE && facts->can_stage;
  const gboolean may_write = facts->can_write_host && !route.sleeps_throughout;

  g_assert_cmpint (route.staged, ==, staged);
  g_assert_cmpuint (route.n_threads, >=, 1);
  g_assert_cmpuint (route.n_threads, <=, staged ? facts->max_threads : 1);
  g_assert_true (!staged || route.taper == 0);
  g_assert_cmpuint (route.n_direct, <=, may_write ? route.n_bands : 0);
  expect_bands_to_cover_the_rows (&route, 1 + (gint) (facts->bytes % 2160));
}

static void
every_route_on_the_gpu_can_be_followed (void)
{
  for (gsize bytes = 1; bytes <= G_MAXUINT32; bytes += bytes / 16 + 1) {
    for (guint i = 0; i < 8 * 3 * 9; i++) {
      CgsRouteFacts facts = facts_of (i / 8 % 3, bytes);

      facts.can_stage = (i & 1) != 0;
      facts.can_write_host = (i & 2) != 0;
      facts.others_uploading = i & 4 ? MANY : 0;
      facts.downloaded = bytes * (i / 24) / 4;
      expect_a_workable_route (&facts);
    }
  }
}

static void
only_large_uploads_are_divided (void)
{
  for (gint memory = 0; memory <= CGS_MEMORY_DEVICE; memory++) {
    CgsRouteFacts facts = facts_of (memory, TINY);
    CgsRoute route;

    facts.can_stage = TRUE;
    route = cgs_route_on_gpu (&facts);
    g_assert_true (route.n_bands == 1 && route.n_threads == 1);

    facts.bytes = VAST;
    route = cgs_route_on_gpu (&facts);
    g_assert_cmpint (route.n_bands > 1, ==, memory != CGS_MEMORY_DEVICE);
    g_assert_cmpuint (
        route.n_threads, ==, route.staged ? facts.max_threads : 1);
  }
}

static void
an_upload_sleeps_while_the_bus_is_full (void)
{
  for (gint memory = 0; memory <= CGS_MEMORY_DEVICE; memory++) {
    CgsRouteFacts facts = facts_of (memory, UHD_RGB);
    CgsRoute route = cgs_route_on_gpu (&facts);

    g_assert_false (route.sleeps_throughout);
    facts.others_uploading = MANY;
    route = cgs_route_on_gpu (&facts);
    g_assert_cmpint (route.sleeps_throughout, ==, memory != CGS_MEMORY_DEVICE);
    g_assert_cmpint (route.n_bands > 1, ==, memory == CGS_MEMORY_PAGEABLE);
  }
}

static void
a_kernel_writes_only_a_little_to_the_host (void)
{
  for (gint memory = 0; memory <= CGS_MEMORY_DEVICE; memory++) {
    CgsRouteFacts facts = facts_of (memory, UHD_RGB);
    CgsRoute route;

    facts.can_write_host = TRUE;
    facts.downloaded = TINY;
    route = cgs_route_on_gpu (&facts);
    g_assert_cmpuint (route.n_direct, ==, route.n_bands);
    facts.downloaded = VAST;
    g_assert_cmpuint (cgs_route_on_gpu (&facts).n_direct, ==, 0);
  }
}

static void
bands_shrink_only_if_the_download_is_the_shorter (void)
{
  static const gsize downloads[] = { 0, UHD_RGB / 3, UHD_RGB, 2 * UHD_RGB };

  for (gsize i = 0; i < G_N_ELEMENTS (downloads); i++) {
    CgsRouteFacts facts = facts_of (CGS_MEMORY_PINNED, UHD_RGB);
    CgsRoute route;
    gint first, last;

    facts.downloaded = downloads[i];
    route = cgs_route_on_gpu (&facts);
    first = cgs_route_cut (&route, 1, 2160);
    last = 2160 - cgs_route_cut (&route, route.n_bands - 1, 2160);
    g_assert_cmpint (last < first, ==, downloads[i] < UHD_RGB);
    for (gint rows = 1; rows <= 2160; rows++)
      expect_bands_to_cover_the_rows (&route, rows);
  }
}

#define ADD(test) g_test_add_func ("/route/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (threads_grow_with_the_frame_up_to_the_limit);
  ADD (every_route_on_the_gpu_can_be_followed);
  ADD (only_large_uploads_are_divided);
  ADD (an_upload_sleeps_while_the_bus_is_full);
  ADD (a_kernel_writes_only_a_little_to_the_host);
  ADD (bands_shrink_only_if_the_download_is_the_shorter);
  return g_test_run ();
}
