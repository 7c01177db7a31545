/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU back end. It takes host memory only, and cannot fail. */

#pragma once

#include "core/backend.h"

CgsBackend *cgs_cpu_backend_new (void);
