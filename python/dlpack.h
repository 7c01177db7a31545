/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of DLPack 1.3's binary interface that the package uses. Debian's
 * header is too old to have the versioned tensor or the exchange table. */

#pragma once

#include <glib.h>

enum {
  DL_CPU = 1,
  DL_CUDA = 2,
  DL_CUDA_HOST = 3,
  DL_CUDA_MANAGED = 13,
};

enum {
  DL_UINT = 1,
  DL_FLOAT = 2,
  DL_BFLOAT = 4,
};

#define DL_MAJOR 1
#define DL_READ_ONLY 1
#define DL_IS_COPIED 2

#define DL_CAPSULE "dltensor"
#define DL_VERSIONED_CAPSULE "dltensor_versioned"
#define DL_EXCHANGE_CAPSULE "dlpack_exchange_api"

typedef struct {
  gpointer data;
  gint32 device_type, device_id;
  gint32 ndim;
  guint8 code, bits;
  guint16 lanes;
  gint64 *shape;
  gint64 *strides; /* in elements, or NULL if the tensor is compact */
  guint64 byte_offset;
} DlTensor;

typedef struct _DlManaged {
  DlTensor tensor;
  gpointer owner;
  void (*deleter) (struct _DlManaged *self);
} DlManaged;

typedef struct _DlVersioned {
  guint32 major, minor;
  gpointer owner;
  void (*deleter) (struct _DlVersioned *self);
  guint64 flags;
  DlTensor tensor;
} DlVersioned;

/* Each call returns 0, or sets a Python exception. */
typedef struct _DlExchange {
  guint32 major, minor;
  const struct _DlExchange *older;
  gpointer allocate;
  int (*export_tensor) (gpointer object, DlVersioned **tensor);
  gpointer import_tensor, view_tensor;
  int (*current_stream) (gint32 type, gint32 device_id, gpointer *stream);
} DlExchange;
