/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserkernel.h"

#include <string.h>

#include "plan/gstclsecondview.h"
#include "plan/gstclstate.h"
#include "plan/gstcltext.h"
#include "gstclusercode.h"

#define MAX_CODE_SIZE GST_CL_MEBIBYTE

#define USER_FILE "gst-cl-user-kernel"
/* NVIDIA's compiler ignores #line, and counts from the top of this. */
#define WHOLE_FILE "<kernel>"

/* The plugin's kernels are formatted so that these find every name in them. */
#define DECLARED_NAME                                             \
  "^(?!read_pixel|sample_pixel|run_blocks|STEPS_|DEFINE_)(\\w+) " \
  "\\(|^(?:typedef .*|} "                                         \
  ")\\b(?!frame_t)(\\w+);"
#define MACRO_NAME "^#define (\\w+)"

/* Counted as a GLib atomic box. */
typedef struct {
  gchar *text, *name;
  gchar *version; /* changes when a file that the text includes does */
  GstStructure *defaults;
  GHashTable *words;
  GError *fault; /* why there is no text, or NULL */
  gboolean names_second, names_previous;
} Code;

/* The step's data. Any of these may be NULL. */
typedef struct {
  Code *code;
  GstStructure *given;
  GstStructure *params; /* those given, and the defaults of the rest */
  gchar *unused_names;
} GstClUserKernel;

typedef struct {
  GstClState
      previous[2]; /* the second for the bottom fields of alternate frames */
  GstClConvertedPicture second;
} History;

static gboolean
get_number (const GstStructure *params, const gchar *name, gfloat *number)
{
  GValue value = G_VALUE_INIT;
  gboolean is_number =
      g_value_transform (gst_structure_get_value (params, name),
          g_value_init (&value, G_TYPE_FLOAT));

  *number = g_value_get_float (&value);
  return is_number;
}

static gboolean
check_params (const GstStructure *params, GError **error)
{
  if (gst_structure_n_fields (params) > GST_CL_MAX_PARAMS) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "Bad params: there are more than %d", GST_CL_MAX_PARAMS);
    return FALSE;
  }
  for (gint i = 0; i < gst_structure_n_fields (params); i++) {
    const gchar *name = gst_structure_nth_field_name (params, i);
    gfloat number;

    if (!gst_cl_is_identifier (name) || !get_number (params, name, &number)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "Bad params: \"%s\" is not a %s", name,
          gst_cl_is_identifier (name) ? "number" : "plain C identifier");
      return FALSE;
    }
  }
  return TRUE;
}

static void
clear_code (gpointer data)
{
  Code *code = data;

  g_free (code->text);
  g_free (code->name);
  g_free (code->version);
  gst_structure_free (code->defaults);
  g_clear_pointer (&code->words, g_hash_table_unref);
  g_clear_error (&code->fault);
}

static void
unref_code (Code *code)
{
  g_atomic_rc_box_release_full (code, clear_code);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Code, unref_code)

static void
free_kernel (gpointer data)
{
  GstClUserKernel *kernel = data;

  g_clear_pointer (&kernel->code, unref_code);
  gst_clear_structure (&kernel->given);
  gst_clear_structure (&kernel->params);
  g_free (kernel->unused_names);
  g_free (kernel);
}

static GBytes *
make_data (Code *code, const GstStructure *given)
{
  GstClUserKernel *kernel = g_new (GstClUserKernel, 1);
  g_autoptr (GString) unused = g_string_new (NULL);

  kernel->code = code ? g_atomic_rc_box_acquire (code) : NULL;
  kernel->given = given ? gst_structure_copy (given) : NULL;
  kernel->params = code ? gst_structure_copy (code->defaults) : NULL;
  for (gint i = 0; code && given && i < gst_structure_n_fields (given); i++) {
    const gchar *name = gst_structure_nth_field_name (given, i);

    gst_structure_set_value (
        kernel->params, name, gst_structure_get_value (given, name));
    if (code->words && !g_hash_table_contains (code->words, name))
      g_string_append_printf (unused, "%s%s", unused->len ? ", " : "", name);
  }
  kernel->unused_names = unused->len ? g_strdup (unused->str) : NULL;
  return g_bytes_new_with_free_func (
      kernel, sizeof (*kernel), free_kernel, kernel);
}

static const GstClUserKernel *
get_kernel (GBytes *data)
{
  static const GstClUserKernel none;

  return data ? g_bytes_get_data (data, NULL) : &none;
}

GBytes *
gst_cl_user_kernel_with_code (
    GBytes *old, const gchar *location, const gchar *source, GError **error)
{
  gboolean has_file = location && *location;
  g_autofree gchar *name =
      g_filename_display_name (has_file ? location : "source");
  g_autofree gchar *contents = NULL;
  gsize length = source ? strlen (source) : 0;

  if (has_file) {
    contents = gst_cl_text_load (location, MAX_CODE_SIZE, &length, error);
    source = contents;
  } else if (length == 0) {
    return make_data (NULL, get_kernel (old)->given);
  } else if (length > MAX_CODE_SIZE) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "source: the text is over the limit of 1 MiB");
    return NULL;
  }
  if (!source || !(source = gst_cl_text_check (name, source, length, error)))
    return NULL;

  g_autoptr (Code) code = g_atomic_rc_box_new (Code);
  gboolean is_whole;
  g_autofree gchar *all = gst_cl_user_code_gather (source, &is_whole);

  /* A file that only the compiler can find may have changed at any time. */
  *code = (Code){ g_strdup (source), g_strdup (name),
    is_whole ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1)
             : g_uuid_string_random (),
    gst_cl_user_code_get_defaults (source), gst_cl_user_code_list_words (all),
    NULL, gst_cl_user_code_names (all, "second"),
    gst_cl_user_code_names (all, "previous") };
  if (!check_params (code->defaults, error)) {
    g_prefix_error (error, "%s: ", name);
    return NULL;
  }
  return make_data (code, get_kernel (old)->given);
}

GBytes *
gst_cl_user_kernel_with_params (
    GBytes *old, const GstStructure *params, GError **error)
{
  if (params && !check_params (params, error))
    return NULL;
  return make_data (get_kernel (old)->code, params);
}

GBytes *
gst_cl_user_kernel_with_fault (GBytes *old, const GError *fault)
{
  g_autoptr (Code) code = g_atomic_rc_box_new (Code);

  *code = (Code){ .defaults = gst_structure_new_empty ("defaults"),
    .fault = g_error_copy (fault) };
  return make_data (code, get_kernel (old)->given);
}

gboolean
gst_cl_user_kernel_has_code (GBytes *data)
{
  return get_kernel (data)->code && !get_kernel (data)->code->fault;
}

const gchar *
gst_cl_user_kernel_get_unused_names (GBytes *data)
{
  return get_kernel (data)->unused_names;
}

/* Sorted, so that their order makes no new program. */
static GList *
list_names (const GstClStepSettings *settings)
{
  const GstStructure *params = get_kernel (settings->data)->params;
  GList *names = NULL;

  for (gint i = 0; params && i < gst_structure_n_fields (params); i++)
    names = g_list_prepend (
        names, (gpointer) gst_structure_nth_field_name (params, i));
  return g_list_sort (names, (GCompareFunc) strcmp);
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return get_kernel (settings->data)->code != NULL;
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  const GstClUserKernel *first = get_kernel (a->data);
  const GstClUserKernel *second = get_kernel (b->data);
  gint count = first->params ? gst_structure_n_fields (first->params) : 0;
  gboolean is_same = first->code == second->code &&
      count == (second->params ? gst_structure_n_fields (second->params) : 0);

  for (gint i = 0; is_same && first != second && i < count; i++)
    is_same = gst_structure_has_field (
        second->params, gst_structure_nth_field_name (first->params, i));
  return is_same;
}

static void
set_up (GstClPassStep *self)
{
  const Code *code = get_kernel (self->planned->data)->code;

  self->pass->fault = code->fault;
  if (code->names_previous)
    self->pass->more_takes = GST_CL_TAKES_STATE;
  if (code->names_second)
    gst_cl_pass_set_up_picture_view (self->pass);
}

static void
free_history (gpointer data)
{
  History *history = data;

  for (guint i = 0; i < G_N_ELEMENTS (history->previous); i++)
    gst_cl_state_clear (&history->previous[i]);
  g_clear_pointer (&history->second.memory, gst_memory_unref);
  g_free (history);
}

static void
observe (gpointer *data, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  const Code *code = get_kernel (settings->data)->code;
  History *history = *data ? *data : g_new0 (History, 1);
  gboolean is_bottom = gst_cl_is_one_field (arrival->info) &&
      GST_VIDEO_BUFFER_IS_BOTTOM_FIELD (arrival->buffer);

  *data = history;
  gst_cl_state_observe (
      &history->previous[is_bottom], arrival, code && code->names_previous);
  if (arrival->has_new_caps || arrival->follows_flush) {
    gst_cl_state_clear (&history->previous[!is_bottom]);
    g_clear_pointer (&history->second.memory, gst_memory_unref);
  }
}

static void
begin_job (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClFrame *input = &pass->job->frames[GST_CL_RESOURCE_INPUT];
  History *history = self->history;

  if (pass->more_takes & GST_CL_TAKES_STATE &&
      !gst_cl_pass_use_state (pass,
          history ? &history->previous[gst_cl_frame_is_bottom_field (input)]
                  : NULL,
          &input->host.layout))
    pass->previous_resource = GST_CL_RESOURCE_INPUT;
  if (pass->more_takes & GST_CL_TAKES_SECOND)
    gst_cl_pass_view_picture (pass, history ? &history->second : NULL);
}

/* While other names are built, one that has gone keeps its value. */
static void
set_values (GstClPassStep *self)
{
  const GstStructure *params = get_kernel (self->settings.data)->params;
  g_autoptr (GList) names = list_names (self->planned);
  g_autoptr (GBytes) previous = g_steal_pointer (&self->table);
  gsize size = (g_list_length (names) + 1) * sizeof (gfloat);
  gfloat *value = gst_cl_pass_step_new_table (self, size);

  if (previous)
    memcpy (value, g_bytes_get_data (previous, NULL), size);
  for (const GList *link = names; link; link = link->next, value++) {
    if (params && gst_structure_has_field (params, link->data))
      get_number (params, link->data, value);
  }
}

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

/* Users can give their own functions and macros any name, in every release. */
static void
extend_source (const GstClPassStep *self, GString *source)
{
  const Code *code = get_kernel (self->planned->data)->code;
  g_autofree gchar *ours = g_strdup (source->str);
  g_autoptr (GList) names = list_names (self->planned);

  g_string_assign (source, "#line 1 \"params\"\ntypedef struct {");
  for (const GList *link = names; link; link = link->next)
    g_string_append_printf (source, " float %s;", (const gchar *) link->data);
  g_string_append (source, " float gst_cl_end; } gst_cl_params;\n");

  append_for_each (
      source, ours, DECLARED_NAME, "#define \\1\\2 gst_cl_\\1\\2\n");
  g_string_append (source, ours);
  append_for_each (source, ours, DECLARED_NAME, "#undef \\1\\2\n");
  append_for_each (source, ours, MACRO_NAME, "#undef \\1\n");
  /* The plugin knows the arguments of no kernel but its own. */
  g_string_append (source, "#define kernel\n#define __kernel\n");
  g_string_append_printf (source, "// %s\n#line 1 \"" USER_FILE "\"\n%s\n",
      code->version, code->text);
}

static gboolean
renumber (const GMatchInfo *match, GString *result, gpointer lines_before)
{
  g_autofree gchar *number = g_match_info_fetch (match, 1);
  gint64 line =
      g_ascii_strtoll (number, NULL, 10) - GPOINTER_TO_INT (lines_before);

  if (line > 0)
    g_string_append_printf (result, USER_FILE ":%" G_GINT64_FORMAT, line);
  else
    g_string_append_printf (result, WHOLE_FILE ":%s", number);
  return FALSE;
}

static void
explain_error (const GstClPassStep *self, GError *error)
{
  g_autoptr (GRegex) place =
      g_regex_new (WHOLE_FILE ":(\\d+)", G_REGEX_RAW, 0, NULL);
  const gchar *source = self->pass->source->str,
              *marker = strstr (source, USER_FILE);
  gint lines_before = 1;

  for (; source < marker; source++)
    lines_before += *source == '\n';

  g_autofree gchar *renumbered = g_regex_replace_eval (place, error->message,
      -1, 0, 0, renumber, GINT_TO_POINTER (lines_before), NULL);
  GString *message = g_string_new (renumbered);

  g_string_replace (
      message, USER_FILE, get_kernel (self->planned->data)->code->name, 0);
  g_free (error->message);
  error->message = g_string_free (message, FALSE);
}

const GstClStep gst_cl_user_kernel_step = {
  .name = "userkernel",
  .kind = GST_CL_STEP_PIXEL,
  .table = GST_CL_TABLE_VALUES,
  .is_on = is_on,
  .hides = is_on, /* for all that the plugin knows */
  .can_share_plan = can_share_plan,
  .set_up = set_up,
  .set_values = set_values,
  .observe = observe,
  .free_history = free_history,
  .begin_job = begin_job,
  .extend_source = extend_source,
  .explain_error = explain_error,
};
