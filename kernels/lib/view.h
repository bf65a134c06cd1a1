/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a picture lies on a frame, as a kernel finds it. Like image.h, this is
 * both C and OpenCL C. */

#ifndef GST_CL_VIEW_H
#define GST_CL_VIEW_H

/* A view is a grid of positions over the whole frame. Along the frame's x or y,
 * position i has its centre at origin + i * step in the picture, whose pixels'
 * centres are on whole numbers. */
typedef struct {
  int size;       /* of the view */
  int first, end; /* the positions that show the picture */
  int length;     /* of the picture */
  float origin, step;
  float low, high; /* the picture's first and last pixel that show */
} GstClViewAxis;

/* All zeros if there is no picture. */
typedef struct {
  GstClViewAxis axes[2];
  int is_transposed; /* the frame's x runs along the picture's y */
} GstClView;

#endif
