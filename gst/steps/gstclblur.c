/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Gaussian blur: exact for small sigmas, and on a shrunken picture for large
 * ones. Under a mask, the mask is blurred too, as two more components. */

#include <math.h>

#include "plan/gstclshapes.h"

#define LARGEST_SIGMA 200
#define LARGEST_EXACT_SIGMA 8

/* With this many nodes to a sigma, enlarging is off by under a code. */
#define NODES_PER_SIGMA 2

/* Colour is divided by blurred alpha, which magnifies what is cut off by up to
 * 510 where a pixel is just visible. A thin mask does the like. */
#define TOLERANCE_WITH_ALPHA 2e-6
#define NODES_PER_SIGMA_WITH_ALPHA 4

/* In nodes: those before the first sample; and the two splines, with where a
 * sample lies between nodes. */
#define GRID_MARGIN 2
#define SPLINE_REACH 4

enum { SIGMA };

static const GstClProperty properties[] = {
  { "blur", "Blur",
      "Sigma of a Gaussian blur, in pixels: 1 softens, and 20 hides a face at "
      "1080p",
      0, LARGEST_SIGMA, 0 },
  { NULL },
};

/* For each component of the shrunken picture, and then the mask on luma's grid
 * and on chroma's. On an axis, node i lies on sample
 * (i - GRID_MARGIN) * factor - phase. The planes are in the work buffer. */
GST_CL_DEFINE_VALUES (Values,
  struct shrunken {
    struct grid { int factor, phase, nodes; } x, y;
    int pitch;
    unsigned planes[3];
  } components[7];
  int is_exact;
);

#define TAKES_WORK (GST_CL_TAKES_PARAMS | GST_CL_TAKES_WORK)

static const GstClKernelInfo wide_kernels[] = {
  { "shrink_rows", TAKES_WORK | GST_CL_TAKES_SOURCE | GST_CL_TAKES_MASK },
  { "shrink_columns", TAKES_WORK },
  { "blur_down", TAKES_WORK | GST_CL_TAKES_WEIGHTS },
  { "blur_across", TAKES_WORK | GST_CL_TAKES_WEIGHTS },
  { "enlarge_columns", TAKES_WORK },
  { "enlarge_rows", TAKES_WORK | GST_CL_TAKES_PICTURES | GST_CL_TAKES_MASK },
  { NULL },
};

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[SIGMA] > 0;
}

static gboolean
is_wide (const GstClPassStep *self)
{
  return self->settings.numbers[SIGMA] > LARGEST_EXACT_SIGMA;
}

static gint
count_mask_grids (const GstClPass *pass)
{
  return pass->is_masked ? 1 + (pass->format->info.finfo->w_sub[1] > 0) : 0;
}

static void
set_up (GstClPassStep *self)
{
  gst_cl_pass_set_filter (self->pass, GST_CL_FILTER_SEPARABLE, 0xf, 0xf);
  gst_cl_pass_define (self->pass, "GRID_MARGIN", GRID_MARGIN);
  gst_cl_pass_define (
      self->pass, "MAX_FACTOR", LARGEST_SIGMA / NODES_PER_SIGMA);
  gst_cl_pass_define (self->pass, "MASK_GRIDS", count_mask_grids (self->pass));
  /* It would lose the unused bits of a deep format. */
  self->pass->can_blend = self->pass->format->depth % 8 == 0;
  self->pass->kernels = wide_kernels;
  self->pass->files = "means.cl mask.cl";
}

/* A sample is so many pixels long; the sigma is in samples. */
static GstClTaps
set_axis (GstClPassStep *self, gdouble sigma, gint pixels, struct grid *grid)
{
  GstClPass *pass = self->pass;
  gboolean has_alpha = GST_VIDEO_INFO_HAS_ALPHA (&pass->format->info);
  gint density = has_alpha ? NODES_PER_SIGMA_WITH_ALPHA : NODES_PER_SIGMA;
  gdouble tolerance = has_alpha || pass->is_masked ? TOLERANCE_WITH_ALPHA
                                                   : GST_CL_GAUSSIAN_TOLERANCE;

  grid->factor = 1;
  if (!is_wide (self))
    return gst_cl_pass_add_gaussian (pass, sigma, tolerance);

  grid->factor = MAX ((gint) (sigma / density), 1);

  /* Shrinking and enlarging each blur by a spline already. */
  GstClTaps taps = gst_cl_pass_add_gaussian (
      pass, sqrt (pow (sigma / grid->factor, 2) - 0.5), tolerance);

  pass->least_reach = MAX (
      pass->least_reach, (taps.radius + SPLINE_REACH) * grid->factor * pixels);
  return taps;
}

static void
set_values (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  gdouble sigma = self->settings.numbers[SIGMA];

  pass->least_reach = 0;
  ((Values *) self->values)->is_exact = !is_wide (self);
  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    struct shrunken *shrunken = &((Values *) self->values)->components[c];
    gint width = 1 << finfo->w_sub[gst_cl_get_grid (c)];
    gint height = 1 << finfo->h_sub[gst_cl_get_grid (c)];

    pass->params.components[c].x =
        set_axis (self, sigma / width, width, &shrunken->x);
    pass->params.components[c].y =
        set_axis (self, sigma * pass->vertical_scale / height,
            height * pass->n_fields, &shrunken->y);
  }
}

/* Nodes stay on the same samples of the frame, whatever part is filtered. */
static void
place_grid (struct grid *grid, gint first, gint samples)
{
  grid->phase = first % grid->factor;
  grid->nodes =
      (samples - 1 + grid->phase) / grid->factor + 2 * GRID_MARGIN + 2;
}

/* Lays out a component's planes from floats on, and returns their end. Raises
 * most_items to the size of the largest. */
static gsize
place_planes (const GstClComponentParams *component, struct shrunken *shrunken,
    gsize floats, gsize *most_items)
{
  gsize rows = shrunken->y.nodes;
  gsize pitch = GST_ROUND_UP_N (
      shrunken->x.nodes + 2 * component->x.radius, GST_CL_STRIP_CHUNK / 2);
  const gsize sizes[] = {
    GST_ROUND_UP_2 ((gsize) component->width) * rows,
    pitch * (rows + 2 * (gsize) component->y.radius),
    pitch * rows,
  };

  shrunken->pitch = (gint) pitch;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    shrunken->planes[i] = (guint) floats;
    floats += GST_ROUND_UP_16 (sizes[i]);
    *most_items = MAX (*most_items, sizes[i]);
  }
  return floats;
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClLayerParams *layers = pass->params.layers;
  const GstClKernelInfo *kernel = wide_kernels;
  gsize floats = 0, n_items = 0;

  if (!is_wide (self) && !pass->is_masked) {
    gst_cl_shapes_dispatch (pass);
    return;
  }
  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    const GstClComponentParams *component = &pass->params.components[c];
    struct shrunken *shrunken = &((Values *) self->values)->components[c];
    guint i = gst_cl_format_get_layer (pass->format, c);
    gint per_unit = (gint) gst_cl_layer_count (&pass->format->layers[i], c);

    /* The second field of a frame two rows high has no chroma. */
    if (layers[i].rows == 0)
      continue;
    place_grid (&shrunken->x, layers[i].left * per_unit, component->width);
    place_grid (&shrunken->y, layers[i].top / pass->n_fields, layers[i].rows);
    floats = place_planes (component, shrunken, floats, &n_items);
  }
  for (gint c = 0; c < count_mask_grids (pass); c++) {
    struct shrunken *all = ((Values *) self->values)->components;

    all[GST_CL_MAX_COMPONENTS + c] = all[c];
    if (gst_cl_pass_count_rows (pass, c) > 0)
      floats = place_planes (&pass->params.components[c],
          &all[GST_CL_MAX_COMPONENTS + c], floats, &n_items);
  }
  /* The last row is read in whole chunks too. */
  gst_cl_pass_reserve_work (pass, floats + GST_CL_STRIP_CHUNK);

  for (; kernel[1].name; kernel++)
    gst_cl_pass_dispatch_pieces (pass, kernel, n_items);
  gst_cl_pass_dispatch_tall_pieces (pass, kernel);
}

const GstClStep gst_cl_blur_step = {
  .name = "blur",
  .kind = GST_CL_STEP_NEIGHBOURHOOD,
  .properties = properties,
  GST_CL_VALUES (Values),
  .hides = is_on,
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
};
