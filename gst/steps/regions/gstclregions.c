/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the other steps apply: a rectangle, a detector's boxes, or a second
 * picture. This step comes first and wraps the others: it runs them on a window
 * around each group of regions, and then brings the input back elsewhere. */

#include "gstclmasks.h"

#include <math.h>

#include "gstclwindows.h"
#include "video/gstclellipse.h"
#include "video/gstclsecond.h"

enum {
  X,
  Y,
  WIDTH,
  HEIGHT,
  MARGIN,
  HOLD,
  SHAPE,
  FEATHER,
  INVERT,
  MASK,
  MASK_AGE
};
enum { RECTANGLE, ELLIPSE };

static const GEnumValue shapes[] = {
  { RECTANGLE, "The whole box", "rectangle" },
  { ELLIPSE, "The ellipse inside the box", "ellipse" },
  { 0 },
};

static const GstClProperty properties[] = {
  { "roi-x", "Region x", "Left edge of the rectangle that changes, in pixels",
      G_MININT, G_MAXINT, 0, G_TYPE_INT },
  { "roi-y", "Region y", "Top edge of the rectangle that changes, in pixels",
      G_MININT, G_MAXINT, 0, G_TYPE_INT },
  { "roi-width", "Region width",
      "Width of the rectangle that changes, in pixels: -1 reaches the frame's "
      "edge",
      -1, G_MAXINT, -1, G_TYPE_INT },
  { "roi-height", "Region height",
      "Height of the rectangle that changes, in pixels: -1 reaches the frame's "
      "edge",
      -1, G_MAXINT, -1, G_TYPE_INT },
  { "roi-margin", "Region margin",
      "Share of a box's width or height that is added on each side: 0.3 takes "
      "in hair and ears",
      0, 2, 0 },
  { "roi-hold", "Region hold",
      "Seconds for which a box also counts on later frames: 0.5 covers a "
      "missed detection",
      0, 60, 0 },
  { "roi-shape", "Region shape", "The part of each box that changes",
      .enum_name = "GstClRegionShape", .enum_values = shapes },
  { "roi-feather", "Region feather",
      "Distance outside the region over which the effect fades out, in pixels",
      0, 200, 0 },
  { "roi-invert", "Invert the region", "Change everything but the region", 0, 1,
      0, G_TYPE_BOOLEAN },
  { "roi-mask", "Region from a mask",
      "Take the region from the alpha, or else the luma, of the second picture "
      "that clcombiner attaches",
      0, 1, 0, G_TYPE_BOOLEAN },
  { "roi-mask-age", "Greatest age of a mask",
      "Seconds after its end from which a second picture counts as missing, so "
      "that the whole frame changes; 0 is no limit",
      0, 60, 1 },
  { NULL },
};

const GstClBinding gst_cl_region_table = { "table", GST_CL_BINDING_BUFFER,
  "const uint" };

/* The step's data in a pass. */
typedef struct {
  GArray *regions; /* that the table was made for, or NULL */
  gint64 widest;
  gboolean skips_blend;
} Data;

static gboolean
has_boxes (const GstClStepSettings *settings)
{
  const gdouble *numbers = settings->numbers;

  return settings->data || numbers[X] > 0 || numbers[Y] > 0 ||
      numbers[WIDTH] >= 0 || numbers[HEIGHT] >= 0;
}

static gboolean
has_mask (const GstClStepSettings *settings)
{
  return settings->numbers[MASK] != 0;
}

static gboolean
is_on (const GstClStepSettings *settings)
{
  const GstClSettings *all = settings->all;

  if (!has_boxes (settings) && !has_mask (settings) &&
      settings->numbers[SHAPE] != ELLIPSE && settings->numbers[INVERT] == 0)
    return FALSE;
  for (guint i = 0; all->steps[i]; i++) {
    if (&all->of[i] != settings && gst_cl_step_is_on (&all->of[i]))
      return TRUE;
  }
  return FALSE;
}

/* Whether a step is on that no frame may go without, such as a blur. */
static gboolean
hides (const GstClStepSettings *settings)
{
  return gst_cl_settings_select_changes (
             NULL, settings->all, GST_CL_CHANGE_FIRST) != 0;
}

static gboolean
is_soft (const GstClStepSettings *settings)
{
  return has_mask (settings) || settings->numbers[FEATHER] > 0;
}

static gboolean
can_share_plan (const GstClStepSettings *a, const GstClStepSettings *b)
{
  return is_soft (a) == is_soft (b) && has_mask (a) == has_mask (b);
}

/* A plan without regions changes the whole frame, which shows nothing that is
 * to be hidden. Regions that are out of date might. */
static GstClChange
judge_change (const GstClStepSettings *old, const GstClStepSettings *wanted)
{
  if (!old)
    return GST_CL_CHANGE_LATER;
  if (!can_share_plan (old, wanted))
    return hides (wanted) ? GST_CL_CHANGE_FIRST : GST_CL_CHANGE_LATER;
  return is_on (wanted) || hides (wanted) ? GST_CL_CHANGE_NOW
                                          : GST_CL_CHANGE_LATER;
}

static void
free_data (gpointer data)
{
  g_clear_pointer (&((Data *) data)->regions, g_array_unref);
  g_free (data);
}

static void
set_up (GstClPassStep *self)
{
  GstClPlan *plan = self->pass->plan;

  self->data = g_new0 (Data, 1);
  self->free_data = free_data;
  if (plan->input->width != plan->output->width ||
      plan->input->height != plan->output->height)
    g_set_error_literal (&plan->error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_SETTINGS,
        "Regions cannot be combined with a step that changes the size");
  if (is_soft (self->planned))
    gst_cl_soft_mask_set_up (self, has_mask (self->planned));
  else
    gst_cl_bit_mask_set_up (self);
}

void
gst_cl_regions_skip_blend (GstClPlan *plan)
{
  Data *data = gst_cl_plan_find_step (plan, &gst_cl_regions_step)->data;

  data->skips_blend = TRUE;
}

gboolean
gst_cl_regions_get_widest (GstClPlan *plan, gint64 *widest)
{
  const GstClPassStep *own = gst_cl_plan_find_step (plan, &gst_cl_regions_step);

  if (own)
    *widest = ((const Data *) own->data)->widest;
  return own != NULL;
}

static void
set_values (GstClPassStep *self)
{
  GstClRegionValues *values = self->values;

  g_clear_pointer (&((Data *) self->data)->regions, g_array_unref);
  values->is_inverted = self->settings->numbers[INVERT] != 0;
  values->inverse_feather =
      (gfloat) (1 / MAX (self->settings->numbers[FEATHER], 1e-6));
  values->row_height = (gfloat) gst_cl_regions_get_row_height (self->pass);
}

static gboolean
holds_boxes (const GstClStepSettings *settings)
{
  return settings->data && settings->numbers[HOLD] > 0;
}

gboolean
gst_cl_regions_need_every_frame (const GstClStepSettings *settings)
{
  return holds_boxes (settings) && hides (settings);
}

GstClRegionsDoubt
gst_cl_regions_find_doubt (const GstClStepSettings *settings, GstBuffer *buffer)
{
  const GstClSecond *second = gst_cl_second_meta_get (buffer);
  GstClockTime limit =
      (GstClockTime) (settings->numbers[MASK_AGE] * GST_SECOND);
  gboolean has_labels = settings->data != NULL;
  GstClockTime age = 0;

  if (has_labels &&
      (gst_cl_detections_are_unreadable (buffer) ||
          (second && second->has_unreadable_boxes)))
    return GST_CL_REGIONS_UNREADABLE;
  if (has_mask (settings) && second && second->is_warped_apart)
    return GST_CL_REGIONS_WARPED_APART;
  if (has_mask (settings))
    age = second ? second->age : GST_CLOCK_TIME_NONE;
  /* The boxes may be those of a detector on the second stream. */
  if (has_labels && second && limit > 0 && hides (settings))
    age = second->greatest_age;

  if (!GST_CLOCK_TIME_IS_VALID (age))
    return GST_CL_REGIONS_NO_PICTURE;
  return limit > 0 && age > limit ? GST_CL_REGIONS_OLD_PICTURE
                                  : GST_CL_REGIONS_KNOWN;
}

static void
clear_history (gpointer data)
{
  GstClRegionHistory *history = data;

  g_clear_pointer (&history->held, gst_cl_held_boxes_free);
  g_clear_pointer (&history->findings, gst_memory_unref);
}

static void
observe (gpointer data, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  GstClRegionHistory *history = data;
  const GQuark *labels = gst_cl_step_get_data (settings);
  const gdouble *numbers = settings->numbers;

  /* The job that was to examine the picture may have been flushed. */
  if (arrival->follows_flush)
    history->examined_picture = 0;
  if (arrival->follows_flush || !holds_boxes (settings))
    g_clear_pointer (&history->held, gst_cl_held_boxes_free);
  if (!holds_boxes (settings))
    return;
  if (!history->held)
    history->held = gst_cl_held_boxes_new ();
  gst_cl_held_boxes_advance (history->held, arrival,
      gst_cl_boxes_find (arrival->buffer, arrival->info, *labels),
      (GstClockTime) (numbers[HOLD] * GST_SECOND), numbers[MARGIN],
      numbers[SHAPE] == ELLIPSE);
}

/* Grows a range to multiples of a power of two. */
static void
snap (gint64 start, gint64 size, gint64 step, gfloat *first, gfloat *end)
{
  *first = (gfloat) (start & -step);
  *end = (gfloat) ((start + size + step - 1) & -step);
}

/* Returns whether the box reaches the frame. A box that a crop has cut stays
 * within picture, which is the frame without any borders. */
static gboolean
add_region (GArray *regions, const GstClPassStep *self, GstClBox box,
    gboolean is_ellipse, GstClBox picture)
{
  const GstClPass *pass = self->pass;
  GstVideoRectangle whole = gst_cl_image_get_area (pass->source);
  gint block_width = 1 << pass->source->format.x_shift;
  gint block_rows = 1 << gst_cl_regions_get_row_shift (pass);
  gint row_height = gst_cl_regions_get_row_height (pass);
  gint64 fade = (gint64) ceil (self->settings->numbers[FEATHER]);
  GstClRegion region = { .is_ellipse = is_ellipse };

  if (box.width <= 0 || box.height <= 0)
    return FALSE;
  snap (box.x, box.width, is_ellipse ? 1 : block_width, &region.left,
      &region.right);
  snap (box.y, box.height, is_ellipse ? 1 : block_rows * row_height,
      &region.top, &region.bottom);

  gint64 left = (gint64) region.left - fade,
         right = (gint64) region.right + fade;
  gint64 top = (gint64) region.top - fade,
         bottom = (gint64) region.bottom + fade;

  if (box.is_cut) {
    left = MAX (left, picture.x);
    right = MIN (right, picture.x + picture.width);
    top = MAX (top, picture.y);
    bottom = MIN (bottom, picture.y + picture.height);
  }
  top >>= row_height - 1;
  bottom = (bottom + row_height - 1) >> (row_height - 1);
  gst_cl_fit_axis (
      left, right - left, block_width, whole.w, &region.area.x, &region.area.w);
  gst_cl_fit_axis (
      top, bottom - top, block_rows, whole.h, &region.area.y, &region.area.h);
  if (region.area.w == 0 || region.area.h == 0)
    return FALSE;
  g_array_append_val (regions, region);
  return TRUE;
}

static GArray *
find_boxes (
    const GstClPassStep *self, GstBuffer *buffer, const GstVideoInfo *info)
{
  const GQuark *labels = gst_cl_step_get_data (self->settings);
  const gdouble *numbers = self->settings->numbers;

  if (labels)
    return gst_cl_boxes_find (buffer, info, *labels);

  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (GstClBox));
  GstClBox box = { (gint64) numbers[X], (gint64) numbers[Y],
    (gint64) (numbers[WIDTH] < 0 ? info->width - numbers[X] : numbers[WIDTH]),
    (gint64) (numbers[HEIGHT] < 0 ? info->height - numbers[Y]
                                  : numbers[HEIGHT]) };

  if (has_boxes (self->settings) || !has_mask (self->settings))
    g_array_append_val (boxes, box);
  return boxes;
}

/* The region of a box, before it is fitted to the frame. */
typedef struct {
  GstClBox box;
  gboolean is_ellipse;
  gint64 width; /* of the box's own part of the frame */
} Shape;

/* A warped box gets this margin in the original. */
static Shape
find_shape (GstClBox box, gboolean is_ellipse, const GstClOrigin *origin,
    gdouble margin)
{
  if (!box.is_warped)
    return (Shape){ box, is_ellipse, box.width };

  GstClBounds bounds = gst_cl_origin_place (
      origin, gst_cl_bounds_add_margin (box.original, margin));
  Shape shape = { gst_cl_box_around (bounds) };

  shape.width = shape.box.width;
  if (is_ellipse && !gst_cl_bounds_are_empty (bounds)) {
    bounds = gst_cl_ellipse_place (
        gst_cl_bounds_add_margin (box.ellipse, margin), origin);
    shape.is_ellipse = !gst_cl_bounds_are_empty (bounds);
    if (shape.is_ellipse)
      shape.box = gst_cl_box_around (bounds);
  }
  shape.box.is_cut = box.is_cut;
  return shape;
}

static GArray *
find_regions (GstClPassStep *self, gint64 *widest)
{
  GstBuffer *buffer = gst_cl_pass_get_input (self->pass)->buffer;
  const GstVideoInfo *info = gst_cl_pass_get_input (self->pass)->info;
  const GstClRegionHistory *history = self->history;
  const gdouble *numbers = self->settings->numbers;
  /* Under inversion, a held or a doubtful box would leave more showing. */
  const GstClHeldBoxes *held = numbers[INVERT] == 0 ? history->held : NULL;
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstClRegion));
  GstClRegionValues *values = self->values;
  GstClBox picture = { 0, 0, info->width, info->height };

  values->is_whole = (held && gst_cl_held_boxes_are_lost (held)) ||
      gst_cl_regions_find_doubt (self->settings, buffer);
  *widest = values->is_whole ? info->width : 0;
  if (values->is_whole && numbers[INVERT] == 0)
    add_region (regions, self, picture, FALSE, picture);
  if (values->is_whole)
    return regions;

  g_autoptr (GArray) boxes = find_boxes (self, buffer, info);
  g_autoptr (GArray) squares = g_array_new (FALSE, FALSE, sizeof (GstClBox));
  const GstClOrigin origin = gst_cl_origin_get_in_picture (buffer, info);
  /* Under inversion, a rectangle would leave more showing. */
  gboolean are_ellipses = numbers[SHAPE] == ELLIPSE &&
      (!origin.has_lost_warp || numbers[INVERT] != 0);

  picture = gst_cl_box_around (origin.placement.visible);
  if (held)
    gst_cl_held_boxes_list (held, boxes, squares);
  for (guint i = 0; i < boxes->len; i++) {
    GstClBox box = g_array_index (boxes, GstClBox, i);

    if ((box.is_doubtful || box.is_warped) && numbers[INVERT] != 0)
      continue;

    Shape shape = find_shape (box, are_ellipses, &origin, 0);

    if (add_region (regions, self, gst_cl_box_grow (shape.box, numbers[MARGIN]),
            shape.is_ellipse, picture))
      *widest = MAX (*widest, shape.width);
    /* A warp bends a margin too, and the detector may be on either side of it.
     */
    if (box.is_warped && numbers[MARGIN] > 0) {
      shape = find_shape (box, are_ellipses, &origin, numbers[MARGIN]);
      add_region (regions, self, shape.box, shape.is_ellipse, picture);
    }
  }
  for (guint i = 0; i < squares->len; i++)
    add_region (
        regions, self, g_array_index (squares, GstClBox, i), FALSE, picture);
  return regions;
}

static void
update_table (GstClPassStep *self, GArray *regions)
{
  GArray **old = &((Data *) self->data)->regions;

  if (*old && (*old)->len == regions->len &&
      (regions->len == 0 ||
          memcmp ((*old)->data, regions->data,
              regions->len * sizeof (GstClRegion)) == 0))
    return;
  if (is_soft (self->planned))
    gst_cl_soft_mask_make_table (self, regions);
  else
    gst_cl_bit_mask_make_table (self, regions);
  g_clear_pointer (old, g_array_unref);
  *old = g_array_ref (regions);
}

static GArray *
find_windows (GstClPassStep *self, const GArray *regions)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));
  gint reach = gst_cl_plan_get_reach (self->pass->plan);

  if (reach >= GST_CL_ENDLESS_REACH || has_mask (self->planned) ||
      self->settings->numbers[INVERT] != 0) {
    gst_cl_windows_add (
        windows, self->pass, gst_cl_image_get_area (self->pass->source), 0);
  } else {
    for (guint i = 0; i < regions->len; i++)
      gst_cl_windows_add (windows, self->pass,
          g_array_index (regions, GstClRegion, i).area, reach);
  }
  return windows;
}

static void
dispatch (GstClPassStep *self)
{
  Data *data = self->data;
  GstClPlan *plan = self->pass->plan;
  g_autoptr (GArray) regions = find_regions (self, &data->widest);
  g_autoptr (GArray) windows = find_windows (self, regions);

  if (windows->len == 0) {
    gst_cl_plan_run_passes (plan, NULL, 0);
    return;
  }
  update_table (self, regions);
  if (is_soft (self->planned))
    gst_cl_soft_mask_draw (self, has_mask (self->planned));
  gst_cl_plan_run_passes (
      plan, (const GstVideoRectangle *) windows->data, windows->len);
  if (!is_soft (self->planned))
    gst_cl_bit_mask_apply (self);
  else if (!data->skips_blend)
    gst_cl_soft_mask_apply (self);
}

const GstClStep gst_cl_regions_step = {
  .name = "regions",
  .properties = properties,
  .text = { "roi-type", "Region type",
      "Change only the boxes with one of these labels, such as \"face,plate\" "
      "(* for any), instead of the rectangle",
      gst_cl_boxes_parse_labels },
  GST_CL_VALUES (GstClRegionValues),
  .is_on = is_on,
  .can_share_plan = can_share_plan,
  .judge_change = judge_change,
  .set_up = set_up,
  .set_values = set_values,
  .dispatch = dispatch,
  .history_size = sizeof (GstClRegionHistory),
  .observe = observe,
  .clear_history = clear_history,
};
