/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* The errors of a back end. */
#define CGS_ERROR g_quark_from_static_string ("cgs-error")

typedef enum {
  CGS_ERROR_FAILED,
  CGS_ERROR_MEMORY,
} CgsError;

/* Takes the arguments of g_set_error (), and is FALSE. */
#define CGS_FAIL(...) (g_set_error (__VA_ARGS__), FALSE)
