/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpass.h"

#include <math.h>

/* More strips than cores evens out the load; each one repeats its halo. */
#define STRIPS_PER_CORE 2
#define MIN_STRIP_ROWS 16

void
gst_cl_pass_set_filter (
    GstClPass *pass, guint filter, guint yuv_mask, guint rgb_mask)
{
  const GstVideoInfo *info = &pass->format->info;
  guint present = (1 << GST_VIDEO_INFO_N_COMPONENTS (info)) - 1;

  pass->filter = filter;
  pass->filtered_components = pass->changed_components =
      present & (GST_VIDEO_INFO_IS_RGB (info) ? rgb_mask : yuv_mask);
  if (gst_cl_pass_filters (pass, GST_CL_ALPHA))
    gst_cl_pass_filter_alpha (pass);
}

void
gst_cl_pass_filter_alpha (GstClPass *pass)
{
  pass->filtered_components |= 1 << GST_CL_ALPHA;
  if (gst_cl_format_has_block_alpha (pass->format) &&
      gst_cl_pass_filters (pass, 1))
    pass->filtered_components |= 1 << GST_CL_BLOCK_ALPHA;
}

void
gst_cl_pass_define (GstClPass *pass, const gchar *name, gint value)
{
  g_string_append_printf (pass->defines, "#define %s %d\n", name, value);
}

void
gst_cl_pass_set_taps (GstClPass *pass, GstClTaps across, GstClTaps down)
{
  for (guint c = 0; c < GST_CL_MAX_COMPONENTS; c++) {
    if (gst_cl_pass_filters (pass, c)) {
      pass->params.components[c].x = across;
      pass->params.components[c].y = down;
    }
  }
}

GstClTaps
gst_cl_pass_add_weights (
    GstClPass *pass, const gdouble *weights, gint radius, gdouble divisor)
{
  gint first = (gint) MAX (pass->weights->len, GST_CL_WEIGHT_PADDING);
  gint count = 2 * radius + 1;

  g_array_set_size (pass->weights, first + count + GST_CL_WEIGHT_PADDING);
  for (gint i = 0; i < count; i++)
    g_array_index (pass->weights, gfloat, first + i) =
        (gfloat) (weights[i] / divisor);
  return (GstClTaps){ radius, first + radius };
}

GstClTaps
gst_cl_pass_add_gaussian (GstClPass *pass, gdouble sigma, gdouble tolerance)
{
  gdouble weights[2 * GST_CL_MAX_RADIUS + 1], total = 1;
  gdouble *curve = weights + GST_CL_MAX_RADIUS;
  gint radius = GST_CL_MAX_RADIUS;

  curve[0] = 1;
  for (gint x = 1; x <= radius; x++) {
    curve[x] = curve[-x] = exp (-0.5 * (x / sigma) * (x / sigma));
    total += 2 * curve[x];
  }

  gdouble kept = total;

  while (radius > 0 && kept - 2 * curve[radius] >= total * (1 - tolerance))
    kept -= 2 * curve[radius--];
  return gst_cl_pass_add_weights (pass, curve - radius, radius, kept);
}

gpointer
gst_cl_pass_step_new_table (GstClPassStep *step, gsize size)
{
  gpointer data = g_malloc0 (size);

  g_clear_pointer (&step->table, g_bytes_unref);
  step->table = g_bytes_new_take (data, size);
  return data;
}

static void
select_layer (GstClPass *pass, guint index, GstVideoRectangle area, gint field,
    gint n_fields)
{
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  const GstClLayer *layer = &pass->format->layers[index];
  GstClLayerParams *params = &pass->params.layers[index];
  guint w_sub = 0, h_sub = finfo->h_sub[index];

  for (guint slot = 0; slot < layer->n_slots; slot++) {
    guint c = layer->components[slot], grid = gst_cl_get_grid (c);

    pass->params.components[c].width =
        GST_VIDEO_SUB_SCALE (finfo->w_sub[grid], area.w);
    /* A layer's units are as many as the samples of its sparsest component. */
    w_sub = MAX (w_sub, finfo->w_sub[grid]);
  }
  params->left = area.x >> w_sub;
  params->units = GST_VIDEO_SUB_SCALE (w_sub, area.w);
  params->top = (area.y >> h_sub) + field;
  params->rows =
      (GST_VIDEO_SUB_SCALE (h_sub, area.h) - field + n_fields - 1) / n_fields;
}

void
gst_cl_pass_select (
    GstClPass *pass, GstVideoRectangle area, gint field, gint n_fields)
{
  pass->params.row_step = n_fields;
  for (guint i = 0; i < pass->format->n_layers; i++)
    select_layer (pass, i, area, field, n_fields);
}

gint
gst_cl_pass_count_rows (const GstClPass *pass, guint component)
{
  return pass->params.layers[gst_cl_format_get_layer (pass->format, component)]
      .rows;
}

void
gst_cl_pass_reserve_work (GstClPass *pass, gsize floats)
{
  GstClResource *work = &pass->job->resources[pass->work_resource];

  work->size = MAX (work->size, floats * sizeof (gfloat));
}

void
gst_cl_pass_add_arguments (const GstClPass *pass, const GstClKernelInfo *kernel,
    gsize tile_bytes, GstClDispatch *dispatch)
{
  GstClTakes takes = kernel->takes | pass->more_takes;

  dispatch->kernel = kernel->name;
  if (takes & GST_CL_TAKES_SOURCE)
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_IMAGE, pass->source_resource);
  if (takes & GST_CL_TAKES_TARGET)
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_IMAGE, pass->target_resource);
  if (takes & GST_CL_TAKES_PARAMS)
    gst_cl_dispatch_add_value (dispatch, &pass->params,
        G_STRUCT_OFFSET (GstClPassParams, step_values) + pass->values_size);
  if (takes & GST_CL_TAKES_VALUES)
    gst_cl_dispatch_add_value (
        dispatch, pass->main_step->values, pass->main_step->step->values_size);
  if (takes & GST_CL_TAKES_WEIGHTS)
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_CONSTANT, pass->weights_resource);
  for (guint i = 0; i < pass->n_steps && takes & GST_CL_TAKES_TABLES; i++) {
    if (pass->steps[i].step->table)
      gst_cl_dispatch_add (
          dispatch, GST_CL_ARGUMENT_GLOBAL, pass->steps[i].table_resource);
  }
  if (takes & GST_CL_TAKES_WORK)
    gst_cl_dispatch_add (dispatch, GST_CL_ARGUMENT_GLOBAL, pass->work_resource);
  if (takes & GST_CL_TAKES_TILE)
    gst_cl_dispatch_add (dispatch, GST_CL_ARGUMENT_LOCAL, tile_bytes);
  if (takes & GST_CL_TAKES_MASK)
    gst_cl_dispatch_add (dispatch, GST_CL_ARGUMENT_IMAGE, pass->mask_resource);
  if (takes & GST_CL_TAKES_SECOND) {
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_IMAGE, pass->second_resource);
    gst_cl_dispatch_add_value (dispatch, &pass->second, sizeof (pass->second));
  }
  if (takes & GST_CL_TAKES_STATE) {
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_IMAGE, pass->previous_resource);
    gst_cl_dispatch_add (dispatch, GST_CL_ARGUMENT_IMAGE, pass->next_resource);
  }
  if (takes & GST_CL_TAKES_MEASURED)
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_GLOBAL, pass->measured_resource);
  if (takes & GST_CL_TAKES_DERIVED) {
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_GLOBAL, pass->underived_resource);
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_GLOBAL, pass->derived_resource);
  }
  if (takes & GST_CL_TAKES_FINDINGS)
    gst_cl_dispatch_add (
        dispatch, GST_CL_ARGUMENT_GLOBAL, pass->findings_resource);
}

void
gst_cl_pass_dispatch (GstClPass *pass, const GstClKernelInfo *kernel,
    gsize n_groups, gsize tile_bytes)
{
  GstClDispatch dispatch = { .n_groups = n_groups,
    .program = kernel->takes & GST_CL_TAKES_PARAMS ? pass->program
                                                   : pass->own_program };

  gst_cl_pass_add_arguments (pass, kernel, tile_bytes, &dispatch);
  gst_cl_job_add_dispatch (pass->job, &dispatch);
}

void
gst_cl_pass_dispatch_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel, gsize n_items)
{
  gst_cl_pass_dispatch (pass, kernel,
      pass->device->shape == GST_CL_SHAPE_STRIPS
          ? gst_cl_pass_count_strips (pass)
          : (n_items + pass->group_size - 1) / pass->group_size,
      0);
}

void
gst_cl_pass_dispatch_tall_pieces (
    GstClPass *pass, const GstClKernelInfo *kernel)
{
  const GstClLayerParams *layer = pass->params.layers;

  gst_cl_pass_dispatch_pieces (pass, kernel,
      (gsize) layer->units *
          ((layer->rows + GST_CL_TILE_ROWS - 1) / GST_CL_TILE_ROWS));
}

void
gst_cl_pass_derive_table (GstClPassStep *step, gsize size, gsize n_items)
{
  GstClPass *pass = step->pass;

  pass->underived_resource = step->table_resource;
  pass->derived_resource = step->table_resource =
      gst_cl_job_add_scratch (pass->job, &(GstClLayout){ .size = size });
  gst_cl_pass_dispatch_pieces (pass, pass->deriving_kernel, n_items);
}

gsize
gst_cl_pass_count_strips (const GstClPass *pass)
{
  gsize most = (gsize) pass->device->compute_units * STRIPS_PER_CORE;

  return CLAMP ((gsize) pass->params.layers[0].rows / MIN_STRIP_ROWS, 1, most);
}
