/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of the fuzz target. Each makes its choices by reading bytes from
 * the input, and a zero byte always chooses something ordinary. */

#pragma once

#include <gst/video/video.h>

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* input.c. An input that has run out gives zeros. */

typedef struct {
  const guint8 *data;
  gsize size;
} Input;

/* Returns a number under @count, which is at most 256. */
guint take (Input *input, guint count);

/* Returns TRUE for one byte value in @count. */
gboolean take_rarely (Input *input, guint count);

/* Returns a number that is mostly small, and sometimes negative or extreme. */
gint64 take_number (Input *input);

#define TAKE_FROM(input, array) ((array)[take (input, G_N_ELEMENTS (array))])

/* caps.c */

/* Returns fixed caps with a format from the template of @pad. */
GstCaps *take_input_caps (Input *input, GstPad *pad);

/* Returns caps for the peer of @pad, often with the size in @upstream. */
GstCaps *take_output_caps (Input *input, GstPad *pad, const GstCaps *upstream);

/* Gives the default layout of @caps. A format that GStreamer lacks counts as
 * gray with samples of the size that its name suggests. */
gboolean guess_layout (GstVideoInfo *info, const GstCaps *caps);

gint64 count_pixels (const GstCaps *caps);

/* properties.c */

void take_property (Input *input, GstElement *element);

/* buffers.c */

#define MAX_BUFFER_SIZE ((gsize) 256 * 1024)
#define MAX_MEMORIES 4

/* Everything about a buffer but its size. */
typedef struct {
  GstBuffer *empty; /* has the flags and the metas */
  gsize leading_sizes[MAX_MEMORIES - 1];
  gboolean guard_start; /* or else the end of each memory is guarded */
} Recipe;

void take_recipe (Input *input, Recipe *recipe, const GstVideoInfo *info);
GstBuffer *new_buffer (const Recipe *recipe, gsize size);

/* downstream.c */

typedef struct {
  GstPad *pad;
  GstCaps *caps;
  gboolean answers, takes_video_meta, takes_crop_meta, has_pool, has_params;
  guint pool_size, min_buffers, max_buffers;
  GstAllocationParams params;
  gint64 input_pixels;
  guint frames;
} Downstream;

/* Makes a pad that checks each frame, and takes any caps for now. */
void downstream_init (Downstream *downstream);
void take_allocation (Input *input, Downstream *downstream);
