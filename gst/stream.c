/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/stream.h"

#include "core/error.h"
#include "core/workers.h"
#include "gst/adoption.h"
#include "gst/debug.h"
#include "gst/caps/formats.h"
#include "gst/memory/cuda/interop.h"
#include "gst/caps/neighbours.h"

struct _CgsStream {
  GstBaseTransform *element;
  CgsProperties *properties;
  CgsVideo in, out;
  gboolean knows_caps; /* they are the pads', and corrected for the source */
  gboolean takes_meta;
  CgsCutter cutter;

  /* What is in force, from the first frame that is admitted. */
  CgsOptions options;
  guint refused; /* the wanted values that are not */
  CgsPlan plan;
  gboolean unpacks; /* the plan is for the unpacked form of the input */
  guint max_threads;

  gboolean running; /* a frame has been admitted */
  gboolean planned; /* the plan was made for the present caps */

  gsize whole_size; /* of the last buffer that held a frame of these caps */
  gboolean warned_of_corruption;
  gchar *logged_route;
};

CgsStream *
cgs_stream_new (GstBaseTransform *element, CgsProperties *properties)
{
  CgsStream *self = g_new0 (CgsStream, 1);

  self->element = element;
  self->properties = properties;
  return self;
}

void
cgs_stream_reset (CgsStream *stream)
{
  g_free (stream->logged_route);
  cgs_cutter_clear (&stream->cutter);
  *stream = (CgsStream){ .element = stream->element,
    .properties = stream->properties };
}

void
cgs_stream_free (CgsStream *stream)
{
  g_free (stream->logged_route);
  g_free (stream);
}

static gboolean
read_caps (CgsStream *stream, GstCaps *in, GstCaps *out, GError **error)
{
  const CgsOptions options = cgs_properties_read (stream->properties);
  CgsVideo from, to;

  if (!cgs_video_from_caps (&from, in, error) ||
      !cgs_video_from_caps (&to, out, error) ||
      !cgs_geometry_check (&options.geometry, &from, &to, error))
    return FALSE;
  stream->in = from;
  stream->out = to;
  stream->knows_caps = stream->planned = FALSE;
  return TRUE;
}

gboolean
cgs_stream_set_caps (
    CgsStream *stream, GstCaps *in, GstCaps *out, GError **error)
{
  GST_INFO_OBJECT (
      stream->element, "%" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in, out);
  stream->whole_size = 0;
  return read_caps (stream, in, out, error);
}

const CgsVideo *
cgs_stream_input (const CgsStream *stream)
{
  return &stream->in;
}

const CgsVideo *
cgs_stream_output (const CgsStream *stream)
{
  return &stream->out;
}

CgsCutter *
cgs_stream_cutter (CgsStream *stream)
{
  return &stream->cutter;
}

void
cgs_stream_set_takes_meta (CgsStream *stream, gboolean takes_meta)
{
  stream->takes_meta = takes_meta;
}

void
cgs_stream_forget_caps (CgsStream *stream)
{
  stream->knows_caps = FALSE;
}

/* This waits for a buffer, since by then every pad upstream has its caps. */
static GstFlowReturn
learn_caps (CgsStream *self, GError **error)
{
  GstPad *sinkpad = self->element->sinkpad;
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (self->element->srcpad);

  /* A pad loses its caps when it stops. */
  if (!in || !out)
    return GST_FLOW_FLUSHING;
  self->knows_caps = read_caps (self, in, out, error) &&
      cgs_neighbours_correct (&self->in, sinkpad, error);
  return self->knows_caps ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static CgsLayoutHints
hints_of (const CgsStream *self, const CgsOptions *options)
{
  return (CgsLayoutHints){ .stride = options->input_stride,
    .in_bytes = self->element->segment.format == GST_FORMAT_BYTES };
}

static gboolean
make_plan (CgsStream *self, const CgsVideo *video, const CgsOptions *options,
    GError **error)
{
  const CgsCoding out = cgs_video_coding (&self->out);
  const CgsPlan *plan = &self->plan;
  CgsCoding in = cgs_video_coding (video);
  CgsValues settings = options->settings;
  CgsFormat unpacked;

  if (settings.input_bits == 0)
    settings.input_bits = video->depth;
  self->unpacks = !cgs_plan_init (&self->plan, &in, &out, &settings);
  if (self->unpacks) {
    cgs_format_describe_unpacked (&unpacked, self->in.gst_format);
    in.format = &unpacked;
    /* Float has one range and one depth, even once it is unpacked to integers.
     */
    if (video->format.is_float) {
      settings.input_range = CGS_RANGE_FULL;
      settings.input_bits = 0;
    }
    if (!cgs_plan_init (&self->plan, &in, &out, &settings)) {
      self->planned = FALSE;
      return CGS_FAIL (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "GStreamer unpacks %s to %s, which this version cannot read. Put "
          "videoconvert ahead",
          self->in.format.name, unpacked.name);
    }
  }
  GST_DEBUG_OBJECT (self->element,
      "plan: %s%s to %s with loader %s, weights %g %g %g %g, scale %g, offset "
      "%g",
      self->in.format.name, self->unpacks ? ", unpacked," : "",
      out.format->name, cgs_loader_name (plan->shape, plan->in),
      plan->weight[0], plan->weight[1], plan->weight[2], plan->weight[3],
      plan->scale, plan->offset);

  self->options = *options;
  self->max_threads = cgs_workers_limit (options->n_threads);
  self->running = self->planned = TRUE;
  return TRUE;
}

typedef struct {
  CgsStream *stream;
  CgsOwnedFrame *owned;
} Trial;

static gboolean
is_planned_for (const CgsStream *self, const CgsOptions *options)
{
  return self->planned && options->version == self->options.version &&
      options->input_stride == self->options.input_stride &&
      options->input_packing == self->options.input_packing &&
      options->settings.input_bits == self->options.settings.input_bits;
}

/* Sources flag the buffers that hold no whole frame. Where only the size of a
 * buffer gives its stride, padded rows that stop short can pass for a whole
 * frame of tight ones. */
static gboolean
lacks_frame (const CgsStream *self, const CgsOwnedFrame *owned)
{
  return owned->input &&
      (GST_BUFFER_FLAGS (owned->input) &
          (GST_BUFFER_FLAG_CORRUPTED | GST_BUFFER_FLAG_GAP)) &&
      (owned->layout.unreadable ||
          (owned->layout.sized &&
              gst_buffer_get_size (owned->input) < self->whole_size));
}

/* Finds the frame in its buffer by @options, and puts those in force if so. */
static gboolean
options_fit (const CgsOptions *options, gpointer data, GError **error)
{
  Trial *trial = data;
  CgsStream *self = trial->stream;
  CgsOwnedFrame *owned = trial->owned;
  const CgsLayoutHints hints = hints_of (self, options);
  const CgsVideo *video = &self->in;
  CgsVideo packed;

  /* A part of a frame says nothing against the wanted values. */
  if (lacks_frame (self, owned))
    return CGS_FAIL (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "There is no frame");
  if (!cgs_options_check (options, error))
    return FALSE;
  if (options->input_packing != CGS_PACKING_NONE) {
    packed = *video;
    video = &packed;
    if (!cgs_video_pack (&packed, options->input_packing,
            options->settings.input_bits, error))
      return FALSE;
  }
  if (owned->input
          ? !cgs_layout_find (
                &owned->layout, video, owned->input, &hints, error)
          : !cgs_layout_plan (&owned->layout, video, hints.stride, error))
    return FALSE;
  return is_planned_for (self, options) ||
      make_plan (self, video, options, error);
}

/* Properties take effect here, between frames. New values that do not fit the
 * buffer give way to the last ones that did, so they cannot end a stream. */
static gboolean
follow_properties (
    CgsStream *self, CgsOptions options, CgsOwnedFrame *owned, GError **error)
{
  static const gsize fields[] = { offsetof (CgsOptions, input_stride),
    offsetof (CgsOptions, input_packing),
    offsetof (CgsOptions, settings.input_bits),
    offsetof (CgsOptions, has_bad_weights) };
  static const CgsGroup group = { fields, G_N_ELEMENTS (fields), options_fit };
  Trial trial = { self, owned };

  if (!self->running)
    return options_fit (&options, &trial, error);
  return cgs_adopt (&group, &options, &self->options, &trial, &self->refused,
      GST_ELEMENT (self->element), error);
}

/* The stream goes on after a buffer that lacks its frame. Returns whether the
 * input is one of those. */
static gboolean
skip_missing_frame (CgsStream *self, const CgsOwnedFrame *owned)
{
  GstBuffer *buffer = owned->input;

  if (!lacks_frame (self, owned))
    return FALSE;
  GST_LOG_OBJECT (self->element, "no frame in %" GST_PTR_FORMAT, buffer);
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED) &&
      !self->warned_of_corruption) {
    self->warned_of_corruption = TRUE;
    GST_ELEMENT_WARNING (self->element, STREAM, DECODE,
        ("Skipping incomplete frames that the source flags as corrupted"),
        (NULL));
  }
  if (GST_BUFFER_PTS_IS_VALID (buffer) &&
      self->element->segment.format == GST_FORMAT_TIME) {
    gst_pad_push_event (self->element->srcpad,
        gst_event_new_gap (
            GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  }
  return TRUE;
}

static gboolean
is_interlaced (const CgsVideo *video, GstBuffer *buffer)
{
  return video->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

GstFlowReturn
cgs_stream_admit (CgsStream *stream, CgsOwnedFrame *owned, GError **error)
{
  const CgsOptions options = cgs_properties_read (stream->properties);
  const GstFlowReturn ret =
      stream->knows_caps ? GST_FLOW_OK : learn_caps (stream, error);
  const CgsRectangle crop = cgs_geometry_crop (&options.geometry, &stream->in);
  CgsFrame *frame = &owned->frame;
  gboolean found;

  if (ret != GST_FLOW_OK)
    return ret;
  if (stream->cutter.bytes && owned->input)
    gst_adapter_push (stream->cutter.bytes, g_steal_pointer (&owned->input));
  found = follow_properties (stream, options, owned, error);
  if (skip_missing_frame (stream, owned)) {
    g_clear_error (error);
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  }
  if (!found) {
    cgs_cutter_clear (&stream->cutter);
    return GST_FLOW_ERROR;
  }
  if (!owned->input)
    owned->input = cgs_cutter_take (&stream->cutter, owned->layout.planes.size);
  if (!owned->input)
    return GST_FLOW_OK;
  if (owned->layout.sized)
    stream->whole_size = gst_buffer_get_size (owned->input);
  owned->unpacks = stream->unpacks;
  owned->may_pin = stream->options.pin_input && !stream->unpacks;
  frame->plan = stream->plan;
  frame->max_threads = stream->max_threads;
  frame->interlaced = is_interlaced (&stream->in, owned->input);
  owned->swaps_fields =
      frame->interlaced && cgs_geometry_swaps_fields (&options.geometry);
  frame->source = (CgsRectangle){ owned->layout.left + crop.left,
    owned->layout.top + crop.top / cgs_video_fields (&stream->in), crop.width,
    cgs_video_rows_of (&stream->in, crop.height) };
  return GST_FLOW_OK;
}

gboolean
cgs_stream_moves (const CgsStream *stream, const CgsOwnedFrame *owned)
{
  return owned->layout.cropped || stream->in.width != stream->out.width ||
      stream->in.height != stream->out.height;
}

/* Equal caps are not enough: downstream must be able to read this buffer as it
 * lies. */
gboolean
cgs_stream_passes_through (const CgsStream *stream, const CgsOwnedFrame *owned,
    CgsCudaContext *context)
{
  GstBuffer *buffer = owned->input;
  const GstVideoMeta *meta;

  if (!owned->frame.plan.unchanged || cgs_stream_moves (stream, owned))
    return FALSE;
  /* Only the part of a larger meta that the caps cover has been checked. */
  meta = gst_buffer_get_video_meta (buffer);
  if (meta &&
      (meta->width > (guint) stream->in.width ||
          meta->height > (guint) stream->in.height))
    return FALSE;
  if (stream->out.cuda) {
    return owned->layout.source != CGS_LAYOUT_PROPERTY &&
        gst_buffer_n_memory (buffer) == 1 &&
        cgs_interop_memory_is_in (gst_buffer_peek_memory (buffer, 0), context);
  }
  return !stream->in.cuda &&
      ((owned->layout.source == CGS_LAYOUT_META && stream->takes_meta) ||
          cgs_layout_is_default (&owned->layout, &stream->in, buffer));
}

static gchar *
describe_route (const CgsOwnedFrame *owned)
{
  static const gchar *const memories[] = { [CGS_MEMORY_PAGEABLE] = "host",
    [CGS_MEMORY_PINNED] = "pinned host",
    [CGS_MEMORY_DEVICE] = "GPU" };
  const CgsFrame *frame = &owned->frame;
  g_autofree gchar *route = cgs_route_to_string (&frame->route);

  if (!owned->output)
    return g_strdup ("passed through");
  return g_strdup_printf ("%s to %s memory, %s", memories[frame->in.memory],
      memories[frame->out.memory], route);
}

void
cgs_stream_log (CgsStream *stream, const CgsOwnedFrame *owned)
{
  g_autofree gchar *route = NULL;

  if (gst_debug_category_get_threshold (GST_CAT_DEFAULT) < GST_LEVEL_DEBUG)
    return;
  route = describe_route (owned);
  GST_LOG_OBJECT (stream->element,
      "frame of %dx%d with stride %" G_GSSIZE_FORMAT ", %s: %" GST_PTR_FORMAT,
      owned->frame.source.width, owned->frame.source.height,
      owned->layout.planes.stride[0], route, owned->input);
  if (g_strcmp0 (route, stream->logged_route) != 0) {
    GST_DEBUG_OBJECT (stream->element, "route: %s", route);
    g_free (stream->logged_route);
    stream->logged_route = g_steal_pointer (&route);
  }
}
