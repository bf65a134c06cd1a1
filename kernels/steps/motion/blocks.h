/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the motion step reports on each block of a frame. Like image.h, this is
 * both C and OpenCL C. */

#ifndef GST_CL_MOTION_BLOCKS_H
#define GST_CL_MOTION_BLOCKS_H

/* The search works on two smaller copies of luma, which are called levels. So
 * many samples of the fine level make one of the coarse level, each way. */
#define GST_CL_COARSE_FACTOR 4

/* In samples of the fine level. */
#define GST_CL_BLOCK_SIZE 32
#define GST_CL_BLOCK_MARGIN 4

/* Floats before and after each level, which a search reads and ignores. */
#define GST_CL_LEVEL_PADDING 16

/* Places are in the frame's pixels, and values in 8-bit codes. */
typedef struct {
  float x, y;   /* of the middle */
  float dx, dy; /* from there to the same thing in the frame before */
  /* The deviation of that vector, or 0 if fine detail does not confirm it. */
  float deviation;
  /* For a block that shows only an edge: the direction across that, which alone
   * the deviation holds for. Else zeros. */
  float normal_x, normal_y;
  /* Of the coarse level around the block: its variance, and the share of that
   * which the match leaves unexplained. */
  float variance, mismatch;
  float mean, old_mean; /* of the block, and of what it was matched with */
  int is_ambiguous;     /* another place matches about as well */
  float sample_size;    /* of the fine level */
} GstClMotionBlock;

#endif
