/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels of a pass are told. This file is both C and OpenCL C, so it
 * holds only 32-bit scalars, whose layout every ABI agrees on.
 *
 * Sample values are in codes: 0..255 at 8 bits, 0..1023 at 10. */

#ifndef GST_CL_PASS_H
#define GST_CL_PASS_H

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
/* The most rows that it filters before it turns to the next component. */
#define GST_CL_STRIP_BAND 8
/* The most rows above or below that a pass reads. */
#define GST_CL_MAX_RADIUS 40

/* After alpha comes a fifth component, where chroma is subsampled beside it:
 * the sum of the alpha of each chroma block. It is read, and never stored. */
#define GST_CL_ALPHA 3
#define GST_CL_BLOCK_ALPHA 4
#define GST_CL_MAX_COMPONENTS 5

/* What the measure step is asked for, and the floats that it gives. */
#define GST_CL_MEASURES_NOISE 1
#define GST_CL_MEASURES_EXPOSURE 2
#define GST_CL_MEASURES_WHITE 4
#define GST_CL_MEASURES_LIGHT (GST_CL_MEASURES_EXPOSURE | GST_CL_MEASURES_WHITE)
#define GST_CL_MEASURES_FOR_TEMPORAL 8 /* denoise uses earlier frames */
#define GST_CL_MEASURED_NOISE 0
#define GST_CL_MEASURED_EXPOSURE 1
#define GST_CL_MEASURED_TEMPERATURE 2
#define GST_CL_MEASURED_TINT 3
#define GST_CL_N_MEASURED 4

typedef struct {
  float black, luma_span;
  float chroma_zero, chroma_span;
  float kr, kb;
} GstClColourParams;

/* The taps of a filter along one axis. */
typedef struct {
  int radius;
  int centre; /* index of the middle weight */
} GstClTaps;

typedef struct {
  int width;
  GstClTaps x, y;
} GstClComponentParams;

/* Widths count units in the strip shape and quads in the tile shape. */
typedef struct {
  int left, top; /* of the part that the pass takes for the whole picture */
  int units, rows;
  int halo_x, halo_y;
  int tile_width;
  int tiles_across, n_tiles; /* tile shape only */
  int band_rows; /* filter rows in local memory, or a strip's band */
} GstClLayerParams;

/* The values of the pass's steps follow each other at the end, where a kernel
 * finds each under its step's name. */
#ifdef STEP_VALUES_SIZE
#define DECLARE_VALUES(name) name##_values_t name;
#define GST_CL_STEP_VALUES STEPS_VALUES (DECLARE_VALUES)
#else
#define STEP_VALUES_SIZE 640
#define GST_CL_STEP_VALUES unsigned step_values[STEP_VALUES_SIZE / 4];
#endif

typedef struct {
  unsigned time_low, time_high; /* of the stream, in nanoseconds */
  unsigned number;              /* of the frame */
  int field;                    /* 0 for a frame, 1 for the top, 2 the bottom */
  int row_step;                 /* 2 for a field of an interlaced frame */
  int strip_floats;             /* each strip's share of the work buffer */
  int weight_pitch;             /* between the rows of a matrix */
  GstClLayerParams layers[2];
  GstClComponentParams components[GST_CL_MAX_COMPONENTS];
  GstClColourParams colour;
  GST_CL_STEP_VALUES
} GstClPassParams;

/* The host's compiler and the device's both check this. A pointer, a long or a
 * vector would change the size or the alignment on one of them. */
#define GST_CL_PASS_PARAMS_WORDS 58
typedef char gst_cl_params_are_words[sizeof (GstClPassParams) ==
                4 * GST_CL_PASS_PARAMS_WORDS + STEP_VALUES_SIZE &&
            __alignof__(GstClPassParams) == 4
        ? 1
        : -1];

#endif
