/* Gets plans their programs and tables, at once or in the background. "plans"
 * is an array with a GstClPlan for each of an element's devices, in their
 * order. One thread calls these. */

#pragma once

#include "gstclplan.h"

G_BEGIN_DECLS

typedef struct _GstClBuilder GstClBuilder;

/* Programs built from source are added to compiles, atomically. */
GstClBuilder *gst_cl_builder_new (guint *compiles);

/* Waits for a build in the background. */
void gst_cl_builder_free (GstClBuilder *builder);

/* Whether binding would return at once, be it with an error. */
gboolean gst_cl_builder_is_ready (
    GstClBuilder *builder, const GPtrArray *plans);

/* Builds what is missing. See gst_cl_program_get() for errors. */
gboolean gst_cl_builder_bind (
    GstClBuilder *builder, GPtrArray *plans, GError **error);

/* Builds in the background, unless a build is under way. Fails if the device
 * failed in the previous one. */
gboolean gst_cl_builder_start (
    GstClBuilder *builder, GPtrArray *plans, GError **error);

G_END_DECLS
