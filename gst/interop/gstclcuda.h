/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in CUDA memory. */

#pragma once

#include <gst/cuda/gstcuda.h>

/* Returns a pool of memory that can be exported to OpenCL, or of ordinary CUDA
 * memory if the driver cannot export. */
GstBufferPool *gst_cl_cuda_new_pool (gpointer context, GstCaps *caps);
