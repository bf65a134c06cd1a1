/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stage.h"

#include "reference/canvas.h"

typedef struct {
  gdouble r, g, b;
} Colour;

static Colour
dim (Colour colour, gdouble factor)
{
  return (Colour){ colour.r * factor, colour.g * factor, colour.b * factor };
}

static gboolean
is_near (gdouble place, gdouble middle, gdouble size)
{
  return fabs (place - middle) < size / 2;
}

static Colour
paint_room (gdouble x, gdouble y)
{
  static const Colour books[] = { { 0.5, 0.06, 0.05 }, { 0.05, 0.15, 0.45 },
    { 0.03, 0.03, 0.03 }, { 0.1, 0.35, 0.1 }, { 0.6, 0.6, 0.6 } };

  if (y > 0.75)
    return dim ((Colour){ 0.3, 0.15, 0.06 }, 1 + 0.3 * sin (90 * x + 20 * y));
  if (is_near (x, 0.25, 0.3) && is_near (y, 0.55, 0.2))
    return books[(gint) (x * 60) % G_N_ELEMENTS (books)];
  if (is_near (x, 0.7, 0.16) && is_near (y, 0.3, 0.36))
    return dim ((Colour){ 1, 1, 1 }, sin (150 * y) > 0.7 ? 0.05 : 0.9);
  return dim ((Colour){ 1, 1, 1 }, 0.33 + 0.1 * cos (3 * x) - 0.1 * y);
}

static Colour
paint_slide (gdouble x, gdouble y, Colour paper)
{
  if (y < 0.15)
    return (Colour){ 0.01, 0.08, 0.35 };
  if (x > 0.65 && x < 0.9 && y < 0.85 && y > 1.3 - x && sin (90 * x) > -0.3)
    return (Colour){ 0.7, 0.01, 0.01 };
  if (x > 0.1 && x < 0.55 && sin (40 * y) > 0.8 && sin (300 * x) > 0)
    return (Colour){ 0.02, 0.02, 0.02 };
  return paper;
}

static Colour
paint_night (gdouble x, gdouble y)
{
  if (y < 0.7 + 0.08 * sin (floor (14 * x) * 5))
    return dim ((Colour){ 0.004, 0.012, 0.05 }, 1 + y);
  if (sin (130 * x) > 0.9 && sin (70 * y + floor (20 * x)) > 0.8)
    return (Colour){ 1, 0.6, 0.2 };
  return (Colour){ 0.008, 0.007, 0.006 };
}

static Colour
paint_sunset (gdouble x, gdouble y)
{
  gdouble distance = hypot (x - 0.6, 0.56 * (y - 0.5));

  if (y > 0.65 + 0.05 * sin (9 * x))
    return dim ((Colour){ 0.04, 0.02, 0.012 }, 1 + 0.4 * sin (170 * y));
  if (distance < 0.025)
    return (Colour){ 1, 1, 1 };
  return (Colour){ 1 - 0.7 * distance, 0.55 * exp (-2.5 * distance), 0.12 };
}

static Colour
paint_set (Set set, gdouble x, gdouble y)
{
  gdouble shade = 1 - 0.4 * hypot (x - 0.5, y - 0.4) + 0.04 * sin (70 * x);

  switch (set) {
    case SET_ROOM:
      return paint_room (x, y);
    case SET_SLIDE:
      return paint_slide (x, y, (Colour){ 1, 1, 1 });
    case SET_PALE_SLIDE:
      return paint_slide (x, y, (Colour){ 0.52, 0.72, 0.96 });
    case SET_DEEP_BLUE:
      return (Colour){ 0.007, 0.017, 0.08 };
    case SET_NIGHT:
      return paint_night (x, y);
    case SET_GREEN_SCREEN:
      return (Colour){ 0.03, 0.42, 0.07 };
    case SET_SUNSET:
      return paint_sunset (x, y);
    case SET_RED_WALL:
      return dim ((Colour){ 0.4, 0.03, 0.025 }, shade);
    case SET_WINDOW:
      return is_near (x, 0.5, 0.6) && y < 0.7 ? (Colour){ 1, 1, 1 }
                                              : dim (paint_room (x, y), 0.2);
    default:
      return (Colour){ 1, 1, 1 };
  }
}

/* Before the camera's gains. */
static Colour
paint_stage (const Stage *stage, gdouble x, gdouble y)
{
  gdouble across = x - stage->person.x, light = stage->person.light;

  if (light > 0 &&
      hypot (across / FACE_WIDTH, (y - FACE_Y) / FACE_HEIGHT) < 0.5)
    return dim ((Colour){ 0.5, 0.3, 0.22 }, light);
  if (light > 0 && hypot (across / 0.32, (y - 1) / 1.14) < 0.5)
    return dim ((Colour){ 0.25, 0.3, 0.45 }, light * (1 + 0.2 * sin (80 * x)));
  return paint_set (stage->set, x, y);
}

static gdouble
get_white (const GstVideoInfo *info)
{
  switch (info->colorimetry.transfer) {
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return 203 / 10000.0;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return gst_video_transfer_function_decode (
          GST_VIDEO_TRANSFER_ARIB_STD_B67, 0.75);
    default:
      return 1;
  }
}

static void
paint_pixel (const Canvas *canvas, gint column, gint row, gconstpointer data,
    gdouble *rgb)
{
  const Stage *stage = data;
  const GstVideoInfo *info = &canvas->picture->info;
  gdouble x = ((column + 0.5) / info->width - stage->bar_width) /
      (1 - 2 * stage->bar_width);
  gdouble y = ((row + 0.5) / info->height - stage->bar_height) /
      (1 - 2 * stage->bar_height);
  gboolean is_bar = !is_near (x, 0.5, 1) || !is_near (y, 0.5, 1);
  gboolean is_lamp =
      is_near (x, 0.15, stage->lamp_size) && is_near (y, 0.2, stage->lamp_size);
  gboolean is_text = stage->has_caption && row > 3 && row < 12 &&
      column < info->width / 2 && (column + row) % 4 == 0;
  Colour colour = paint_stage (stage, CLAMP (x, 0, 1), CLAMP (y, 0, 1));
  const gdouble scene[] = { colour.r, colour.g, colour.b };

  for (gint c = 0; c < 3; c++) {
    gdouble light = is_lamp || is_text ? 1
        : is_bar                       ? stage->bar_light
                                       : scene[c] * stage->gains[c];

    rgb[c] = gst_video_transfer_function_encode (
        info->colorimetry.transfer, MIN (light * get_white (info), 1));
  }
}

Picture *
stage_draw (const GstVideoInfo *info, const Stage *stage)
{
  Picture *picture = picture_new (info);
  Canvas canvas = describe (picture, 1);

  repaint (&canvas, paint_pixel, stage);
  for (gint c = 0; c < picture->n_components; c++) {
    FOR_EACH_SAMPLE (picture, c, x, y)
      AT (picture, c, x, y) = c == ALPHA ? picture_max_code (picture, c)
                                         : round (AT (picture, c, x, y));
  }
  return picture;
}

void
stage_read (Picture *picture, gint x, gint y, gdouble *light)
{
  Canvas canvas = describe (picture, 1);

  get_rgb (&canvas, x, y, light);
  for (gint c = 0; c < 3; c++)
    light[c] = gst_video_transfer_function_decode (
                   picture->info.colorimetry.transfer, MAX (light[c], 0)) /
        get_white (&picture->info);
}
