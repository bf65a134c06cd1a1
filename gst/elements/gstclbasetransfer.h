/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of clupload and cldownload: it has the contexts, the pools and
 * the sharing of their foreign memory. */

#pragma once

#include "gstclbasefilter.h"
#include "interop/gstclforeign.h"

#define GST_TYPE_CL_BASE_TRANSFER (gst_cl_base_transfer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClBaseTransfer, gst_cl_base_transfer, GST,
    CL_BASE_TRANSFER, GstClBaseFilter)

struct _GstClBaseTransferClass {
  GstClBaseFilterClass parent_class;
};

/* For new caps on the side that may be foreign. Returns their memory, or NULL.
 */
const GstClForeignMemory *gst_cl_base_transfer_set_caps (
    gpointer transfer, const GstCaps *caps);

/* Both are for caps in a foreign memory that can be written. They find a
 * context, or make one. */
gboolean gst_cl_base_transfer_find_context (
    gpointer transfer, const GstCaps *caps, GError **error);
GstBufferPool *gst_cl_base_transfer_new_pool (
    gpointer transfer, GstCaps *caps, GError **error);
