/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resamples a frame by a map. kernels/steps/warp/cells.h explains the cells. */

#include "gstclwarp.h"

#include <math.h>

#include "plan/gstclplan.h"
#include "steps/warp/cells.h"
#include "video/gstclcolorimetry.h"
#include "video/gstcltonemap.h"

/* The kernels read so many samples of a row at once. */
#define RUN 4

/* Allocating stalls a GPU, so cells are kept only for a map that has lasted. */
#define JOBS_BEFORE_CACHE 8

enum { METHOD, BORDER_COLOR };
enum { BILINEAR, CATROM };

static const GEnumValue methods[] = {
  { BILINEAR, "From 2x2 pixels: the faster", "bilinear" },
  { CATROM, "From 4x4 pixels: the sharper", "catrom" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "method", "Method", "How pixels are interpolated", .initial = CATROM,
      .enum_name = "GstClWarpMethod", .enum_values = methods },
  { "border-color", "Border color",
      "Of all that has no picture, as 0xAARRGGBB: 0 is transparent", 0,
      G_MAXUINT32, 0xff000000, G_TYPE_UINT },
  { NULL },
};

/* Most are those of GstClWarpMap, with matrices by rows. Arrays of two are for
 * x and y. Along an axis that is_closed, the source has no edge, since it goes
 * all the way round or from pole to pole. */
GST_CL_DEFINE_VALUES (Values,
    float to_view[9], to_lens[9], to_pixels[9];
    float numerator[4], denominator[3], tangential[2], prism[4], least_cosine;
    int is_panorama, has_lens, is_fisheye, is_equirectangular, is_closed[2];
    int source_size[2], target_size[2], blocks[2], cells_across, cells_down;
    float source_site[2], target_site[2], border[4];);

static const GstClBinding cells = { "cells", GST_CL_BINDING_BUFFER,
  "GstClWarpCell" };

static const GstClKernelInfo kernels[] = {
  { "warp_cells", { &gst_cl_values, &gst_cl_source, &gst_cl_target, &cells } },
  { NULL },
};

static const GstClKernelInfo cell_kernels[] = {
  { "plan_cells", { &gst_cl_values, &cells } },
  { NULL },
};

/* The step's data in a pass. */
typedef struct {
  GstMemory *cells;  /* for the present values, or NULL */
  guint n_jobs;      /* that have had those */
  guint last_number; /* of the last job; numbers start again at a flush */
} Cache;

static void
clear_cache (Cache *cache)
{
  g_clear_pointer (&cache->cells, gst_memory_unref);
  cache->n_jobs = 0;
}

static void
free_cache (gpointer cache)
{
  clear_cache (cache);
  g_free (cache);
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->data != NULL;
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return a->numbers[METHOD] == b->numbers[METHOD];
}

static void
set_up (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClImage *source = pass->source, *target = pass->target;
  Values *values = self->values;

  self->data = g_new0 (Cache, 1);
  self->free_data = free_cache;
  *values = (Values){ .source_size = { source->width, source->height },
    .target_size = { target->width, target->height },
    .cells_across = GST_CL_DIVIDE_UP (target->width, GST_CL_CELL_WIDTH),
    .cells_down = GST_CL_DIVIDE_UP (target->height, GST_CL_CELL_HEIGHT) };
  for (guint axis = 0; axis < 2; axis++) {
    values->blocks[axis] = 1
        << gst_cl_format_get_shift (&source->format, 1, axis);
    values->source_site[axis] =
        (gfloat) gst_cl_image_get_site (source, 1, axis);
    values->target_site[axis] =
        (gfloat) gst_cl_image_get_site (target, 1, axis);
  }
  gst_cl_pass_define (
      pass, "IS_CATROM", self->planned->numbers[METHOD] == CATROM);
  gst_cl_pass_define (
      pass, "IS_NARROW", gst_cl_image_count (source, 1, 0) < RUN);
  gst_cl_pass_add_kernels (pass, "steps/warp.cl", kernels);
  gst_cl_pass_add_kernels_apart (pass, "steps/warp/cells.cl", cell_kernels);
}

static void
store (gfloat *floats, const gdouble *doubles, guint count)
{
  for (guint i = 0; i < count; i++)
    floats[i] = (gfloat) CLAMP (doubles[i], -G_MAXFLOAT, G_MAXFLOAT);
}

static void
store_matrix (gfloat *floats, const GstClHomography *matrix)
{
  for (gsize row = 0; row < 3; row++)
    store (floats + 3 * row, matrix->rows[row], 3);
}

static void
set_lens (Values *values, const GstClLens *lens)
{
  values->has_lens = lens->model != GST_CL_LENS_NONE;
  values->is_fisheye = lens->model == GST_CL_LENS_FISHEYE;
  values->is_equirectangular = lens->model == GST_CL_LENS_EQUIRECTANGULAR;
  /* A lens that sees every ray has no rim, not even in one point. */
  values->least_cosine =
      lens->widest_angle < G_PI ? (gfloat) cos (lens->widest_angle) : -2;
  store_matrix (values->to_pixels, &lens->to_pixels);
  store (values->numerator, lens->numerator, G_N_ELEMENTS (lens->numerator));
  store (
      values->denominator, lens->denominator, G_N_ELEMENTS (lens->denominator));
  store (values->tangential, lens->tangential, G_N_ELEMENTS (lens->tangential));
  store (values->prism, lens->prism, G_N_ELEMENTS (lens->prism));
  for (guint axis = 0; axis < 2; axis++) {
    const gdouble *row = lens->to_pixels.rows[axis];
    gdouble half = row[axis] * (axis ? G_PI_2 : G_PI);

    values->is_closed[axis] = values->is_equirectangular && row[!axis] == 0 &&
        fabs (row[2] + 0.5 - half) < 0.51 &&
        fabs (2 * half - values->source_size[axis]) < 0.51;
  }
}

static void
set_border (Values *values, guint32 argb, const GstClImage *target)
{
  const GstClAffine encoding = gst_cl_get_encoding (target, target);
  gdouble max_code = (1 << target->format.depth) - 1, rgb[3];

  gst_cl_get_frame_colour (argb, &target->colorimetry, rgb);
  for (guint c = 0; c < 3; c++) {
    gdouble code = gst_cl_affine_apply (&encoding, c, rgb);

    values->border[c] = (gfloat) CLAMP (code, 0, max_code);
  }
  values->border[GST_CL_ALPHA] = (gfloat) (max_code *
      (target->format.has_alpha ? (argb >> 24) / 255.0 : 1));
}

static void
set_values (GstClPassStep *self)
{
  const GstClWarpData *data = gst_cl_step_get_data (self->settings);
  const GstClWarpMap *map = &data->map;
  Values *values = self->values;

  clear_cache (self->data);
  values->is_panorama = map->is_panorama;
  store_matrix (values->to_view, &map->to_view);
  store_matrix (values->to_lens, &map->to_lens);
  set_lens (values, &map->lens);
  set_border (values, (guint32) self->settings->numbers[BORDER_COLOR],
      self->pass->target);
}

/* A GPU has a work-item for each column of each cell's units. */
static gsize
count_columns (const GstClPass *pass)
{
  const GstClLayers *layers = &pass->layers;
  gsize count = GST_CL_CELL_WIDTH / gst_cl_layer_count (&layers->of[0], 0);

  return count +
      (layers->count > 1 ? GST_CL_CELL_WIDTH >> pass->target->format.x_shift
                         : 0);
}

/* After a flush, the job that was to fill the cache may not have run. */
static void
bind_cells (GstClPassStep *self, gsize n_cells)
{
  GstClPass *pass = self->pass;
  GstClJob *job = pass->scope.job;
  Cache *cache = self->data;
  const GstClLayout layout = { .size = n_cells * sizeof (GstClWarpCell) };

  if (job->number <= cache->last_number)
    clear_cache (cache);
  cache->last_number = job->number;

  gboolean is_planned = cache->cells != NULL;

  if (cache->n_jobs == JOBS_BEFORE_CACHE) {
    g_autoptr (GstAllocator) allocator =
        gst_cl_memory_allocator_new (pass->device);

    cache->cells = gst_allocator_alloc (allocator, layout.size, NULL);
  }
  gst_cl_bind_resource (&pass->scope, &cells,
      cache->cells ? gst_cl_job_add_cache (job, cache->cells, is_planned)
                   : gst_cl_job_add_scratch (job, &layout));
  if (!is_planned)
    gst_cl_pass_dispatch_pieces (pass, cell_kernels, n_cells);
  cache->n_jobs += !is_planned;
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClWarpData *data = gst_cl_step_get_data (self->settings);
  const Values *values = self->values;
  gsize n_cells = (gsize) values->cells_across * values->cells_down;

  if (!gst_cl_warp_map_moves (&data->map) &&
      pass->source->chroma_site == pass->target->chroma_site)
    return;
  pass->plan->geometry = (GstClGeometry){ gst_cl_image_get_area (pass->source),
    gst_cl_image_get_area (pass->target), .warp = &data->map,
    .mover = data->mover };
  bind_cells (self, n_cells);
  gst_cl_pass_dispatch_pieces (pass, kernels, n_cells * count_columns (pass));
}

const GstClStep gst_cl_warp_step = {
  .name = "warp",
  .properties = properties,
  GST_CL_VALUES (Values),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .judge_change = gst_cl_judge_as_required,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
};
