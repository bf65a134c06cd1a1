/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory that a device reads and writes at full speed: pinned for a
 * device across a bus, page-aligned for a CPU. */

#pragma once

#include "gstcldevice.h"

#define GST_TYPE_CL_ALLOCATOR (gst_cl_allocator_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClAllocator, gst_cl_allocator, GST, CL_ALLOCATOR, GstAllocator)

GstAllocator *gst_cl_allocator_new (GstClDevice *device);

/* Whether the bytes lie in memory that some GstClAllocator has pinned for the
 * device. */
gboolean gst_cl_is_pinned (
    const GstClDevice *device, const guint8 *data, gsize size);
