/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded into any process, this prints each call to CUDA or NVDEC that takes
 * long, and the library that made it. GStreamer and the element both look those
 * calls up with g_module_symbol (), which this file replaces.
 *
 * It does not link to GLib, so that the process keeps its own choice of that.
 */

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define SLOW_MS 10
#define MAX_CALLS 256

/* No call has more arguments, and all are integers or pointers. A call that has
 * fewer ignores the rest. */
#define PARAMETERS                                                        \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, \
      long j, long k
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k

typedef long (*Call) (PARAMETERS);

static struct {
  Call real;
  char name[64];
} calls[MAX_CALLS];

static double
now_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static long
time_call (int slot, const void *caller, PARAMETERS)
{
  const double start = now_ms ();
  const long result = calls[slot].real (ARGUMENTS);
  const double took = now_ms () - start;
  Dl_info library;

  if (took >= SLOW_MS) {
    (void) fprintf (stderr, "slow call: %s took %.0f ms, from %s\n",
        calls[slot].name, took,
        dladdr (caller, &library) ? basename (library.dli_fname) : "nowhere");
  }
  return result;
}

/* clang-format off */
#define FOR_16(F, high)                                                   \
  F (high##0) F (high##1) F (high##2) F (high##3) F (high##4) F (high##5) \
  F (high##6) F (high##7) F (high##8) F (high##9) F (high##a) F (high##b) \
  F (high##c) F (high##d) F (high##e) F (high##f)
#define FOR_EACH_SLOT(F)                                          \
  FOR_16 (F, 0x0) FOR_16 (F, 0x1) FOR_16 (F, 0x2) FOR_16 (F, 0x3) \
  FOR_16 (F, 0x4) FOR_16 (F, 0x5) FOR_16 (F, 0x6) FOR_16 (F, 0x7) \
  FOR_16 (F, 0x8) FOR_16 (F, 0x9) FOR_16 (F, 0xa) FOR_16 (F, 0xb) \
  FOR_16 (F, 0xc) FOR_16 (F, 0xd) FOR_16 (F, 0xe) FOR_16 (F, 0xf)
/* clang-format on */

#define DEFINE_WRAPPER(slot)                                          \
  static long wrapper_##slot (PARAMETERS)                             \
  {                                                                   \
    return time_call (slot, __builtin_return_address (0), ARGUMENTS); \
  }
#define NAME_WRAPPER(slot) wrapper_##slot,

FOR_EACH_SLOT (DEFINE_WRAPPER)

static Call
wrap (const char *name, Call real)
{
  static const Call wrappers[MAX_CALLS] = { FOR_EACH_SLOT (NAME_WRAPPER) };
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int slot = 0;

  pthread_mutex_lock (&lock);
  while (slot < MAX_CALLS && calls[slot].real && calls[slot].real != real)
    slot++;
  if (slot == MAX_CALLS) {
    (void) fprintf (stderr, "slow call: there is no room to time %s\n", name);
  } else if (!calls[slot].real) {
    calls[slot].real = real;
    (void) snprintf (calls[slot].name, sizeof (calls[slot].name), "%s", name);
  }
  pthread_mutex_unlock (&lock);
  return slot < MAX_CALLS ? wrappers[slot] : real;
}

int g_module_symbol (void *module, const char *name, void **symbol);

int
g_module_symbol (void *module, const char *name, void **symbol)
{
  /* RTLD_NEXT would not find a library that Python has loaded. */
  void *gmodule = dlopen ("libgmodule-2.0.so.0", RTLD_LAZY);
  __typeof__ (g_module_symbol) *look_up = dlsym (gmodule, "g_module_symbol");
  const int found = look_up (module, name, symbol);

  if (found && *symbol && strncmp (name, "cu", 2) == 0)
    *symbol = (void *) wrap (name, (Call) *symbol);
  dlclose (gmodule);
  return found;
}
