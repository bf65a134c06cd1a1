/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mosaic, on a grid that starts at the frame's corner. */

#include "video/gstclboxes.h"
#include "plan/gstclpass.h"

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

#define TAKES_WORK (GST_CL_TAKES_PARAMS | GST_CL_TAKES_WORK)

static const GstClKernelInfo kernels[] = {
  { "sum_rows", TAKES_WORK | GST_CL_TAKES_SOURCE },
  { "average_squares", TAKES_WORK },
  { "paint_squares", TAKES_WORK | GST_CL_TAKES_PICTURES },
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
  self->pass->kernels = kernels;
  self->pass->files = "means.cl";
}

static void
set_side (GstClPassStep *self, gint side)
{
  GstClPass *pass = self->pass;
  const GstVideoFormatInfo *finfo = pass->format->info.finfo;
  gint width = GST_ROUND_UP_N (side, 1 << finfo->w_sub[1]);
  gint rows = GST_ROUND_UP_N (
      pass->vertical_scale < 1 ? (side + 1) / 2 : side, 1 << finfo->h_sub[1]);

  pass->least_reach = MAX (width, rows * pass->n_fields);
  for (guint c = 0; gst_cl_pass_filters (pass, c); c++) {
    struct mosaic *mosaic = &((Values *) self->values)->components[c];

    mosaic->x.side = width >> finfo->w_sub[gst_cl_get_grid (c)];
    mosaic->y.side = rows >> finfo->h_sub[gst_cl_get_grid (c)];
  }
}

static void
set_values (GstClPassStep *self)
{
  set_side (self, (gint) self->settings.numbers[SIDE]);
}

static gint64
find_widest_of_any_label (GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (GArray) boxes =
      gst_cl_boxes_find (buffer, info, g_quark_from_static_string ("*"));
  gint64 widest = 0;

  for (guint i = 0; i < boxes->len; i++)
    widest = MAX (widest, g_array_index (boxes, GstClBox, i).width);
  return widest;
}

/* Doubling keeps the grid's lines where they were as a face comes nearer. */
static void
fit_boxes (GstClPassStep *self, GstBuffer *buffer, gint64 widest)
{
  const GstVideoInfo *info = &self->pass->format->info;
  gint side = (gint) self->settings.numbers[SIDE];
  gint64 squares = (gint64) self->settings.numbers[SQUARES];

  if (squares == 0)
    return;
  if (widest < 0)
    widest = find_widest_of_any_label (buffer, info);
  while (side * squares < widest && side < MAX (info->width, info->height))
    side *= 2;
  set_side (self, side);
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
    guint i = gst_cl_format_get_layer (pass->format, c);
    gint per_unit = (gint) gst_cl_layer_count (&pass->format->layers[i], c);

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
  .kind = GST_CL_STEP_NEIGHBOURHOOD,
  .properties = properties,
  GST_CL_VALUES (Values),
  .hides = is_on,
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .fit_boxes = fit_boxes,
  .dispatch = dispatch,
};
