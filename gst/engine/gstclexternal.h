/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device memory that another API has exported as a file descriptor. */

#pragma once

#include "opencl/gstclmemory.h"

#define GST_CL_UUID_SIZE 16

/* Fails, with the reason, if the driver lacks the extension or has ever refused
 * gst_cl_external_acquire() on this device. */
gboolean gst_cl_external_can_import (GstClDevice *device, GError **error);

/* The UUID is all zeros if the device has never been able to import memory. */
const guint8 *gst_cl_external_get_uuid (GstClDevice *device);

/* Call this only after gst_cl_external_can_import() has succeeded. The file
 * descriptor stays the caller's. */
GstMemory *gst_cl_external_import (
    GstClDevice *device, gint fd, gsize size, GError **error);

/* Commands may use imported memory only between an acquire and a release. */
gboolean gst_cl_external_acquire (
    GstClCommands *commands, cl_mem buffer, GError **error);
gboolean gst_cl_external_release (
    GstClCommands *commands, cl_mem buffer, GError **error);
