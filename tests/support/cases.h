/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Jobs for comparing one implementation of the rows with another. This needs
 * only the C library, so that it can be built for other processors. */

#pragma once

#include "core/pixel.h"

#define CASE_POISON 0xa5

/* Every plane is an allocation of its own that ends with its last pixel. */
typedef struct {
  const CgsFormat *in, *out;
  CgsJob job; /* its output is poisoned */
  ptrdiff_t row_bytes[CGS_MAX_PLANES], out_row_bytes;
  int rows[CGS_MAX_PLANES];
  int skew; /* of every address from its allocation */
} Case;

/* Returns false if the implementation is wrong. */
typedef bool (*CaseFunc) (const Case *test, void *data);

/* Runs every input format to every gray, with random and extreme samples, at
 * each of @widths (ending with 0), aligned and not. Names the first failure. */
bool cases_run (const int *widths, CaseFunc func, void *data);

size_t case_out_size (const Case *test);

/* Whether @found, laid out like the job's output, has the bytes of the portable
 * rows, padding included. */
bool case_matches_portable (const Case *test, const uint8_t *found);
