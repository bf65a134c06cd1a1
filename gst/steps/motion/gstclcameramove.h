/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds how the camera has moved between two frames, from the motion of their
 * blocks: it tells the scene from the things that move through it. */

#pragma once

#include "gstclconsensus.h"
#include "gstclmotion.h"
#include "steps/warp/gstclwarp.h"

/* It starts as zeros. */
typedef struct {
  GArray *doubts;  /* of gdouble, for each block: 1 if it moves by itself */
  guint64 n_moves; /* that have been found since the last cut */
  GstClCameraMove last;
  gdouble shake; /* the usual distance from one move to the next */
  gboolean was_moving;
} GstClMoveFinder;

void gst_cl_move_finder_clear (GstClMoveFinder *finder);

GstClCameraMove gst_cl_find_camera_move (GstClMoveFinder *finder,
    const GstClMotionBlock *blocks, guint n_blocks, const GstClLensView *view);
