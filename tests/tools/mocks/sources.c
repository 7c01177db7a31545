/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stand-ins with the names of camera makers' sources, which no distribution
 * has. Each buffer holds the file frame.raw. They take their caps from
 * downstream, and set no colorimetry. */

#include <gst/base/gstpushsrc.h>

#define PACKAGE "mocks"

static GstFlowReturn
create (GstPushSrc *source, GstBuffer **buffer)
{
  gchar *frame;
  gsize size;

  if (!g_file_get_contents ("frame.raw", &frame, &size, NULL))
    return GST_FLOW_ERROR;
  *buffer = gst_buffer_new_wrapped (frame, size);
  return GST_FLOW_OK;
}

static void
class_init (gpointer klass, gpointer data)
{
  static GstStaticPadTemplate src = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw"));

  gst_element_class_add_static_pad_template (klass, &src);
  gst_element_class_set_static_metadata (
      klass, "Camera", "Source/Video", "Stands in for a camera", PACKAGE);
  GST_PUSH_SRC_CLASS (klass)->create = create;
}

static gboolean
add_source (GstPlugin *plugin, const gchar *name)
{
  return gst_element_register (plugin, name, GST_RANK_NONE,
      g_type_register_static_simple (GST_TYPE_PUSH_SRC, name,
          sizeof (GstPushSrcClass), class_init, sizeof (GstPushSrc), NULL, 0));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return add_source (plugin, "pylonsrc") && add_source (plugin, "vmbsrc") &&
      add_source (plugin, "othersrc");
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, mocksources,
    "Stand-ins for camera sources", plugin_init, "1", "LGPL", PACKAGE, PACKAGE)
