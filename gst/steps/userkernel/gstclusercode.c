/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclusercode.h"

#include <string.h>

#include "plan/gstcltext.h"

#define COMMENT "//[^\\r\\n]*|/\\*(?s:.*?)\\*/"
#define PARAM_LINE                                                     \
  "^[ \\t]*//[ \\t]*@param[ \\t]+(\\w+)[ \\t]+"                        \
  "([-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)f?(?![.,]?[\\w.])" \
  "|(?:" COMMENT ")(*SKIP)(*FAIL)"

#define OUTSIDE_COMMENTS "(?:" COMMENT ")(*SKIP)(*FAIL)|"
#define INCLUDE_LINE \
  "^[ \\t]*#[ \\t]*include\\b[ \\t]*(?:[\"<]([^\">\\r\\n]*))?"

/* Of all included files together. */
#define MAX_INCLUDED (64 * GST_CL_MEBIBYTE)

static const gchar *const keywords[] = { "auto", "bool", "break", "case",
  "char", "const", "constant", "continue", "default", "do", "double", "else",
  "enum", "extern", "false", "float", "for", "global", "goto", "half", "if",
  "inline", "int", "kernel", "local", "long", "private", "register", "restrict",
  "return", "short", "signed", "sizeof", "static", "struct", "switch", "true",
  "typedef", "union", "unsigned", "void", "volatile", "while", NULL };

gboolean
gst_cl_is_identifier (const gchar *name)
{
  return *name && !g_ascii_isdigit (*name) &&
      !g_strv_contains (keywords, name) &&
      name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] == '\0';
}

/* Returns the first group of each match. */
static GPtrArray *
find_all (const gchar *pattern, const gchar *code)
{
  g_autoptr (GRegex) regex =
      g_regex_new (pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  GPtrArray *found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, code, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (found, g_match_info_fetch (match, 1) ?: g_strdup (""));
  return found;
}

/* A compiler looks beside the file that includes, and then in the current
 * folder. folder is NULL for the kernel itself, which the compiler gets as
 * text. */
static void
list_includes (const gchar *code, const gchar *folder, GQueue *paths)
{
  g_autoptr (GPtrArray) names = find_all (OUTSIDE_COMMENTS INCLUDE_LINE, code);

  for (guint i = 0; i < names->len; i++) {
    g_autofree gchar *beside =
        g_canonicalize_filename (names->pdata[i], folder);

    g_queue_push_tail (paths,
        g_file_test (beside, G_FILE_TEST_EXISTS)
            ? g_steal_pointer (&beside)
            : g_canonicalize_filename (names->pdata[i], NULL));
  }
}

gchar *
gst_cl_user_code_gather (const gchar *code, gboolean *is_whole)
{
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GString *all = g_string_new (code);
  GQueue paths = G_QUEUE_INIT;
  gsize room = MAX_INCLUDED, length = 0;

  *is_whole = TRUE;
  list_includes (code, NULL, &paths);
  for (gchar *path; (path = g_queue_pop_head (&paths));) {
    if (!g_hash_table_add (seen, path))
      continue;

    g_autofree gchar *text = gst_cl_text_load (path, room, &length, NULL);
    g_autofree gchar *folder = g_path_get_dirname (path);

    *is_whole &= text != NULL;
    if (text) {
      room -= MIN (length, room);
      g_string_append (g_string_append_c (all, '\n'), text);
      list_includes (text, folder, &paths);
    }
  }
  return g_string_free (all, FALSE);
}

GHashTable *
gst_cl_user_code_list_words (const gchar *code)
{
  g_autoptr (GPtrArray) words =
      find_all (OUTSIDE_COMMENTS "\\b([A-Za-z_]\\w*)", code);
  GHashTable *set =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < words->len; i++)
    g_hash_table_add (set, g_steal_pointer (&words->pdata[i]));
  return set;
}

gboolean
gst_cl_user_code_names (const gchar *code, const gchar *member)
{
  g_autofree gchar *pattern = g_strdup_printf (
      OUTSIDE_COMMENTS "(?<!\\.params)(?:\\.|->)\\s*%s\\b", member);

  return g_regex_match_simple (pattern, code, G_REGEX_RAW, 0);
}

GstStructure *
gst_cl_user_code_get_defaults (const gchar *code)
{
  GstStructure *defaults = gst_structure_new_empty ("defaults");
  g_autoptr (GRegex) regex =
      g_regex_new (PARAM_LINE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, code, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (match, 1);
    g_autofree gchar *value = g_match_info_fetch (match, 2);

    if (gst_cl_is_identifier (name))
      gst_structure_set (
          defaults, name, G_TYPE_DOUBLE, g_ascii_strtod (value, NULL), NULL);
    if (gst_structure_n_fields (defaults) > GST_CL_MAX_PARAMS)
      break;
  }
  return defaults;
}
