/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NVIDIA's CUDA driver, which is opened at run time. Neither OpenCL nor GL can
 * export memory, so what they share comes from here. */

#pragma once

#include "opencl/gstcldevice.h"

/* Returns the device's number in CUDA, or -1 if they cannot share memory. */
gint gst_cl_cuda_driver_find_device (GstClDevice *device, GError **error);

/* Returns a file descriptor, or -1. It rounds the size up. */
gint gst_cl_cuda_driver_export_new_memory (
    GstClDevice *device, gsize *size, GError **error);
