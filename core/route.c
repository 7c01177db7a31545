/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core/route.h"

#include <math.h>

/* Waking a thread takes about as long as converting or staging this many
 * bytes. */
#define CONVERTED_BYTES_PER_THREAD (2 << 20)
#define STAGED_BYTES_PER_THREAD (1 << 20)

/* Each thread has several bands, so that one that starts late delays nobody. */
#define BANDS_PER_THREAD 4

/* On the GPU each band costs a few driver calls, so none is smaller than
 * this. */
#define MIN_BAND_BYTES (1400 << 10)
#define MAX_BANDS 8

/* The kernel and the download of each band overlap the next upload, so only
 * those of the last band add to the time. Bands therefore get smaller, but
 * slowly enough that each upload outlasts the download before it. */
#define MIN_TAPER 0.4
#define TAPER_MARGIN 1.5
#define MIN_LAST_BAND_BYTES (700 << 10)

/* A kernel that writes to the host spares the start of a download, but it holds
 * multiprocessors while it waits for the bus. So kernels write at most this
 * many bytes of a frame there. */
#define DIRECT_BYTES (1 << 20)

/* With this many other frames uploading, the bus is full. Bands would only add
 * copies then, and spinning would gain nothing. */
#define CROWD 3

CgsRoute
cgs_route_on_cpu (gsize bytes, guint max_threads)
{
  const guint n_threads =
      CLAMP (bytes / CONVERTED_BYTES_PER_THREAD, 1, max_threads);

  return (CgsRoute){ .n_threads = n_threads,
    .n_bands = n_threads > 1 ? n_threads * BANDS_PER_THREAD : 1 };
}

/* The share of the frame that comes before @band. */
static gdouble
share_before (const CgsRoute *route, guint band)
{
  if (route->taper == 0)
    return (gdouble) band / route->n_bands;
  return (1 - pow (route->taper, band)) /
      (1 - pow (route->taper, route->n_bands));
}

static gdouble
bytes_from (const CgsRoute *route, guint band, gsize bytes)
{
  return (1 - share_before (route, band)) * (gdouble) bytes;
}

static void
cut_pinned_frame (CgsRoute *route, const CgsRouteFacts *facts)
{
  const gsize bytes = facts->bytes;
  const gdouble taper =
      TAPER_MARGIN * (gdouble) facts->downloaded / (gdouble) bytes;

  if (taper < 1) {
    route->taper = MAX (taper, MIN_TAPER);
    while (route->n_bands > 1 &&
        bytes_from (route, route->n_bands - 1, bytes) < MIN_LAST_BAND_BYTES)
      route->n_bands--;
  }
}

static CgsRoute
route_input (const CgsRouteFacts *facts)
{
  const gsize bytes = facts->bytes;
  CgsRoute route = { .n_threads = 1, .n_bands = 1 };

  if (facts->memory == CGS_MEMORY_DEVICE)
    return route;
  route.sleeps_throughout = facts->others_uploading >= CROWD;
  if (facts->memory == CGS_MEMORY_PINNED && route.sleeps_throughout)
    return route;

  route.n_bands = CLAMP (bytes / MIN_BAND_BYTES, 1, MAX_BANDS);
  if (facts->memory == CGS_MEMORY_PINNED) {
    cut_pinned_frame (&route, facts);
  } else if (facts->can_stage) {
    route.staged = TRUE;
    route.n_threads =
        CLAMP (bytes / STAGED_BYTES_PER_THREAD, 1, facts->max_threads);
  }
  return route;
}

CgsRoute
cgs_route_on_gpu (const CgsRouteFacts *facts)
{
  CgsRoute route = route_input (facts);

  while (facts->can_write_host && !route.sleeps_throughout &&
      route.n_direct < route.n_bands &&
      bytes_from (&route, route.n_bands - route.n_direct - 1,
          facts->downloaded) <= DIRECT_BYTES)
    route.n_direct++;
  return route;
}

gint
cgs_route_cut (const CgsRoute *route, guint band, gint rows)
{
  if (route->taper == 0)
    return (gint) ((gint64) rows * band / route->n_bands);
  return (gint) lround (rows * share_before (route, band));
}
