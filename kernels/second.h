/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a kernel reads the second picture. Its format is told at run time, so a
 * new one needs no build. Like pass.h, this is both C and OpenCL C. */

#ifndef GST_CL_SECOND_H
#define GST_CL_SECOND_H

/* step is in bits, and bit is the first sample's; v210 counts as UYVY. */
typedef struct {
  int plane, step, bit;
  int max_code; /* 0 if the format lacks the component */
  int x_shift, y_shift;
} GstClSecondComponent;

/* A view is a grid over the whole frame. Along its x or y, position i has its
 * centre at origin + i * step in the picture, whose pixels' centres are on
 * whole numbers. */
typedef struct {
  int size;       /* of the view */
  int first, end; /* the positions that show the picture */
  int length;     /* of the picture */
  float origin, step;
  float low, high; /* the picture's first and last pixel that show */
} GstClSecondAxisParams;

/* All zeros but the age if there is no picture. */
typedef struct {
  GstClSecondAxisParams axes[2];
  int is_transposed, is_swapped, is_v210;
  float age; /* in seconds */
  GstClSecondComponent components[4];
  /* For R', G', B', alpha and luma: four gains of codes, and an offset. */
  float decoding[5][5];
} GstClSecondParams;

#define GST_CL_SECOND_LUMA 4

#endif
