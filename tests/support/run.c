/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a suite on the back end that the environment names. */

#include "rig.h"

#include <stdio.h>

static const gchar *
variant (void)
{
  const gchar *name = g_getenv ("CUDAGRAYSCALE_TEST_BACKEND");

  return name ? name : "cpu";
}

const gchar *
rig_backend (void)
{
  return g_str_equal (variant (), "cpu") ? "cpu" : "cuda";
}

gboolean
rig_on_real_gpu (void)
{
  return g_str_equal (variant (), "cuda");
}

void
rig_require_element (const gchar *element)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);

  if (!factory) {
    g_print ("Skipped: GStreamer has no %s here\n", element);
    _Exit (RIG_SKIP);
  }
}

gint64
rig_count_entries (const gchar *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gint64 count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

/* Returns the element in READY, or ends the program. */
static GstElement *
require_backend (void)
{
  GstElement *element = rig_element_new ("");
  g_autoptr (GstStructure) stats = NULL;
  const gchar *device;
  const gboolean required = !rig_on_real_gpu () ||
      g_strcmp0 (g_getenv ("CUDAGRAYSCALE_REQUIRE_GPU"), "1") == 0;

  if (gst_element_set_state (element, GST_STATE_READY) ==
      GST_STATE_CHANGE_FAILURE) {
    g_print ("%s: %s\n", required ? "Failed" : "Skipped",
        rig_complaint (
            gst_bus_pop_filtered (GST_ELEMENT_BUS (element), RIG_COMPLAINTS))
            ->message);
    _Exit (required ? EXIT_FAILURE : RIG_SKIP);
  }
  g_object_get (element, "stats", &stats, NULL);
  device = gst_structure_get_string (stats, "device");
  g_print ("Device: %s\n", device);
  if (g_str_has_prefix (device, "stand-in") !=
      g_str_equal (variant (), "standin"))
    g_error ("This is not the %s back end", variant ());
  return element;
}

/* A failed test never leaves, and the threads that it abandons would hang the
 * tests after it, or the exit handlers. */
static gboolean in_test;

static void
exit_after_failure (void)
{
  if (in_test) {
    (void) fflush (NULL);
    _Exit (EXIT_FAILURE);
  }
}

static void
enter_test (void)
{
  exit_after_failure ();
  in_test = TRUE;
}

static void
leave_test (void)
{
  in_test = FALSE;
}

int
rig_main (int argc, char **argv, const gchar *name,
    void (*add_tests) (TCase *tcase), gboolean bare)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstPlugin) plugin = NULL;
  G_GNUC_UNUSED g_autoptr (RigElement) keeper = NULL;
  Suite *suite;
  TCase *tcase;
  int failures;

  g_setenv ("CK_FORK", "no", TRUE);
  /* Each result is printed at once. */
  g_setenv ("CK_LOG_FILE_NAME", "-", TRUE);
  gst_check_init (&argc, &argv);
  /* Directly, since the registry's scanner cannot load a sanitised plugin. */
  plugin = gst_plugin_load_file (PLUGIN_FILE, &error);
  if (!plugin)
    g_error ("%s", error->message);
  if (!bare)
    keeper = require_backend ();

  suite = suite_create (name);
  tcase = tcase_create (variant ());
  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, enter_test, leave_test);
  add_tests (tcase);
  failures = gst_check_run_suite (suite, name, name);
  exit_after_failure ();
  return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
