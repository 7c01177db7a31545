/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector loops against the portable ones.
 *
 *   loops          the loops of each instruction set that this processor has
 *   loops formats  prints the formats, for loops-foreign.c
 *   loops compare  compares the output of loops-foreign.c with ours */

#include "tests/support/cases.h"
#include "tests/support/described.h"
#include "tests/support/fences.h"
#include "tests/support/scenes.h"

#include <stdio.h>

#define SKIP 77

static bool
check_set (const Case *test, void *flag)
{
  case_convert (&test->job, *(CgsCpuFlags *) flag);
  return case_matches_portable (test, test->job.out);
}

static bool
check_steps (const Scene *scene, void *flag)
{
  scene_convert (&scene->frame, *(CgsCpuFlags *) flag);
  return scene_matches_portable (scene);
}

static bool
read_and_check (const Case *test, void *data)
{
  return fread (test->job.out, case_out_size (test), 1, stdin) == 1 &&
      case_matches_portable (test, test->job.out);
}

int
main (int argc, char **argv)
{
  g_autoptr (GArray) inputs = described_inputs ();
  const CgsFormat *formats = &g_array_index (inputs, CgsFormat, 0);

  if (argc > 1 && g_str_equal (argv[1], "formats"))
    return !fwrite (formats, sizeof (*formats) * inputs->len, 1, stdout);
  if (argc > 1)
    return !cases_run_on_cpu (formats, read_and_check, NULL);
  if (!fences_run (formats, 0))
    return 1;
  if (cgs_cpu_flags () == 0) {
    puts ("Skipped: this processor runs only the portable loops");
    return SKIP;
  }
  for (CgsCpuFlags flag = 1; flag <= cgs_cpu_flags (); flag <<= 1) {
    if (flag & cgs_cpu_flags ()) {
      puts (cgs_cpu_name (flag));
      if (!cases_run_on_cpu (formats, check_set, &flag) ||
          !scenes_run (formats, 16, check_steps, &flag) ||
          !fences_run (formats, flag))
        return 1;
    }
  }
  return 0;
}
