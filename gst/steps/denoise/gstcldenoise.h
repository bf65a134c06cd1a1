/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the denoise step and its passes use. The constants gave the
 * best PSNR on footage with noise of a known deviation;
 * tests/benchmarks/quality.py measures that. */

#pragma once

#include "plan/gstclstate.h"
#include "steps/gstclmeasure.h"

/* In deviations of the noise. */
#define NEAR_RANGE 7.5
#define FAR_RANGE 2.4
#define DCT_THRESHOLD 3.05

/* The side weights for a deviation of 10. They grow with its square root, up to
 * the centre's weight. */
#define NEAR_SIDE_WEIGHT 0.48
#define FAR_SIDE_WEIGHT 0.63

/* inverse_square is 1 / t^2, where t is the least difference or coefficient
 * that is not noise. In an adaptive DCT, t is for a deviation of 1. components
 * are for the DCT: how many cells of 8x8 a component has with its margin, and
 * where its planes start in the work buffer, in ushorts. Only a CPU has a plane
 * of samples, and a dispatch for each shift_y.
 *
 * The rest is for kernels/steps/denoise/temporal.cl. history, start and spare
 * are offsets in ushorts, and the other unsigned members in floats. */
GST_CL_DEFINE_VALUES (GstClDenoiseValues,
  float inverse_square, side_weight;
  int shift_y;
  struct cells { int across, down; unsigned samples, noise; } components[3];
  float noise, least_gain, ranges[2], side_weights[2];
  int is_measured, has_history, is_odd, blocks_across, blocks_down;
  unsigned history, spare, vectors, verdict;
  struct plane {
    int width, rows, pitch, across, down, cell_pitch, x_shift, y_shift;
    unsigned start, variances, tests;
  } planes[3];
);

/* The step's history. */
typedef struct {
  GstClState states[2]; /* for single fields, one of each parity */
  gint n_fields;
  gboolean is_used; /* by the latest frame */
  guint n_unused;   /* frames in a row before it */
} GstClDenoiseHistory;

/* The state that the temporal pass writes. */
extern const GstClBinding gst_cl_temporal_next;

/* The pass that gives each sample the mean of its place in earlier frames. It
 * also does the bilateral filter, by how much noise each cell has left. */
void gst_cl_temporal_set_up (GstClPassStep *step, gboolean is_bilateral);
void gst_cl_temporal_begin_job (GstClPassStep *step, gdouble strength);
void gst_cl_temporal_dispatch (GstClPassStep *step, gboolean is_bilateral);

/* Places the planes of the field at hand in the temporal pass's new state. */
void gst_cl_temporal_place_planes (GstClPassStep *step);

/* The pass of the DCT. If it is adaptive, it follows the temporal pass. */
void gst_cl_dct_set_up (GstClPass *pass, gboolean is_adaptive);
void gst_cl_dct_dispatch (GstClPassStep *step);
