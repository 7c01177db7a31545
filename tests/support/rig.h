/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The element in a GstHarness, or in a pipeline, on the back end that
 * CUDAGRAYSCALE_TEST_BACKEND names: cpu, cuda or standin. */

#pragma once

#include "guard.h"
#include "reference.h"

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

#define RIG_SKIP 77
#define RIG_COMPLAINTS (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)
#define RIG_CUDA_CAPS "video/x-raw(memory:CUDAMemory)"

typedef struct {
  GstHarness *harness;
  GstElement *element;
  GstBus *bus;
  const gchar
      *followed; /* the direction that auto should have taken from a tag */
  gint row_step; /* as in a Recipe */
} Rig;

/* "cpu" or "cuda", as the element's property has it. */
const gchar *rig_backend (void);
gboolean rig_on_real_gpu (void);

GstElement *rig_parse (const gchar *description);

/* @properties are as on a launch line, and may name another back end. */
GstElement *rig_element_new (const gchar *properties);

/* The element has a bus of its own, whose messages would keep it alive. */
typedef GstElement RigElement;
void rig_element_free (RigElement *element);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RigElement, rig_element_free)

Rig *rig_new (const gchar *properties);
Rig *rig_new_for (GstElement *element);

/* Fails if an error or a warning is left on the bus. */
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

void rig_set (Rig *rig, const gchar *property, const gchar *value);
guint64 rig_stat (GstElement *element, const gchar *field);

/* @out is a format name, perhaps with more fields, or else whole caps. */
void rig_negotiate (Rig *rig, GstCaps *in, const gchar *out);

/* Makes the stream one of bytes, as filesrc's is. */
void rig_stream_bytes (Rig *rig);

/* Takes the frame that came out. */
Picture *rig_pull (Rig *rig);
Picture *rig_read (Rig *rig, GstBuffer *buffer);
Picture *rig_convert (Rig *rig, const Picture *in, const gchar *out);

/* Converts a copy of @in from guard_picture (). */
Picture *rig_convert_guarded (
    Rig *rig, const Picture *in, const gchar *out, gboolean at_end);

/* Compares with the reference, for the element's present properties. */
void rig_verify (Rig *rig, const Picture *in, const Picture *out);
void rig_check (Rig *rig, const Picture *in, const gchar *out);
void rig_check_buffer (Rig *rig, const Picture *in, GstBuffer *buffer);

/* Every pixel of @in, converted to @format, must be exactly @value. */
void rig_expect_flat (
    Rig *rig, const Picture *in, const gchar *format, gdouble value);

/* Pushing @buffer must bring a stream error like @pattern, and no frame. */
void rig_expect_refused (Rig *rig, GstBuffer *buffer, const gchar *pattern);

/* Moves the mouse to a point of the output, and gives where upstream sees it.
 */
void rig_point (Rig *rig, gdouble *x, gdouble *y);

GstBuffer *rig_new_zeroed (gsize size);

/* The pool that the element proposes for its present caps, activated. */
GstBufferPool *rig_proposed_pool (Rig *rig);
GstBuffer *rig_fill_from_pool (GstBufferPool *pool, const Picture *picture);

/* The next error or warning must be this one; @pattern may have wildcards. */
void rig_expect (
    GstBus *bus, GstMessageType type, GQuark domain, const gchar *pattern);
void rig_expect_silence (GstBus *bus);
GError *rig_complaint (GstMessage *message);

/* With the GPU unusable for a reason like @pattern, backend=auto must warn once
 * and convert on the CPU, and asking for CUDA or for a device must fail. */
void rig_expect_no_gpu (const gchar *pattern);

/* The format names in a pad template, or in its part within the caps @filter.
 */
GStrv rig_formats (const gchar *pad);
GStrv rig_formats_within (const gchar *pad, const gchar *filter);

/* The raw formats of the running GStreamer, by GStreamer's own list. */
guint rig_count_raw_formats (void);
const GstVideoFormatInfo *rig_raw_format (guint n);

/* Every cudagrayscale in it is set to the back end under test. */
GstElement *rig_pipeline_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Plays until EOS, with no error or warning. */
void rig_pipeline_run (GstElement *pipeline);
void rig_pipeline_free (GstElement *pipeline);

/* The next sample of the appsink called @name. It must come, with no error or
 * warning before it. */
GstSample *rig_pipeline_pull (GstElement *pipeline, const gchar *name);

/* The caps on a pad of the element called "gray" must be a subset of @caps. */
void rig_expect_caps (
    GstElement *pipeline, const gchar *pad, const gchar *caps);

/* Counts the entries of a folder, such as the threads in /proc/self/task. */
gint64 rig_count_entries (const gchar *path);

/* Ends the program as skipped unless GStreamer has @element. */
void rig_require_element (const gchar *element);

/* Runs the tests in this process, since CUDA does not survive a fork. Unless
 * @bare, it first checks for the GPU, and keeps its context alive throughout.
 */
int rig_main (int argc, char **argv, const gchar *name,
    void (*add_tests) (TCase *tcase), gboolean bare);

#define RIG_MAIN(name, bare)                             \
  int main (int argc, char **argv)                       \
  {                                                      \
    return rig_main (argc, argv, name, add_tests, bare); \
  }

/* A driver call that must succeed, for tests that include cuda/driver.h. */
#define CALL(name, ...) \
  fail_unless_equals_int (cgs_driver.name (__VA_ARGS__), CUDA_SUCCESS)
