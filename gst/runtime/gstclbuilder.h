/* Gets a plan its programs, at once or in the background.
 * One thread calls these. */

#pragma once

#include "gstclplan.h"

G_BEGIN_DECLS

typedef struct _GstClBuilder GstClBuilder;

/* Programs built from source are added to compiles, atomically. */
GstClBuilder *gst_cl_builder_new (GstClDevice *device, guint *compiles);

/* Waits for a build in the background. */
void gst_cl_builder_free (GstClBuilder *builder);

/* Binds the plan if all its programs are ready, without waiting. */
gboolean gst_cl_builder_try_bind (GstClBuilder *builder, GstClPlan *plan);

/* Binds the plan, building what is missing. */
gboolean gst_cl_builder_bind (
    GstClBuilder *builder, GstClPlan *plan, GError **error);

/* Builds the plan's programs in the background, unless a build is under way.
 * Fails if the previous one did. */
gboolean gst_cl_builder_start (
    GstClBuilder *builder, GstClPlan *plan, GError **error);

G_END_DECLS
