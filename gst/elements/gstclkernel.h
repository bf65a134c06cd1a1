#pragma once

#include "gstclbasefilter.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_KERNEL (gst_cl_kernel_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClKernel, gst_cl_kernel, GST, CL_KERNEL, GstClBaseFilter)

GST_ELEMENT_REGISTER_DECLARE (clkernel);

G_END_DECLS
