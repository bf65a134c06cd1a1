/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device memory that another API has exported as a file descriptor. */

#pragma once

#include "opencl/gstclmemory.h"

#define GST_CL_UUID_SIZE 16

/* Fails, with the reason, if the device cannot import memory. */
gboolean gst_cl_external_get_uuid (
    const GstClDevice *device, guint8 *uuid, GError **error);

/* The file descriptor stays the caller's. */
GstMemory *gst_cl_external_import (
    GstClDevice *device, gint fd, gsize size, GError **error);

/* Commands may use imported memory only between these. */
gboolean gst_cl_external_acquire (
    GstClCommands *commands, cl_mem buffer, GError **error);
gboolean gst_cl_external_release (
    GstClCommands *commands, cl_mem buffer, GError **error);
