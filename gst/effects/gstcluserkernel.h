/* Plans a pass that runs a user's own function; see kernels/user.cl. */

#pragma once

#include "runtime/gstclplan.h"

G_BEGIN_DECLS

/* Fails unless every field is a number with a C identifier for its name. */
gboolean gst_cl_user_params_check (const GstStructure *params, GError **error);

/* params is checked, or NULL. */
GstClPlan *gst_cl_plan_user_kernel (GstClDevice *device,
    const GstVideoInfo *info, gboolean has_two_fields, const gchar *code,
    const GstStructure *params);

/* Makes the compiler's message give this name and the user's line numbers. */
void gst_cl_user_kernel_locate_error (
    const GstClPlan *plan, const gchar *name, GError *error);

G_END_DECLS
