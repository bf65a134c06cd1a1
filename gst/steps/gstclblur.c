/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Gaussian blur: exact for small sigmas, and on a shrunken picture for large
 * ones. Under a mask, the mask is blurred too, as two more components. */

#include <math.h>

#include "plan/gstclplan.h"
#include "regions/gstclregions.h"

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
 * (i - GRID_MARGIN) * factor - phase. The planes are in the work buffer. reach
 * is that of a wide blur, in pixels. stage is for run_stage(). */
GST_CL_DEFINE_VALUES (Values,
  struct shrunken {
    struct grid { int factor, phase, nodes; } x, y;
    int pitch;
    unsigned planes[3];
  } components[7];
  int is_exact, reach, stage;
);

#define WORK &gst_cl_params, &gst_cl_work

enum { SHRINK_ROWS, RUN_STAGE, ENLARGE_ROWS };

#define N_STAGES 4

static const GstClKernelInfo wide_kernels[] = {
  { "shrink_rows", { WORK, &gst_cl_source, &gst_cl_neighbour_mask } },
  { "run_stage", { WORK, &gst_cl_weights } },
  { "enlarge_rows",
      { WORK, &gst_cl_source, &gst_cl_target, &gst_cl_neighbour_mask } },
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
  return self->settings->numbers[SIGMA] > LARGEST_EXACT_SIGMA;
}

static gboolean
is_masked (const GstClPass *pass)
{
  return gst_cl_scope_find_image (&pass->scope, &gst_cl_neighbour_mask) != NULL;
}

static gint
count_mask_grids (const GstClPass *pass)
{
  return is_masked (pass) ? 1 + (pass->source->format.x_shift > 0) : 0;
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  /* As the only filter, this pass can blend by the mask too, which saves a
   * pass. It would lose the unused bits of a deep format, though. */
  gboolean blends = is_masked (pass) && pass->source == pass->plan->input &&
      pass->target == pass->plan->output && pass->source->format.depth % 8 == 0;

  gst_cl_pass_set_filter (pass, GST_CL_FILTER_SEPARABLE, 0xf, 0xf);
  gst_cl_pass_add_kernels_apart (pass, "steps/blur/wide.cl", wide_kernels);
  gst_cl_pass_define (pass, "GRID_MARGIN", GRID_MARGIN);
  gst_cl_pass_define (pass, "MAX_FACTOR", LARGEST_SIGMA / NODES_PER_SIGMA);
  gst_cl_pass_define (pass, "MASK_GRIDS", count_mask_grids (pass));
  gst_cl_pass_define (pass, "BLENDS", blends);
  if (blends)
    gst_cl_regions_skip_blend (pass->plan);
}

/* A sample is so many pixels long; the sigma is in samples. */
static GstClTaps
set_axis (GstClPassStep *self, gdouble sigma, gint pixels, struct grid *grid)
{
  GstClPass *pass = self->pass;
  gboolean has_alpha = pass->source->format.has_alpha;
  Values *values = self->values;
  gint density = has_alpha ? NODES_PER_SIGMA_WITH_ALPHA : NODES_PER_SIGMA;
  gdouble tolerance = has_alpha || is_masked (pass) ? TOLERANCE_WITH_ALPHA
                                                    : GST_CL_GAUSSIAN_TOLERANCE;

  grid->factor = 1;
  if (!is_wide (self))
    return gst_cl_pass_add_gaussian (pass, sigma, tolerance);

  grid->factor = MAX ((gint) (sigma / density), 1);

  /* Shrinking and enlarging each blur by a spline already. */
  GstClTaps taps = gst_cl_pass_add_gaussian (
      pass, sqrt (pow (sigma / grid->factor, 2) - 0.5), tolerance);

  values->reach =
      MAX (values->reach, (taps.radius + SPLINE_REACH) * grid->factor * pixels);
  return taps;
}

static void
set_values (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClFormat *format = &pass->source->format;
  Values *values = self->values;
  gdouble sigma = self->settings->numbers[SIGMA];

  values->reach = 0;
  values->is_exact = !is_wide (self);
  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    struct shrunken *shrunken = &values->components[c];
    gint width = 1 << gst_cl_format_get_shift (format, c, 0);
    gint height = 1 << gst_cl_format_get_shift (format, c, 1);

    pass->params.components[c].x =
        set_axis (self, sigma / width, width, &shrunken->x);
    pass->params.components[c].y =
        set_axis (self, sigma * pass->vertical_scale / height,
            height * pass->n_fields, &shrunken->y);
  }
}

static gint
get_reach (GstClPassStep *self)
{
  return ((const Values *) self->values)->reach;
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
  Values *values = self->values;
  gsize floats = 0, n_items = 0;

  if (!is_wide (self) && !is_masked (pass)) {
    gst_cl_loops_dispatch (pass);
    return;
  }
  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    const GstClComponentParams *component = &pass->params.components[c];
    struct shrunken *shrunken = &values->components[c];
    guint i = gst_cl_layers_find (&pass->layers, c);
    gint per_unit = (gint) gst_cl_layer_count (&pass->layers.of[i], c);

    /* The second field of a frame two rows high has no chroma. */
    if (layers[i].rows == 0)
      continue;
    place_grid (&shrunken->x, layers[i].left * per_unit, component->width);
    place_grid (&shrunken->y, layers[i].top / pass->n_fields, layers[i].rows);
    floats = place_planes (component, shrunken, floats, &n_items);
  }
  for (gint c = 0; c < count_mask_grids (pass); c++) {
    struct shrunken *all = values->components;

    all[GST_CL_MAX_COMPONENTS + c] = all[c];
    if (gst_cl_pass_count_rows (pass, c) > 0)
      floats = place_planes (&pass->params.components[c],
          &all[GST_CL_MAX_COMPONENTS + c], floats, &n_items);
  }
  /* The last row is read in whole chunks too. */
  gst_cl_pass_reserve_work (pass, floats + GST_CL_STRIP_CHUNK);

  gst_cl_pass_dispatch_pieces (pass, &wide_kernels[SHRINK_ROWS], n_items);
  for (values->stage = 0; values->stage < N_STAGES; values->stage++)
    gst_cl_pass_dispatch_pieces (pass, &wide_kernels[RUN_STAGE], n_items);
  gst_cl_pass_dispatch_tall_pieces (pass, &wide_kernels[ENLARGE_ROWS]);
}

const GstClStep gst_cl_blur_step = {
  .name = "blur",
  .works_on = GST_CL_ON_UNITS | GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .judge_change = gst_cl_judge_as_required,
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .get_reach = get_reach,
  .dispatch = dispatch,
};
