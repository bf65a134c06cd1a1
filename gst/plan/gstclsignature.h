/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Generates the OpenCL C that stands between bindings and a step's functions.
 */

#pragma once

#include "gstclbinding.h"

/* As in the comments of GstClBindingKind. */
gchar *gst_cl_binding_get_parameter_type (const GstClBinding *binding);

/* Appends the #defines by which the reader and writer of an image binding know
 * its format. A program without the subsampling serves more formats. */
void gst_cl_signature_define_format (const GstClBinding *binding,
    const GstClFormat *format, gboolean has_subsampling, GString *source);

/* Appends a kernel that takes the arguments of gst_cl_scope_add_arguments(),
 * and calls the function gst_cl_NAME. */
void gst_cl_signature_append_kernel (
    const GstClKernelInfo *kernel, GstClShape shape, GString *source);
