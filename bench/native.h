/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of the benchmark that are in C. native.py binds them. */

#pragma once

#include "core/pixel.h"
#include "tests/support/reference.h"

/* Initialises GStreamer and loads the plugin. */
void bench_init (void);
gboolean bench_has_element (const gchar *name);
guint8 *bench_picture_data (const Picture *picture);
gsize bench_picture_size (const Picture *picture);
gint bench_picture_stride (const Picture *picture);

/* Names a wrong pixel in some 30 rows of @out, or returns NULL. */
gchar *bench_compare (
    const Picture *in, const Picture *out, const gchar *weights, gdouble slack);

/* The element's job for frames laid out like @in and @out, at other addresses.
 */
CgsJob *bench_job_new (const Picture *in, gpointer in_data, const Picture *out,
    gpointer out_data, gboolean own_luma);
void bench_job_run (const CgsJob *job);

/* Launches the shipped kernel, in the current context. */
gboolean bench_job_launch (const CgsJob *job, gpointer stream);

/* Launches @count jobs in turn, and waits for each, @frames times in all. */
gboolean bench_launch_and_wait (
    const CgsJob *const *jobs, gint count, gint frames, gpointer stream);

/* Reads and writes as many bytes as a conversion, and computes next to nothing.
 */
void bench_cpu_floor (
    const guint8 *in, gsize in_bytes, guint8 *out, gsize out_bytes);

/* A pipeline that the calling thread pushes frames into, as a source would. */
typedef struct _Feed Feed;

typedef enum {
  FEED_PAGEABLE,
  FEED_PROPOSED_POOL,
  FEED_CUDA,
} FeedMemory;

/* It rotates @n_buffers copies of @picture. Returns NULL if this build cannot
 * make that @memory. */
Feed *feed_new (const gchar *description, const Picture *picture,
    FeedMemory memory, guint n_buffers);
void feed_free (Feed *feed);

/* Returns once all @frames are complete. */
gboolean feed_push (Feed *feed, guint frames);

/* Pushes one frame and returns the result. */
Picture *feed_sample (Feed *feed);
