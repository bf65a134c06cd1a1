/* clupload and cldownload. */

#pragma once

#include "gstclbasefilter.h"

G_BEGIN_DECLS

G_DECLARE_FINAL_TYPE (
    GstClUpload, gst_cl_upload, GST, CL_UPLOAD, GstClBaseFilter)
G_DECLARE_FINAL_TYPE (
    GstClDownload, gst_cl_download, GST, CL_DOWNLOAD, GstClBaseFilter)

GST_ELEMENT_REGISTER_DECLARE (clupload);
GST_ELEMENT_REGISTER_DECLARE (cldownload);

G_END_DECLS
