/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Row functions against the portable ones.
 *
 *   rows          this processor's fastest rows
 *   rows write    prints the portable rows' output
 *   rows read     compares that output, from another processor, with ours */

#include "cpu/rows.h"
#include "support/cases.h"

#include <stdio.h>

#define SKIP 77

static void
convert (const Case *test, CgsCpuLevel level)
{
  for (int y = 0; y < test->job.height; y++)
    cgs_row_func (&test->job, level) (&test->job, y);
}

static bool
check_fastest (const Case *test, void *data)
{
  convert (test, cgs_cpu_level ());
  return case_matches_portable (test, test->job.out);
}

static bool
write_portable (const Case *test, void *data)
{
  convert (test, CGS_CPU_PORTABLE);
  return fwrite (test->job.out, case_out_size (test), 1, stdout) == 1;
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
  static const int widths[] = { 2, 3, 31, 35, 36, 37, 38, 63, 64, 65, 66, 67,
    333, 0 };
  CaseFunc func = check_fastest;

  if (argc > 1) {
    func = strcmp (argv[1], "write") == 0 ? write_portable : read_and_check;
  } else if (cgs_cpu_level () == CGS_CPU_PORTABLE) {
    puts ("Skipped: this processor runs only the portable rows");
    return SKIP;
  }
  return cases_run (widths, func, NULL) ? 0 : 1;
}
