/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's side of kernels/steps/regions/feather.cl: many regions as one
 * shape, so that a feather costs no more than the frame's size allows. */

#pragma once

#include "gstclmasks.h"

/* If one shape is faster than drawing each region, makes the step's table of
 * the runs that the regions cover, and returns how many rows the feather
 * reaches. Else returns 0. */
gint gst_cl_feather_make_table (GstClPassStep *step, const GArray *regions);
