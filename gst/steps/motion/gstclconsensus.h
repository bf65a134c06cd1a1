/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the move that most of the matches between two frames agree on. Points
 * are complex numbers, in square pixels from the view's centre. */

#pragma once

#include <complex.h>
#include <glib.h>
#include <math.h>

/* What was at z in the frame before is at turn * z + shift. */
typedef struct {
  double complex turn, shift;
  gboolean is_cut;     /* the frames have nothing in common */
  gboolean is_unknown; /* they do not tell the move, so it is given as none */
} GstClCameraMove;

typedef struct {
  double complex from, to;
  gdouble variance;  /* of its error */
  gdouble tolerance; /* the squared error with which it still agrees, at rest */
  gdouble trust;     /* up to 1 */
  gdouble vote;      /* in the choice among moves */
  guint block;

  gdouble weight; /* in the result; 0 if it does not agree */
} GstClMatch;

/* C's own cabs() and product take most of their time to mind infinities. */
static inline gdouble
gst_cl_square (double complex z)
{
  return creal (z) * creal (z) + cimag (z) * cimag (z);
}

static inline double complex
gst_cl_multiply (double complex a, double complex b)
{
  return creal (a) * creal (b) - cimag (a) * cimag (b) +
      (creal (a) * cimag (b) + cimag (a) * creal (b)) * I;
}

/* How far the match's end lies from where the move takes its start. */
static inline double complex
gst_cl_match_get_error (const GstClMatch *match, const GstClCameraMove *move)
{
  return match->to - gst_cl_multiply (move->turn, match->from) - move->shift;
}

/* The distance in pixels between two moves, on average over a view so wide. */
static inline gdouble
gst_cl_compare_moves (
    const GstClCameraMove *a, const GstClCameraMove *b, gdouble width)
{
  return sqrt (gst_cl_square (a->shift - b->shift) +
      gst_cl_square ((a->turn - b->turn) * width / 4));
}

/* The moves that would be no surprise. */
typedef struct {
  GstClCameraMove move;
  gdouble reach; /* the greatest distance from that */
} GstClExpectation;

/* Sets the weights, and returns how many matches agree. width is the view's. */
guint gst_cl_find_consensus (GstClMatch *matches, guint count, gdouble width,
    const GstClExpectation *expected, GstClCameraMove *move);
