/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserkernel.h"

#include <string.h>

#include "gstclusercode.h"
#include "gstcluserpictures.h"
#include "plan/gstcltext.h"

#define MAX_CODE_SIZE GST_CL_MEBIBYTE

static const GstClBinding user_params = { "user_params", GST_CL_BINDING_BUFFER,
  "const gst_cl_params" };

/* Counted as a GLib atomic box. */
typedef struct {
  gchar *text, *name;
  gchar *version; /* changes when a file that the text includes does */
  GstStructure *defaults;
  GHashTable *words;
  GError *fault; /* why there is no text, or NULL */
  gboolean names_second, names_previous;
} Code;

/* The data of the step's settings. Any of these may be NULL. */
typedef struct {
  Code *code;
  GstStructure *given;
  GstStructure *params; /* those given, and the defaults of the rest */
  gchar *unused_names;
} GstClUserKernel;

/* The step's data in a pass. */
typedef struct {
  GstClCode code;
  GString *params_type;
  GList *names;                              /* of the params */
  gfloat numbers[2 * GST_CL_MAX_PARAMS + 1]; /* given ones, defaults, the end */
} Program;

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
free_program (gpointer data)
{
  Program *program = data;

  g_string_free (program->params_type, TRUE);
  g_list_free (program->names);
  g_free (program);
}

static void
set_up (GstClPassStep *self)
{
  const Code *code = get_kernel (self->planned->data)->code;
  GstClPass *pass = self->pass;
  Program *program = g_new0 (Program, 1);
  GString *type = g_string_new ("#line 1 \"params\"\ntypedef struct {");

  self->data = program;
  self->free_data = free_program;
  program->names = list_names (self->planned);
  program->params_type = type;
  for (const GList *link = program->names; link; link = link->next)
    g_string_append_printf (type, " float %s;", (const gchar *) link->data);
  g_string_append (type, " float gst_cl_end; } gst_cl_params;\n");
  program->code = (GstClCode){ code->name, type->str, code->text, code->version,
    "frame_t|read_pixel|sample_pixel" };
  if (code->fault)
    pass->plan->error = g_error_copy (code->fault);

  pass->code = &program->code;
  gst_cl_pass_add_input (pass, &user_params);
  gst_cl_pass_define (pass, "HAS_PREVIOUS", code->names_previous);
  gst_cl_pass_define (pass, "HAS_SECOND", code->names_second);
  if (code->names_previous)
    gst_cl_previous_set_up (self);
  if (code->names_second)
    gst_cl_second_set_up (self);
}

/* While a program with other params is built, one that has gone from the
 * settings keeps its value. */
static void
set_values (GstClPassStep *self)
{
  const GstStructure *params = get_kernel (self->settings->data)->params;
  Program *program = self->data;
  gsize count = 0;

  for (const GList *link = program->names; link; link = link->next, count++) {
    if (params && gst_structure_has_field (params, link->data))
      get_number (params, link->data, &program->numbers[count]);
  }

  gsize size = (count + 1) * sizeof (gfloat);

  gst_cl_bind_copy (&self->pass->scope, &user_params, program->numbers, size);
}

static void
begin_job (GstClPassStep *self)
{
  const Code *code = get_kernel (self->planned->data)->code;

  if (code->names_previous)
    gst_cl_previous_begin_job (self);
  if (code->names_second)
    gst_cl_second_begin_job (self);
}

static void
observe (gpointer history, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  const Code *code = get_kernel (settings->data)->code;

  gst_cl_user_history_observe (history, arrival, code && code->names_previous);
}

const GstClStep gst_cl_user_kernel_step = {
  .name = "userkernel",
  .works_on = GST_CL_ON_PIXELS,
  GST_CL_VALUES (GstClUserValues),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .judge_change = gst_cl_judge_as_required, /* it may hide something */
  .set_up = set_up,
  .set_values = set_values,
  .begin_job = begin_job,
  .history_size = sizeof (GstClUserHistory),
  .observe = observe,
  .clear_history = gst_cl_user_history_clear,
};
