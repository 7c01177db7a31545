/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/stats.h"

#include "gst/debug.h"

struct _CgsStats {
  GMutex lock;
  const gchar *backend;
  gchar *device; /* NULL before the first start */
  guint64 frames, host_frames, staged_frames;
};

CgsStats *
cgs_stats_new (void)
{
  CgsStats *stats = g_new0 (CgsStats, 1);

  g_mutex_init (&stats->lock);
  stats->backend = "none";
  return stats;
}

void
cgs_stats_free (CgsStats *stats)
{
  g_mutex_clear (&stats->lock);
  g_free (stats->device);
  g_free (stats);
}

void
cgs_stats_reset (CgsStats *stats, const CgsBackend *backend)
{
  g_mutex_lock (&stats->lock);
  stats->backend = backend->name;
  g_free (stats->device);
  stats->device = g_strdup (backend->device);
  stats->frames = stats->host_frames = stats->staged_frames = 0;
  g_mutex_unlock (&stats->lock);
}

void
cgs_stats_count (CgsStats *stats, const CgsFrame *frame)
{
  g_mutex_lock (&stats->lock);
  stats->frames++;
  stats->host_frames += frame->in.memory != CGS_MEMORY_DEVICE ? 1 : 0;
  stats->staged_frames += frame->route.staged ? 1 : 0;
  g_mutex_unlock (&stats->lock);
}

GstStructure *
cgs_stats_get (CgsStats *stats)
{
  GstStructure *s;

  g_mutex_lock (&stats->lock);
  s = gst_structure_new ("application/x-cudagrayscale-stats", "backend",
      G_TYPE_STRING, stats->backend, "frames", G_TYPE_UINT64, stats->frames,
      "host-frames", G_TYPE_UINT64, stats->host_frames, "staged-frames",
      G_TYPE_UINT64, stats->staged_frames, NULL);
  if (stats->device)
    gst_structure_set (s, "device", G_TYPE_STRING, stats->device, NULL);
  g_mutex_unlock (&stats->lock);
  return s;
}

void
cgs_stats_log (CgsStats *stats, GstElement *element)
{
  g_mutex_lock (&stats->lock);
  GST_INFO_OBJECT (element,
      "%" G_GUINT64_FORMAT " frames (%" G_GUINT64_FORMAT
      " from the host, %" G_GUINT64_FORMAT " staged) on back end %s: %s",
      stats->frames, stats->host_frames, stats->staged_frames, stats->backend,
      stats->device);
  g_mutex_unlock (&stats->lock);
}
