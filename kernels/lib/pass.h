/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels of a pass are told. Like image.h, this is both C and OpenCL
 * C. */

#ifndef GST_CL_PASS_H
#define GST_CL_PASS_H

#include "lib/image.h"

/* How a pass reads a sample's neighbours: the value of FILTER. */
#define GST_CL_FILTER_NONE 0
#define GST_CL_FILTER_SEPARABLE 1 /* symmetric taps down, and then across */
#define GST_CL_FILTER_MATRIX 2    /* a row of taps for each row */
#define GST_CL_FILTER_AROUND 3    /* nine samples, which the step combines */

/* Rows that one work-item of the tile shape produces. */
#define GST_CL_TILE_ROWS 8
/* Zeros on both sides of each run of weights, so that tiles can overshoot. */
#define GST_CL_WEIGHT_PADDING 16
/* Floats that the strip shape filters at once. */
#define GST_CL_STRIP_CHUNK 64
/* The most rows that a strip filters before it turns to the next component. */
#define GST_CL_STRIP_BAND 8
/* The most rows above or below that a pass reads. */
#define GST_CL_MAX_RADIUS 40

/* BLOCK_ALPHA of layers.cl counts as a fifth component. */
#define GST_CL_BLOCK_ALPHA 4
#define GST_CL_MAX_COMPONENTS 5

/* The taps of a filter along one axis. */
typedef struct {
  int radius;
  int centre; /* index of the middle weight */
} GstClTaps;

typedef struct {
  int width;
  GstClTaps x, y;
} GstClComponentParams;

/* halo_x and tile_width count units in strips, and quads in tiles. */
typedef struct {
  int left, top; /* where in the frame the area and field at hand start */
  int units, rows;
  int halo_x, halo_y;
  int tile_width;
  int tiles_across, n_tiles; /* tile shape only */
  int band_rows; /* filter rows in local memory, or a strip's band */
} GstClLayerParams;

/* The values of the pass's steps follow each other at the end. In a program,
 * each is a member with its step's name. */
#ifndef STEP_VALUES_SIZE
#define STEP_VALUES_SIZE 704
#define GST_CL_STEP_VALUES unsigned step_values[STEP_VALUES_SIZE / 4];
#endif

typedef struct {
  unsigned time_low, time_high; /* of the stream, in nanoseconds */
  unsigned number;              /* of the frame */
  int field;                    /* 0 for a frame, 1 for the top, 2 the bottom */
  int row_step;                 /* 2 for a field of an interlaced frame */
  int strip_floats;             /* each strip's share of the work buffer */
  int item_rows;    /* of blocks, for a work-item of the block loop */
  int weight_pitch; /* between the rows of a matrix */
  GstClLayerParams layers[2];
  GstClComponentParams components[GST_CL_MAX_COMPONENTS];
  int has_curves;     /* see loops/units.cl */
  GstClColour colour; /* of the target */
  GST_CL_STEP_VALUES
} GstClPassParams;

typedef const GstClPassParams *params_t;

/* The host's compiler and the device's both check this. A pointer, a long or a
 * vector would change the size or the alignment on one of them. */
#define GST_CL_PASS_PARAMS_WORDS 60
typedef char gst_cl_params_are_words[sizeof (GstClPassParams) ==
                4 * GST_CL_PASS_PARAMS_WORDS + STEP_VALUES_SIZE &&
            __alignof__(GstClPassParams) == 4
        ? 1
        : -1];

#endif
