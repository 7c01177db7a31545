/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fences.h"

#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAX_WIDTH 150
#define HEIGHT 2
/* A multiple of every size of page. */
#define PAGE ((ptrdiff_t) 1 << 16)

/* One for each plane, and the last for the output. */
static uint8_t *pages[CGS_MAX_PLANES + 1];

static uint8_t *
new_fenced_page (uint32_t seed)
{
  uint8_t *three =
      mmap (NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (three == MAP_FAILED ||
      mprotect (three + PAGE, PAGE, PROT_READ | PROT_WRITE) != 0)
    abort ();
  for (ptrdiff_t i = 0; i < PAGE; i++) {
    seed = seed * 1664525 + 1013904223;
    three[PAGE + i] = seed >> 24;
  }
  return three + PAGE;
}

static ptrdiff_t
row_bytes (const CgsFormat *format, const CgsJob *job, int plane)
{
  /* A bit stream does not fill up its last block. */
  if (format->packing == CGS_PACKING_PFNC)
    return (job->in_width * format->component[0].depth + 7) / 8;
  return cgs_row_bytes (job->plan.shape, job->plan.in, plane, job->in_width);
}

/* With strides of 0, every row of the input touches the fence. */
static bool
run_width (Case test, int width, bool at_end, bool resizes, CgsCpuFlags flags)
{
  const CgsSize source = { width, HEIGHT },
                out = { width, resizes ? 1 : HEIGHT };
  CgsJob *job = &test.job;
  uint8_t *output = pages[CGS_MAX_PLANES];

  job->in_width = job->width = width;
  job->in_height = source.height;
  job->height = out.height;
  job->area = cgs_area (&job->plan, source, out, false);
  for (int i = 0; i < cgs_shape_planes (job->plan.shape); i++)
    job->in[i].data =
        pages[i] + (at_end ? PAGE - row_bytes (test.in, job, i) : 0);
  job->out_stride = test.out_row_bytes =
      width * cgs_sample_bytes (job->plan.out);
  job->out = output + (at_end ? PAGE - case_out_size (&test) : 0);
  memset (job->out, CASE_POISON, case_out_size (&test));

  case_convert (job, flags);
  if (case_matches_portable (&test, job->out))
    return true;
  (void) fprintf (stderr, "%s to %s is wrong from %dx%d to %dx%d\n",
      test.in->name, test.out->name, width, source.height, width, out.height);
  return false;
}

static bool
run_plan (const Case *test, CgsCpuFlags flags)
{
  for (int width = 2; width <= MAX_WIDTH; width++) {
    for (int turn = 0; turn < 4; turn++) {
      if (!run_width (*test, width, turn & 1, turn & 2, flags))
        return false;
    }
  }
  return true;
}

/* Formats that agree in all of this reach the same bytes. */
typedef bool Seen[CGS_N_SHAPES][CGS_N_SAMPLES][CGS_N_SAMPLES][8];

static bool
is_new (const Case *test, Seen seen)
{
  const CgsPlan *plan = &test->job.plan;
  bool *flag = &seen[plan->shape][plan->in][plan->out][plan->own_luma +
      2 * plan->green_first + 4 * (test->in->packing == CGS_PACKING_PFNC)];
  const bool before = *flag;

  *flag = true;
  return !before;
}

bool
fences_run (const CgsFormat *formats, CgsCpuFlags flags)
{
  Seen seen = { 0 };

  for (uint32_t i = 0; i <= CGS_MAX_PLANES; i++)
    pages[i] = pages[i] ? pages[i] : new_fenced_page (i);

  for (const CgsFormat *in = formats; *in->name; in++) {
    for (const CgsFormat *out = formats; *out->name; out++) {
      for (int turn = 0; case_is_output (out) && turn < 4; turn++) {
        const CgsValues settings = { .weights = turn & 1 ? CGS_WEIGHTS_NTSC
                                                         : CGS_WEIGHTS_AUTO,
          .gain = 1,
          .background = turn & 2 ? CGS_BACKGROUND_WHITE : CGS_BACKGROUND_NONE };
        const CgsImageInfo from = { *in, .limited = true, 0.2126, 0.0722 };
        const CgsImageInfo to = { .format = *out };
        Case test = { .in = in, .out = out };

        if (!cgs_plan_init (&test.job.plan, &from, &to, &settings) ||
            (is_new (&test, seen) && !run_plan (&test, flags)))
          return false;
      }
    }
  }
  return true;
}
