/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/properties.h"

#include <gst/video/video.h>

G_STATIC_ASSERT ((gint) CGS_TURN_CUSTOM == GST_VIDEO_ORIENTATION_CUSTOM);

static GType
type_of_choices (const CgsOption *option)
{
  GType type = GST_TYPE_VIDEO_ORIENTATION_METHOD;

  if (option->type_name) {
    type = g_enum_register_static (option->type_name, option->choices);
    gst_type_mark_as_plugin_api (type, 0);
  }
  return type;
}

static GParamSpec *
describe (const CgsOption *of)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      (of->flags & CGS_OPTION_WHEN_READY ? GST_PARAM_MUTABLE_READY : 0) |
      (of->flags & CGS_OPTION_WHEN_PLAYING ? GST_PARAM_MUTABLE_PLAYING : 0) |
      (of->flags & CGS_OPTION_ANIMATED ? GST_PARAM_CONTROLLABLE : 0);

  switch (of->type) {
    case CGS_OPTION_BOOLEAN:
      return g_param_spec_boolean (
          of->name, of->title, of->description, of->initial != 0, flags);
    case CGS_OPTION_INT:
      return g_param_spec_int (of->name, of->title, of->description,
          (gint) of->least, (gint) of->most, (gint) of->initial, flags);
    case CGS_OPTION_UINT:
      return g_param_spec_uint (of->name, of->title, of->description,
          (guint) of->least, (guint) of->most, (guint) of->initial, flags);
    case CGS_OPTION_CHOICE:
      return g_param_spec_enum (of->name, of->title, of->description,
          type_of_choices (of), (gint) of->initial, flags);
    case CGS_OPTION_DOUBLE:
      return g_param_spec_double (of->name, of->title, of->description,
          of->least, of->most, of->initial, flags);
    default:
      /* A specification of the elements would admit one type of number. */
      return gst_param_spec_array (
          of->name, of->title, of->description, NULL, flags);
  }
}

guint
cgs_properties_install (GObjectClass *klass)
{
  guint id = 1;

  for (const CgsOption *option = cgs_options; option->name; option++)
    g_object_class_install_property (klass, id++, describe (option));
  return id;
}
