/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/reframe.h"

#include "core/error.h"
#include "gst/adoption.h"
#include "gst/debug.h"

gboolean
cgs_reframe_is_due (const CgsOptions *options)
{
  return !options->settling &&
      memcmp (&options->wanted, &options->geometry, sizeof (CgsGeometry)) != 0;
}

/* The output caps that negotiation would give, or NULL if it would fail. */
static GstCaps *
try_geometry (
    GstPad *srcpad, const CgsCapsRules *rules, GstCaps *in, GError **error)
{
  g_autoptr (GstCaps) possible =
      cgs_caps_transform (rules, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (srcpad, possible);
  g_autoptr (GstCaps) out = cgs_caps_fixate (rules, srcpad, in, allowed);
  CgsVideo from, to;

  if (!cgs_video_from_caps (&from, in, error) ||
      !cgs_geometry_check_crop (&rules->geometry, &from, error))
    return NULL;
  if (gst_caps_is_empty (out)) {
    const CgsRectangle crop = cgs_geometry_crop (&rules->geometry, &from);

    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The crop leaves %dx%d, and downstream takes no size that resize can "
        "make of that",
        crop.width, crop.height);
    return NULL;
  }
  if (!cgs_video_from_caps (&to, out, error) ||
      !cgs_geometry_check (&rules->geometry, &from, &to, error))
    return NULL;
  return g_steal_pointer (&out);
}

/* Whether two geometries give the same caps for @in. */
static gboolean
only_moves (const CgsGeometry *a, const CgsGeometry *b, const CgsVideo *in)
{
  return a->resize == b->resize &&
      (in->field_order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
          cgs_geometry_swaps_fields (a) == cgs_geometry_swaps_fields (b)) &&
      (gint64) a->left + a->right == (gint64) b->left + b->right &&
      (gint64) a->top + a->bottom == (gint64) b->top + b->bottom;
}

typedef struct {
  GstBaseTransform *element;
  gboolean with_cuda;
  GstCaps *in;
  CgsVideo video;
  GstCaps *out; /* for the geometry that fits, unless that only moves */
} Trial;

static gboolean
geometry_fits (const CgsOptions *options, gpointer data, GError **error)
{
  Trial *trial = data;
  const CgsCapsRules rules = { GST_ELEMENT (trial->element), options->wanted,
    trial->with_cuda };

  if (only_moves (&options->wanted, &options->geometry, &trial->video))
    return cgs_geometry_check_crop (&options->wanted, &trial->video, error);
  trial->out = try_geometry (trial->element->srcpad, &rules, trial->in, error);
  return trial->out != NULL;
}

void
cgs_reframe (CgsReframer *reframer, GstBaseTransform *element,
    CgsProperties *properties, gboolean with_cuda, GstCaps *in)
{
  static const gsize fields[] = { offsetof (CgsOptions, wanted.left),
    offsetof (CgsOptions, wanted.right), offsetof (CgsOptions, wanted.top),
    offsetof (CgsOptions, wanted.bottom),
    offsetof (CgsOptions, wanted.resize) };
  static const CgsGroup group = { fields, G_N_ELEMENTS (fields),
    geometry_fits };
  CgsOptions options = cgs_properties_read (properties), in_force = options;
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (element->srcpad);
  Trial trial = { .element = element, .with_cuda = with_cuda, .in = in };

  if (options.agreed && options.settling)
    return;
  reframer->tried = options.wanted;
  in_force.wanted = options.geometry;
  /* Before the first caps there is no last geometry to keep. If none fits, the
   * negotiation fails over the wanted one. */
  if (options.agreed && cgs_video_parse (&trial.video, in)) {
    cgs_adopt (&group, &options, &in_force, &trial, &reframer->refused,
        GST_ELEMENT (element), NULL);
  }
  cgs_properties_agree (properties, &options.wanted);
  if (trial.out && !(current && gst_caps_is_equal (trial.out, current))) {
    GST_DEBUG_OBJECT (
        element, "the new crop or resize needs %" GST_PTR_FORMAT, trial.out);
    gst_base_transform_reconfigure_src (element);
  }
  gst_clear_caps (&trial.out);
}

gboolean
cgs_reframe_is_worth_a_try (
    const CgsReframer *reframer, const CgsOptions *options, GstPad *srcpad)
{
  return memcmp (&options->wanted, &reframer->tried, sizeof (CgsGeometry)) !=
      0 ||
      (reframer->refused && gst_pad_needs_reconfigure (srcpad));
}
