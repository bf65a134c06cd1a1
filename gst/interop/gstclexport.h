/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Allocates memory that both OpenCL and GL can import. Neither can export any,
 * so it comes from NVIDIA's CUDA driver, which is opened at run time. */

#pragma once

#include "opencl/gstcldevice.h"

/* Returns a file descriptor, or -1. It rounds the size up. */
gint gst_cl_export_new_memory (
    const GstClDevice *device, gsize *size, GError **error);
