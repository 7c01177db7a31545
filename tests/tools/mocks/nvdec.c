/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded, this is NVDEC for FFmpeg on the stand-in driver. Its frames are
 * blank. It counts how often a decoder starts or ends while another one does,
 * which NVIDIA's library may not survive. */

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define PITCH 1024
#define MOST_ROWS 512
#define BUSY_MICROS 1000

/* The start of CUVIDDECODECAPS. */
typedef struct {
  uint32_t question[6];
  uint8_t is_supported, unused[3];
  uint32_t max_width, max_height, max_macroblocks;
} Capabilities;

int cuvidGetDecoderCaps (Capabilities *capabilities);
int cuvidCreateDecoder (void **decoder);
int cuvidDestroyDecoder (void);
int cuvidMapVideoFrame64 (
    void *decoder, int index, uint64_t *surface, unsigned *pitch);

atomic_int mock_starts, mock_clashes;
static atomic_int n_busy;

static int
start_or_end (void)
{
  mock_clashes += n_busy++ > 0;
  usleep (BUSY_MICROS);
  n_busy--;
  return 0;
}

int
cuvidGetDecoderCaps (Capabilities *capabilities)
{
  *capabilities = (Capabilities){ .is_supported = 1,
    .max_width = PITCH,
    .max_height = MOST_ROWS / 2,
    .max_macroblocks = PITCH * MOST_ROWS };
  return 0;
}

int
cuvidCreateDecoder (void **decoder)
{
  *decoder = &n_busy;
  mock_starts++;
  return start_or_end ();
}

int
cuvidDestroyDecoder (void)
{
  return start_or_end ();
}

/* All frames of one thread share a surface, which is never freed. */
int
cuvidMapVideoFrame64 (
    void *decoder, int index, uint64_t *surface, unsigned *pitch)
{
  static _Thread_local uint64_t memory;
  int (*allocate) (uint64_t *, size_t);
  int result = 0;

  if (!memory) {
    *(void **) &allocate =
        dlsym (dlopen ("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2");
    result = allocate (&memory, (size_t) PITCH * MOST_ROWS);
  }
  *surface = memory;
  *pitch = PITCH;
  return result;
}

static int
do_nothing (void)
{
  return 0;
}

/* FFmpeg insists on finding many calls that neither this file nor the stand-in
 * has. */
void *
dlsym (void *handle, const char *name)
{
  void *(*find) (void *, const char *);
  int (*nothing) (void) = do_nothing;
  void *found;
  Dl_info caller;

  *(void **) &find = dlvsym (RTLD_NEXT, "dlsym", "GLIBC_2.34");
  found = find (handle, name);
  return !found && dladdr (__builtin_return_address (0), &caller) &&
          strstr (caller.dli_fname, "/libav")
      ? *(void **) &nothing
      : found;
}
