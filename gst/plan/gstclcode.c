/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcode.h"

#include <string.h>

#define CODE_FILE "gst-cl-user-kernel"
/* NVIDIA's compiler ignores #line, and counts from the top of this. */
#define WHOLE_FILE "<kernel>"

/* The plugin's kernels are formatted so that these find every name in them. */
#define FUNCTION_NAME "^(?!(?:%s) )(\\w+) \\("
#define TYPE_NAME "^(?:typedef .*|} )\\b(?!(?:%s);)(\\w+);"
#define MACRO_NAME "^#define (\\w+)"

static void
append_for_each (
    GString *source, const gchar *text, const gchar *pattern, const gchar *line)
{
  g_autoptr (GRegex) regex =
      g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree gchar *expanded =
        g_match_info_expand_references (match, line, NULL);

    g_string_append (source, expanded);
  }
}

void
gst_cl_code_wrap (const GstClCode *code, GString *source)
{
  g_autofree gchar *ours = g_strdup (source->str);
  g_autofree gchar *declared = g_strdup_printf (
      FUNCTION_NAME "|" TYPE_NAME, code->visible, code->visible);

  g_string_assign (source, code->before);
  append_for_each (source, ours, declared, "#define \\1\\2 gst_cl_\\1\\2\n");
  g_string_append (source, ours);
  append_for_each (source, ours, declared, "#undef \\1\\2\n");
  append_for_each (source, ours, MACRO_NAME, "#undef \\1\n");
  /* The plugin knows the arguments of no kernel but its own. */
  g_string_append (source, "#define kernel\n#define __kernel\n");
  g_string_append_printf (source, "// %s\n#line 1 \"" CODE_FILE "\"\n%s\n",
      code->version, code->text);
}

/* Does for a line of the whole source what its #line directives ask for. */
static gboolean
renumber (const GMatchInfo *match, GString *result, gpointer source)
{
  g_autofree gchar *digits = g_match_info_fetch (match, 1);
  g_auto (GStrv) lines = g_strsplit (source, "\n", -1);
  gint64 wanted =
      MIN (g_ascii_strtoll (digits, NULL, 10), g_strv_length (lines));

  for (gint64 i = wanted - 2; i >= 0; i--) {
    g_auto (GStrv) parts = g_str_has_prefix (lines[i], "#line ")
        ? g_strsplit (lines[i], "\"", 3)
        : NULL;

    if (parts && parts[1]) {
      g_string_append_printf (result, "%s:%" G_GINT64_FORMAT, parts[1],
          g_ascii_strtoll (lines[i] + strlen ("#line "), NULL, 10) + wanted -
              i - 2);
      return FALSE;
    }
  }
  g_string_append_printf (result, WHOLE_FILE ":%s", digits);
  return FALSE;
}

void
gst_cl_code_explain_error (
    const GstClCode *code, const gchar *source, GError *error)
{
  g_autoptr (GRegex) place =
      g_regex_new (WHOLE_FILE ":(\\d+)", G_REGEX_RAW, 0, NULL);
  g_autofree gchar *renumbered = g_regex_replace_eval (
      place, error->message, -1, 0, 0, renumber, (gpointer) source, NULL);
  GString *message = g_string_new (renumbered);

  if (code)
    g_string_replace (message, CODE_FILE, code->name, 0);
  g_free (error->message);
  error->message = g_string_free (message, FALSE);
}
