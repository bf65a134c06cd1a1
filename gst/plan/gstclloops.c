/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclloops.h"

#include "gstclsignature.h"

/* What fits a core's nearest cache beside the rows of the picture. */
#define RING_FLOATS (6 * 1024)
#define MIN_STRIP_TILE_UNITS 128
#define UNCACHED_STRIP_TILE_UNITS 192
#define VECTOR_FLOATS 16

/* A work-group that takes more leaves too little for others to run beside it.
 */
#define MAX_TILE_BYTES (32 * 1024)

#define PASS &gst_cl_params, &gst_cl_source, &gst_cl_target
#define N_PASS_BINDINGS 3

static const GstClBinding tile = { "tile", GST_CL_BINDING_LOCAL_ARRAY,
  "float4" };

static const GstClKernelInfo strip_kernels[] = {
  { "run_pass", { PASS, &gst_cl_weights, &gst_cl_work } },
  { NULL },
};

/* For the chroma layer, and for the main layer or both. */
static const GstClKernelInfo tile_kernels[] = {
  { "run_chroma_pass", { PASS, &gst_cl_weights, &tile } },
  { "run_pass", { PASS, &gst_cl_weights, &tile } },
  { NULL },
};

static GstClKernelInfo *
get_block_kernel (GstClPass *pass)
{
  if (!pass->block_kernels->name)
    *pass->block_kernels = (GstClKernelInfo){ "run_blocks", { PASS } };
  return pass->block_kernels;
}

void
gst_cl_pass_add_input (GstClPass *pass, const GstClBinding *binding)
{
  GstClKernelInfo *kernel = get_block_kernel (pass);
  guint count = 0;

  while (kernel->bindings[count])
    count++;
  g_assert (count < GST_CL_MAX_BINDINGS);
  kernel->bindings[count] = binding;
}

void
gst_cl_loops_add_kernels (GstClPass *pass)
{
  gboolean filters = pass->filter != GST_CL_FILTER_NONE;

  if (pass->loop == GST_CL_LOOP_BLOCKS)
    gst_cl_pass_add_kernels (pass, "loops/blocks.cl", get_block_kernel (pass));
  else if (pass->main_step && !filters)
    return;
  else if (pass->device->shape == GST_CL_SHAPE_STRIPS)
    gst_cl_pass_add_kernels (pass, "loops/strips.cl", strip_kernels);
  else
    gst_cl_pass_add_kernels (pass, "loops/tiles.cl",
        filters && pass->layers.count > 1 ? tile_kernels : tile_kernels + 1);
}

/* Defines a macro that applies another to the name of each step from first to
 * end that has a function for the loop. */
static void
define_steps (const GstClPass *pass, const gchar *name, guint first, guint end,
    GString *source)
{
  GstClWorksOn wanted =
      pass->loop == GST_CL_LOOP_BLOCKS ? GST_CL_ON_PIXELS : GST_CL_ON_UNITS;

  g_string_append_printf (source, "#define %s(DO)", name);
  for (guint i = first; i < end; i++) {
    const GstClStep *step = pass->steps[i].planned->step;

    if (step->works_on & wanted)
      g_string_append_printf (source, " DO (%s)", step->name);
  }
  g_string_append_c (source, '\n');
}

static void
define_blocks (const GstClPass *pass, GString *source)
{
  const GstClBinding *const *input =
      pass->block_kernels->bindings + N_PASS_BINDINGS;

  define_steps (pass, "STEPS", 0, pass->n_steps, source);
  g_string_append_printf (source, "#define KEEPS_SIZE %d\n#define INPUTS(DO)",
      !pass->steps->planned->step->get_size);
  for (; *input; input++) {
    g_autofree gchar *type = gst_cl_binding_get_parameter_type (*input);

    g_string_append_printf (source, " DO (%s, %s)", type, (*input)->name);
  }
  g_string_append_c (source, '\n');
}

static void
define_units (const GstClPass *pass, GString *source)
{
  guint n_before =
      pass->main_step ? (guint) (pass->main_step - pass->steps) : pass->n_steps;
  guint end = MIN (n_before + 1, pass->n_steps);

  define_steps (pass, "STEPS_BEFORE", 0, end, source);
  define_steps (pass, "STEPS_AFTER", end, pass->n_steps, source);
  g_string_append_printf (source,
      "#define MAY_HAVE_CURVES %d\n#define FILTER %u\n#define SPACING %d\n"
      "#define FILTERED_COMPONENTS 0x%x\n#define CHANGED_COMPONENTS 0x%x\n"
      "#define REPLACES_TRANSPARENT %d\n",
      n_before > 0, pass->filter, pass->spacing, pass->filtered_components,
      pass->changed_components, pass->replaces_transparent);
}

void
gst_cl_loops_define (const GstClPass *pass, GString *source)
{
  if (pass->loop == GST_CL_LOOP_BLOCKS)
    define_blocks (pass, source);
  else if (pass->loop == GST_CL_LOOP_UNITS)
    define_units (pass, source);
}

/* Sets the halo, across in groups of so many units. Returns how many components
 * the layer has to filter. */
static guint
find_halo (GstClPass *pass, guint index, gint units)
{
  const GstClLayer *layer = &pass->layers.of[index];
  GstClLayerParams *params = &pass->params.layers[index];
  guint n_filtered = 0;

  for (guint c = 0; c < GST_CL_MAX_COMPONENTS; c++) {
    const GstClComponentParams *component = &pass->params.components[c];
    gint samples = units * (gint) gst_cl_layer_count (layer, c);

    if (samples == 0)
      continue;
    n_filtered += gst_cl_pass_filters (pass, c);
    params->halo_x =
        MAX (params->halo_x, GST_CL_DIVIDE_UP (component->x.radius, samples));
    params->halo_y = MAX (params->halo_y, component->y.radius);
  }
  return n_filtered;
}

/* The ring, a line for the vertical sums, and the band's results. */
static gint
count_strip_lines (const GstClLayerParams *layer)
{
  return (2 * layer->halo_y + layer->band_rows) + 1 + layer->band_rows;
}

/* Returns the floats that a strip needs for the layer. */
static gint
shape_strip (GstClPass *pass, guint index)
{
  GstClLayerParams *layer = &pass->params.layers[index];
  gint n_slots = (gint) pass->layers.of[index].n_slots;
  guint n_filtered = find_halo (pass, index, 1);

  if (n_filtered == 0)
    return 0;

  layer->band_rows = 1;

  gint widest = RING_FLOATS / (count_strip_lines (layer) * n_slots);

  if (widest < MIN_STRIP_TILE_UNITS) {
    widest = UNCACHED_STRIP_TILE_UNITS;
    /* The lines do not fit the cache, but one component's part of them may. */
    if (n_filtered > 1)
      layer->band_rows = GST_CL_STRIP_BAND;
  }

  gint n_tiles = GST_CL_DIVIDE_UP (layer->units, widest);

  layer->halo_x = GST_ROUND_UP_N (layer->halo_x, VECTOR_FLOATS);
  layer->tile_width = GST_ROUND_UP_N (
      GST_CL_DIVIDE_UP (layer->units, n_tiles), GST_CL_STRIP_CHUNK);
  return count_strip_lines (layer) * n_slots *
      (layer->tile_width + 2 * layer->halo_x + GST_CL_STRIP_CHUNK);
}

static void
dispatch_strips (GstClPass *pass)
{
  gsize n_strips = gst_cl_pass_count_strips (pass);

  for (guint i = 0; i < pass->layers.count; i++) {
    gint floats = shape_strip (pass, i);

    pass->params.strip_floats = MAX (pass->params.strip_floats, floats);
  }
  gst_cl_pass_reserve_work (pass, n_strips * pass->params.strip_floats);
  gst_cl_pass_dispatch (pass, strip_kernels, n_strips);
}

/* Narrows the tile until it fits local memory, and returns its size there. */
static gsize
shape_tile (GstClPass *pass, GstClLayerParams *layer)
{
  gint room = (gint) (MIN (gst_cl_device_get_free_local_memory (pass->device),
                          MAX_TILE_BYTES) /
      sizeof (cl_float4));
  gint halos = 2 * layer->halo_x;
  gint rows = GST_CL_TILE_ROWS;

  if (pass->filter == GST_CL_FILTER_AROUND)
    rows += 2 * pass->spacing;
  /* With small halos, each work-item fills just one column. */
  if (halos <= layer->tile_width / 4)
    layer->tile_width -= halos;
  layer->tile_width = CLAMP (room / rows - halos, 1, layer->tile_width);

  gint pitch = layer->tile_width + halos;

  if (pass->filter == GST_CL_FILTER_MATRIX) {
    layer->band_rows = CLAMP (room / pitch - rows, 0, 2 * layer->halo_y) + 1;
    rows += layer->band_rows - 1;
  }
  return sizeof (cl_float4) * rows * pitch;
}

static void
dispatch_tiles (GstClPass *pass)
{
  gsize n_tiles = 0;

  for (guint i = 0; i < pass->layers.count; i++) {
    GstClLayerParams *layer = &pass->params.layers[i];
    gint quad_units = 4 / (gint) pass->layers.of[i].n_slots;

    layer->tile_width = (gint) pass->group_size;

    gsize bytes =
        find_halo (pass, i, quad_units) > 0 ? shape_tile (pass, layer) : 0;

    layer->tiles_across =
        GST_CL_DIVIDE_UP (layer->units, quad_units * layer->tile_width);
    layer->n_tiles =
        layer->tiles_across * GST_CL_DIVIDE_UP (layer->rows, GST_CL_TILE_ROWS);
    n_tiles += layer->n_tiles;
    gst_cl_bind_value (&pass->scope, &tile, NULL, bytes);
    if (pass->filter != GST_CL_FILTER_NONE)
      gst_cl_pass_dispatch (pass, &tile_kernels[1 - i], layer->n_tiles);
  }
  if (pass->filter == GST_CL_FILTER_NONE)
    gst_cl_pass_dispatch (pass, &tile_kernels[1], n_tiles);
}

static void
dispatch_blocks (GstClPass *pass)
{
  const GstClFormat *format = &pass->target->format;
  gsize across =
      GST_VIDEO_SUB_SCALE (format->x_shift, pass->params.components[0].width);
  gsize down =
      GST_VIDEO_SUB_SCALE (format->y_shift, pass->params.layers[0].rows);
  gint rows = gst_cl_pass_choose_item_rows (pass, across * down);

  pass->params.item_rows = rows;
  gst_cl_pass_dispatch_pieces (
      pass, pass->block_kernels, across * GST_CL_DIVIDE_UP (down, rows));
}

void
gst_cl_loops_dispatch (GstClPass *pass)
{
  if (pass->loop == GST_CL_LOOP_BLOCKS)
    dispatch_blocks (pass);
  else if (pass->device->shape == GST_CL_SHAPE_STRIPS)
    dispatch_strips (pass);
  else
    dispatch_tiles (pass);
}
