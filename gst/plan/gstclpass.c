/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpass.h"

/* More strips than cores evens out the load. A strip of the unit loop repeats
 * the rows around it, so that loop takes fewer than a loop over pieces. */
#define STRIPS_PER_CORE 2
#define PIECE_STRIPS_PER_CORE 4
#define MIN_STRIP_ROWS 16
/* A GPU's compute unit takes about so many work-items to stay busy. */
#define ITEMS_PER_UNIT 1536

GstClPass *
gst_cl_pass_new (GstClDevice *device, gsize group_size,
    const GstClPass *previous, GstClImage *source, GstClImage *target)
{
  GstClPass *self = g_new0 (GstClPass, 1);

  self->device = device;
  self->group_size = group_size;
  self->source = source;
  self->target = target;
  self->spacing = 1;
  self->params.colour = target->colour;
  self->weights = g_array_new (FALSE, TRUE, sizeof (gfloat));
  self->defines = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (self->programs); i++)
    self->programs[i] = (GstClPassProgram){ g_ptr_array_new (),
      g_ptr_array_new (), g_string_new (NULL) };
  gst_cl_layers_init (&self->layers, &target->format);
  gst_cl_scope_init (&self->scope, previous ? &previous->scope : NULL);
  gst_cl_bind_image (&self->scope, &gst_cl_source, source);
  gst_cl_bind_image (&self->scope, &gst_cl_target, target);
  gst_cl_pass_select (
      self, (GstClSelection){ gst_cl_image_get_area (target), 0, 1 });
  return self;
}

void
gst_cl_pass_free (GstClPass *pass)
{
  for (guint i = 0; i < pass->n_steps; i++) {
    if (pass->steps[i].data)
      pass->steps[i].free_data (pass->steps[i].data);
  }
  for (guint i = 0; i < G_N_ELEMENTS (pass->programs); i++) {
    g_ptr_array_unref (pass->programs[i].kernels);
    g_ptr_array_unref (pass->programs[i].files);
    g_string_free (pass->programs[i].source, TRUE);
    g_clear_pointer (&pass->programs[i].built, gst_cl_build_unref);
  }
  gst_cl_scope_clear (&pass->scope);
  g_string_free (pass->defines, TRUE);
  g_array_unref (pass->weights);
  g_free (pass);
}

GstClPassStep *
gst_cl_pass_add_step (GstClPass *pass, const GstClStepSettings *planned,
    const GstClStepSettings *latest)
{
  GstClPassStep *own = &pass->steps[pass->n_steps++];

  *own = (GstClPassStep){ pass, latest, planned,
    .values = (guint8 *) pass->params.step_values + pass->values_size };
  pass->values_size += planned->step->values_size;
  g_assert (pass->values_size <= sizeof (pass->params.step_values));
  gst_cl_bind_value (&pass->scope, &gst_cl_params, &pass->params,
      G_STRUCT_OFFSET (GstClPassParams, step_values) + pass->values_size);
  if (!(planned->step->works_on & GST_CL_ON_PIXELS)) {
    pass->main_step = own;
    gst_cl_bind_value (
        &pass->scope, &gst_cl_values, own->values, planned->step->values_size);
  }
  return own;
}

gboolean
gst_cl_pass_program_takes (
    const GstClPassProgram *program, const GstClBinding *binding)
{
  for (guint i = 0; i < program->kernels->len; i++) {
    if (gst_cl_kernel_takes (program->kernels->pdata[i], binding))
      return TRUE;
  }
  return FALSE;
}

void
gst_cl_pass_define (GstClPass *pass, const gchar *name, gint value)
{
  g_string_append_printf (pass->defines, "#define %s %d\n", name, value);
}

static GstClPassProgram *
get_program (GstClPass *pass, const GstClKernelInfo *kernel)
{
  GstClPassProgram *apart = &pass->programs[GST_CL_PROGRAM_APART];

  if (g_ptr_array_find (apart->kernels, kernel, NULL))
    return apart;
  return &pass->programs[gst_cl_kernel_takes (kernel, &gst_cl_params)
          ? GST_CL_PROGRAM_WITH_PARAMS
          : GST_CL_PROGRAM_WITHOUT_PARAMS];
}

static void
add_kernel (
    GstClPassProgram *program, const gchar *file, const GstClKernelInfo *kernel)
{
  g_ptr_array_add (program->kernels, (gpointer) kernel);
  g_ptr_array_add (program->files, (gpointer) file);
}

void
gst_cl_pass_add_kernels (
    GstClPass *pass, const gchar *file, const GstClKernelInfo *kernels)
{
  for (const GstClKernelInfo *kernel = kernels; kernel->name; kernel++)
    add_kernel (get_program (pass, kernel), file, kernel);
}

void
gst_cl_pass_add_kernels_apart (
    GstClPass *pass, const gchar *file, const GstClKernelInfo *kernels)
{
  for (const GstClKernelInfo *kernel = kernels; kernel->name; kernel++)
    add_kernel (&pass->programs[GST_CL_PROGRAM_APART], file, kernel);
}

static void
select_layer (GstClPass *pass, guint index)
{
  const GstClFormat *format = &pass->target->format;
  const GstClLayer *layer = &pass->layers.of[index];
  const GstVideoRectangle *area = &pass->selection.area;
  GstClLayerParams *params = &pass->params.layers[index];
  gint x_shift = 0, y_shift = gst_cl_format_get_shift (format, index, 1);

  for (guint slot = 0; slot < layer->n_slots; slot++) {
    guint c = layer->components[slot];
    gint own_shift = gst_cl_format_get_shift (format, c, 0);

    pass->params.components[c].width = GST_VIDEO_SUB_SCALE (own_shift, area->w);
    /* A layer's units are as many as the samples of its sparsest component. */
    x_shift = MAX (x_shift, own_shift);
  }
  params->left = area->x >> x_shift;
  params->units = GST_VIDEO_SUB_SCALE (x_shift, area->w);
  params->top = (area->y >> y_shift) + pass->selection.field;
  params->rows = gst_cl_selection_count_rows (&pass->selection, y_shift);
}

void
gst_cl_pass_select (GstClPass *pass, GstClSelection selection)
{
  pass->selection = selection;
  pass->params.row_step = selection.n_fields;
  for (guint i = 0; i < pass->layers.count; i++)
    select_layer (pass, i);
}

gint
gst_cl_pass_count_rows (const GstClPass *pass, guint component)
{
  return pass->params.layers[gst_cl_layers_find (&pass->layers, component)]
      .rows;
}

GstClFrame *
gst_cl_pass_get_input (const GstClPass *pass)
{
  return gst_cl_job_get_input (pass->scope.job, 0);
}

void
gst_cl_pass_reserve_work (GstClPass *pass, gsize floats)
{
  GstClResource *work = gst_cl_scope_find_resource (&pass->scope, &gst_cl_work);

  work->size = MAX (work->size, floats * sizeof (gfloat));
}

void
gst_cl_pass_dispatch (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_groups)
{
  if (n_groups == 0)
    return;

  GstClDispatch dispatch = { get_program (pass, kernel)->built,
    .n_groups = n_groups };

  gst_cl_scope_add_arguments (&pass->scope, kernel, pass->selection, &dispatch);
  gst_cl_job_add_dispatch (pass->scope.job, &dispatch);
}

void
gst_cl_pass_dispatch_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_items)
{
  gst_cl_pass_dispatch (pass, kernel,
      pass->device->shape == GST_CL_SHAPE_STRIPS
          ? gst_cl_pass_count_piece_strips (pass)
          : GST_CL_DIVIDE_UP (n_items, pass->group_size));
}

gint
gst_cl_pass_choose_item_rows (const GstClPass *pass, gsize n_items)
{
  gsize rows = n_items / ITEMS_PER_UNIT / MAX (pass->device->compute_units, 1);

  return (gint) CLAMP (rows, 1, GST_CL_TILE_ROWS);
}

void
gst_cl_pass_dispatch_tall_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel)
{
  const GstClLayerParams *layer = pass->params.layers;

  gst_cl_pass_dispatch_pieces (pass, kernel,
      (gsize) layer->units * GST_CL_DIVIDE_UP (layer->rows, GST_CL_TILE_ROWS));
}

/* Columns of quads end where the cells of 8x8 samples do. */
G_STATIC_ASSERT (8 % GST_CL_TILE_ROWS == 0);

void
gst_cl_pass_dispatch_samples (GstClPass *pass, const GstClKernelInfo *kernel)
{
  gsize n_items = 0;

  for (guint i = 0; i < pass->layers.count; i++) {
    const GstClLayerParams *layer = &pass->params.layers[i];
    gsize quads =
        GST_ROUND_UP_8 (layer->units) / (4 / pass->layers.of[i].n_slots);

    n_items += quads * GST_ROUND_UP_8 (layer->rows) / GST_CL_TILE_ROWS;
  }
  gst_cl_pass_dispatch_pieces (pass, kernel, n_items);
}

static gsize
count_strips (const GstClPass *pass, gsize per_core)
{
  return CLAMP ((gsize) pass->params.layers[0].rows / MIN_STRIP_ROWS, 1,
      pass->device->compute_units * per_core);
}

gsize
gst_cl_pass_count_strips (const GstClPass *pass)
{
  return count_strips (pass, STRIPS_PER_CORE);
}

gsize
gst_cl_pass_count_piece_strips (const GstClPass *pass)
{
  return count_strips (pass, PIECE_STRIPS_PER_CORE);
}
