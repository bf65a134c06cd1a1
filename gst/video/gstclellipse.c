/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclellipse.h"

#include <math.h>

#define N_POINTS 24

/* The largest second difference of the outline's points, in radii; a circle has
 * 0.07. Over it, as at a panorama's seam, the points tell nothing of the arcs
 * between them. */
#define MAX_KINK 0.3

typedef gboolean (*MoveFunc) (gconstpointer data, gdouble point[2]);

/* Returns by how much the ellipse of these bounds must grow to hold the points,
 * of which the last is the middle, or 0 if they do not lie around that. */
static gdouble
find_growth (gdouble points[N_POINTS + 1][2], GstClBounds bounds)
{
  gdouble radii[N_POINTS + 1], growth = 0;

  /* The ellipse of the bounds becomes the unit circle. */
  for (guint i = 0; i <= N_POINTS; i++) {
    for (guint axis = 0; axis < 2; axis++)
      points[i][axis] =
          (2 * points[i][axis] - bounds.low[axis] - bounds.high[axis]) /
          (bounds.high[axis] - bounds.low[axis]);
    radii[i] = hypot (points[i][0], points[i][1]);
  }
  for (guint i = 0; i < N_POINTS; i++) {
    guint last = (i + N_POINTS - 1) % N_POINTS, next = (i + 1) % N_POINTS;
    gdouble kink = hypot (points[last][0] - 2 * points[i][0] + points[next][0],
        points[last][1] - 2 * points[i][1] + points[next][1]);
    /* Twice what a parabola through three radii rises between them. */
    gdouble bulge = fabs (radii[last] - 2 * radii[i] + radii[next]) / 4;

    if (!(kink <= MAX_KINK))
      return 0;
    growth = MAX (growth, radii[i] + bulge);
  }
  return radii[N_POINTS] < 1 ? growth : 0;
}

static GstClBounds
move_ellipse (GstClBounds ellipse, MoveFunc move, gconstpointer data)
{
  GstClBounds bounds = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };
  gdouble points[N_POINTS + 1][2];

  for (guint i = 0; i <= N_POINTS; i++) {
    gdouble angle = 2 * G_PI * i / N_POINTS, radius = i < N_POINTS ? 0.5 : 0;
    const gdouble shares[] = { 0.5 + radius * cos (angle),
      0.5 + radius * sin (angle) };

    for (guint axis = 0; axis < 2; axis++)
      points[i][axis] = ellipse.low[axis] +
          shares[axis] * (ellipse.high[axis] - ellipse.low[axis]);
    if (!move (data, points[i]))
      return (GstClBounds){ 0 };
    for (guint axis = 0; axis < 2; axis++) {
      bounds.low[axis] = MIN (bounds.low[axis], points[i][axis]);
      bounds.high[axis] = MAX (bounds.high[axis], points[i][axis]);
    }
  }

  gdouble growth = find_growth (points, bounds);

  return growth > 0 ? gst_cl_bounds_add_margin (bounds, (growth - 1) / 2)
                    : (GstClBounds){ 0 };
}

/* A mapping with a bend maps only bounds, so a tiny square stands in. */
static gboolean
map_point (gconstpointer mapping, gdouble point[2])
{
  const GstClBounds square = gst_cl_map_bounds (mapping,
      (GstClBounds){ { point[0] - 0.1, point[1] - 0.1 },
          { point[0] + 0.1, point[1] + 0.1 } });

  for (guint axis = 0; axis < 2; axis++)
    point[axis] = (square.low[axis] + square.high[axis]) / 2;
  return !gst_cl_bounds_are_empty (square);
}

GstClBounds
gst_cl_ellipse_map (GstClBounds ellipse, const GstClMapping *mapping)
{
  return move_ellipse (gst_cl_bounds_grow (ellipse, 1, 1), map_point, mapping);
}

static gboolean
place_point (gconstpointer origin, gdouble point[2])
{
  return gst_cl_origin_place_point (origin, point);
}

GstClBounds
gst_cl_ellipse_place (GstClBounds ellipse, const GstClOrigin *origin)
{
  return gst_cl_bounds_are_empty (ellipse)
      ? (GstClBounds){ 0 }
      : move_ellipse (ellipse, place_point, origin);
}
