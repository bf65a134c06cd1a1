/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcameramove.h"

#include <math.h>

/* Lengths here are in samples of the fine level. A block agrees with a move
 * within so many, and within a share of its motion, since a real scene has
 * depth and a real shutter rolls. */
#define TOLERANCE 0.3
#define TOLERANCE_SHARE 0.04
#define LEAST_DEVIATION 0.02
/* A block that only the coarse level has matched, as in a blurred frame. */
#define ROUGH_DEVIATION 1.5
#define MOST_MISMATCH 0.6
/* In squared codes: less is blank. */
#define LEAST_VARIANCE 6

#define N_TRIALS 48
/* A move with this share of all the trust ends the trials. */
#define MAJORITY 0.6
#define N_REFINEMENTS 4
/* Between two frames, the most by which the turn differs from 1. */
#define MOST_TURN 0.2

/* The scene has at least so many blocks, and so much of the rough ones. Their
 * deviation along x is at least this share of the view's width. */
#define LEAST_BLOCKS 5
#define LEAST_ROUGH_SHARE 0.3
#define LEAST_SPREAD 0.13
/* A frame with no agreement is a cut, unless fewer of its blocks show anything.
 */
#define CUT_SHARE 0.2

/* Doubt comes quickly and goes slowly, and leaves a block some say. */
#define DOUBT_RISE 0.6
#define DOUBT_FALL 0.15
#define LEAST_TRUST 0.08
/* A camera that was still is likely to stay so. */
#define STILL_ADVANTAGE 3
/* A smaller move is noise, which would add up on a fixed camera. */
#define LEAST_MOVE 0.04

static const GstClCameraMove still = { 1, 0 };

typedef struct {
  double complex from, to;
  gdouble variance, tolerance; /* both squared */
  gdouble trust, weight;
  guint block;
} Match;

typedef struct {
  Match *matches;
  guint count;
  gdouble sample_size, width;
  gdouble window; /* around a block, in which a thing may have been matched */
  gboolean has_consensus;
} Matches;

static gdouble
square (double complex z)
{
  return creal (z) * creal (z) + cimag (z) * cimag (z);
}

/* C's own product checks for infinities, which takes most of its time. */
static double complex
multiply (double complex a, double complex b)
{
  return creal (a) * creal (b) - cimag (a) * cimag (b) +
      (creal (a) * cimag (b) + cimag (a) * creal (b)) * I;
}

static gdouble
get_error (const GstClCameraMove *move, const Match *match)
{
  return square (multiply (move->turn, match->from) + move->shift - match->to);
}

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
shows_anything (const GstClMotionBlock *block)
{
  return block->variance > LEAST_VARIANCE;
}

/* Returns how many blocks in the view show anything. */
static guint
list_matches (Matches *list, const GstClMoveFinder *finder,
    const GstClMotionBlock *blocks, const GstClLensView *view,
    gboolean is_rough)
{
  guint n_shown = 0;

  list->count = 0;
  list->window = GST_CL_BLOCK_SIZE * list->sample_size * (is_rough ? 2 : 1);
  for (guint i = 0; i < finder->doubts->len; i++) {
    const GstClMotionBlock *block = &blocks[i];
    gdouble deviation =
        is_rough ? ROUGH_DEVIATION * list->sample_size : block->deviation;
    Match match = { .trust =
                        MAX (1 - g_array_index (finder->doubts, gdouble, i),
                            LEAST_TRUST),
      .block = i };

    if (!(is_rough ? shows_anything (block) : deviation > 0) ||
        !find_in_view (view, block->x, block->y, &match.to))
      continue;
    n_shown++;
    if ((is_rough && !(block->mismatch < MOST_MISMATCH)) ||
        !find_in_view (
            view, block->x + block->dx, block->y + block->dy, &match.from))
      continue;
    match.variance =
        deviation * deviation + square (LEAST_DEVIATION * list->sample_size);
    match.tolerance = square (TOLERANCE * list->sample_size) +
        4 * match.variance + square (TOLERANCE_SHARE * (match.to - match.from));
    list->matches[list->count++] = match;
  }
  return n_shown;
}

static gdouble
score (const Matches *list, const GstClCameraMove *move)
{
  gdouble sum = 0;

  for (const Match *match = list->matches; match < list->matches + list->count;
       match++) {
    gdouble error = get_error (move, match);

    if (error < match->tolerance)
      sum += match->trust * (1 - error / match->tolerance);
  }
  return sum;
}

/* Tries the moves of pairs of blocks, in a fixed order that covers the frame.
 */
static GstClCameraMove
find_consensus (const Matches *list, gboolean was_still)
{
  GstClCameraMove best = still;
  gdouble own = score (list, &best), total = 0;
  gdouble best_score = own * (was_still ? STILL_ADVANTAGE : 1);

  for (guint i = 0; i < list->count; i++)
    total += list->matches[i].trust;
  for (guint i = 1; i <= N_TRIALS && own < MAJORITY * total; i++) {
    const Match *a =
        &list->matches[(guint) (fmod (i * 0.7548776662, 1) * list->count)];
    const Match *b =
        &list->matches[(guint) (fmod (i * 0.5698402910, 1) * list->count)];
    GstClCameraMove move = { multiply (
                                 b->to - a->to, conj (b->from - a->from)) /
      square (b->from - a->from) };

    move.shift = a->to - multiply (move.turn, a->from);
    own = square (move.turn - 1) < MOST_TURN * MOST_TURN ? score (list, &move)
                                                         : 0;

    if (own > best_score) {
      best = move;
      best_score = own;
    }
  }
  return best;
}

/* Weighted least squares over the blocks that agree. Those that agree less than
 * most count less. Returns FALSE if they are too few, or too close together, to
 * be the scene. */
static gboolean
refine (Matches *list, GstClCameraMove *move, guint least_blocks,
    gdouble *deviation)
{
  const Match *end = list->matches + list->count;
  double complex from = 0, to = 0, product = 0;
  gdouble total = 0, errors = 0, squares = 0, middle = 0, spread = 0;
  guint count = 0;

  for (Match *match = list->matches; match < end; match++) {
    gdouble error = get_error (move, match);
    gboolean agrees = error < match->tolerance;

    match->weight = agrees
        ? match->trust * square (1 - error / match->tolerance) /
            (match->variance + *deviation * *deviation + error)
        : 0;
    total += match->weight;
    errors += match->weight * error;
    from += match->weight * match->from;
    to += match->weight * match->to;
    squares += match->weight * square (match->from);
    product += match->weight * multiply (match->to, conj (match->from));
    count += agrees;
    middle += agrees * creal (match->to);
    spread += agrees * square (creal (match->to));
  }
  list->has_consensus |= count >= least_blocks;
  if (count < least_blocks ||
      spread / count - square (middle / count) <
          square (LEAST_SPREAD * list->width) + square (list->window) / 12)
    return FALSE;
  move->turn = (product - multiply (to, conj (from)) / total) /
      (squares - square (from) / total);
  move->shift = (to - multiply (move->turn, from)) / total;
  *deviation = sqrt (errors / total);
  return square (move->turn - 1) < MOST_TURN * MOST_TURN;
}

static gboolean
fit (Matches *list, gboolean was_still, guint least_blocks,
    GstClCameraMove *move)
{
  gdouble deviation = TOLERANCE * list->sample_size, information = 0;

  if (list->count < least_blocks)
    return FALSE;
  *move = find_consensus (list, was_still);
  for (guint i = 0; i < N_REFINEMENTS; i++) {
    if (!refine (list, move, least_blocks, &deviation))
      return FALSE;
  }
  for (guint i = 0; i < list->count; i++)
    information += list->matches[i].weight;

  gdouble size =
      square (move->shift) + square ((move->turn - 1) * list->width / 4);

  if (size < square (LEAST_MOVE * list->sample_size) + 16 / information)
    *move = still;
  return TRUE;
}

static void
update_doubts (GstClMoveFinder *finder, const Matches *list)
{
  for (const Match *match = list->matches; match < list->matches + list->count;
       match++) {
    gdouble *doubt = &g_array_index (finder->doubts, gdouble, match->block);

    *doubt +=
        match->weight > 0 ? -DOUBT_FALL * *doubt : DOUBT_RISE * (1 - *doubt);
  }
}

void
gst_cl_move_finder_clear (GstClMoveFinder *finder)
{
  g_clear_pointer (&finder->doubts, g_array_unref);
  finder->was_still = finder->was_moving = FALSE;
}

GstClCameraMove
gst_cl_find_camera_move (GstClMoveFinder *finder,
    const GstClMotionBlock *blocks, guint n_blocks, const GstClLensView *view)
{
  g_autofree Match *matches = g_new (Match, n_blocks);
  Matches list = { matches, 0, blocks->sample_size,
    view->map.source_size[0] * view->aspect };
  GstClCameraMove move;

  if (!finder->doubts)
    finder->doubts = g_array_new (FALSE, TRUE, sizeof (gdouble));
  g_array_set_size (finder->doubts, n_blocks);
  list_matches (&list, finder, blocks, view, FALSE);
  if (fit (&list, finder->was_still, LEAST_BLOCKS, &move)) {
    update_doubts (finder, &list);
  } else {
    guint n_shown = list_matches (&list, finder, blocks, view, TRUE);

    /* Only a moving camera blurs. Before a still one, rough matches only tell
     * whether there is a cut. */
    if (!fit (&list, finder->was_still,
            MAX (2 * LEAST_BLOCKS, LEAST_ROUGH_SHARE * n_shown), &move) ||
        !finder->was_moving)
      move = (GstClCameraMove){ 1, 0,
        !list.has_consensus && n_shown > CUT_SHARE * n_blocks };
  }
  finder->was_still = move.turn == 1 && move.shift == 0;
  finder->was_moving = !finder->was_still;
  if (move.is_cut)
    gst_cl_move_finder_clear (finder);
  return move;
}
