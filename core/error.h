/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* The errors of the converter and its back ends. */
#define CGS_ERROR g_quark_from_static_string ("cgs-error")

typedef enum {
  CGS_ERROR_FAILED,
  CGS_ERROR_MEMORY,
  CGS_ERROR_OPTION, /* a value cannot be used, or not with this input */
} CgsError;

/* Takes the arguments of g_set_error (), and is FALSE. */
#define CGS_FAIL(...) (g_set_error (__VA_ARGS__), FALSE)
