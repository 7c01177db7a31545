/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/direction.h"

#include "gst/common/report.h"
#include "gst/neighbours/decoder.h"
#include "gst/neighbours/orientation.h"
#include "gst/neighbours/walk.h"

#define UPRIGHT GST_VIDEO_ORIENTATION_IDENTITY

/* The turn that @tag asks for, or none if upstream has made it. */
static GstVideoOrientationMethod
remaining_turn (GstVideoOrientationMethod tag, GstPad *sinkpad)
{
  return tag != UPRIGHT && cgs_orientation_is_followed (sinkpad, tag) ? UPRIGHT
                                                                      : tag;
}

/* A CgsPasses that stops at the first pad with an orientation tag. A pad may
 * have no stream yet, since a decoder sends nothing before its first frame.
 */
static gboolean
has_no_orientation (GstPad *before, GstPad *after)
{
  g_autofree gchar *stream_id = gst_pad_get_stream_id (after);
  GstVideoOrientationMethod method;

  return (!stream_id || cgs_walk_carries (before, stream_id)) &&
      !cgs_orientation_tag_at (after, &method);
}

static gboolean
leaves_orientation_alone (GstPad *before, GstPad *after)
{
  return cgs_orientation_setting_at (after) != GST_VIDEO_ORIENTATION_AUTO &&
      has_no_orientation (before, after);
}

gboolean
cgs_direction_foresee (GstPad *sinkpad, GstVideoOrientationMethod *method)
{
  g_autoptr (GstPad) pad = cgs_walk_upstream (sinkpad, has_no_orientation);
  g_autoptr (GstPad) follower = NULL;

  *method = UPRIGHT;
  if (!pad || !cgs_orientation_tag_at (pad, method))
    return FALSE;
  /* An element between the tag and us may follow it once it gets there. */
  follower = cgs_walk_upstream (sinkpad, leaves_orientation_alone);
  if (follower != pad)
    *method = UPRIGHT;
  *method = remaining_turn (*method, sinkpad);
  return TRUE;
}

static gboolean
is_tagged (const CgsDirection *self)
{
  return self->is_tagged[GST_TAG_SCOPE_STREAM] ||
      self->is_tagged[GST_TAG_SCOPE_GLOBAL] || self->exif != UPRIGHT;
}

static GstVideoOrientationMethod
turn_from_tags (const CgsDirection *self)
{
  if (self->is_tagged[GST_TAG_SCOPE_STREAM])
    return self->tagged[GST_TAG_SCOPE_STREAM];
  return self->is_tagged[GST_TAG_SCOPE_GLOBAL]
      ? self->tagged[GST_TAG_SCOPE_GLOBAL]
      : self->exif;
}

/* EXIF is ignored behind an element that is set to a fixed turn, which is taken
 * to have put the photo upright. */
static void
note_exif (CgsDirection *self, GstPad *sinkpad, GstEvent *note)
{
  GstVideoOrientationMethod method;

  if (!cgs_decoder_get_orientation (note, sinkpad, &method) ||
      method == self->exif || cgs_orientation_has_fixed_turn (sinkpad))
    return;
  self->exif = method;
  self->is_due = TRUE;
}

/* Tags without an orientation, such as a new bitrate, leave it as it is. */
static void
note_tags (CgsDirection *self, GstPad *sinkpad, GstTagList *tags)
{
  const GstTagScope scope = gst_tag_list_get_scope (tags);
  const GstVideoOrientationMethod before = turn_from_tags (self);
  GstVideoOrientationMethod tag;

  if (!gst_video_orientation_from_tag (tags, &tag))
    return;
  self->tagged[scope] = remaining_turn (tag, sinkpad);
  self->is_tagged[scope] = TRUE;
  self->is_due =
      self->is_due || turn_from_tags (self) != before || self->is_guess;
}

void
cgs_direction_note_event (
    CgsDirection *direction, GstPad *sinkpad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    GstTagList *tags;

    gst_event_parse_tag (event, &tags);
    note_tags (direction, sinkpad, tags);
  } else if (cgs_decoder_is_note (event)) {
    note_exif (direction, sinkpad, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    g_autofree gchar *old_id = gst_pad_get_stream_id (sinkpad);
    const gchar *id;

    gst_event_parse_stream_start (event, &id);
    if (g_strcmp0 (id, old_id) != 0)
      *direction = (CgsDirection){ .is_due = TRUE,
        .is_guess = direction->is_guess,
        .keeps_tag = direction->keeps_tag };
  }
}

void
cgs_direction_note_frame (CgsDirection *direction)
{
  direction->has_begun = TRUE;
  direction->is_due = direction->is_due || direction->is_guess;
}

static gboolean
fits (CgsCapsRules rules, GstVideoOrientationMethod direction,
    const CgsView *in_force, GstCaps *in)
{
  rules.view.direction = direction;
  return cgs_caps_try (&rules, in_force, in, NULL, NULL);
}

static gboolean
can_turn (const CgsCapsRules *rules, const CgsView *in_force, GstCaps *in)
{
  CgsVideo video;

  if (!cgs_video_parse (&video, in) ||
      !cgs_sizes_check_direction (&rules->view, &video, NULL))
    return FALSE;
  /* A bad crop is no reason to leave the picture on its side. */
  return !cgs_view_check_crop (&rules->view, cgs_video_info (&video), NULL) ||
      fits (*rules, rules->view.direction, in_force, in) ||
      !fits (*rules, UPRIGHT, in_force, in);
}

GstVideoOrientationMethod
cgs_direction_choose (CgsDirection *direction, CgsCapsRules rules,
    const CgsView *in_force, GstCaps *in)
{
  const gboolean awaits_tag = !direction->has_begun && !is_tagged (direction);
  GstVideoOrientationMethod *turn = &rules.view.direction;

  /* Tags come after the caps. If none can be seen upstream yet, and only a
   * turned picture fits downstream, assume that a tag will turn it. */
  *turn = turn_from_tags (direction);
  if (awaits_tag && !cgs_direction_foresee (rules.element->sinkpad, turn) &&
      !fits (rules, UPRIGHT, in_force, in) &&
      fits (rules, GST_VIDEO_ORIENTATION_90R, in_force, in))
    *turn = GST_VIDEO_ORIENTATION_90R;
  if (*turn != UPRIGHT && !can_turn (&rules, in_force, in)) {
    GST_INFO_OBJECT (rules.element,
        "not following the orientation: the caps do not allow that turn");
    *turn = UPRIGHT;
  }
  direction->is_guess = awaits_tag && *turn != UPRIGHT;
  return *turn;
}

static gboolean
turns (GstEvent *event)
{
  GstVideoOrientationMethod method;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return FALSE;
  gst_event_parse_tag (event, &tags);
  return gst_video_orientation_from_tag (tags, &method) && method != UPRIGHT;
}

GstEvent *
cgs_direction_pass_event (const CgsDirection *direction, GstEvent *event)
{
  GstTagList *tags;
  GstEvent *upright;

  if (direction->keeps_tag || !turns (event))
    return event;
  gst_event_parse_tag (event, &tags);
  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (
      tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  upright = gst_event_new_tag (tags);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

void
cgs_direction_announce (CgsDirection *direction, GstBaseTransform *element,
    GstVideoOrientationMethod in_force)
{
  const gboolean keeps_tag =
      is_tagged (direction) && in_force != turn_from_tags (direction);
  GstEvent *event;

  direction->is_due = FALSE;
  if (keeps_tag == direction->keeps_tag)
    return;
  direction->keeps_tag = keeps_tag;
  for (guint i = 0;
       (event = gst_pad_get_sticky_event (element->sinkpad, GST_EVENT_TAG, i));
       i++) {
    if (turns (event))
      gst_pad_push_event (
          element->srcpad, cgs_direction_pass_event (direction, event));
    else
      gst_event_unref (event);
  }
}
