/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsource.h"

#include <gio/gio.h>

#include "gstclshapes.h"

#define RESOURCE_PREFIX "/org/freedesktop/gstreamer/opencl/"

/* files are names split by spaces. */
static void
append_files (GString *source, const gchar *files)
{
  g_auto (GStrv) names = g_strsplit (files, " ", -1);

  for (gchar **name = names; *name; name++) {
    g_autofree gchar *path = g_strconcat (RESOURCE_PREFIX, *name, NULL);
    g_autoptr (GBytes) file = g_resources_lookup_data (path, 0, NULL);

    if (!file)
      g_error ("kernels/%s is not in the build", *name);
    g_string_append_printf (source, "#line 1 \"%s\"\n", *name);
    g_string_append_len (source, g_bytes_get_data (file, NULL),
        (gssize) g_bytes_get_size (file));
  }
}

static void
append_step_file (GString *source, const GstClStep *step)
{
  g_autofree gchar *name = g_strdup_printf ("steps/%s.cl", step->name);

  append_files (source, name);
}

static GString *
begin_source (const GstClPass *pass, const GstClPassStep *steps, guint n_steps)
{
  GString *source = g_string_new (NULL);

  g_string_append_printf (source,
      "#define SHAPE_STRIPS %d\n#define GROUP_SIZE %" G_GSIZE_FORMAT "\n",
      pass->device->shape == GST_CL_SHAPE_STRIPS, pass->group_size);
  append_files (source, "tonemap.h");
  for (guint i = 0; i < n_steps; i++) {
    if (steps[i].step->values_fields)
      g_string_append_printf (source, "typedef struct { %s } %s_values_t;\n",
          steps[i].step->values_fields, steps[i].step->name);
  }
  append_files (source, "maths.cl shape.cl");
  return source;
}

/* Each list is a macro that applies another to the name of each of its steps.
 */
static void
define_step_lists (GString *source, const GstClPass *pass)
{
  static const gchar *const lists[] = { "VALUES", "TABLES", "BEFORE", "AFTER" };

  for (guint list = 0; list < G_N_ELEMENTS (lists); list++) {
    g_string_append_printf (source, "#define STEPS_%s(DO)", lists[list]);
    for (guint i = 0; i < pass->n_steps; i++) {
      const GstClPassStep *own = &pass->steps[i];
      const gboolean is_in[] = { own->step->values_size > 0, own->step->table,
        !pass->main_step || own < pass->main_step,
        pass->main_step && own > pass->main_step };

      if (is_in[list])
        g_string_append_printf (source, " DO (%s)", own->step->name);
    }
    g_string_append_c (source, '\n');
  }
}

static GString *
make_source (const GstClPass *pass, const gchar *files)
{
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  GString *source = begin_source (pass, pass->steps, pass->n_steps);

  g_string_append_printf (source,
      "#define STEP_VALUES_SIZE %u\n#define FILTER %u\n#define SPACING %d\n"
      "#define FILTERED_COMPONENTS 0x%x\n#define CHANGED_COMPONENTS 0x%x\n"
      "#define REPLACES_HIDDEN %d\n#define TAKES_SECOND %d\n"
      "#define TAKES_STATE %d\n%s",
      pass->values_size, pass->filter, pass->spacing, pass->filtered_components,
      pass->changed_components, pass->replaces_hidden,
      (pass->more_takes & GST_CL_TAKES_SECOND) != 0,
      (pass->more_takes & GST_CL_TAKES_STATE) != 0, pass->defines->str);
  define_step_lists (source, pass);
  gst_cl_format_define (pass->format,
      pass->source_resource == GST_CL_RESOURCE_INPUT,
      pass->target_resource == GST_CL_RESOURCE_OUTPUT, source);
  /* Without these, formats that differ only in subsampling share a program. */
  if (pass->has_blocks)
    g_string_append_printf (source,
        "#define BLOCK_WIDTH %d\n#define BLOCK_HEIGHT %d\n",
        1 << finfo->w_sub[1], 1 << finfo->h_sub[1]);
  append_files (source, "pass.h format.cl");
  if (pass->more_takes & GST_CL_TAKES_SECOND)
    append_files (source, "second.h second.cl");
  append_files (source, files);
  if (pass->files)
    append_files (source, pass->files);
  for (guint i = 0; i < pass->n_steps; i++) {
    append_step_file (source, pass->steps[i].step);
    if (pass->steps[i].step->extend_source)
      pass->steps[i].step->extend_source (&pass->steps[i], source);
  }
  return source;
}

/* examples has a list for kernels without the params, and one for those with.
 */
static void
add_examples (
    const GstClPass *pass, const GstClKernelInfo *kernel, GArray **examples)
{
  for (; kernel && kernel->name; kernel++) {
    GstClDispatch example = { 0 };

    gst_cl_pass_add_arguments (pass, kernel, 0, &example);
    g_array_append_val (
        examples[(kernel->takes & GST_CL_TAKES_PARAMS) != 0], example);
  }
}

static GstClProgram *
get_program (const GstClPass *pass, const GString *source, GArray *examples)
{
  return gst_cl_program_get (pass->device, source->str, pass->group_size,
      (const GstClDispatch *) examples->data, examples->len);
}

void
gst_cl_source_get_programs (GstClPass *pass)
{
  g_autoptr (GArray) own = g_array_new (FALSE, FALSE, sizeof (GstClDispatch));
  g_autoptr (GArray) others =
      g_array_new (FALSE, FALSE, sizeof (GstClDispatch));
  GArray *examples[] = { own, others };
  const gchar *files;

  add_examples (pass, gst_cl_shapes_get_kernels (pass, &files), examples);
  add_examples (pass, pass->kernels, examples);
  if (pass->deriving_kernel)
    add_examples (pass,
        (const GstClKernelInfo[]){ *pass->deriving_kernel, { NULL } },
        examples);
  if (others->len > 0) {
    pass->source = make_source (pass, files);
    pass->program = get_program (pass, pass->source, others);
  }
  if (own->len > 0) {
    g_autoptr (GString) source = begin_source (pass, pass->main_step, 1);

    if (pass->own_files) {
      g_string_append (source, pass->defines->str);
      append_files (source, pass->own_files);
    } else {
      g_string_append (source, "#define IS_FORMAT_FREE 1\n");
      append_step_file (source, pass->main_step->step);
    }
    pass->own_program = get_program (pass, source, own);
  }
}
