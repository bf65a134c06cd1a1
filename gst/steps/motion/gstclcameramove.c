/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcameramove.h"

#include <math.h>

#define square gst_cl_square

/* Blocks are matched on two shrunken copies of the frame, the fine and the
 * coarse level. Lengths here are in samples of the fine level. */

/* A block at rest agrees with a move that it misses by less than this. */
#define TOLERANCE 0.3
#define LEAST_DEVIATION 0.02
/* A rough match is one on the coarse level alone, as in a blurred frame. */
#define ROUGH_DEVIATION 1.5
#define MOST_MISMATCH 0.6
/* A block or a picture with less variance, in squared codes, is blank. */
#define LEAST_VARIANCE 6

/* To be the scene, the blocks that agree must be at least so many, and at least
 * this share of all rough matches. */
#define LEAST_BLOCKS 5
#define LEAST_ROUGH_SHARE 0.3
/* To be the scene, the blocks that agree must spread along x with a deviation
 * of this share of the picture's width. */
#define LEAST_SPREAD 0.13
/* A block of a black bar is darker than this. */
#define BAR_CODE 18
/* An edge agrees with a move that it misses by less than this share of its own
 * motion. */
#define EDGE_SHARE 0.6
/* A frame whose blocks agree on no move is a cut if their means correlate less
 * than this with those of the frame before. */
#define CUT_CORRELATION 0.7

/* A block that disagrees with the scene is doubted, as it may show a thing that
 * moves by itself. Each frame takes its doubt these shares of the way to 1 or
 * to 0. Its trust, which is 1 less its doubt, scales its vote. */
#define DOUBT_RISE 0.6
#define DOUBT_FALL 0.15
#define LEAST_TRUST 0.08
/* What moves by itself is mostly in the middle, so a block there has less say.
 */
#define MIDDLE_VOTE 0.15
/* All blocks of a pattern may agree on a match that is a period off. So
 * ambiguous blocks together have only a share of the others' votes, but each
 * keeps some. */
#define AMBIGUOUS_SHARE 0.7
#define LEAST_AMBIGUOUS_VOTE 0.02
/* The shake is the mean distance from one move to the next, over SHAKE_FRAMES.
 * A move is expected to lie within EXPECTED_SHAKES times that of the last move.
 */
#define EXPECTED_SHAKES 3
#define SHAKE_FRAMES 20
/* A move within LEAST_MOVE, or within LEAST_DEVIATIONS of its own error, counts
 * as none: noise would add up to a drift on a fixed camera. */
#define LEAST_MOVE 0.04
#define LEAST_DEVIATIONS 3

/* A block with a corner tells its motion both ways, and one with an edge only
 * across the edge. Any block that is not blank may give a rough match. */
typedef enum { CORNERS, EDGES, ROUGH } Kind;

typedef struct {
  GstClMoveFinder *finder;
  const GstClMotionBlock *blocks;
  const GstClLensView *view;
  gdouble sample_size, width;
  gdouble picture_share; /* of the width, between any black bars */

  GstClMatch *matches;
  guint count;
  gboolean has_consensus;
} Search;

/* The sums that give the variance of some values. */
typedef struct {
  gdouble count, sum, squares;
} Spread;

static const GstClCameraMove still = { 1, 0 };

/* Points a little outside the view still tell how it moves. */
static gboolean
find_in_view (
    const GstClLensView *view, gdouble x, gdouble y, double complex *place)
{
  const gint *size = view->map.source_size;
  gdouble point[] = { x, y };

  if (view->map.lens.model != GST_CL_LENS_NONE &&
      !gst_cl_warp_map_to_target (&view->map, point))
    return FALSE;
  x = point[0] - (size[0] - 1) / 2.0;
  y = point[1] - (size[1] - 1) / 2.0;
  *place = x * view->aspect + y * I;
  return fabs (x) < 0.75 * size[0] && fabs (y) < 0.75 * size[1];
}

static gboolean
is_of_kind (const GstClMotionBlock *block, Kind kind)
{
  gboolean is_edge = block->normal_x != 0 || block->normal_y != 0;

  return kind == ROUGH ? block->variance > LEAST_VARIANCE
                       : block->deviation > 0 && is_edge == (kind == EDGES);
}

static gboolean
read_match (const Search *self, guint index, Kind kind, GstClMatch *match)
{
  const GstClMotionBlock *block = &self->blocks[index];
  gdouble deviation =
      kind == ROUGH ? ROUGH_DEVIATION * self->sample_size : block->deviation;
  gdouble variance =
      square (deviation) + square (LEAST_DEVIATION * self->sample_size);

  *match = (GstClMatch){ .variance = variance,
    .tolerance = square (TOLERANCE * self->sample_size) + 4 * variance,
    .trust = MAX (
        1 - g_array_index (self->finder->doubts, gdouble, index), LEAST_TRUST),
    .block = index };

  const gint *size = self->view->map.source_size;
  gdouble sideways = fabs (2.0 * block->x / size[0] - 1);
  gdouble outward = MAX (sideways, fabs (2.0 * block->y / size[1] - 1));

  match->vote =
      match->trust * (MIDDLE_VOTE + (1 - MIDDLE_VOTE) * outward * outward);
  return is_of_kind (block, kind) && sideways <= self->picture_share &&
      find_in_view (self->view, block->x, block->y, &match->to) &&
      find_in_view (
          self->view, block->x + block->dx, block->y + block->dy, &match->from);
}

static void
limit_ambiguous_votes (const Search *self)
{
  gdouble votes[] = { 0, G_MINDOUBLE };

  for (guint i = 0; i < self->count; i++)
    votes[self->blocks[self->matches[i].block].is_ambiguous] +=
        self->matches[i].vote;

  gdouble share =
      AMBIGUOUS_SHARE * MIN (votes[FALSE], votes[TRUE]) / votes[TRUE];

  for (guint i = 0; i < self->count; i++) {
    if (self->blocks[self->matches[i].block].is_ambiguous)
      self->matches[i].vote *= MAX (share, LEAST_AMBIGUOUS_VOTE);
  }
}

/* Returns how many blocks in the view are of the kind, matched or not. */
static guint
list_matches (Search *self, Kind kind)
{
  guint n_blocks = 0;

  self->count = 0;
  for (guint i = 0; i < self->finder->doubts->len; i++) {
    if (read_match (self, i, kind, &self->matches[self->count])) {
      n_blocks++;
      self->count += kind != ROUGH || self->blocks[i].mismatch < MOST_MISMATCH;
    }
  }
  limit_ambiguous_votes (self);
  return n_blocks;
}

static void
add_value (Spread *spread, gdouble value)
{
  spread->count++;
  spread->sum += value;
  spread->squares += value * value;
}

static gdouble
get_variance (const Spread *spread)
{
  return spread->squares / spread->count - square (spread->sum / spread->count);
}

/* Whether the blocks that agree spread as widely as a scene does. Even a thin
 * thing spreads as widely as a block's window, so that part does not count. */
static gboolean
is_wide (const Search *self, const Spread *spread, Kind kind)
{
  gdouble window =
      GST_CL_BLOCK_SIZE * self->sample_size * (kind == ROUGH ? 2 : 1);

  return get_variance (spread) >
      square (LEAST_SPREAD * self->width * self->picture_share) +
      square (window) / 12;
}

/* An edge tells only the motion across it. It fits any move along it, so it
 * cannot show that a camera has begun to move unless it has moved itself. */
static void
add_edges (const Search *self, const GstClCameraMove *move, Spread *spread)
{
  for (guint i = 0; i < self->finder->doubts->len; i++) {
    double complex across =
        self->blocks[i].normal_x - self->blocks[i].normal_y * I;
    GstClMatch match;

    if (!read_match (self, i, EDGES, &match))
      continue;

    gdouble motion =
        square (creal (gst_cl_multiply (match.to - match.from, across)));
    gdouble error = square (creal (
        gst_cl_multiply (gst_cl_match_get_error (&match, move), across)));

    if (error < match.tolerance + square (EDGE_SHARE) * motion &&
        (self->finder->was_moving || motion > match.tolerance))
      add_value (spread, creal (match.to));
  }
}

/* Returns FALSE if the matches that agree are too few, or too close together,
 * to be the scene. */
static gboolean
find_scene (Search *self, Kind kind, guint least_blocks, GstClCameraMove *move)
{
  Spread spread = { 0 };
  const GstClExpectation expected = { self->finder->last,
    self->finder->n_moves > 0
        ? EXPECTED_SHAKES * self->finder->shake + TOLERANCE * self->sample_size
        : INFINITY };
  gdouble information = 0;

  if (gst_cl_find_consensus (self->matches, self->count, self->width, &expected,
          move) < least_blocks)
    return FALSE;
  self->has_consensus = TRUE;
  for (const GstClMatch *match = self->matches;
       match < self->matches + self->count; match++) {
    information += match->weight;
    if (match->weight > 0)
      add_value (&spread, creal (match->to));
  }
  if (kind == CORNERS && !is_wide (self, &spread, kind))
    add_edges (self, move, &spread);
  if (square (gst_cl_compare_moves (move, &still, self->width)) <
      square (LEAST_MOVE * self->sample_size) +
          square (LEAST_DEVIATIONS) * 2 / information)
    *move = still;
  return is_wide (self, &spread, kind);
}

/* A flash or a blur leaves the bright parts of a picture where they were. */
static gboolean
is_other_picture (const GstClMotionBlock *blocks, guint count)
{
  Spread own = { 0 }, old = { 0 }, both = { 0 };

  for (guint i = 0; i < count; i++) {
    add_value (&own, blocks[i].mean);
    add_value (&old, blocks[i].old_mean);
    add_value (&both, blocks[i].mean + blocks[i].old_mean);
  }

  gdouble a = get_variance (&own), b = get_variance (&old);

  return MIN (a, b) > LEAST_VARIANCE &&
      (get_variance (&both) - a - b) / 2 < CUT_CORRELATION * sqrt (a * b);
}

/* Between bars at the sides, a picture has the frame's whole height. */
static gdouble
find_picture_share (
    const GstClMotionBlock *blocks, guint count, const gint *size)
{
  gdouble across = 0, top = size[1], bottom = 0;
  gdouble size_of_block = GST_CL_BLOCK_SIZE * blocks->sample_size;

  for (const GstClMotionBlock *block = blocks; block < blocks + count;
       block++) {
    if (block->mean < BAR_CODE)
      continue;
    across = MAX (across, fabs (2.0 * block->x - size[0]));
    top = MIN (top, block->y);
    bottom = MAX (bottom, block->y);
  }
  /* Blocks that take in a bar's edge do not move with the picture. */
  return top == blocks[0].y && bottom == blocks[count - 1].y &&
          across < size[0] - 2 * blocks[0].x - size_of_block
      ? (across - 2 * size_of_block) / size[0]
      : 1;
}

static void
learn_from_scene (const Search *self, const GstClCameraMove *move)
{
  GstClMoveFinder *finder = self->finder;
  gdouble distance = gst_cl_compare_moves (
      move, finder->n_moves > 0 ? &finder->last : &still, self->width);

  finder->n_moves++;
  finder->shake += (distance - finder->shake) /
      (gdouble) MIN (finder->n_moves, SHAKE_FRAMES);
  finder->last = *move;
  for (const GstClMatch *match = self->matches;
       match < self->matches + self->count; match++) {
    gdouble *doubt =
        &g_array_index (self->finder->doubts, gdouble, match->block);

    *doubt +=
        match->weight > 0 ? -DOUBT_FALL * *doubt : DOUBT_RISE * (1 - *doubt);
  }
}

void
gst_cl_move_finder_clear (GstClMoveFinder *finder)
{
  g_clear_pointer (&finder->doubts, g_array_unref);
  *finder = (GstClMoveFinder){ 0 };
}

GstClCameraMove
gst_cl_find_camera_move (GstClMoveFinder *finder,
    const GstClMotionBlock *blocks, guint n_blocks, const GstClLensView *view)
{
  g_autofree GstClMatch *matches = g_new (GstClMatch, n_blocks);
  Search search = { finder, blocks, view, blocks->sample_size,
    view->map.source_size[0] * view->aspect,
    find_picture_share (blocks, n_blocks, view->map.source_size), matches };
  GstClCameraMove move;

  if (!finder->doubts)
    finder->doubts = g_array_new (FALSE, TRUE, sizeof (gdouble));
  g_array_set_size (finder->doubts, n_blocks);
  list_matches (&search, CORNERS);
  if (find_scene (&search, CORNERS, LEAST_BLOCKS, &move)) {
    learn_from_scene (&search, &move);
  } else {
    guint n_shown = list_matches (&search, ROUGH);

    /* Only a moving camera blurs. Before a still one, rough matches only tell
     * whether there is a cut. */
    if (!find_scene (&search, ROUGH,
            MAX (2 * LEAST_BLOCKS, LEAST_ROUGH_SHARE * n_shown), &move) ||
        !finder->was_moving)
      move = (GstClCameraMove){ 1, 0,
        !search.has_consensus && is_other_picture (blocks, n_blocks), TRUE };
  }
  finder->was_moving = move.turn != 1 || move.shift != 0;
  if (move.is_cut)
    gst_cl_move_finder_clear (finder);
  return move;
}
