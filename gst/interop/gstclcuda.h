/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in CUDA memory. */

#pragma once

#include <gst/cuda/gstcuda.h>

/* Its memory can be exported, where the driver has such memory. */
GstBufferPool *gst_cl_cuda_new_pool (gpointer context, GstCaps *caps);
