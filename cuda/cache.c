/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chunks are freed only when memory runs out, and with the last back end. Their
 * number stays bounded because a new one is at least twice the size of any idle
 * one that was too small. So between a size and its double, there are never
 * more chunks than were once in use together. Frames of one size get exactly
 * what they need. */

#include "cuda/cache.h"

#include "cuda/launch.h"

typedef struct {
  gpointer handle; /* of the context, which may have several CgsCudaContexts */
  guint users;
  GSList *idle; /* of CgsChunk, smallest first */

  GMutex loading; /* guards the kernels, so that other contexts need not wait */
  CgsKernels kernels;
} Cache;

/* This guards the list, and all of a cache but its kernels. It is never held
 * during a driver call. */
static GMutex lock;
static GSList *caches;

static Cache *
find_cache (const CgsCudaContext *context)
{
  for (GSList *link = caches; link; link = link->next) {
    if (((Cache *) link->data)->handle == context->handle)
      return link->data;
  }
  return NULL;
}

static void
free_chunk (gpointer data)
{
  g_autofree CgsChunk *chunk = data;

  if (chunk->memory == CGS_MEMORY_PINNED)
    cgs_driver.cuMemFreeHost (chunk->data);
  else
    cgs_driver.cuMemFree ((CUdeviceptr) chunk->data);
}

const CgsKernels *
cgs_cache_open (CgsCudaContext *context, GError **error)
{
  const CgsKernels *kernels = NULL;
  Cache *cache;

  g_mutex_lock (&lock);
  cache = find_cache (context);
  if (!cache) {
    cache = g_new0 (Cache, 1);
    cache->handle = context->handle;
    g_mutex_init (&cache->loading);
    caches = g_slist_prepend (caches, cache);
  }
  cache->users++;
  g_mutex_unlock (&lock);

  g_mutex_lock (&cache->loading);
  if (cache->kernels.module ||
      cgs_kernels_load (&cache->kernels, context->device, error))
    kernels = &cache->kernels;
  g_mutex_unlock (&cache->loading);
  if (!kernels)
    cgs_cache_close (context);
  return kernels;
}

void
cgs_cache_close (CgsCudaContext *context)
{
  gboolean last;
  Cache *cache;

  g_mutex_lock (&lock);
  cache = find_cache (context);
  last = --cache->users == 0;
  if (last)
    caches = g_slist_remove (caches, cache);
  g_mutex_unlock (&lock);

  if (last) {
    g_slist_free_full (cache->idle, free_chunk);
    cgs_kernels_clear (&cache->kernels);
    g_mutex_clear (&cache->loading);
    g_free (cache);
  }
}

/* Removes the smallest idle chunk that has @size bytes. If there is none,
 * @largest is the size of the largest one. */
static CgsChunk *
remove_idle (
    CgsCudaContext *context, CgsMemory memory, gsize size, gsize *largest)
{
  CGS_LOCK (&lock);
  Cache *cache = find_cache (context);

  *largest = 0;
  for (GSList *link = cache ? cache->idle : NULL; link; link = link->next) {
    CgsChunk *chunk = link->data;

    if (chunk->memory != memory)
      continue;
    if (chunk->size >= size) {
      cache->idle = g_slist_delete_link (cache->idle, link);
      return chunk;
    }
    *largest = chunk->size;
  }
  return NULL;
}

static gboolean
allocate (CgsChunk *chunk, gsize size, GError **error)
{
  CUdeviceptr device = 0;
  gpointer host = NULL;

  if (chunk->memory == CGS_MEMORY_PINNED
          ? !CGS_CALL (error, cuMemAllocHost, &host, size)
          : !CGS_CALL (error, cuMemAlloc, &device, size))
    return FALSE;
  chunk->data = host ? host : (gpointer) device;
  chunk->size = size;
  return TRUE;
}

gboolean
cgs_cache_take (
    CgsCudaContext *context, CgsChunk *chunk, gsize size, GError **error)
{
  gsize largest;
  CgsChunk *idle = remove_idle (context, chunk->memory, size, &largest);
  g_auto (CgsCurrent) is_current = FALSE;
  gboolean ok;

  if (idle) {
    *chunk = *idle;
    g_free (idle);
    return TRUE;
  }
  is_current = cgs_cuda_context_push (context, error);
  if (!is_current)
    return FALSE;
  ok = allocate (chunk, MAX (size, 2 * largest), NULL);
  while (!ok && (idle = remove_idle (context, chunk->memory, 0, &largest)))
    free_chunk (idle);
  return ok || allocate (chunk, size, error);
}

static gint
compare_sizes (gconstpointer a, gconstpointer b)
{
  return ((const CgsChunk *) a)->size > ((const CgsChunk *) b)->size ? 1 : -1;
}

void
cgs_cache_give_back (CgsCudaContext *context, CgsChunk *chunk)
{
  CgsChunk *idle;
  Cache *cache;

  if (!chunk->data)
    return;
  idle = g_new (CgsChunk, 1);
  *idle = *chunk;
  *chunk = (CgsChunk){ .memory = chunk->memory };

  g_mutex_lock (&lock);
  cache = find_cache (context);
  if (cache)
    cache->idle = g_slist_insert_sorted (cache->idle, idle, compare_sizes);
  g_mutex_unlock (&lock);

  if (!cache) {
    CGS_ENTER (context);

    free_chunk (idle);
  }
}
