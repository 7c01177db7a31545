/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The element under test and one on a single CPU thread, which are given the
 * same stream and must give the same bytes. */

#pragma once

#include "rig.h"

/* Which pads have CUDA memory, where the back end has it. */
typedef enum {
  TWINS_HOST = 0,
  TWINS_CUDA_IN = 1,
  TWINS_CUDA_OUT = 2,
  TWINS_N_MEMORIES = 4,
} TwinsMemory;

typedef struct {
  Rig *rig, *cpu;
  guint memory; /* TwinsMemory flags */
  gchar *settings;
  guint frames;
} Twins;

/* @properties are for the element under test alone. */
Twins *twins_new (const gchar *properties);
void twins_free (Twins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Twins, twins_free)

/* Sets properties as on a launch line. Those of the last call go back to their
 * defaults. */
void twins_set (Twins *twins, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* Sends @event to both. */
void twins_push_event (Twins *twins, GstEvent *event);

/* Converts @in, from between guard pages unless it is in CUDA memory, and
 * compares the result with the reference and the CPU's. @out is as for
 * rig_negotiate (), or NULL to send no caps. */
Picture *twins_convert (Twins *twins, const Picture *in, const gchar *out);
void twins_check (Twins *twins, const Picture *in, const gchar *out);

/* As twins_check (), and every row must repeat the @count values. */
void twins_expect_row (Twins *twins, const Picture *in, const gchar *out,
    const gdouble *values, gint count);

#define TWINS_ROW(...)              \
  (const gdouble[]){ __VA_ARGS__ }, \
      sizeof ((const gdouble[]){ __VA_ARGS__ }) / sizeof (gdouble)
