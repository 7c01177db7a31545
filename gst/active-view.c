/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/active-view.h"

#include "gst/adoption.h"
#include "gst/neighbours/consumers.h"
#include "gst/neighbours/walk.h"

/* The arguments and the result of view_fits (). */
typedef struct {
  CgsCapsRules rules;
  const CgsView *in_force;
  GstCaps *in;
  gboolean changes_caps; /* the view that fits gives other output caps */
} Trial;

void
cgs_active_view_reset (CgsActiveView *self)
{
  GST_OBJECT_LOCK (self->element);
  self->has_caps = FALSE;
  self->held = (CgsOutputSize){ 0 };
  GST_OBJECT_UNLOCK (self->element);
  self->direction = (CgsDirection){ 0 };
  self->version = self->refused = 0;
  self->last_size = (CgsOutputSize){ 0 };
}

CgsView
cgs_active_view_get (const CgsActiveView *self)
{
  CgsView view = self->view;

  if (self->held.size.width > 0)
    view.resize = CGS_RESIZE_AREA;
  return view;
}

void
cgs_active_view_note_output (CgsActiveView *self, const CgsVideo *out)
{
  if (self->held.size.width > 0)
    return;
  self->last_size = (CgsOutputSize){ { out->width, out->height },
    { MAX (out->par_n, 1), MAX (out->par_d, 1) } };
  self->last_transposed = cgs_view_orientation (&self->view).transposes;
}

/* A muxer refuses another size in mid-stream, or writes a corrupt file. So if a
 * tag swaps the width and the height, a recording keeps the size it has. */
static CgsOutputSize
find_held_size (
    const CgsActiveView *self, const CgsSettings *wanted, const CgsView *view)
{
  if (self->last_size.size.width > 0 &&
      wanted->options.view.direction == GST_VIDEO_ORIENTATION_AUTO &&
      cgs_view_orientation (view).transposes != self->last_transposed &&
      cgs_consumers_record_our_size (self->element->srcpad))
    return self->last_size;
  return (CgsOutputSize){ 0 };
}

static gboolean
view_fits (gconstpointer view, gpointer data, GError **error)
{
  Trial *trial = data;

  trial->rules.view = *(const CgsView *) view;
  return cgs_caps_try (
      &trial->rules, trial->in_force, trial->in, &trial->changes_caps, error);
}

/* @is_new says that the caps @in have yet to be set. */
static gboolean
adopt (CgsActiveView *self, const CgsSettings *wanted, gboolean with_cuda,
    GstCaps *in, gboolean is_new)
{
  GstBaseTransform *element = self->element;
  const gboolean was_guess = self->direction.is_guess;
  CgsView view = wanted->options.view;
  Trial trial = { { .element = element, .view = view, .with_cuda = with_cuda },
    &self->view, in, FALSE };
  const CgsGroup group = { sizeof (CgsView), &self->view, view_fits, &trial };
  CgsOutputSize held;
  gboolean changed;

  self->version = wanted->view_version;
  self->direction.is_guess = FALSE;
  if (view.direction == GST_VIDEO_ORIENTATION_AUTO)
    view.direction = cgs_direction_choose (
        &self->direction, trial.rules, is_new ? NULL : &self->view, in);
  /* If no view fits, the wanted one stays, and negotiation reports the error.
   * Do not restore an orientation that was assumed before its tag came. */
  if (self->has_caps && !was_guess)
    cgs_adopt (&group, &view, &self->refused, GST_ELEMENT (element), NULL);
  changed = memcmp (&view, &self->view, sizeof (view)) != 0;
  held = find_held_size (self, wanted, &view);
  if (trial.changes_caps || (was_guess && changed) ||
      memcmp (&held, &self->held, sizeof (held)) != 0)
    gst_base_transform_reconfigure_src (element);

  GST_OBJECT_LOCK (element);
  self->has_caps = TRUE;
  self->view = view;
  self->held = held;
  GST_OBJECT_UNLOCK (element);
  cgs_direction_announce (&self->direction, element, view.direction);
  return changed;
}

/* A refused value is tried again when downstream asks for a new negotiation. */
static gboolean
is_out_of_date (const CgsActiveView *self, const CgsSettings *wanted)
{
  return wanted->view_version != self->version || self->direction.is_due ||
      (self->refused && gst_pad_needs_reconfigure (self->element->srcpad));
}

gboolean
cgs_active_view_update (CgsActiveView *self, const CgsSettings *wanted,
    gboolean with_cuda, GstCaps *caps)
{
  g_autoptr (GstCaps) present = NULL;

  if (caps)
    return adopt (self, wanted, with_cuda, caps, TRUE);
  if (is_out_of_date (self, wanted))
    present = gst_pad_get_current_caps (self->element->sinkpad);
  return present && adopt (self, wanted, with_cuda, present, FALSE);
}

CgsCapsRules
cgs_active_view_get_rules (CgsActiveView *self, gboolean with_cuda)
{
  CgsCapsRules rules = { .element = self->element,
    .view = cgs_settings_read (self->properties).options.view,
    .with_cuda = with_cuda };

  GST_OBJECT_LOCK (self->element);
  if (self->has_caps)
    rules.view = cgs_active_view_get (self);
  rules.held = self->held;
  GST_OBJECT_UNLOCK (self->element);
  return rules;
}

GstCaps *
cgs_active_view_query_caps (CgsActiveView *self, gboolean with_cuda,
    GstPadDirection direction, GstCaps *filter)
{
  GstPad *sinkpad = self->element->sinkpad;
  CgsView wanted = cgs_settings_read (self->properties).options.view;
  const gboolean is_auto = wanted.direction == GST_VIDEO_ORIENTATION_AUTO;
  const gboolean is_foreseen =
      is_auto && cgs_direction_foresee (sinkpad, &wanted.direction);
  const gboolean transposes = cgs_view_orientation (&wanted).transposes;
  CgsCapsRules rules = cgs_active_view_get_rules (self, with_cuda);
  GstCaps *result = cgs_caps_query (&rules, direction, filter);

  /* A view that has just been set, or a tag that is on its way, comes into
   * force with the next caps or buffer, and upstream may ask before then. */
  if (is_auto && !transposes)
    wanted.direction = rules.view.direction;
  if (memcmp (&wanted, &rules.view, sizeof (wanted)) != 0) {
    rules.view = wanted;
    result =
        gst_caps_merge (cgs_caps_query (&rules, direction, filter), result);
  }
  /* Pads are linked before any tag has come, so they must link with the width
   * and the height either way round. Once a stream has started, the other way
   * is offered only if nothing else fits, so that no source chooses it. */
  if ((transposes || (is_auto && !is_foreseen)) &&
      (gst_caps_is_empty (result) || !cgs_walk_finds_stream (sinkpad))) {
    rules.view.direction = cgs_view_orientation (&wanted).transposes
        ? GST_VIDEO_ORIENTATION_IDENTITY
        : GST_VIDEO_ORIENTATION_90R;
    result =
        gst_caps_merge (result, cgs_caps_query (&rules, direction, filter));
  }
  return result;
}
