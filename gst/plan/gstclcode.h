/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCL C that is not the plugin's own, but comes at run time. */

#pragma once

#include <glib.h>

typedef struct {
  const gchar *name; /* for the compiler's messages; never put in a source */
  const gchar
      *before;       /* declarations that go before all of the plugin's code */
  const gchar *text; /* goes after it */
  const gchar *version; /* one line, which changes when an included file does */
  /* The names of the plugin's that the text sees, split by "|". It may give its
   * own functions, types and macros any other name, in every release. */
  const gchar *visible;
} GstClCode;

/* Puts the code around the plugin's own source. */
void gst_cl_code_wrap (const GstClCode *code, GString *source);

/* Makes a compiler's message name the files and lines that a source was made
 * from. code may be NULL. */
void gst_cl_code_explain_error (
    const GstClCode *code, const gchar *source, GError *error);
