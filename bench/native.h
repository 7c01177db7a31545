/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of the benchmark that are in C. native.py binds them. */

#pragma once

#include "core/steps.h"
#include "tests/support/reference.h"

/* Initialises GStreamer and loads the plugin. */
void bench_init (void);
gboolean bench_has_element (const gchar *name);
guint8 *bench_picture_data (const Picture *picture);
gsize bench_picture_size (const Picture *picture);

/* The first row of a plane, or NULL if there is no such plane. */
guint8 *bench_picture_plane (const Picture *picture, gint plane, gint *stride);

/* Writes @count copies of @strip to @data, one below the other, and returns
 * them as a picture that borrows @data. */
Picture *bench_picture_stack (const Picture *strip, gint count, guint8 *data);
void bench_picture_unstack (Picture *stack);

/* The bytes of the planes that a conversion cannot do without. */
gsize bench_picture_bytes_read (
    const Picture *picture, gboolean own_luma, gboolean alpha);

/* The name of the running GStreamer's raw format @n, or NULL past the last. */
const gchar *bench_format_name (guint n);

/* The element's properties, as nicks. The weights are auto or ntsc, and the
 * background is white or none. */
typedef struct {
  const gchar *weights, *background, *direction;
  gboolean add_borders, auto_contrast;
  gint crop_left, crop_right; /* only bench_compare () follows these */
} BenchSettings;

/* Names a wrong pixel in some 30 rows of @out, or returns NULL. */
gchar *bench_compare (const Picture *in, const Picture *out,
    const BenchSettings *settings, gdouble slack, gboolean resizes);

/* The name of loader @n, or NULL past the last. */
const gchar *bench_loader_name (guint n);

/* What the element would do with frames like @in and @out, which it borrows. */
typedef struct _Work Work;

Work *work_new (
    const Picture *in, const Picture *out, const BenchSettings *settings);
void work_free (Work *work);

/* The names of its loader, and of the instruction set that runs that. */
const gchar *work_loader (const Work *work);
const gchar *work_set (const Work *work);

/* Its steps work in scratch memory, which must start with a copy of its tables.
 */
gsize work_scratch_bytes (const Work *work);
gconstpointer work_tables (const Work *work, gsize *bytes);

/* The steps for the frames at these addresses. Free them with g_free (). */
CgsSteps *work_plan (
    const Work *work, gpointer in, gpointer out, gpointer scratch);
void steps_run (const CgsSteps *steps);

/* Launches the shipped kernels, in the current context. */
gboolean steps_launch (const CgsSteps *steps, gpointer stream);

/* Launches @count frames in turn, and waits for each, @frames times in all. */
gboolean steps_launch_and_wait (
    const CgsSteps *const *steps, gint count, gint frames, gpointer stream);

/* Reads and writes as many bytes as a conversion, and computes next to nothing.
 * @way is below bench_cpu_floor_ways (). */
void bench_cpu_floor (
    guint way, const guint8 *in, gsize in_bytes, guint8 *out, gsize out_bytes);
guint bench_cpu_floor_ways (void);

/* A pipeline that the calling thread pushes frames into, as a source would. */
typedef struct _Feed Feed;

typedef enum {
  FEED_PAGEABLE,
  FEED_PROPOSED_POOL,
  FEED_CUDA,
  FEED_CUDA_OWN_STREAM,
} FeedMemory;

Feed *feed_new (const gchar *description);
void feed_free (Feed *feed);

/* From now on it rotates @n_buffers copies of @picture. Returns FALSE if this
 * build cannot make that @memory. */
gboolean feed_load (
    Feed *feed, const Picture *picture, FeedMemory memory, guint n_buffers);

/* Sets the feed's CUDA context on another @pipeline. */
void feed_lend_context (const Feed *feed, GstElement *pipeline);

/* Takes the pipeline to NULL, and keeps the input frames. */
void feed_stop (Feed *feed);

/* Returns once all @frames are complete. */
gboolean feed_push (Feed *feed, guint frames);

/* Pushes one frame and returns the result. */
Picture *feed_sample (Feed *feed);

/* A copy of the last frame that came to @sink. */
Picture *feed_last_picture (GstElement *sink);

/* A pipeline whose sources never end. Its first sink is named sink0. */
typedef struct _Chains Chains;

/* Returns it paused on its first frames, or NULL. It works in the CUDA context
 * of @host, unless that is NULL. */
Chains *chains_new (const gchar *description, const Feed *host);
void chains_free (Chains *chains);

/* Before either has played: names a pixel of the first frame of @out that is
 * not the resized gray of that of @in, or says that @out's frames left the GPU.
 * Returns NULL if neither is so. */
gchar *chains_compare (
    const Chains *in, const Chains *out, gdouble gain, gdouble offset);

/* Plays for a while. Returns the frames a second at all sinks together, or 0
 * after an error. */
gdouble chains_rate (Chains *chains, gdouble seconds);

/* @count endless chains that play at 30 frames a second. Chain N has elements
 * named decoderN and grayN, and no queue. */
typedef struct _Live Live;

Live *live_new (const gchar *description, gint count);
void live_free (Live *live);

/* Finds the mean seconds from when a frame is due at the decoder until it is
 * gray, and the cores that the elements take. Returns FALSE if no frame came.
 */
gboolean live_measure (
    Live *live, gdouble seconds, gdouble *latency, gdouble *cores);
