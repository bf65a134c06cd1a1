/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds how the camera has moved between two frames, from the motion of their
 * blocks. Points are complex numbers, in square pixels from the view's centre.
 */

#pragma once

#include <complex.h>

#include "gstclmotion.h"
#include "steps/warp/gstclwarp.h"

/* What was at z in the frame before is at turn * z + shift. */
typedef struct {
  double complex turn, shift;
  gboolean is_cut; /* the frames have nothing in common */
} GstClCameraMove;

/* What tells the scene from the things that move through it. It starts as
 * zeros. */
typedef struct {
  GArray *doubts; /* of gdouble, for each block: 1 if it moves by itself */
  gboolean was_still, was_moving; /* neither is known after a cut */
} GstClMoveFinder;

void gst_cl_move_finder_clear (GstClMoveFinder *finder);

/* Where the blocks do not tell, the camera is taken to be still. */
GstClCameraMove gst_cl_find_camera_move (GstClMoveFinder *finder,
    const GstClMotionBlock *blocks, guint n_blocks, const GstClLensView *view);
