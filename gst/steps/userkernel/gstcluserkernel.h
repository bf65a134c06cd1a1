/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that runs a user's own function; see kernels/steps/userkernel.cl. */

#pragma once

#include "plan/gstclstep.h"

extern const GstClStep gst_cl_user_kernel_step;

/* Returns new data: old, which may be NULL, with its code replaced. Reads the
 * file if there is a location, and else checks the source. */
GBytes *gst_cl_user_kernel_with_code (
    GBytes *old, const gchar *location, const gchar *source, GError **error);

/* Returns new data: old, which may be NULL, with its params replaced. Fails
 * unless every field is a number with a C identifier for its name. */
GBytes *gst_cl_user_kernel_with_params (
    GBytes *old, const GstStructure *params, GError **error);

/* Like gst_cl_user_kernel_with_code(), for code that could not be read, and so
 * fails as if it did not compile. */
GBytes *gst_cl_user_kernel_with_fault (GBytes *old, const GError *fault);

/* Whether there is code that could be read. */
gboolean gst_cl_user_kernel_has_code (GBytes *data);

/* Returns the given names that the code never mentions, split by commas, or
 * NULL. */
const gchar *gst_cl_user_kernel_get_unused_names (GBytes *data);
