/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclheldboxes.h"

#include <math.h>

#include "video/gstclellipse.h"

#define MAX_BOXES 2048
#define GRID 64

/* Timestamps are rounded. */
#define TOLERANCE GST_USECOND

typedef struct {
  GstClBounds bounds, ellipse; /* in the original */
  GstClBounds in_view; /* in the last warp's output, whose edges are 0 and 1 */
  GstClBox found;      /* as it was in its own frame */
  guint64 n_moves;     /* how often the origin had changed by that frame */
  gboolean is_in_picture; /* and not in a border */
  gboolean is_warped;     /* the box, or its own frame */
  GstClockTime time;
  GList link;
} HeldBox;

/* For each square, the time of the newest box that touched it. */
typedef struct {
  GstClockTime squares[GRID][GRID], latest;
} Grid;

/* Times are of a clock of its own, which never goes back; 0 is none. */
struct _GstClHeldBoxes {
  GstClockTime now, hold;
  GstClockTime lost_time; /* of the newest box before a change of shape */

  /* Of the latest frame. */
  GstClockTime running_time, duration;
  GArray *latest;     /* its boxes, or NULL */
  GstClOrigin origin; /* in its picture's pixels */
  guint64 n_moves;    /* how often the origin has changed */

  GQueue boxes; /* the oldest first */
  GHashTable *by_bounds;
  Grid in_original, in_view; /* of the boxes past MAX_BOXES */
};

static guint
hash_bounds (gconstpointer key)
{
  const GstClBounds *bounds = &((const HeldBox *) key)->bounds;
  gdouble mixed = bounds->low[0] + G_PI * bounds->low[1] +
      G_E * bounds->high[0] + G_SQRT2 * bounds->high[1];

  return (guint) (gint64) (CLAMP (mixed, -1e6, 1e6) * 1e9);
}

static gboolean
is_extra (const HeldBox *held)
{
  return !gst_cl_bounds_are_empty (held->found.original);
}

/* Whether each box hides all that the other does. The bounds in the original
 * do not tell where a region meta lay in a warped frame. */
static gboolean
are_same_box (gconstpointer a, gconstpointer b)
{
  const HeldBox *first = a, *second = b;

  if (!gst_cl_bounds_are_equal (first->bounds, second->bounds) ||
      first->is_warped != second->is_warped)
    return FALSE;
  if (!first->is_warped)
    return TRUE;
  if (is_extra (first) || is_extra (second))
    return is_extra (first) && is_extra (second) &&
        gst_cl_bounds_are_equal (first->ellipse, second->ellipse);
  return first->n_moves == second->n_moves &&
      gst_cl_bounds_are_equal (gst_cl_box_get_bounds (first->found),
          gst_cl_box_get_bounds (second->found));
}

GstClHeldBoxes *
gst_cl_held_boxes_new (void)
{
  GstClHeldBoxes *self = g_new0 (GstClHeldBoxes, 1);

  self->now = 1;
  self->by_bounds = g_hash_table_new (hash_bounds, are_same_box);
  return self;
}

static HeldBox *
take (GstClHeldBoxes *self, HeldBox *held)
{
  g_hash_table_remove (self->by_bounds, held);
  g_queue_unlink (&self->boxes, &held->link);
  return held;
}

static void
drop_boxes (GstClHeldBoxes *self)
{
  while (self->boxes.head)
    g_free (take (self, self->boxes.head->data));
}

void
gst_cl_held_boxes_free (GstClHeldBoxes *held)
{
  drop_boxes (held);
  gst_cl_origin_clear (&held->origin);
  g_hash_table_unref (held->by_bounds);
  g_clear_pointer (&held->latest, g_array_unref);
  g_free (held);
}

static gboolean
counts (const GstClHeldBoxes *self, GstClockTime time)
{
  return time > 0 && self->now - time <= self->hold + TOLERANCE;
}

/* Beyond a grid's edges, the outermost squares count. */
static gint
find_square (gdouble place)
{
  return (gint) CLAMP (floor (place * GRID), 0, GRID - 1);
}

static void
mark_squares (Grid *grid, GstClBounds bounds, GstClockTime time)
{
  for (gint y = find_square (bounds.low[1]); y <= find_square (bounds.high[1]);
       y++) {
    for (gint x = find_square (bounds.low[0]);
         x <= find_square (bounds.high[0]); x++)
      grid->squares[y][x] = time;
  }
  grid->latest = time;
}

static void
move_to_grid (GstClHeldBoxes *self, HeldBox *oldest, gdouble margin)
{
  g_autofree HeldBox *held = take (self, oldest);
  /* In a frame, a margin is rounded up to whole pixels. */
  gdouble pixel = margin > 0 ? 1 /
          MIN (fabs (self->origin.placement.scales[0]),
              fabs (self->origin.placement.scales[1]))
                             : -1e-9;
  GstClBounds in_original = gst_cl_bounds_add_margin (held->bounds, margin);
  GstClBounds in_view = gst_cl_bounds_add_margin (held->in_view, margin);

  mark_squares (&self->in_original,
      gst_cl_bounds_grow (in_original, pixel, pixel), held->time);
  if (!is_extra (held))
    mark_squares (
        &self->in_view, gst_cl_bounds_grow (in_view, pixel, pixel), held->time);
}

static void
add (GstClHeldBoxes *self, GstClBox box, gboolean is_ellipse)
{
  GstClBounds in_frame = gst_cl_box_get_bounds (box);
  HeldBox *held = g_new (HeldBox, 1);

  *held = (HeldBox){
    .bounds = box.original,
    .ellipse = box.ellipse,
    .found = box,
    .n_moves = self->n_moves,
    .is_in_picture = box.is_cut ||
        gst_cl_bounds_contain (self->origin.placement.visible, in_frame),
    .is_warped = box.is_warped || self->origin.warping,
    .time = self->now,
    .link.data = held,
  };
  if (!is_extra (held)) {
    GstClMapping to_original = gst_cl_boxes_trace_origin (&self->origin);
    GstClMapping to_view = gst_cl_mapping_invert (self->origin.placement);

    held->bounds = gst_cl_origin_trace (&self->origin, in_frame);
    held->in_view = gst_cl_map_bounds (&to_view, in_frame);
    if (is_ellipse)
      held->ellipse = gst_cl_ellipse_map (in_frame, &to_original);
  }

  HeldBox *same = g_hash_table_lookup (self->by_bounds, held);

  if (same)
    g_free (take (self, same));
  g_hash_table_add (self->by_bounds, held);
  g_queue_push_tail_link (&self->boxes, &held->link);
}

static void
hold_latest (GstClHeldBoxes *self, gdouble margin, gboolean are_ellipses)
{
  for (guint i = 0; i < self->latest->len; i++) {
    GstClBox box = g_array_index (self->latest, GstClBox, i);

    if ((box.width > 0 && box.height > 0) ||
        !gst_cl_bounds_are_empty (box.original))
      add (self, box, are_ellipses);
    if (self->boxes.length > MAX_BOXES)
      move_to_grid (self, self->boxes.head->data, margin);
  }
}

static void
follow_origin (GstClHeldBoxes *self, const GstClArrival *arrival)
{
  GstClOrigin origin =
      gst_cl_origin_get_in_picture (arrival->buffer, arrival->info);
  const HeldBox *newest = g_queue_peek_tail (&self->boxes);

  if (newest && !gst_cl_shapes_are_equal (self->origin.shape, origin.shape)) {
    self->lost_time = newest->time;
    drop_boxes (self);
  }
  self->n_moves += !gst_cl_origins_are_equal (&self->origin, &origin);
  gst_cl_origin_keep (&origin);
  gst_cl_origin_clear (&self->origin);
  self->origin = origin;
}

/* A frame with no time, or an earlier one, is one frame later. */
static void
advance_clock (GstClHeldBoxes *self, const GstClArrival *arrival)
{
  GstClockTime time = arrival->running_time, last = self->running_time;
  gboolean has_last = self->latest && GST_CLOCK_TIME_IS_VALID (last);
  GstClockTime elapsed =
      has_last && GST_CLOCK_TIME_IS_VALID (time) && time >= last
      ? time - last
      : self->duration;

  self->now += elapsed;
  self->running_time =
      has_last && !GST_CLOCK_TIME_IS_VALID (time) ? last + elapsed : time;
  self->duration = gst_cl_arrival_get_duration (arrival);
}

void
gst_cl_held_boxes_advance (GstClHeldBoxes *held, const GstClArrival *arrival,
    GArray *boxes, GstClockTime hold, gdouble margin, gboolean are_ellipses)
{
  if (held->latest)
    hold_latest (held, margin, are_ellipses);
  follow_origin (held, arrival);
  advance_clock (held, arrival);
  held->hold = hold;
  g_clear_pointer (&held->latest, g_array_unref);
  held->latest = boxes;
  for (HeldBox *oldest; (oldest = g_queue_peek_head (&held->boxes)) &&
       !counts (held, oldest->time);)
    g_free (take (held, oldest));
}

gboolean
gst_cl_held_boxes_are_lost (const GstClHeldBoxes *held)
{
  return counts (held, held->lost_time);
}

static gdouble
get_square_edge (gint index)
{
  return index == 0 ? -1e3 : index == GRID ? 1e3 : (gdouble) index / GRID;
}

/* Leaves out the origin's warps. */
static GstClBox
place_straight (
    const GstClOrigin *origin, const HeldBox *held, GstClBounds shares)
{
  GstClBounds bounds = gst_cl_map_bounds (&origin->placement, shares);
  GstClBox box = gst_cl_box_around (bounds);

  box.is_cut = held->is_in_picture &&
      !gst_cl_bounds_contain (origin->placement.visible, bounds);
  return box;
}

/* A box grows on its way out of a turned frame, and again on its way into one.
 * So it goes through the original only if the origin has changed. */
static GstClBox
place (const GstClHeldBoxes *self, const HeldBox *held)
{
  const GstClOrigin *origin = &self->origin;

  if (held->n_moves == self->n_moves)
    return held->found;
  if (held->is_warped || origin->warping)
    return (GstClBox){ .is_cut = held->is_in_picture,
      .original = held->bounds,
      .is_warped = TRUE,
      .ellipse = held->ellipse };
  return place_straight (origin, held, held->bounds);
}

/* Appends a box for each run of squares along a row. */
static void
list_squares (const GstClHeldBoxes *self, const Grid *grid,
    const GstClOrigin *origin, GArray *squares)
{
  for (gint y = 0; y < GRID && counts (self, grid->latest); y++) {
    for (gint x = 0; x < GRID; x++) {
      gint first = x;

      while (x < GRID && counts (self, grid->squares[y][x]))
        x++;
      if (x == first)
        continue;

      GstClBox run = gst_cl_box_around (gst_cl_origin_place (origin,
          (GstClBounds){ { get_square_edge (first), get_square_edge (y) },
              { get_square_edge (x), get_square_edge (y + 1) } }));

      g_array_append_val (squares, run);
    }
  }
}

void
gst_cl_held_boxes_list (
    const GstClHeldBoxes *held, GArray *boxes, GArray *squares)
{
  gboolean is_stabilized = gst_cl_origin_is_stabilized (&held->origin);

  for (const GList *link = held->boxes.head; link; link = link->next) {
    const HeldBox *old = link->data;
    GstClBox box = place (held, old);

    g_array_append_val (boxes, box);
    /* The original shakes with the camera while the scene stays in place, so
     * the box also counts where it was in the view. */
    if (is_stabilized && !is_extra (old) && old->n_moves != held->n_moves) {
      box = place_straight (&held->origin, old, old->in_view);
      g_array_append_val (boxes, box);
    }
  }

  const GstClOrigin view = { held->origin.placement };

  list_squares (held, &held->in_original, &held->origin, squares);
  if (is_stabilized)
    list_squares (held, &held->in_view, &view, squares);
}
