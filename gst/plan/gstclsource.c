/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsource.h"

#include <gio/gio.h>

#include "gstclloops.h"
#include "gstclsignature.h"

#define RESOURCE_PREFIX "/org/freedesktop/gstreamer/opencl/"
#define INCLUDE "#include \""

typedef struct {
  const GstClPass *pass;
  GString *text;
  GHashTable *done; /* the files and the images' types that the text has */
} Source;

static const gchar *
load_file (const gchar *name)
{
  g_autofree gchar *path = g_strconcat (RESOURCE_PREFIX, name, NULL);
  g_autoptr (GBytes) file = g_resources_lookup_data (path, 0, NULL);

  if (!file)
    g_error ("kernels/%s is not in the build", name);
  /* It is a part of the plugin's own memory, and ends in a 0. */
  return g_bytes_get_data (file, NULL);
}

/* Each file is appended once, with the files that it includes. */
static void
append_file (Source *self, const gchar *name) /* NOLINT(misc-no-recursion) */
{
  if (!g_hash_table_add (self->done, g_strdup (name)))
    return;

  g_auto (GStrv) lines = g_strsplit (load_file (name), "\n", -1);

  g_string_append_printf (self->text, "#line 1 \"%s\"\n", name);
  for (guint i = 0; lines[i]; i++) {
    if (g_str_has_prefix (lines[i], INCLUDE)) {
      append_file (self, g_strdelimit (lines[i] + strlen (INCLUDE), "\"", 0));
      g_string_append_printf (self->text, "#line %u \"%s\"\n", i + 2, name);
    } else {
      g_string_append_printf (self->text, "%s\n", lines[i]);
    }
  }
}

/* Appends a copy of the file in which NAME is an image's type. */
static void
append_template (Source *self, const gchar *name, const gchar *type)
{
  g_autoptr (GString) copy = g_string_new (load_file (name));

  g_string_replace (copy, "NAME", type, 0);
  g_string_append_printf (self->text, "#line 1 \"%s\"\n%s", name, copy->str);
}

static void
append_reader_and_writer (Source *self, const GstClBinding *binding)
{
  const GstClPass *pass = self->pass;

  if (binding->kind > GST_CL_BINDING_PICTURE || !binding->type ||
      !g_hash_table_add (self->done, g_strdup (binding->type)))
    return;

  /* Code for an image that is not there must compile too. */
  const GstClImage *image =
      gst_cl_scope_find_image (&pass->scope, binding) ?: pass->source;

  gst_cl_signature_define_format (
      binding, &image->format, pass->loop != GST_CL_LOOP_UNITS, self->text);
  append_template (self, "lib/reader.cl", binding->type);
  if (binding->kind == GST_CL_BINDING_IMAGE)
    append_template (self, "lib/writer.cl", binding->type);
}

static void
append_values (Source *self, const GstClPassStep *own)
{
  const GstClStep *step = own->planned->step;

  if (step->values_fields)
    g_string_append_printf (self->text, "typedef struct { %s } %s_values_t;\n",
        step->values_fields, step->name);
  if (step->values_fields && own == self->pass->main_step)
    g_string_append_printf (
        self->text, "typedef %s_values_t step_values_t;\n", step->name);
}

static void
append_params (Source *self)
{
  const GstClPass *pass = self->pass;

  for (guint i = 0; i < pass->n_steps; i++)
    append_values (self, &pass->steps[i]);
  g_string_append_printf (self->text,
      "#define STEP_VALUES_SIZE %u\n#define GST_CL_STEP_VALUES",
      pass->values_size);
  for (guint i = 0; i < pass->n_steps; i++) {
    const GstClStep *step = pass->steps[i].planned->step;

    if (step->values_fields)
      g_string_append_printf (
          self->text, " %s_values_t %s;", step->name, step->name);
  }
  g_string_append_c (self->text, '\n');
  gst_cl_loops_define (pass, self->text);
  append_file (self, "lib/pass.h");
}

/* All that the program's own files rely on. */
static void
append_common_code (Source *self, const GstClPassProgram *program)
{
  const GstClPass *pass = self->pass;
  gboolean has_params = gst_cl_pass_program_takes (program, &gst_cl_params);

  g_string_append_printf (self->text,
      "#define SHAPE_STRIPS %d\n#define GROUP_SIZE %" G_GSIZE_FORMAT "\n%s",
      pass->device->shape == GST_CL_SHAPE_STRIPS, pass->group_size,
      pass->defines->str);
  append_file (self, "lib/common.cl");
  if (has_params)
    append_params (self);
  else if (gst_cl_pass_program_takes (program, &gst_cl_values))
    append_values (self, pass->main_step);
  if (has_params || gst_cl_pass_program_takes (program, &gst_cl_target)) {
    gst_cl_layers_define (&pass->target->format, self->text);
    append_file (self, "lib/layers.cl");
  }
  for (guint i = 0; i < program->kernels->len; i++) {
    const GstClKernelInfo *kernel = program->kernels->pdata[i];

    for (guint j = 0; kernel->bindings[j]; j++)
      append_reader_and_writer (self, kernel->bindings[j]);
    /* The kernel that is generated takes over the function's name. */
    g_string_append_printf (
        self->text, "#define %s gst_cl_%s\n", kernel->name, kernel->name);
  }
}

static void
make_source (const GstClPass *pass, const GstClPassProgram *program)
{
  g_autoptr (GHashTable) done =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Source self = { pass, program->source, done };
  gboolean has_params = gst_cl_pass_program_takes (program, &gst_cl_params);

  append_common_code (&self, program);
  /* The loop's file was added last, and the steps' files need it. */
  for (guint i = program->files->len; i-- > 0;)
    append_file (&self, program->files->pdata[i]);
  for (guint i = 0; i < pass->n_steps && has_params; i++) {
    const GstClStep *step = pass->steps[i].planned->step;
    g_autofree gchar *name = g_strdup_printf ("steps/%s.cl", step->name);

    if (step->works_on)
      append_file (&self, name);
  }
  g_string_append (self.text, "#line 1 \"generated from the bindings\"\n");
  for (guint i = 0; i < program->kernels->len; i++)
    gst_cl_signature_append_kernel (
        program->kernels->pdata[i], pass->device->shape, self.text);
  if (pass->code && has_params)
    gst_cl_code_wrap (pass->code, self.text);
}

void
gst_cl_source_start_builds (GstClPass *pass, GPtrArray *builds)
{
  for (guint i = 0; i < G_N_ELEMENTS (pass->programs); i++) {
    GstClPassProgram *program = &pass->programs[i];
    guint count = program->kernels->len;
    g_autofree GstClDispatch *examples = g_new0 (GstClDispatch, count);

    if (count == 0)
      continue;
    for (guint j = 0; j < count; j++)
      gst_cl_scope_add_arguments (&pass->scope, program->kernels->pdata[j],
          pass->selection, &examples[j]);
    make_source (pass, program);
    program->built = gst_cl_program_get (
        pass->device, program->source->str, pass->group_size, examples, count);
    g_ptr_array_add (builds, program->built);
  }
}
