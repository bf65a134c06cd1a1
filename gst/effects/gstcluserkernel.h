/* Plans a pass that runs a user's own function; see kernels/user.cl. */

#pragma once

#include "runtime/gstclplan.h"

G_BEGIN_DECLS

/* The file that the compiler's messages give for the user's lines. */
#define GST_CL_USER_FILE "gst-cl-user-kernel"

/* Fails unless every field is a number with a C identifier for its name. */
gboolean gst_cl_user_params_check (const GstStructure *params, GError **error);

/* params is checked, or NULL. */
GstClPlan *gst_cl_plan_user_kernel (GstClDevice *device,
    const GstVideoInfo *info, gboolean has_two_fields, const gchar *code,
    const GstStructure *params);

G_END_DECLS
