/* Turns settings into a plan with as few passes as they allow. */

#pragma once

#include "gstclsettings.h"
#include "runtime/gstclplan.h"

G_BEGIN_DECLS

/* The settings must turn on at least one step. The plan's programs depend on
 * no value, and not on the buffer, which only gives the regions. */
GstClPlan *gst_cl_plan_filter (GstClDevice *device, const GstVideoInfo *info,
    gboolean has_two_fields, GstBuffer *buffer, const GstClSettings *settings);

G_END_DECLS
