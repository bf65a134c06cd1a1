/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbox.h"

#include <complex.h>
#include <math.h>

/* Or 0.1 of 30 would round up to 4. */
#define SLACK 1e-6

/* Far beyond any frame, and far from overflowing. */
#define LIMIT 1e12

/* The angle between two points of an ellipse, and how often the arc between
 * them is checked. */
#define ARC (2 * G_PI / GST_CL_ELLIPSE_POINTS)
#define CHECKS_PER_ARC 4

/* In radii of a box's ellipse. Points that stray further from the shape of an
 * ellipse, as across a panorama's seam, tell nothing of the arcs between them.
 */
#define MAX_BEND 0.15

static gint64
round_up (gdouble value)
{
  return (gint64) ceil (CLAMP (value, -LIMIT, LIMIT) - SLACK);
}

GstClBounds
gst_cl_box_get_bounds (GstClBox box)
{
  return (GstClBounds){ { (gdouble) box.x, (gdouble) box.y },
    { (gdouble) (box.x + MAX (box.width, 0)),
        (gdouble) (box.y + MAX (box.height, 0)) } };
}

GstClBox
gst_cl_box_around (GstClBounds bounds)
{
  gint64 x = -round_up (-bounds.low[0]), y = -round_up (-bounds.low[1]);

  return (GstClBox){ x, y, round_up (bounds.high[0]) - x,
    round_up (bounds.high[1]) - y };
}

GstClBox
gst_cl_box_grow (GstClBox box, gdouble margin)
{
  gint64 across = round_up ((gdouble) box.width * margin);
  gint64 down = round_up ((gdouble) box.height * margin);

  return (GstClBox){ box.x - across, box.y - down, box.width + 2 * across,
    box.height + 2 * down, box.is_cut };
}

GstClBox
gst_cl_box_map (GstClBox box, const GstClMapping *mapping)
{
  GstClBounds bounds = gst_cl_bounds_intersect (
      gst_cl_map_bounds (mapping, gst_cl_box_get_bounds (box)),
      mapping->visible);

  return gst_cl_bounds_are_empty (bounds) ? (GstClBox){ 0 }
                                          : gst_cl_box_around (bounds);
}

gboolean
gst_cl_warp_may_have_cut (GstClBounds warped, GstClBounds visible)
{
  return gst_cl_bounds_are_empty (warped) ||
      !gst_cl_bounds_contain (visible, gst_cl_bounds_grow (warped, 1, 1));
}

GstClEllipse
gst_cl_ellipse_new (GstClBounds box)
{
  GstClEllipse ellipse;

  for (guint i = 0; i < GST_CL_ELLIPSE_POINTS; i++) {
    for (guint axis = 0; axis < 2; axis++) {
      /* To the centres of the outermost pixels. */
      gdouble radius = (box.high[axis] - box.low[axis] - 1) / 2;
      gdouble place = (box.low[axis] + box.high[axis]) / 2 +
          radius * cos (i * ARC - axis * G_PI_2);

      ellipse.points[i].low[axis] = place - 0.1;
      ellipse.points[i].high[axis] = place + 0.1;
    }
  }
  return ellipse;
}

GstClEllipse
gst_cl_ellipse_map (GstClEllipse ellipse, const GstClMapping *mapping)
{
  for (guint i = 0; i < GST_CL_ELLIPSE_POINTS; i++)
    ellipse.points[i] = gst_cl_map_bounds (mapping, ellipse.points[i]);
  return ellipse;
}

/* The point so many arcs from start, on the ellipse about the origin that has
 * end one arc from start. */
static double complex
continue_arc (double complex start, double complex end, gdouble arcs)
{
  return (sin ((1 - arcs) * ARC) * start + sin (arcs * ARC) * end) / sin (ARC);
}

gboolean
gst_cl_ellipse_fits (const GstClEllipse *ellipse, GstClBounds box)
{
  /* As x + iy, where the box's own ellipse is the unit circle. */
  double complex points[GST_CL_ELLIPSE_POINTS];

  for (guint i = 0; i < GST_CL_ELLIPSE_POINTS; i++) {
    const GstClBounds *point = &ellipse->points[i];
    gdouble place[2];

    for (guint axis = 0; axis < 2; axis++)
      place[axis] = (point->low[axis] + point->high[axis] - box.low[axis] -
                        box.high[axis]) /
          (box.high[axis] - box.low[axis]);
    points[i] = place[0] + I * place[1];
  }
  for (guint i = 0; i < GST_CL_ELLIPSE_POINTS; i++) {
    double complex start = points[i],
                   end = points[(i + 1) % GST_CL_ELLIPSE_POINTS];
    double complex next = points[(i + 2) % GST_CL_ELLIPSE_POINTS];

    if (!(cabs (next - continue_arc (start, end, 2)) <= MAX_BEND))
      return FALSE;
    for (guint check = 0; check < CHECKS_PER_ARC; check++) {
      if (cabs (continue_arc (start, end, (gdouble) check / CHECKS_PER_ARC)) >
          1)
        return FALSE;
    }
  }
  return TRUE;
}

void
gst_cl_fit_axis (gint64 start, gint64 size, gint step, gint limit,
    gint *new_start, gint *new_size)
{
  gint first = (gint) CLAMP (start, 0, limit);
  gint end = (gint) CLAMP (start + size, 0, limit);

  *new_start = first / step * step;
  *new_size = end > first
      ? MIN ((end + step - 1) / step * step, limit) - *new_start
      : 0;
}
