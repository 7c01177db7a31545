/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/caps/direction.h"

static gboolean
is_tagged (const CgsDirection *self)
{
  return self->is_tagged[GST_TAG_SCOPE_STREAM] ||
      self->is_tagged[GST_TAG_SCOPE_GLOBAL];
}

static GstVideoOrientationMethod
tagged (const CgsDirection *self)
{
  return self
      ->tagged[self->is_tagged[GST_TAG_SCOPE_STREAM] ? GST_TAG_SCOPE_STREAM
                                                     : GST_TAG_SCOPE_GLOBAL];
}

/* New tags replace those of their scope, also if they have no orientation. */
static void
note_tags (CgsDirection *self, GstTagList *tags)
{
  const GstTagScope scope = gst_tag_list_get_scope (tags);
  const GstVideoOrientationMethod before = tagged (self);

  self->tagged[scope] = GST_VIDEO_ORIENTATION_IDENTITY;
  self->is_tagged[scope] =
      gst_video_orientation_from_tag (tags, &self->tagged[scope]);
  self->is_due = self->is_due || tagged (self) != before ||
      (self->is_guess && is_tagged (self));
}

void
cgs_direction_note_event (
    CgsDirection *direction, GstPad *sinkpad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    GstTagList *tags;

    gst_event_parse_tag (event, &tags);
    note_tags (direction, tags);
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
  gboolean changes;

  rules.view.direction = direction;
  return cgs_caps_try (&rules, in_force, in, &changes, NULL);
}

GstVideoOrientationMethod
cgs_direction_choose (CgsDirection *direction, CgsCapsRules rules,
    const CgsView *in_force, GstCaps *in)
{
  const GstVideoOrientationMethod upright = GST_VIDEO_ORIENTATION_IDENTITY;
  CgsVideo video;

  /* Tags come after the caps, which may fit only once they have come. */
  direction->is_guess = !direction->has_begun && !is_tagged (direction) &&
      !fits (rules, upright, in_force, in) &&
      fits (rules, GST_VIDEO_ORIENTATION_90R, in_force, in);
  if (direction->is_guess)
    return GST_VIDEO_ORIENTATION_90R;
  rules.view.direction = tagged (direction);
  if (rules.view.direction == upright || !cgs_video_parse (&video, in))
    return upright;
  if (!cgs_sizes_check_direction (&rules.view, &video, NULL))
    return upright;
  /* A bad crop is no reason to leave the picture on its side. */
  if (cgs_sizes_check_crop (&rules.view, &video, NULL) &&
      !fits (rules, rules.view.direction, in_force, in) &&
      fits (rules, upright, in_force, in))
    return upright;
  return rules.view.direction;
}

static gboolean
turns (GstEvent *event)
{
  GstVideoOrientationMethod method;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return FALSE;
  gst_event_parse_tag (event, &tags);
  return gst_video_orientation_from_tag (tags, &method) &&
      method != GST_VIDEO_ORIENTATION_IDENTITY;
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
    GstVideoOrientationMethod wanted, GstVideoOrientationMethod in_force)
{
  const gboolean keeps_tag = wanted != GST_VIDEO_ORIENTATION_AUTO ||
      (is_tagged (direction) && in_force != tagged (direction));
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
