/* Turns settings into a plan with as few passes as they allow. */

#pragma once

#include "gstclsettings.h"
#include "runtime/gstclplan.h"

G_BEGIN_DECLS

/* The settings must turn on at least one step. Which programs the plan needs
 * depends only on the device, the format and the set of steps. */
GstClPlan *gst_cl_plan_filter (const GstClDevice *device,
    const GstVideoInfo *info, gboolean has_two_fields,
    const GstClSettings *settings);

G_END_DECLS
