/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cpu/sets.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* The best comes first. */
static const struct {
  CgsCpuFlags needs;
  const char *name;
  const CgsSet *set;
} sets[] = {
#ifdef __x86_64__
  { CGS_CPU_AVX512, "AVX-512", &cgs_avx512_set },
  { CGS_CPU_AVX2, "AVX2", &cgs_avx2_set },
#elif defined __aarch64__
  { CGS_CPU_NEON, "NEON", &cgs_neon_set },
#endif
  { 0, "portable", NULL },
};

CgsCpuFlags
cgs_cpu_flags (void)
{
  CgsCpuFlags flags = 0;

#ifdef __x86_64__
  unsigned int eax, ebx, ecx = 0, edx;

  /* A virtual machine may hide F16C, and clang has no name for it. */
  __get_cpuid (1, &eax, &ebx, &ecx, &edx);
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma") &&
      ecx & bit_F16C)
    flags |= CGS_CPU_AVX2;
  if (__builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw"))
    flags |= CGS_CPU_AVX512;
#elif defined __aarch64__
  flags |= CGS_CPU_NEON;
#endif
  return flags;
}

static size_t
best_of (CgsCpuFlags flags)
{
  size_t i = 0;

  while (sets[i].needs & ~flags)
    i++;
  return i;
}

const char *
cgs_cpu_name (CgsCpuFlags flags)
{
  return sets[best_of (flags)].name;
}

const CgsToneLoops *
cgs_cpu_tone_loops (CgsCpuFlags flags)
{
  const CgsSet *set = sets[best_of (flags)].set;

  return set ? &set->tone : NULL;
}

const CgsLoops *
cgs_cpu_loops (const CgsJob *job, CgsCpuFlags flags)
{
  const bool resizes = cgs_job_resizes (job);

  /* The vector stores trust that integer input gives levels within 32 bits. */
  if (job->plan.extreme && !resizes)
    return NULL;
  for (size_t i = 0; sets[i].set; i++) {
    const CgsLoops *loops =
        &sets[i].set->loaders[job->plan.shape][job->plan.in];

    if (sets[i].needs & flags && (resizes ? !!loops->add : !!loops->convert))
      return loops;
  }
  return NULL;
}
