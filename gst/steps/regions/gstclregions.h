/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the regions step tells its element and the steps that it wraps. */

#pragma once

#include "plan/gstclplan.h"

extern const GstClStep gst_cl_regions_step;

/* An image of how much each sample changes, from 0 to 65535. It is bound if it
 * comes from a second picture: a blur then keeps the rest out of the region. */
extern const GstClBinding gst_cl_neighbour_mask;

/* For the set_up of a step that blends the input and output by
 * gst_cl_neighbour_mask. */
void gst_cl_regions_skip_blend (GstClPlan *plan);

/* Gives the width of the widest box of the job at hand. Returns whether the
 * plan has regions. */
gboolean gst_cl_regions_get_widest (GstClPlan *plan, gint64 *widest);

/* Why a frame's regions are not known, so that all of it changes. */
typedef enum {
  GST_CL_REGIONS_KNOWN,
  GST_CL_REGIONS_NO_PICTURE,
  GST_CL_REGIONS_OLD_PICTURE,
  GST_CL_REGIONS_WARPED_APART,
  GST_CL_REGIONS_UNREADABLE,
} GstClRegionsDoubt;

GstClRegionsDoubt gst_cl_regions_find_doubt (
    const GstClStepSettings *settings, GstBuffer *buffer);

/* Whether a frame that is dropped upstream may have the only box of something
 * that later frames must hide. */
gboolean gst_cl_regions_need_every_frame (const GstClStepSettings *settings);
