/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NVIDIA's CUDA driver, which is opened at run time. Neither OpenCL nor GL can
 * export memory, so the memory that they share is allocated by CUDA. */

#pragma once

#include "opencl/gstcldevice.h"

/* Returns the device's number in CUDA, or -1 if OpenCL and CUDA cannot share
 * memory on it. */
gint gst_cl_cuda_driver_find_device (GstClDevice *device, GError **error);

/* Allocates memory on the device's GPU, and returns its file descriptor or -1.
 * *size is rounded up to CUDA's granularity. */
gint gst_cl_cuda_driver_export_new_memory (
    GstClDevice *device, gsize *size, GError **error);
