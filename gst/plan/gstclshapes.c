/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclshapes.h"

#define DIVIDE_UP(a, b) (((a) + (b) -1) / (b))

/* What fits a core's nearest cache beside the rows of the picture. */
#define RING_FLOATS (6 * 1024)
#define MIN_STRIP_TILE_UNITS 128
#define UNCACHED_STRIP_TILE_UNITS 192
#define VECTOR_FLOATS 16

/* A work-group that takes more leaves too little for others to run beside it.
 */
#define MAX_TILE_BYTES (32 * 1024)

#define TAKES_PASS (GST_CL_TAKES_PICTURES | GST_CL_TAKES_PARAMS)

static const GstClKernelInfo block_kernels[] = {
  { "run_blocks", TAKES_PASS | GST_CL_TAKES_TABLES | GST_CL_TAKES_WORK },
  { NULL },
};

static const GstClKernelInfo strip_kernels[] = {
  { "run_pass", TAKES_PASS | GST_CL_TAKES_WEIGHTS | GST_CL_TAKES_WORK },
  { NULL },
};

/* One for each layer. */
static const GstClKernelInfo tile_kernels[] = {
  { "run_pass", TAKES_PASS | GST_CL_TAKES_WEIGHTS | GST_CL_TAKES_TILE },
  { "run_chroma_pass", TAKES_PASS | GST_CL_TAKES_WEIGHTS | GST_CL_TAKES_TILE },
  { NULL },
};

/* Sets the halo, across in groups of so many units. Returns how many components
 * the layer has to filter. */
static guint
find_halo (GstClPass *pass, guint index, gint units)
{
  const GstClLayer *layer = &pass->format->layers[index];
  GstClLayerParams *params = &pass->params.layers[index];
  guint n_filtered = 0;

  for (guint c = 0; c < GST_CL_MAX_COMPONENTS; c++) {
    const GstClComponentParams *component = &pass->params.components[c];
    gint samples = units * (gint) gst_cl_layer_count (layer, c);

    if (samples == 0)
      continue;
    n_filtered += gst_cl_pass_filters (pass, c);
    params->halo_x =
        MAX (params->halo_x, DIVIDE_UP (component->x.radius, samples));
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
  gint n_slots = (gint) pass->format->layers[index].n_slots;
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

  gint n_tiles = DIVIDE_UP (layer->units, widest);

  layer->halo_x = GST_ROUND_UP_N (layer->halo_x, VECTOR_FLOATS);
  layer->tile_width =
      GST_ROUND_UP_N (DIVIDE_UP (layer->units, n_tiles), GST_CL_STRIP_CHUNK);
  return count_strip_lines (layer) * n_slots *
      (layer->tile_width + 2 * layer->halo_x + GST_CL_STRIP_CHUNK);
}

static void
dispatch_strips (GstClPass *pass)
{
  gsize n_strips = gst_cl_pass_count_strips (pass);

  for (guint i = 0; i < pass->format->n_layers; i++) {
    gint floats = shape_strip (pass, i);

    pass->params.strip_floats = MAX (pass->params.strip_floats, floats);
  }
  gst_cl_pass_reserve_work (pass, n_strips * pass->params.strip_floats);
  gst_cl_pass_dispatch (pass, strip_kernels, n_strips, 0);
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

  for (guint i = 0; i < pass->format->n_layers; i++) {
    GstClLayerParams *layer = &pass->params.layers[i];
    gint quad_units = 4 / (gint) pass->format->layers[i].n_slots;

    layer->tile_width = (gint) pass->group_size;

    gsize bytes =
        find_halo (pass, i, quad_units) > 0 ? shape_tile (pass, layer) : 0;

    layer->tiles_across =
        DIVIDE_UP (layer->units, quad_units * layer->tile_width);
    layer->n_tiles =
        layer->tiles_across * DIVIDE_UP (layer->rows, GST_CL_TILE_ROWS);
    n_tiles += layer->n_tiles;
    if (pass->filter != GST_CL_FILTER_NONE)
      gst_cl_pass_dispatch (pass, &tile_kernels[i], layer->n_tiles, bytes);
  }
  if (pass->filter == GST_CL_FILTER_NONE)
    gst_cl_pass_dispatch (pass, tile_kernels, n_tiles, 0);
}

static void
dispatch_blocks (GstClPass *pass)
{
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  gint across =
      GST_VIDEO_SUB_SCALE (finfo->w_sub[1], pass->params.components[0].width);
  gint down =
      GST_VIDEO_SUB_SCALE (finfo->h_sub[1], pass->params.layers[0].rows);

  /* Room for a row of chroma that has no place in the picture. */
  gst_cl_pass_reserve_work (pass, across);
  gst_cl_pass_dispatch_pieces (pass, block_kernels, (gsize) across * down);
}

const GstClKernelInfo *
gst_cl_shapes_get_kernels (const GstClPass *pass, const gchar **files)
{
  *files = pass->has_blocks ? "blocks.cl" : "neighbours.cl";
  if (pass->has_blocks)
    return block_kernels;
  if (pass->filter == GST_CL_FILTER_NONE && pass->main_step)
    return NULL;
  if (pass->device->shape == GST_CL_SHAPE_STRIPS) {
    *files = "neighbours.cl taps.cl strips.cl";
    return strip_kernels;
  }
  *files = "neighbours.cl taps.cl quads.cl tiles.cl";
  return tile_kernels;
}

void
gst_cl_shapes_dispatch (GstClPass *pass)
{
  if (pass->has_blocks)
    dispatch_blocks (pass);
  else if (pass->device->shape == GST_CL_SHAPE_STRIPS)
    dispatch_strips (pass);
  else
    dispatch_tiles (pass);
}
