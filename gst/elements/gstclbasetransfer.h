/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of clupload and cldownload. It holds their CUDA and GL
 * contexts, makes pools of foreign memory, and shares frames with those
 * APIs. */

#pragma once

#include "gstclbasefilter.h"
#include "interop/gstclforeign.h"

#define GST_TYPE_CL_BASE_TRANSFER (gst_cl_base_transfer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClBaseTransfer, gst_cl_base_transfer, GST,
    CL_BASE_TRANSFER, GstClBaseFilter)

struct _GstClBaseTransferClass {
  GstClBaseFilterClass parent_class;
};

/* Takes note of new caps on the pad that may have foreign memory. Returns the
 * foreign memory of those caps, or NULL. */
const GstClForeignMemory *gst_cl_base_transfer_set_caps (
    gpointer transfer, const GstCaps *caps);

/* Finds or makes a CUDA or GL context, and returns no reference. */
gpointer gst_cl_base_transfer_find_context (
    gpointer transfer, const GstClForeignMemory *memory, GError **error);

/* The caps must be in CUDA or GL memory. */
GstBufferPool *gst_cl_base_transfer_new_pool (
    gpointer transfer, GstCaps *caps, GError **error);
