/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The half of loops.c that is built for another processor, with only the C
 * library. It reads formats, and prints what its rows make of each case.
 * Its argument names the best instruction set, or is "portable". */

#include "tests/support/cases.h"
#include "tests/support/fences.h"

#include <stdio.h>

#define MAX_FORMATS 1000

static bool
write_output (const Case *test, void *flags)
{
  case_convert (&test->job, *(CgsCpuFlags *) flags);
  return fwrite (test->job.out, case_out_size (test), 1, stdout) == 1;
}

int
main (int argc, char **argv)
{
  static CgsFormat formats[MAX_FORMATS + 1];
  CgsCpuFlags flags = cgs_cpu_flags ();

  if (argc != 2)
    return 2;
  if (strcmp (argv[1], cgs_cpu_name (0)) == 0)
    flags = 0;
  if (strcmp (argv[1], cgs_cpu_name (flags)) != 0) {
    (void) fprintf (stderr, "%s is not the best set here\n", argv[1]);
    return 2;
  }
  /* The portable loops reach the same bytes on every processor, so only the
   * native test runs them against fences. */
  return fread (formats, sizeof (*formats), MAX_FORMATS, stdin) == 0 ||
      !cases_run_on_cpu (formats, write_output, &flags) ||
      (flags != 0 && !fences_run (formats, flags));
}
