/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclwarpmap.h"

#include <math.h>
#include <string.h>

/* A side of an outline is cut into pieces, and each of those is halved until it
 * is straight within so many pixels. */
#define PIECES_PER_SIDE 4
#define STRAIGHT 0.05
#define MAX_HALVINGS 14
/* Bounds the work for one outline under a wild map. */
#define MAX_POINTS 4096

#define GRID_SQUARES 32
#define PIECES_PER_POLE 16
/* Keeps rounding from putting the edge of a panorama outside it. */
#define JUST_INSIDE (1 - 1e-9)

gboolean
gst_cl_warp_map_to_source (const GstClWarpMap *map, gdouble point[2])
{
  if (!gst_cl_homography_map (&map->to_view, point))
    return FALSE;

  gdouble ray[] = { point[0], point[1], 1 };

  if (map->is_panorama && !gst_cl_ray_from_angles (point, ray))
    return FALSE;
  gst_cl_homography_apply (&map->to_lens, ray);
  return gst_cl_lens_project (&map->lens, ray, point) &&
      isfinite (point[0] + point[1]);
}

gboolean
gst_cl_warp_map_to_target (const GstClWarpMap *map, gdouble point[2])
{
  gdouble ray[3];

  if (!gst_cl_lens_find_ray (&map->lens, point, ray))
    return FALSE;
  gst_cl_homography_apply (&map->from_lens, ray);
  if (map->is_panorama) {
    gst_cl_ray_to_angles (ray, point);
  } else {
    point[0] = ray[0] / ray[2];
    point[1] = ray[1] / ray[2];
  }
  return (map->is_panorama || ray[2] > 0) &&
      gst_cl_homography_map (&map->from_view, point) &&
      isfinite (point[0] + point[1]);
}

gboolean
gst_cl_warp_map_moves (const GstClWarpMap *map)
{
  const gint *size = map->source_size;

  if (map->lens.model != GST_CL_LENS_NONE || size[0] != map->target_size[0] ||
      size[1] != map->target_size[1])
    return TRUE;
  for (guint i = 0; i < 4; i++) {
    const gdouble corner[] = { i & 1 ? size[0] : 0, i & 2 ? size[1] : 0 };
    gdouble point[] = { corner[0], corner[1] };

    if (!gst_cl_warp_map_to_source (map, point) ||
        hypot (point[0] - corner[0], point[1] - corner[1]) > 1e-6)
      return TRUE;
  }
  return FALSE;
}

/* Bounds */

typedef gboolean (*MoveFunc) (const GstClWarpMap *map, gdouble point[2]);

/* Finds the image of a rectangle. Unlike the map, it has the corners of pixels
 * on whole numbers. */
typedef struct {
  const GstClWarpMap *map;
  MoveFunc forward, back;
  GstClBounds rectangle, frame, found;
  guint n_points;
  gboolean is_broken; /* the outline's image has a gap or a jump */
} Search;

typedef struct {
  gdouble own[2], image[2];
  gboolean has_image;
} Point;

static Point
move (const Search *self, MoveFunc function, gdouble x, gdouble y)
{
  Point point = { { x, y }, { x - 0.5, y - 0.5 } };

  point.has_image = function (self->map, point.image);
  point.image[0] += 0.5;
  point.image[1] += 0.5;
  return point;
}

static void
add_point (Search *self, const gdouble *point)
{
  for (guint axis = 0; axis < 2; axis++) {
    self->found.low[axis] = MIN (self->found.low[axis], point[axis]);
    self->found.high[axis] = MAX (self->found.high[axis], point[axis]);
  }
}

/* Adds the part of a line that is within the frame. */
static void
add_line (Search *self, const gdouble *a, const gdouble *b)
{
  gdouble ends[] = { 0, 1 };

  for (guint axis = 0; axis < 2; axis++) {
    gdouble length = b[axis] == a[axis] ? G_MINDOUBLE : b[axis] - a[axis];
    gdouble low = (self->frame.low[axis] - a[axis]) / length;
    gdouble high = (self->frame.high[axis] - a[axis]) / length;

    ends[0] = MAX (ends[0], MIN (low, high));
    ends[1] = MIN (ends[1], MAX (low, high));
  }
  for (guint i = 0; i < 2 && ends[0] <= ends[1]; i++)
    add_point (self,
        (gdouble[]){
            a[0] + ends[i] * (b[0] - a[0]), a[1] + ends[i] * (b[1] - a[1]) });
}

/* Far outside the frame, a piece need be less straight. A perspective keeps
 * lines but moves their middles, which a jump does all the way to an end. */
static gboolean
is_straight (const Search *self, const gdouble *a, const gdouble *middle,
    const gdouble *b)
{
  gdouble dx = b[0] - a[0], dy = b[1] - a[1], length = hypot (dx, dy);
  gdouble x = middle[0] - (a[0] + b[0]) / 2, y = middle[1] - (a[1] + b[1]) / 2;
  gdouble outside = 0;

  for (guint axis = 0; axis < 2; axis++)
    outside = MAX (outside,
        MAX (-MAX (a[axis], b[axis]),
            MIN (a[axis], b[axis]) - self->frame.high[axis]));
  return hypot (x, y) <= length / 8 + STRAIGHT &&
      fabs (x * dy - y * dx) <= length * (STRAIGHT + outside / 8);
}

static void
/* NOLINTNEXTLINE(misc-no-recursion) */
add_piece (Search *self, const Point *a, const Point *b, guint halvings)
{
  const Point middle = move (self, self->forward, (a->own[0] + b->own[0]) / 2,
      (a->own[1] + b->own[1]) / 2);
  guint n_images = a->has_image + middle.has_image + b->has_image;

  if (n_images == 3 && is_straight (self, a->image, middle.image, b->image)) {
    add_line (self, a->image, middle.image);
    add_line (self, middle.image, b->image);
  } else if (n_images == 0 || halvings == MAX_HALVINGS ||
      ++self->n_points > MAX_POINTS) {
    self->is_broken = TRUE;
  } else {
    add_piece (self, a, &middle, halvings + 1);
    add_piece (self, &middle, b, halvings + 1);
  }
}

static void
add_outline (Search *self)
{
  const gdouble *low = self->rectangle.low, *high = self->rectangle.high;
  const gdouble xs[] = { low[0], high[0], high[0], low[0], low[0] };
  const gdouble ys[] = { low[1], low[1], high[1], high[1], low[1] };
  Point last = move (self, self->forward, low[0], low[1]);

  for (guint side = 0; side < 4; side++) {
    for (guint i = 1; i <= PIECES_PER_SIDE; i++) {
      gdouble share = (gdouble) i / PIECES_PER_SIDE;
      Point next = move (self, self->forward,
          xs[side] + share * (xs[side + 1] - xs[side]),
          ys[side] + share * (ys[side + 1] - ys[side]));

      add_piece (self, &last, &next, 0);
      last = next;
    }
  }
}

static gboolean
shows_inside (const Search *self, const Point *point)
{
  const gdouble *low = self->rectangle.low, *high = self->rectangle.high;

  return point->has_image && point->image[0] >= low[0] &&
      point->image[0] <= high[0] && point->image[1] >= low[1] &&
      point->image[1] <= high[1];
}

/* Adds the points of a grid over the frame that show the rectangle's inside,
 * and with each any neighbour that shows nothing. */
static void
add_grid (Search *self, gint squares)
{
  gdouble width = self->frame.high[0] / squares,
          height = self->frame.high[1] / squares;

  for (gint y = 0; y <= squares; y++) {
    for (gint x = 0; x <= squares; x++) {
      Point point = move (self, self->back, x * width, y * height);

      if (!shows_inside (self, &point))
        continue;
      add_point (self, point.own);
      for (gint i = 0; i < 4 && self->is_broken; i++) {
        gint step = i < 2 ? -1 : 1;

        point = move (self, self->back, (x + i % 2 * step) * width,
            (y + !(i % 2) * step) * height);
        if (!point.has_image)
          add_point (self, point.own);
      }
    }
  }
}

/* A panorama stretches a pole along a whole edge, whose ends a grid can miss.
 */
static void
add_pole (Search *self, gdouble latitude)
{
  gdouble last[2];
  gboolean has_last = FALSE;

  for (guint i = 0; i <= PIECES_PER_POLE; i++) {
    gdouble end[] = { JUST_INSIDE * G_PI * (2.0 * i / PIECES_PER_POLE - 1),
      JUST_INSIDE * latitude };
    gboolean has_end = gst_cl_homography_map (&self->map->from_view, end);
    Point point = move (self, self->back, end[0] + 0.5, end[1] + 0.5);

    has_end = has_end && shows_inside (self, &point);
    if (has_last && has_end)
      add_line (self, last, point.own);
    memcpy (last, point.own, sizeof (last));
    has_last = has_end;
  }
}

/* The image of a whole outline encloses that of the inside, so only the frame's
 * corners can lie further out. A broken one, as around a pole, does not. */
static GstClBounds
map_bounds (Search search, const gint *own_size, const gint *other_size)
{
  search.rectangle = gst_cl_bounds_intersect (
      search.rectangle, (GstClBounds){ .high = { own_size[0], own_size[1] } });
  search.frame = (GstClBounds){ .high = { other_size[0], other_size[1] } };
  search.found = (GstClBounds){ { other_size[0], other_size[1] } };
  if (gst_cl_bounds_are_empty (search.rectangle))
    return (GstClBounds){ 0 };
  add_outline (&search);
  add_grid (&search, search.is_broken ? GRID_SQUARES : 1);
  if (search.map->is_panorama && search.forward == gst_cl_warp_map_to_target) {
    add_pole (&search, -G_PI_2);
    add_pole (&search, G_PI_2);
    /* The kernel fades a panorama out over a pixel beyond its poles and seam.
     */
    if (search.is_broken && !gst_cl_bounds_are_empty (search.found))
      search.found = gst_cl_bounds_grow (search.found, 1, 1);
  }
  if (search.n_points > MAX_POINTS)
    return search.frame;
  return gst_cl_bounds_are_empty (search.found)
      ? (GstClBounds){ 0 }
      : gst_cl_bounds_intersect (search.found, search.frame);
}

GstClBounds
gst_cl_warp_map_bounds_to_source (const GstClWarpMap *map, GstClBounds bounds)
{
  return map_bounds ((Search){ map, gst_cl_warp_map_to_source,
                         gst_cl_warp_map_to_target, bounds },
      map->target_size, map->source_size);
}

GstClBounds
gst_cl_warp_map_bounds_to_target (const GstClWarpMap *map, GstClBounds bounds)
{
  return map_bounds ((Search){ map, gst_cl_warp_map_to_target,
                         gst_cl_warp_map_to_source, bounds },
      map->source_size, map->target_size);
}
