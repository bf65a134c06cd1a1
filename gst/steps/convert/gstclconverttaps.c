/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a conversion's geometry into a table of taps for each axis. */

#include <math.h>

#include "gstclconvertprivate.h"
#include "video/gstclresampler.h"

/* A multiple of the width of each of a GPU's batches. */
#define BATCH_MULTIPLE 12

typedef GstClConvertValues Values;

/* Sample i lies on pixel i * size + offset. */
typedef struct {
  gint size;
  gdouble offset;
} Grid;

static Grid
get_grid (const GstClImage *image, guint group, guint axis)
{
  gint size = 1 << gst_cl_format_get_shift (&image->format, group, axis);

  return (Grid){ size, gst_cl_image_get_site (image, group, axis) };
}

/* Maps size pixels of the source, from start on, to length of the target's. */
static GstClResampler
join_grids (
    Grid from, gint start, gint size, Grid to, gint length, gboolean flips)
{
  gdouble ratio = (gdouble) size / length;
  gdouble along = (to.offset + 0.5) * ratio;

  return (GstClResampler){
    .count = (length + to.size - 1) / to.size,
    .origin = (start + (flips ? size - along : along) - 0.5 - from.offset) /
        from.size,
    .increment = (flips ? -ratio : ratio) * to.size / from.size,
    .first = start / from.size,
    .last = (start + size - 1) / from.size,
    .n_fields = 1,
  };
}

/* A quarter turn takes a frame as one picture. */
GstClGeometry
gst_cl_convert_get_geometry (const GstClPass *pass)
{
  GstClGeometry geometry = gst_cl_convert_get_conversion (pass)->geometry;

  geometry.has_fields = !geometry.is_transposed &&
      (pass->n_fields == 2 || pass->source->is_one_field);
  return geometry;
}

/* Each field stays where it lies in the frame. */
static void
split_fields (const GstClPass *pass, GstClResampler *down, gint rows)
{
  gint field = ((const Values *) pass->main_step->values)->field;

  down->n_fields =
      gst_cl_convert_get_geometry (pass).has_fields ? pass->n_fields : 1;
  if (!pass->source->is_one_field)
    return;
  down->count = (down->count + 1) / 2;
  down->origin = (down->origin + field * (down->increment - 1)) / 2;
  down->last = CLAMP ((down->last - field) / 2, 0, rows - 1);
  down->first = MIN ((down->first - field + 1) / 2, down->last);
}

/* Whether results 2i and 2i + 1 lie on both sides of sample first + i. */
static gboolean
is_doubling (const GstClResampler *resampler)
{
  gdouble phase = resampler->origin - resampler->first;

  return resampler->increment == 0.5 && resampler->n_fields == 1 &&
      resampler->method != GST_CL_METHOD_NEAREST && phase >= -0.5 && phase <= 0;
}

/* Moves the starts back until no tap lies past the last sample. */
static void
keep_taps_inside (
    const struct axis *axis, gint32 *starts, gfloat *runs, gint pitch)
{
  for (gint i = 0; i < axis->count; i++, runs += pitch) {
    gint excess = MAX (starts[i] + axis->taps - 1 - axis->last, 0);

    starts[i] -= excess;
    memmove (runs + excess, runs, (axis->taps - excess) * sizeof (gfloat));
    memset (runs, 0, excess * sizeof (gfloat));
  }
}

/* The results go to the area, along the target's x (0) or y (1). The entries
 * around them repeat the nearest start, and have no weight. */
static struct axis
add_axis (const GstClPass *pass, GArray *table, const GstClResampler *resampler,
    const struct area *area, guint direction)
{
  gboolean is_cpu = pass->device->shape == GST_CL_SHAPE_STRIPS;
  gint taps = gst_cl_resampler_count_taps (resampler);
  gint begin = direction ? area->y : area->x, count = resampler->count;
  gint skipped = is_cpu ? 0 : begin % BATCH_MULTIPLE;
  struct axis axis = { count, begin - skipped,
    ((skipped + count + OVERSHOOT) / BATCH_MULTIPLE + 1) * BATCH_MULTIPLE,
    (gint) table->len, taps, resampler->n_fields, resampler->first,
    resampler->last, .ratio = (gfloat) fabs (resampler->increment) };
  gint pitch = GST_ROUND_UP_N (taps, RUN_MULTIPLE);
  g_autofree gint32 *starts = g_new (gint32, count);
  g_autofree gfloat *runs = g_new0 (gfloat, (gsize) axis.length * pitch);

  gst_cl_resampler_fill (resampler, starts, runs, pitch);
  if (!is_cpu && direction == 0)
    keep_taps_inside (&axis, starts, runs, pitch);
  g_array_set_size (
      table, table->len + (1 + MAX (taps, REDUCING_TAPS)) * axis.length);

  gint32 *entries = &g_array_index (table, gint32, axis.starts);

  for (gint i = 0; i < axis.length; i++)
    entries[i] = starts[CLAMP (i - skipped, 0, count - 1)];
  axis.copies = taps == 1 && count == axis.last - axis.first + 1;
  for (gint i = 0; i < count; i++) {
    axis.copies &= starts[i] == axis.first + i;
    for (gint tap = 0; tap < taps; tap++)
      *gst_cl_axis_find_weight (table, &axis, tap, skipped + i) =
          runs[i * pitch + tap];
  }
  if (is_cpu && direction == 0)
    g_array_append_vals (table, runs, axis.length * pitch);
  return axis;
}

static void
add_group (GstClPassStep *self, Values *values, GArray *table, guint group)
{
  const GstClPass *pass = self->pass;
  const GstClGeometry own = gst_cl_convert_get_geometry (pass),
                      *geometry = &own;
  const GstClImage *source = pass->source;
  GstClMethod method = (gint) self->settings->numbers[GST_CL_CONVERT_METHOD];
  guint grid = gst_cl_convert_mixes (pass) ? LUMA : group;
  const gint lengths[] = { geometry->picture.w, geometry->picture.h };
  const gint sizes[] = { gst_cl_geometry_get_size (geometry, 0),
    gst_cl_geometry_get_size (geometry, 1) };

  /* A soft method must not blur a picture that is not scaled at all. */
  if (group == CHROMA || (sizes[0] == lengths[0] && sizes[1] == lengths[1]))
    method = MIN (method, GST_CL_METHOD_BILINEAR2);
  for (guint axis = 0; axis < 2; axis++) {
    Grid from = get_grid (source, group, axis ^ geometry->is_transposed);
    Grid to = get_grid (pass->target, grid, axis);
    gint start = gst_cl_geometry_get_start (geometry, axis);
    gboolean flips = geometry->flips[axis];
    GstClResampler resampler =
        join_grids (from, start, sizes[axis], to, lengths[axis], flips);

    resampler.method = method;
    if (axis && gst_cl_geometry_shifts_fields (geometry))
      resampler.origin += (flips ? -1.0 : 1.0) / from.size;
    if (axis)
      split_fields (pass, &resampler, gst_cl_image_count (source, group, 1));

    struct axis *added = &(axis ? values->down : values->across)[group];
    gboolean doubles = from.size > to.size && is_doubling (&resampler);

    *added = add_axis (pass, table, &resampler, &values->picture[grid], axis);
    values->is_unscaled &=
        added->first == 0 && (from.size > to.size ? doubles : added->copies);
    values->doubles[axis] = doubles;
    values->phases[axis] = (gfloat) (resampler.origin - resampler.first);
  }
}

/* A GPU's pixels add themselves to chroma. So this turns an axis that reduces
 * across into one with an entry for each pixel: its weights in the sample
 * before its own, in that, and in the one after. Batches beside the picture
 * find only zeros. */
static struct axis
invert_axis (GArray *table, const struct axis *axis, gint size,
    const struct area *picture)
{
  gint skipped = BATCH_MULTIPLE + picture->x % BATCH_MULTIPLE;
  struct axis inverse = { picture->width, picture->x - skipped,
    ((skipped + picture->width) / BATCH_MULTIPLE + 2) * BATCH_MULTIPLE,
    (gint) table->len, .taps = 3 };

  g_array_set_size (table, table->len + (1 + inverse.taps) * inverse.length);
  for (gint i = 0; i < axis->count; i++) {
    gint entry = picture->x / size + i - axis->origin;

    for (gint tap = 0; tap < axis->taps; tap++) {
      gint x = gst_cl_axis_get_start (table, axis, entry) + tap;
      gfloat weight = *gst_cl_axis_find_weight (table, axis, tap, entry);

      if (weight != 0)
        *gst_cl_axis_find_weight (
            table, &inverse, i - x / size + 1, skipped + x) = weight;
    }
  }
  return inverse;
}

static void
add_reduction (const GstClPass *pass, GstVideoRectangle picture, Values *values,
    GArray *table)
{
  const GstClImage *target = pass->target;

  for (guint axis = 0; axis < 2; axis++) {
    gint length = axis ? picture.h : picture.w;
    GstClResampler resampler = join_grids (get_grid (target, LUMA, axis), 0,
        length, get_grid (target, CHROMA, axis), length, FALSE);

    resampler.method = GST_CL_METHOD_BILINEAR2;
    if (axis)
      split_fields (pass, &resampler, values->picture[LUMA].height);
    *(axis ? &values->reduce_down : &values->reduce_across) =
        add_axis (pass, table, &resampler, &values->picture[CHROMA], axis);
  }
  if (pass->device->shape == GST_CL_SHAPE_TILES)
    values->reduce_across = invert_axis (table, &values->reduce_across,
        1 << target->format.x_shift, &values->picture[LUMA]);
}

static void
set_areas (const GstClPass *pass, GstVideoRectangle picture, Values *values)
{
  const GstClImage *target = pass->target;

  for (guint group = LUMA; group <= CHROMA; group++) {
    guint w_sub = gst_cl_format_get_shift (&target->format, group, 0);
    guint h_sub = gst_cl_format_get_shift (&target->format, group, 1) +
        target->is_one_field;

    values->picture[group] = (struct area){ picture.x >> w_sub,
      picture.y >> h_sub, GST_VIDEO_SUB_SCALE (w_sub, picture.w),
      GST_VIDEO_SUB_SCALE (h_sub, picture.h) };
  }
}

GArray *
gst_cl_convert_make_taps (GstClPassStep *step)
{
  const GstClPass *pass = step->pass;
  GstVideoRectangle picture = gst_cl_convert_get_geometry (pass).picture;
  Values *values = step->values;
  GArray *table = g_array_new (FALSE, TRUE, sizeof (gfloat));

  set_areas (pass, picture, values);
  values->has_borders =
      picture.w < pass->target->width || picture.h < pass->target->height;
  values->is_unscaled = !values->is_transposed && !values->has_borders;
  add_group (step, values, table, LUMA);
  if (gst_cl_convert_get_channels (pass, CHROMA))
    add_group (step, values, table, CHROMA);
  if (gst_cl_convert_reduces (pass))
    add_reduction (pass, picture, values, table);
  return table;
}
