/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The passes that do some settings' steps on one device, as few as the steps
 * allow. A plan serves all values of those steps, and fills in each job. */

#pragma once

#include "gstclloops.h"
#include "video/gstclgeometry.h"

struct _GstClPlan {
  GstClDevice *device;    /* must outlive the plan */
  GstClSettings settings; /* that it was made for */
  gsize group_size;
  GPtrArray *passes;

  /* Of GstClImage: the job's inputs, in their order, and then the output. */
  GPtrArray *frames;
  GstClImage *input, *output; /* the first and the last of those */

  /* A step's set_up may say why the plan cannot be built. */
  GError *error;
  /* A step that moves pixels tells where, for each job, so that boxes and other
   * metas follow. The crop is empty otherwise. */
  GstClGeometry geometry;

  /*< private >*/
  GstClSettings latest;
  GPtrArray *images, *between, *builds;
  gboolean has_two_fields;
  guint n_passes_ahead, next_pass;
};

/* The job's frames give the formats and sizes. */
GstClPlan *gst_cl_plan_new (const GstClJob *job, const GstClSettings *settings);
void gst_cl_plan_free (GstClPlan *plan);

void gst_cl_plan_start_builds (GstClPlan *plan);

/* Fails only once all builds have ended. Adds the programs that were compiled
 * to compiles, atomically. */
GstClBuildState gst_cl_plan_get_state (
    GstClPlan *plan, guint *compiles, GError **error);

/* Takes the values of these steps, one bit each. */
void gst_cl_plan_set_values (
    GstClPlan *plan, const GstClSettings *settings, guint steps);

/* Adds resources and dispatches to a job that has its frames. It adds no
 * dispatch if the input stays as it is. The history has observed the input. */
void gst_cl_plan_fill_job (
    GstClPlan *plan, GstClJob *job, const GstClHistory *history);

/* The rest is for steps. */

/* For set_up: returns a copy of the image, which lasts as long as the plan. */
GstClImage *gst_cl_plan_add_image (GstClPlan *plan, const GstClImage *image);

/* Returns the step's part in its first pass, or NULL if it has none so far. */
GstClPassStep *gst_cl_plan_find_step (GstClPlan *plan, const GstClStep *step);

/* For the dispatch of a step that wraps the passes after its own. The first
 * returns how many pixels away their source affects their result. The second
 * runs them, taking each area for a picture of its own. With no areas, they are
 * skipped. */
gint gst_cl_plan_get_reach (GstClPlan *plan);
void gst_cl_plan_run_passes (
    GstClPlan *plan, const GstVideoRectangle *areas, guint n_areas);
