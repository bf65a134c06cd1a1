#include "gstclblur.h"

#include <math.h>

#include "gstclweights.h"

#define LARGEST_EXACT_SIGMA 8

/* With this many nodes to a sigma, enlarging is off by under a code. */
#define NODES_PER_SIGMA 2

/* Colour is divided by blurred alpha, which magnifies what is cut off by up to
 * 510 where a pixel is just visible. */
#define TOLERANCE_WITH_ALPHA 2e-6
#define NODES_PER_SIGMA_WITH_ALPHA 4

static GstClTaps
add_gaussian (GstClPass *pass, gdouble sigma)
{
  return gst_cl_weights_add_gaussian (pass->plan->weights, sigma,
      GST_VIDEO_INFO_HAS_ALPHA (&pass->format->info)
          ? TOLERANCE_WITH_ALPHA
          : GST_CL_GAUSSIAN_TOLERANCE);
}

static gdouble
sigma_across (const GstClPass *pass, guint c, gdouble sigma)
{
  return sigma / (1 << pass->format->info.finfo->w_sub[c]);
}

static gdouble
sigma_down (const GstClPass *pass, guint c, gdouble sigma)
{
  return sigma * pass->vertical_scale /
      (1 << pass->format->info.finfo->h_sub[c]);
}

static void
plan_exact (GstClPass *pass, gdouble sigma)
{
  for (guint c = 0; c < 4; c++) {
    GstClComponentParams *component = &pass->params.components[c];

    if (gst_cl_pass_filters (pass, c)) {
      component->x = add_gaussian (pass, sigma_across (pass, c, sigma));
      component->y = add_gaussian (pass, sigma_down (pass, c, sigma));
    }
  }
  gst_cl_pass_launch_shaped (pass);
}

static GstClTaps
plan_axis (GstClPass *pass, gdouble sigma, gint samples, GstClGrid *grid)
{
  gint density = GST_VIDEO_INFO_HAS_ALPHA (&pass->format->info)
      ? NODES_PER_SIGMA_WITH_ALPHA
      : NODES_PER_SIGMA;
  gint factor = MAX ((gint) (sigma / density), 1);
  /* Shrinking and enlarging each blur by a spline already. */
  gdouble variance = sigma * sigma - factor * factor / 2.0;

  *grid = (GstClGrid){ factor,
    (samples - 1) / factor + 2 * GST_CL_GRID_MARGIN + 2 };
  return add_gaussian (pass, sqrt (variance) / factor);
}

/* Lays out a component's float planes from floats on, and returns their end.
 * Raises most_items to the size of the largest. */
static gsize
place_planes (GstClComponentParams *component, gsize floats, gsize *most_items)
{
  gsize padded_pitch = component->grid_x.nodes + 2 * component->x.radius;
  gsize rows = component->grid_y.nodes;
  const gsize sizes[] = {
    GST_ROUND_UP_2 ((gsize) component->width) * rows,
    padded_pitch * (rows + 2 * (gsize) component->y.radius),
    padded_pitch * rows,
  };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    component->planes[i] = (guint) floats;
    floats += GST_ROUND_UP_16 (sizes[i]);
    *most_items = MAX (*most_items, sizes[i]);
  }
  return floats;
}

static void
launch_items (GstClPass *pass, const gchar *kernel, gsize items)
{
  gsize size = pass->device->group_size;

  gst_cl_pass_launch (pass, kernel,
      pass->device->shape == GST_CL_SHAPE_STRIPS
          ? gst_cl_pass_count_strips (pass)
          : (items + size - 1) / size,
      0);
}

static void
plan_wide (GstClPass *pass, gdouble sigma)
{
  const GstClLayerParams *layers = pass->params.layers;
  gsize floats = 0, items = 0;

  for (guint c = 0; c < 4; c++) {
    GstClComponentParams *component = &pass->params.components[c];
    gint rows = layers[pass->format->info.finfo->plane[c] > 0].rows;

    /* The second field of a frame two rows high has no chroma. */
    if (!gst_cl_pass_filters (pass, c) || rows == 0)
      continue;
    component->x = plan_axis (pass, sigma_across (pass, c, sigma),
        component->width, &component->grid_x);
    component->y =
        plan_axis (pass, sigma_down (pass, c, sigma), rows, &component->grid_y);
    floats = place_planes (component, floats, &items);
  }
  pass->plan->work_size = MAX (pass->plan->work_size, floats * sizeof (gfloat));

  launch_items (pass, "shrink_rows", items);
  launch_items (pass, "shrink_columns", items);
  launch_items (pass, "blur_down", items);
  launch_items (pass, "blur_across", items);
  launch_items (pass, "enlarge_columns", items);
  launch_items (pass, "enlarge_rows", (gsize) layers[0].units * layers[0].rows);
}

void
gst_cl_blur_plan (GstClPass *pass, gdouble sigma)
{
  if (sigma <= LARGEST_EXACT_SIGMA)
    plan_exact (pass, sigma);
  else
    plan_wide (pass, sigma);
}
