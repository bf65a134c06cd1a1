/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the other steps apply: a rectangle, a detector's boxes, or a second
 * picture. They filter a window around each group of regions, and this step
 * then brings the input back elsewhere. */

#include "gstclregions.h"

#include <math.h>

#include "gstclwindows.h"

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
  return has_boxes (settings) || has_mask (settings) ||
      settings->numbers[SHAPE] == ELLIPSE || settings->numbers[INVERT] != 0;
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

static void
set_up (GstClPassStep *self)
{
  if (is_soft (self->planned))
    gst_cl_soft_mask_set_up (self);
  else
    gst_cl_bit_mask_set_up (self);
}

static void
set_values (GstClPassStep *self)
{
  GstClRegionValues *values = self->values;

  values->is_inverted = self->settings.numbers[INVERT] != 0;
  values->inverse_feather =
      (gfloat) (1 / MAX (self->settings.numbers[FEATHER], 1e-6));
  values->row_height = (gfloat) gst_cl_regions_get_row_height (self->pass);
}

gboolean
gst_cl_regions_hold_boxes (const GstClStepSettings *settings)
{
  return settings->data && settings->numbers[HOLD] > 0;
}

GstClRegionsDoubt
gst_cl_regions_find_doubt (
    const GstClStepSettings *settings, gboolean hides, GstBuffer *buffer)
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
  if (has_mask (settings))
    age = second ? second->age : GST_CLOCK_TIME_NONE;
  /* The boxes may be those of a detector on the second stream. */
  if (has_labels && hides && second && limit > 0)
    age = second->greatest_age;

  if (!GST_CLOCK_TIME_IS_VALID (age))
    return GST_CL_REGIONS_NO_PICTURE;
  return limit > 0 && age > limit ? GST_CL_REGIONS_OLD_PICTURE
                                  : GST_CL_REGIONS_KNOWN;
}

static void
free_history (gpointer data)
{
  GstClRegionHistory *history = data;

  g_clear_pointer (&history->held, gst_cl_held_boxes_free);
  g_clear_pointer (&history->findings, gst_memory_unref);
  g_free (history);
}

static void
observe (gpointer *data, const GstClStepSettings *settings,
    const GstClArrival *arrival)
{
  GstClRegionHistory *history = *data ? *data : g_new0 (GstClRegionHistory, 1);
  const GQuark *labels = gst_cl_step_get_data (settings);
  const gdouble *numbers = settings->numbers;

  *data = history;
  /* A flush may have come before the job that was to examine it. */
  if (arrival->follows_flush)
    history->examined_picture = 0;
  if (arrival->follows_flush || !gst_cl_regions_hold_boxes (settings))
    g_clear_pointer (&history->held, gst_cl_held_boxes_free);
  if (!gst_cl_regions_hold_boxes (settings))
    return;
  if (!history->held)
    history->held = gst_cl_held_boxes_new ();
  gst_cl_held_boxes_advance (history->held, arrival,
      gst_cl_boxes_find (arrival->buffer, arrival->info, *labels),
      (GstClockTime) (numbers[HOLD] * GST_SECOND), numbers[MARGIN]);
}

/* Grows a range to multiples of a power of two. */
static void
snap (gint64 start, gint64 size, gint64 step, gfloat *first, gfloat *end)
{
  *first = (gfloat) (start & -step);
  *end = (gfloat) ((start + size + step - 1) & -step);
}

/* Returns whether the box reaches the frame. One that is cut stays within the
 * picture, and out of any borders. */
static gboolean
add_region (GArray *regions, const GstClPassStep *self, GstClBox box,
    gboolean is_ellipse, GstClBox picture)
{
  const GstClPass *pass = self->pass;
  GstVideoRectangle whole = gst_cl_get_whole_area (&pass->format->info);
  gint block_width = 1 << pass->format->info.finfo->w_sub[1];
  gint block_rows = 1 << gst_cl_regions_get_row_shift (pass);
  gint row_height = gst_cl_regions_get_row_height (pass);
  gint64 fade = (gint64) ceil (self->settings.numbers[FEATHER]);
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
find_boxes (const GstClPassStep *self, GstBuffer *buffer)
{
  const GstVideoInfo *info = &self->pass->format->info;
  const GQuark *labels = gst_cl_step_get_data (&self->settings);
  const gdouble *numbers = self->settings.numbers;

  if (labels)
    return gst_cl_boxes_find (buffer, info, *labels);

  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (GstClBox));
  GstClBox box = { (gint64) numbers[X], (gint64) numbers[Y],
    (gint64) (numbers[WIDTH] < 0 ? info->width - numbers[X] : numbers[WIDTH]),
    (gint64) (numbers[HEIGHT] < 0 ? info->height - numbers[Y]
                                  : numbers[HEIGHT]) };

  if (has_boxes (&self->settings) || !has_mask (&self->settings))
    g_array_append_val (boxes, box);
  return boxes;
}

static GArray *
find_regions (GstClPassStep *self, GstBuffer *buffer, gint64 *widest)
{
  const GstVideoInfo *info = &self->pass->format->info;
  const GstClRegionHistory *history = self->history;
  const gdouble *numbers = self->settings.numbers;
  /* Under inversion, a held or a doubtful box would leave more showing. */
  const GstClHeldBoxes *held =
      history && numbers[INVERT] == 0 ? history->held : NULL;
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstClRegion));
  GstClRegionValues *values = self->values;
  GstClBox picture = { 0, 0, info->width, info->height };

  values->is_whole = (held && gst_cl_held_boxes_are_lost (held)) ||
      gst_cl_regions_find_doubt (&self->settings, self->pass->hides, buffer);
  *widest = values->is_whole ? info->width : 0;
  if (values->is_whole && numbers[INVERT] == 0)
    add_region (regions, self, picture, FALSE, picture);
  if (values->is_whole)
    return regions;

  g_autoptr (GArray) boxes = find_boxes (self, buffer);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (GstClBox));
  GstClMapping crop = gst_cl_get_crop_mapping (buffer, info);

  picture = gst_cl_box_around (gst_cl_map_bounds (
      &crop, gst_cl_origin_get (buffer, info).placement.visible));
  if (held)
    gst_cl_held_boxes_list (held, boxes, cells);
  for (guint i = 0; i < boxes->len; i++) {
    GstClBox box = g_array_index (boxes, GstClBox, i);

    if (box.is_doubtful && numbers[INVERT] != 0)
      continue;
    if (add_region (regions, self, gst_cl_box_grow (box, numbers[MARGIN]),
            numbers[SHAPE] == ELLIPSE, picture))
      *widest = MAX (*widest, box.width);
  }
  for (guint i = 0; i < cells->len; i++)
    add_region (
        regions, self, g_array_index (cells, GstClBox, i), FALSE, picture);
  return regions;
}

/* The cache holds the regions that the table was made for. */
static void
update_table (GstClPassStep *self, GArray *regions)
{
  if (self->cache && self->cache->len == regions->len &&
      (regions->len == 0 ||
          memcmp (self->cache->data, regions->data,
              regions->len * sizeof (GstClRegion)) == 0))
    return;
  if (is_soft (self->planned))
    gst_cl_soft_mask_make_table (self, regions);
  else
    gst_cl_bit_mask_make_table (self, regions);
  g_clear_pointer (&self->cache, g_array_unref);
  self->cache = g_array_ref (regions);
}

static GArray *
find_windows (GstClPassStep *self, GArray *regions, gint reach)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));

  if (reach < 0 || has_mask (self->planned) ||
      self->settings.numbers[INVERT] != 0) {
    gst_cl_windows_add (windows, self->pass,
        gst_cl_get_whole_area (&self->pass->format->info), 0);
  } else {
    for (guint i = 0; i < regions->len; i++)
      gst_cl_windows_add (windows, self->pass,
          g_array_index (regions, GstClRegion, i).area, reach);
  }
  if (windows->len > 0)
    update_table (self, regions);
  return windows;
}

static void
begin_job (GstClPassStep *self)
{
  if (is_soft (self->planned))
    gst_cl_soft_mask_draw (self, has_mask (self->planned));
}

static void
dispatch (GstClPassStep *self)
{
  if (is_soft (self->planned))
    gst_cl_soft_mask_apply (self);
  else
    gst_cl_bit_mask_apply (self);
}

const GstClStep gst_cl_regions_step = {
  .name = "regions",
  .kind = GST_CL_STEP_REGION,
  .properties = properties,
  .text = { "roi-type", "Region type",
      "Change only the boxes with one of these labels, such as \"face,plate\" "
      "(* for any), instead of the rectangle",
      gst_cl_boxes_parse_labels },
  GST_CL_VALUES (GstClRegionValues),
  .table = GST_CL_TABLE_VALUES,
  .is_on = is_on,
  .set_up = set_up,
  .set_values = set_values,
  .can_share_plan = can_share_plan,
  .observe = observe,
  .free_history = free_history,
  .begin_job = begin_job,
  .weighs_neighbours = has_mask,
  .find_regions = find_regions,
  .find_windows = find_windows,
  .dispatch = dispatch,
};
