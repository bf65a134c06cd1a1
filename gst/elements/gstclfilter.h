#pragma once

#include "gstclbasefilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClFilter, gst_cl_filter, GST, CL_FILTER, GstClBaseFilter)

GST_ELEMENT_REGISTER_DECLARE (clfilter);

G_END_DECLS
