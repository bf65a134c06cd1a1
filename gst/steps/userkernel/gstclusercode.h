/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the text of a user's kernel says besides its function. */

#pragma once

#include <gst/gst.h>

#define GST_CL_MAX_PARAMS 256

gboolean gst_cl_is_identifier (const gchar *name);

/* Returns the code, and after it the files that it includes, as far as they can
 * be found. is_whole tells that all were. */
gchar *gst_cl_user_code_gather (const gchar *code, gboolean *is_whole);

/* Whether the code, outside comments, names this member of anything but
 * params. */
gboolean gst_cl_user_code_names (const gchar *code, const gchar *member);

/* Returns the set of the code's words, outside comments. */
GHashTable *gst_cl_user_code_list_words (const gchar *code);

/* The numbers that the code's "// @param NAME VALUE" lines give. A line with
 * anything else for a name or a value is a comment like any other. Reading
 * stops one past GST_CL_MAX_PARAMS. */
GstStructure *gst_cl_user_code_get_defaults (const gchar *code);
