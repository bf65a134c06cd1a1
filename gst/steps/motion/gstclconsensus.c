/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A real frame does not move rigidly: a wide lens moves its sides further than
 * its middle, near things move further than far ones, and a shutter rolls. So
 * matches agree with a move that may flex a little. The result is the rigid
 * move that fits those matches best. */

#include "gstclconsensus.h"

#include <math.h>

#define square gst_cl_square
#define multiply gst_cl_multiply

/* A trial is the move that one pair of matches gives. */
#define N_TRIALS 48
/* A move with this share of all the votes ends the trials. */
#define MAJORITY 0.6
/* A move beyond the expectation's reach keeps this share of its votes. */
#define UNEXPECTED_SHARE 0.3
/* A move that also enlarges by this share loses half of its votes. One side of
 * a wide lens moves as if it did. */
#define LARGE_ZOOM 0.02
/* Between two frames, the most by which the turn differs from 1. */
#define MOST_TURN 0.2

/* A match may miss a trial by this share of its own motion. */
#define TRIAL_SHARE 0.1
/* The flex is expected to be about this share of the frame's motion. */
#define FLEX_SHARE 0.25
/* An error under this share of a match's motion hardly lowers its weight. */
#define EVEN_SHARE 0.02

/* The flex, which is what a frame moves beyond its rigid move, is a polynomial
 * of degree 2 in x and y. */
#define N_TERMS 6
#define LEAST_MATCHES 3
/* Fewer matches cannot tell a flex from an error, so keep the widest tolerance.
 */
#define FEW_MATCHES 8

typedef struct {
  GstClMatch *first, *end;
  gdouble scale; /* from pixels to halves of the width */
  GstClCameraMove move;
  double complex flex[N_TERMS];
  gdouble variance; /* of the errors that are left */
} Fit;

static gdouble
get_tolerance (const GstClMatch *match, gdouble share)
{
  return match->tolerance + share * share * square (match->to - match->from);
}

static gboolean
is_likely (const GstClCameraMove *move)
{
  return square (move->turn - 1) < MOST_TURN * MOST_TURN;
}

static gboolean
is_expected (const Fit *fit, const GstClExpectation *expected,
    const GstClCameraMove *move)
{
  return gst_cl_compare_moves (move, &expected->move, 2 / fit->scale) <=
      expected->reach;
}

static gdouble
count_votes (const Fit *fit, const GstClExpectation *expected,
    const GstClCameraMove *move)
{
  gdouble sum = 0;

  if (!is_likely (move))
    return 0;
  for (const GstClMatch *match = fit->first; match < fit->end; match++) {
    gdouble error = square (gst_cl_match_get_error (match, move));
    gdouble tolerance = get_tolerance (match, TRIAL_SHARE);

    if (error < tolerance)
      sum += match->vote * (1 - error / tolerance);
  }
  sum /= 1 + square ((cabs (move->turn) - 1) / LARGE_ZOOM);
  return is_expected (fit, expected, move) ? sum : UNEXPECTED_SHARE * sum;
}

/* Tries a camera at rest, and then the moves of pairs of matches, in a fixed
 * order that covers the frame. */
static void
try_pairs (Fit *fit, const GstClExpectation *expected)
{
  gdouble count = (gdouble) (fit->end - fit->first), total = 0, best = 0;
  GstClCameraMove move = fit->move;

  for (const GstClMatch *match = fit->first; match < fit->end; match++)
    total += match->vote;
  for (guint i = 1; i <= N_TRIALS && best < MAJORITY * total; i++) {
    const GstClMatch *a =
        fit->first + (guint) (fmod (i * 0.7548776662, 1) * count);
    const GstClMatch *b =
        fit->first + (guint) (fmod (i * 0.5698402910, 1) * count);
    double complex side = b->from - a->from;
    gdouble votes = count_votes (fit, expected, &move);

    if (votes > best) {
      fit->move = move;
      best = votes;
    }
    move.turn = multiply (b->to - a->to, conj (side)) / square (side);
    move.shift = a->to - multiply (move.turn, a->from);
  }
}

static void
list_terms (const Fit *fit, const GstClMatch *match, gdouble *terms)
{
  gdouble x = creal (match->from) * fit->scale,
          y = cimag (match->from) * fit->scale;

  terms[0] = 1;
  terms[1] = x;
  terms[2] = y;
  terms[3] = x * x;
  terms[4] = x * y;
  terms[5] = y * y;
}

/* Matches that agree less than most count less. Returns how many agree. */
static guint
weigh (Fit *fit, gdouble share)
{
  gdouble total = 0, errors = 0;
  guint count = 0;

  for (GstClMatch *match = fit->first; match < fit->end; match++) {
    double complex miss = gst_cl_match_get_error (match, &fit->move);
    gdouble terms[N_TERMS];

    list_terms (fit, match, terms);
    for (guint i = 0; i < N_TERMS; i++)
      miss -= fit->flex[i] * terms[i];

    gdouble error = square (miss),
            slack = 1 - error / get_tolerance (match, share);

    match->weight = slack > 0 ? match->trust * slack * slack /
            (match->variance + fit->variance + error +
                square (EVEN_SHARE * (match->to - match->from)))
                              : 0;
    total += match->weight;
    errors += match->weight * error;
    count += slack > 0;
  }
  fit->variance = errors / total;
  return count;
}

/* Fits the rigid move to the matches, by weighted least squares. */
static void
fit_move (Fit *fit)
{
  double complex from = 0, to = 0, product = 0;
  gdouble total = 0, squares = 0;

  for (const GstClMatch *match = fit->first; match < fit->end; match++) {
    total += match->weight;
    from += match->weight * match->from;
    to += match->weight * match->to;
    squares += match->weight * square (match->from);
    product += match->weight * multiply (match->to, conj (match->from));
  }
  fit->move.turn = (product - multiply (to, conj (from)) / total) /
      (squares - square (from) / total);
  fit->move.shift = (to - multiply (fit->move.turn, from)) / total;
}

/* Fits the flex to the rigid move's errors, by weighted least squares. Terms
 * that the matches do not settle stay near 0. */
static void
fit_flex (Fit *fit)
{
  gdouble motion =
      square (fit->move.shift) + square ((fit->move.turn - 1) / fit->scale);
  gdouble matrix[N_TERMS][N_TERMS] = { 0 }, terms[N_TERMS];
  double complex *flex = fit->flex;

  for (guint i = 0; i < N_TERMS; i++) {
    matrix[i][i] = 1 / (FLEX_SHARE * FLEX_SHARE * motion + 1e-9);
    flex[i] = 0;
  }
  for (const GstClMatch *match = fit->first; match < fit->end; match++) {
    double complex miss = gst_cl_match_get_error (match, &fit->move);

    list_terms (fit, match, terms);
    for (guint i = 0; i < N_TERMS && match->weight > 0; i++) {
      flex[i] += match->weight * terms[i] * miss;
      for (guint j = 0; j < N_TERMS; j++)
        matrix[i][j] += match->weight * terms[i] * terms[j];
    }
  }
  /* Gauss and Jordan's elimination. */
  for (guint pivot = 0; pivot < N_TERMS; pivot++) {
    for (guint i = 0; i < N_TERMS; i++) {
      gdouble factor = i == pivot ? 0 : matrix[i][pivot] / matrix[pivot][pivot];

      flex[i] -= factor * flex[pivot];
      for (guint j = pivot; j < N_TERMS; j++)
        matrix[i][j] -= factor * matrix[pivot][j];
    }
  }
  for (guint i = 0; i < N_TERMS; i++)
    flex[i] /= matrix[i][i];
}

guint
gst_cl_find_consensus (GstClMatch *matches, guint count, gdouble width,
    const GstClExpectation *expected, GstClCameraMove *move)
{
  /* Of a match's motion, by which it may miss the fit: less in each round. */
  static const gdouble shares[] = { 0.3, 0.15, 0.08, 0.05 };
  Fit fit = { matches, matches + count, 2 / width, { 1, 0 } };

  if (count < LEAST_MATCHES)
    return 0;
  fit.variance = matches->tolerance;
  try_pairs (&fit, expected);
  for (guint i = 0; i < G_N_ELEMENTS (shares); i++) {
    if (i > 0)
      fit_flex (&fit);
    count = weigh (&fit, shares[i]);
    if (count < FEW_MATCHES)
      count = weigh (&fit, shares[0]);
    if (count < LEAST_MATCHES)
      return 0;
    fit_move (&fit);
  }
  *move = fit.move;
  return is_likely (move) ? count : 0;
}
