/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The motion step works ahead of a warp, for the stabiliser whose properties it
 * has. Its report is an array of GstClMotionBlock, unless the frame is the
 * first or too small. */

#pragma once

#include "plan/gstclstep.h"
#include "steps/motion/blocks.h"

#define GST_CL_MAX_STABILIZE_DELAY 60

/* The step's numbers. */
enum {
  GST_CL_STABILIZE,
  GST_CL_STABILIZE_TIME,
  GST_CL_STABILIZE_MARGIN,
  GST_CL_STABILIZE_DELAY,
};

extern const GstClStep gst_cl_motion_step;
