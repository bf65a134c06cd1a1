/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp cuts its target into cells. Within most of them, a polynomial tells
 * where each pixel lies in the source, for far less work than the map itself.
 * Like image.h, this is both C and OpenCL C. */

#ifndef GST_CL_WARP_CELLS_H
#define GST_CL_WARP_CELLS_H

/* In pixels. */
#define GST_CL_CELL_WIDTH 32
#define GST_CL_CELL_HEIGHT 16

/* The cell may need anything: the map itself, an edge, or a wider filter. */
#define GST_CL_CELL_GENERAL 0
/* The polynomial holds, nothing shrinks, and all taps are within the source. */
#define GST_CL_CELL_PLAIN 1
#define GST_CL_CELL_BORDER 2

/* For the source's x and y, the factors of each power of the target's y and x.
 * Those count pixels from the cell's middle. */
typedef struct {
  float terms[2][3][4];
  int kind, padding[3];
} GstClWarpCell;

#endif
