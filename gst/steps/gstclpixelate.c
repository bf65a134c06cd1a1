/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mosaic, on a grid that starts at the frame's corner. */

#include "plan/gstclplan.h"
#include "regions/gstclregions.h"
#include "video/gstclboxes.h"

enum { SIDE, SQUARES };

static const GstClProperty properties[] = {
  { "pixelate", "Pixelate",
      "Side of the squares that each get one color, in pixels: 32 hides a face "
      "at 1080p",
      0, 512, 0, G_TYPE_UINT },
  { "pixelate-squares", "Pixelate squares",
      "Double the side until the frame's largest box is at most this many "
      "squares wide: 6 hides a face of any size, and 0 is off",
      0, 64, 0, G_TYPE_UINT },
  { NULL },
};

/* For each component, in its samples. The area starts phase into a square, and
 * touches count of them. plane is where its sums are in the work buffer. */
GST_CL_DEFINE_VALUES (Values,
  struct mosaic {
    struct squares { int side, phase, count; } x, y;
    unsigned plane;
  } components[5];
);

#define WORK &gst_cl_params, &gst_cl_work

static const GstClKernelInfo kernels[] = {
  { "sum_rows", { WORK, &gst_cl_source } },
  { "average_squares", { WORK } },
  { "paint_squares", { WORK, &gst_cl_source, &gst_cl_target } },
  { NULL },
};

static gboolean
is_on (const GstClStepSettings *settings)
{
  return settings->numbers[SIDE] > 1;
}

static void
set_up (GstClPassStep *self)
{
  gst_cl_pass_set_filter (self->pass, GST_CL_FILTER_NONE, 0xf, 0xf);
  gst_cl_pass_add_kernels (self->pass, "steps/pixelate.cl", kernels);
}

/* Of the regions, or without those, of the frame's boxes with any label. */
static gint64
find_widest_box (const GstClPass *pass)
{
  const GstClFrame *input = gst_cl_pass_get_input (pass);
  gint64 widest = 0;

  if (gst_cl_regions_get_widest (pass->plan, &widest))
    return widest;

  g_autoptr (GArray) boxes = gst_cl_boxes_find (
      input->buffer, input->info, g_quark_from_static_string ("*"));

  for (guint i = 0; i < boxes->len; i++)
    widest = MAX (widest, g_array_index (boxes, GstClBox, i).width);
  return widest;
}

/* In the pixels and rows of one field, and in whole blocks. Doubling keeps the
 * grid's lines where they were as a face comes nearer. */
static GstVideoRectangle
choose_square (const GstClPassStep *self)
{
  const GstClImage *source = self->pass->source;
  gint side = (gint) self->settings->numbers[SIDE];
  gint64 squares = (gint64) self->settings->numbers[SQUARES];
  gint64 widest = squares > 0 ? find_widest_box (self->pass) : 0;

  while (side * squares < widest && side < MAX (source->width, source->height))
    side *= 2;

  gint rows = self->pass->vertical_scale < 1 ? (side + 1) / 2 : side;

  return (GstVideoRectangle){ 0, 0,
    GST_ROUND_UP_N (side, 1 << source->format.x_shift),
    GST_ROUND_UP_N (rows, 1 << source->format.y_shift) };
}

static gint
get_reach (GstClPassStep *self)
{
  GstVideoRectangle square = choose_square (self);

  return MAX (square.w, square.h * self->pass->n_fields);
}

static void
begin_job (GstClPassStep *self)
{
  const GstClFormat *format = &self->pass->source->format;
  GstVideoRectangle square = choose_square (self);

  for (guint c = 0; gst_cl_pass_filters (self->pass, c); c++) {
    struct mosaic *mosaic = &((Values *) self->values)->components[c];

    mosaic->x.side = square.w >> gst_cl_format_get_shift (format, c, 0);
    mosaic->y.side = square.h >> gst_cl_format_get_shift (format, c, 1);
  }
}

static void
place_squares (struct squares *squares, gint first, gint samples)
{
  squares->phase = first % squares->side;
  squares->count = samples > 0
      ? (squares->phase + samples + squares->side - 1) / squares->side
      : 0;
}

static void
dispatch (GstClPassStep *self)
{
  GstClPass *pass = self->pass;
  const GstClLayerParams *layers = pass->params.layers;
  struct mosaic *mosaics = ((Values *) self->values)->components;
  gsize floats = 0;

  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    gint width = pass->params.components[c].width;
    guint i = gst_cl_layers_find (&pass->layers, c);
    gint per_unit = (gint) gst_cl_layer_count (&pass->layers.of[i], c);

    place_squares (&mosaics[c].x, layers[i].left * per_unit, width);
    place_squares (
        &mosaics[c].y, layers[i].top / pass->n_fields, layers[i].rows);
    mosaics[c].plane = (guint) floats;
    floats += (gsize) GST_ROUND_UP_16 (width) * mosaics[c].y.count;
  }
  gst_cl_pass_reserve_work (pass, floats);

  /* No component has more squares or samples than the first. */
  gst_cl_pass_dispatch_pieces (
      pass, &kernels[0], (gsize) layers[0].units * mosaics[0].y.count);
  gst_cl_pass_dispatch_pieces (
      pass, &kernels[1], (gsize) mosaics[0].x.count * mosaics[0].y.count);
  gst_cl_pass_dispatch_tall_pieces (pass, &kernels[2]);
}

const GstClStep gst_cl_pixelate_step = {
  .name = "pixelate",
  .works_on = GST_CL_ON_UNITS | GST_CL_ON_NEIGHBOURS,
  .properties = properties,
  GST_CL_VALUES (Values),
  .judge_change = gst_cl_judge_as_required,
  .is_on = is_on,
  .set_up = set_up,
  .get_reach = get_reach,
  .begin_job = begin_job,
  .dispatch = dispatch,
};
