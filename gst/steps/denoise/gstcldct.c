/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The DCT pass of denoise; kernels/steps/denoise/dct.cl explains it. */

#include "gstcldenoise.h"

/* How many grids of blocks are averaged. */
#define N_SHIFTS 8
/* In 16-bit codes. A short then holds the most that a block can lose. */
#define NOISE_UNIT 8
/* A GPU's tile repeats the work of 7 rows above it. */
#define DCT_TILE_ROWS 64

static const GstClBinding blocks = { "blocks", GST_CL_BINDING_LOCAL,
  "blocks_t" };
static const GstClBinding window = { "window", GST_CL_BINDING_LOCAL,
  "window_t" };

#define FRAME &gst_cl_params, &gst_cl_work, &gst_cl_source
#define VARIANCES &gst_cl_temporal_next, &gst_cl_measured

/* A GPU reads the source itself, so its list starts at GATHER. */
enum { SPREAD, GATHER };

static const GstClKernelInfo plane_kernels[] = {
  { "spread_planes", { FRAME } },
  { "gather_planes", { FRAME, &gst_cl_target } },
  { NULL },
};

static const GstClKernelInfo strip_kernels[] = {
  { "add_shift", { &gst_cl_values, &gst_cl_work, VARIANCES, &blocks } },
  { NULL },
};

static const GstClKernelInfo tile_kernels[] = {
  { "find_tile_noise", { FRAME, VARIANCES, &window } },
  { NULL },
};

static gboolean
has_strips (const GstClPass *pass)
{
  return pass->device->shape == GST_CL_SHAPE_STRIPS;
}

/* Two columns for each work-item, less the halo. */
static gint
get_tile_width (const GstClPass *pass)
{
  return MAX (2 * (gint) pass->group_size, 32) - 16;
}

void
gst_cl_dct_set_up (GstClPass *pass, gboolean is_adaptive)
{
  gst_cl_pass_define (pass, "DCT_SHIFTS", N_SHIFTS);
  gst_cl_pass_define (pass, "DCT_NOISE_UNIT", NOISE_UNIT);
  gst_cl_pass_define (pass, "IS_ADAPTIVE", is_adaptive);
  gst_cl_pass_add_kernels (pass, "steps/denoise/dctplanes.cl",
      &plane_kernels[has_strips (pass) ? SPREAD : GATHER]);
  if (has_strips (pass)) {
    gst_cl_pass_add_kernels (pass, "steps/denoise/dctstrips.cl", strip_kernels);
    return;
  }
  gst_cl_pass_define (pass, "DCT_TILE_WIDTH", get_tile_width (pass));
  gst_cl_pass_define (pass, "DCT_TILE_ROWS", DCT_TILE_ROWS);
  gst_cl_pass_add_kernels (pass, "steps/denoise/dcttiles.cl", tile_kernels);
}

static void
place_planes (GstClPass *pass, GstClDenoiseValues *values)
{
  gsize ushorts = 0;

  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    gint rows = gst_cl_pass_count_rows (pass, c);
    gint across = GST_CL_DIVIDE_UP (pass->params.components[c].width, 8) + 2;
    gint down = rows > 0 ? GST_CL_DIVIDE_UP (rows, 8) + 2 : 0;
    gsize plane = (gsize) 64 * across * down;
    gsize noise = ushorts + (has_strips (pass) ? plane : 0);

    values->components[c] = (struct cells){ across, down, ushorts, noise };
    ushorts = noise + plane;
  }
  gst_cl_pass_reserve_work (pass, ushorts / 2);
}

static gsize
count_tiles (const GstClPass *pass)
{
  gsize n_tiles = 0;

  for (guint c = 0; gst_cl_pass_filters (pass, c); c++)
    n_tiles += (gsize) GST_CL_DIVIDE_UP (
                   pass->params.components[c].width, get_tile_width (pass)) *
        GST_CL_DIVIDE_UP (gst_cl_pass_count_rows (pass, c), DCT_TILE_ROWS);
  return n_tiles;
}

void
gst_cl_dct_dispatch (GstClPassStep *step)
{
  GstClPass *pass = step->pass;
  GstClDenoiseValues *values = step->values;

  place_planes (pass, values);
  if (has_strips (pass)) {
    gsize n_strips = gst_cl_pass_count_piece_strips (pass);

    gst_cl_pass_dispatch (pass, &plane_kernels[SPREAD], n_strips);
    for (values->shift_y = 0; values->shift_y < N_SHIFTS; values->shift_y++)
      gst_cl_pass_dispatch (pass, strip_kernels, n_strips);
  } else {
    gst_cl_pass_dispatch (pass, tile_kernels, count_tiles (pass));
  }
  gst_cl_pass_dispatch_samples (pass, &plane_kernels[GATHER]);
}
