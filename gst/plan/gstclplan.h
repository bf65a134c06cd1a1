/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The passes that do some settings' steps on one device, as few as they allow.
 * A plan serves all values of those steps, and fills in each frame's job. */

#pragma once

#include "gstclpass.h"

typedef struct {
  GstClDevice *device; /* must outlive the plan */
  GstClSettings settings;
  gsize group_size;
  GPtrArray *passes;

  /*< private >*/
  GstClFormat format, target_format;
  GstClLayout between; /* the frame's, with room for 16 bits */
  guint n_between;
  gboolean has_two_fields, is_masked;
  gboolean is_blended; /* by its one pass, which saves the region step's */
  GstClPass *measuring_pass; /* the first of the passes, or NULL */
  GstClPass *region_pass;    /* the last of the passes, or NULL */
} GstClPlan;

GstClPlan *gst_cl_plan_new (GstClDevice *device, const GstVideoInfo *info,
    const GstVideoInfo *target_info, const GstClSettings *settings);
void gst_cl_plan_free (GstClPlan *plan);

void gst_cl_plan_start_builds (GstClPlan *plan);

/* Fails only once all builds have ended; is_users tells that the fault is in a
 * user's code. Adds the programs that were compiled to compiles, atomically. */
GstClBuildState gst_cl_plan_get_state (
    GstClPlan *plan, guint *compiles, gboolean *is_users, GError **error);

/* Takes the values of these steps, one bit each. */
void gst_cl_plan_set_values (
    GstClPlan *plan, const GstClSettings *settings, guint steps);

/* Adds resources and dispatches to a job that has its input. It adds none if
 * the frame stays as it is. history is NULL for a job that will not run. */
void gst_cl_plan_fill_job (
    GstClPlan *plan, GstClJob *job, const GstClHistory *history);
