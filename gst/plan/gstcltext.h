/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that users name in properties. */

#pragma once

#include <gst/gst.h>

#define GST_CL_MEBIBYTE ((gsize) 1024 * 1024)

/* Refuses a file of more than limit bytes without reading it. */
gchar *gst_cl_text_load (
    const gchar *path, gsize limit, gsize *length, GError **error);

/* Returns where the text starts, after any byte order mark, or NULL if it is
 * not text. */
const gchar *gst_cl_text_check (
    const gchar *name, const gchar *text, gsize length, GError **error);
