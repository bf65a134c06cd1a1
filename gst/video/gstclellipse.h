/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp stretches, turns and bends the ellipse in a box, so that the ellipse
 * in the warped box can miss a part of it. Each of these functions moves an
 * upright ellipse, given by its bounds, and returns an upright one that holds
 * it. The result is empty if the move tears the ellipse or loses a part. */

#pragma once

#include "gstclorigin.h"

/* From a frame's pixels. It adds a pixel all round, over which resampling
 * spreads the outermost ones. */
GstClBounds gst_cl_ellipse_map (
    GstClBounds ellipse, const GstClMapping *mapping);

/* From the original to the frame. The result is not clipped. */
GstClBounds gst_cl_ellipse_place (
    GstClBounds ellipse, const GstClOrigin *origin);
