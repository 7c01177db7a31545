/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A counted reference to a CUDA context, which memory holds so that it can
 * outlive the element. Any thread may call these. This header needs no CUDA
 * toolkit; without one, absent.c implements it. */

#pragma once

#include "core/error.h"

typedef struct {
  gpointer handle; /* CUcontext */
  gint device; /* CUdevice */

  /* Keeps a context that is not the primary one alive. */
  gpointer owner;
  GDestroyNotify release_owner;
} CgsCudaContext;

/* Loads and initialises the driver. It must succeed before anything else. */
gboolean cgs_cuda_init (GError **error);

/* While any thread captures a CUDA graph, waits, allocations and frees fail on
 * every other thread and spoil the capture. Between these two calls, which may
 * nest, they are allowed on this one, also when libgstcuda makes them. */
void cgs_cuda_relax_capture_mode (void);
void cgs_cuda_restore_capture_mode (void);

/* The primary context of a device, which the CUDA runtime also uses. */
CgsCudaContext *cgs_cuda_context_new_primary (gint device_id, GError **error);

/* Takes over the reference to @owner. */
CgsCudaContext *cgs_cuda_context_new_wrapped (
    gpointer handle, gint device, gpointer owner, GDestroyNotify release_owner);

#define cgs_cuda_context_ref(context) g_atomic_rc_box_acquire (context)
void cgs_cuda_context_unref (CgsCudaContext *context);

/* Makes @context current for this thread, and relaxes its capture mode. With
 * g_auto (), a result that is TRUE is popped at the end of its scope. */
typedef gboolean CgsCurrent;
CgsCurrent cgs_cuda_context_push (CgsCudaContext *context, GError **error);
void cgs_cuda_context_pop (CgsCurrent is_current);
/* NOLINTNEXTLINE(readability-non-const-parameter): GLib declares it */
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (CgsCurrent, cgs_cuda_context_pop, FALSE)

/* The same for code that releases things, and goes on if the push fails. */
#define CGS_ENTER(context)                       \
  G_GNUC_UNUSED g_auto (CgsCurrent) is_current = \
      cgs_cuda_context_push (context, NULL)

/* A non-blocking stream of the highest priority, or NULL. */
gpointer cgs_cuda_open_stream (CgsCudaContext *context, GError **error);
void cgs_cuda_close_stream (CgsCudaContext *context, gpointer stream);

/* Zeroes device memory on @stream, and waits for that. */
gboolean cgs_cuda_clear (CgsCudaContext *context, gpointer memory, gsize size,
    gpointer stream, GError **error);

/* Copies between device or pinned memory on @stream, and waits for that. */
gboolean cgs_cuda_copy (CgsCudaContext *context, gpointer to,
    gconstpointer from, gsize size, gpointer stream, GError **error);

/* Copies @rows of device memory so that no padding lies between them, and waits
 * for that. */
gboolean cgs_cuda_pack (CgsCudaContext *context, gpointer to,
    gconstpointer from, gsize stride, gsize row_bytes, gsize rows,
    gpointer stream, GError **error);

/* Page-locks host memory, for every context. Unpinning it waits for all work in
 * @context. */
gboolean cgs_cuda_pin (
    CgsCudaContext *context, gpointer data, gsize size, GError **error);
void cgs_cuda_unpin (CgsCudaContext *context, gpointer data);

/* Waits for what has been queued on @stream. */
gboolean cgs_cuda_wait (
    CgsCudaContext *context, gpointer stream, GError **error);
