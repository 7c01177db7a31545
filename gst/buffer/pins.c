/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gst/buffer/pins.h"

#include "gst/common/report.h"

#include <gst/allocators/gstfdmemory.h>
#include <sys/mman.h>

#define PIN_QUARK g_quark_from_static_string ("cgs-pin")

/* Memory counts as reused when one element sees it twice at one offset. Two
 * elements behind a tee see the same frame, and one memory may hold many. */
typedef struct {
  gconstpointer element;
  gsize offset;
} Visit;

typedef struct {
  GArray *visits; /* the first of each element */
  gboolean tried;
  gsize size;
  gboolean is_file; /* @data is a mapping of our own */

  /* These are set once the memory is pinned. */
  guint8 *data;
  CgsCudaContext *context;
} Pin;

/* It guards every pin, and is never held during a driver call. */
static GMutex lock;
static gsize pinned_bytes;

static gboolean
reserve (gsize size)
{
  CGS_LOCK (&lock);

  if (size > CGS_MAX_PINNED_BYTES - pinned_bytes)
    return FALSE;
  pinned_bytes += size;
  return TRUE;
}

static void
release (const Pin *pin, guint8 *data)
{
  if (pin->is_file && data)
    munmap (data, pin->size);
  g_mutex_lock (&lock);
  pinned_bytes -= pin->size;
  g_mutex_unlock (&lock);
}

static void
free_pin (gpointer data)
{
  g_autofree Pin *pin = data;

  if (pin->data) {
    cgs_cuda_unpin (pin->context, pin->data);
    cgs_cuda_context_unref (pin->context);
    release (pin, pin->data);
  }
  g_array_unref (pin->visits);
}

/* The memory that owns the bytes, which a shared part only borrows. */
static GstMiniObject *
owner_of (GstMemory *memory)
{
  return GST_MINI_OBJECT (memory->parent ? memory->parent : memory);
}

static const Visit *
find_visit (const Pin *pin, const GstElement *element)
{
  for (guint i = 0; i < pin->visits->len; i++) {
    if (g_array_index (pin->visits, Visit, i).element == element)
      return &g_array_index (pin->visits, Visit, i);
  }
  return NULL;
}

void
cgs_pins_note (GstElement *element, const CgsMapping *mapping)
{
  CGS_LOCK (&lock);

  for (gint i = 0; i < mapping->n_maps; i++) {
    GstMemory *memory = mapping->map[i].memory;
    const Visit visit = { element, memory->offset };
    Pin *pin = gst_mini_object_get_qdata (owner_of (memory), PIN_QUARK);

    if (!pin) {
      pin = g_new0 (Pin, 1);
      pin->visits = g_array_new (FALSE, FALSE, sizeof (Visit));
      pin->size = memory->maxsize;
      pin->is_file = gst_is_fd_memory (memory);
      gst_mini_object_set_qdata (owner_of (memory), PIN_QUARK, pin, free_pin);
    }
    if (!find_visit (pin, element))
      g_array_append_val (pin->visits, visit);
  }
}

/* Whether @start is mapped with MAP_SHARED, which GStreamer does not tell. A
 * private mapping may hold changes that its file lacks. */
static gboolean
is_shared_mapping (gconstpointer start)
{
  g_autofree gchar *pattern = g_strdup_printf (
      "^0*%" G_GINTPTR_MODIFIER "x-\\S+ ...s", (guintptr) start);
  g_autofree gchar *maps = NULL;

  return g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL) &&
      g_regex_match_simple (pattern, maps, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* Bytes that stay where they are for as long as @memory lives, or NULL. It is
 * mapped at @start. GStreamer may unmap a file between frames, so we make a
 * mapping of our own. */
static guint8 *
find_lasting_bytes (const Pin *pin, GstMemory *memory, guint8 *start)
{
  gpointer own;

  if (gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM))
    return start;
  /* Only in v4l2src's mmap mode do the bytes belong to the memory. */
  if (gst_memory_is_type (memory, "V4l2Memory"))
    return is_shared_mapping (start) ? start : NULL;
  if (!pin->is_file || !is_shared_mapping (start))
    return NULL;
  own = mmap (
      NULL, pin->size, PROT_READ, MAP_SHARED, gst_fd_memory_get_fd (memory), 0);
  return own == MAP_FAILED ? NULL : own;
}

static void
try_to_pin (GstElement *element, CgsCudaContext *context, Pin *pin,
    GstMemory *memory, guint8 *start)
{
  g_autoptr (GError) error = NULL;
  guint8 *data;

  if (!reserve (pin->size)) {
    GST_INFO_OBJECT (element,
        "pin-input: staging memory %p, since the limit of %" G_GSIZE_FORMAT
        " pinned bytes is reached",
        memory, CGS_MAX_PINNED_BYTES);
    return;
  }
  data = find_lasting_bytes (pin, memory, start);
  if (!data || !cgs_cuda_pin (context, data, pin->size, &error)) {
    GST_INFO_OBJECT (element, "pin-input: staging %s memory %p: %s",
        memory->allocator->mem_type, memory,
        error ? error->message : "its bytes may move between frames");
    release (pin, data);
    return;
  }
  GST_DEBUG_OBJECT (element,
      "pin-input: pinned %" G_GSIZE_FORMAT " bytes of memory %p", pin->size,
      memory);
  g_mutex_lock (&lock);
  pin->data = data;
  pin->context = cgs_cuda_context_ref (context);
  g_mutex_unlock (&lock);
}

/* Returns whether it is for this caller to pin the memory. */
static gboolean
claim (Pin *pin, const GstElement *element, const GstMemory *memory)
{
  CGS_LOCK (&lock);
  const Visit *visit = find_visit (pin, element);

  if (pin->tried || !visit || visit->offset != memory->offset)
    return FALSE;
  pin->tried = TRUE;
  return TRUE;
}

void
cgs_pins_use (GstElement *element, CgsCudaContext *context,
    const CgsMapping *mapping, CgsImage *image)
{
  for (gint i = 0; i < mapping->n_maps; i++) {
    GstMemory *memory = mapping->map[i].memory;
    guint8 *start = mapping->map[i].data - memory->offset;
    Pin *pin = gst_mini_object_get_qdata (owner_of (memory), PIN_QUARK);

    if (!pin)
      continue;
    if (claim (pin, element, memory))
      try_to_pin (element, context, pin, memory, start);
    g_mutex_lock (&lock);
    if (pin->data && pin->is_file)
      image->plane[i].data = pin->data + (image->plane[i].data - start);
    g_mutex_unlock (&lock);
  }
}
