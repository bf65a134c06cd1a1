/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The OpenCL API, its errors, and the plugin's debug category. */

#pragma once

#include "opencl.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cl_debug);
#define GST_CAT_DEFAULT gst_cl_debug

/* Kernels read words, masks and tables as the host wrote them. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define GST_CL_DIVIDE_UP(a, b) (((a) + (b) -1) / (b))

#define GST_CL_LOCK_FOR_SCOPE(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

/* Returns whether status is CL_SUCCESS. Otherwise sets an error that reads
 * "OpenCL could not <action>: <cause>". */
gboolean gst_cl_check (cl_int status, const gchar *action, GError **error);

/* Whether the error is one that gst_cl_check() set. */
gboolean gst_cl_is_device_fault (const GError *error);

/* Whether the error is a compiler's verdict on a source. */
gboolean gst_cl_is_compile_error (const GError *error);

void gst_cl_post_error (GstElement *element, const GError *error);

/* Returns the text of a device property, which is empty if the driver does not
 * give it. */
gchar *gst_cl_device_text (cl_device_id id, cl_device_info name);

/* Returns the device's name and versions. A program that was compiled under
 * another identity cannot be reused. */
gchar *gst_cl_device_identity (cl_device_id id);
