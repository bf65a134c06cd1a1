/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles or loads a program's kernels. The plugin and its compiler process
 * both do that, from a request that holds all that the result depends on. */

#pragma once

#include "opencl/gstclcommon.h"

/* A serialized GVariant: the device's identity, the build options, the source
 * in any encoding, the work-group size, and each kernel's argument sizes, which
 * are negative for local memory. */
#define GST_CL_REQUEST_TYPE "(ssayua{sai})"

typedef struct {
  cl_program program;
  GHashTable *by_name; /* of cl_kernel */
  gsize group_size;
  gsize group_limit; /* if under group_size, a kernel cannot run */
} GstClKernels;

/* From the binary, or from the source if that is NULL. */
gboolean gst_cl_kernels_init (GstClKernels *kernels, cl_context context,
    cl_device_id id, GBytes *request, GBytes *binary, GError **error);
void gst_cl_kernels_clear (GstClKernels *kernels);

/* NULL if the driver gives none. */
GBytes *gst_cl_kernels_get_binary (const GstClKernels *kernels);

GVariant *gst_cl_request_parse (GBytes *request);
