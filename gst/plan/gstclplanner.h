/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps an element's plans, one for each device, in step with its settings.
 * Nothing here waits for a build. The streaming thread calls these. */

#pragma once

#include "gstclplan.h"

typedef enum {
  GST_CL_WHILE_BUILDING_AUTO,
  GST_CL_WHILE_BUILDING_WAIT,
  GST_CL_WHILE_BUILDING_DROP,
} GstClWhileBuilding;

typedef enum {
  GST_CL_PLANNER_READY,
  GST_CL_PLANNER_BEHIND,   /* the last settings that were ready can stand in */
  GST_CL_PLANNER_BUILDING, /* or waiting for a user to correct a kernel */
  GST_CL_PLANNER_FAILED,
} GstClPlannerState;

typedef struct {
  GstElement *element; /* for warnings and the log */
  GstDebugCategory *category;
  const GPtrArray *devices;
  guint *compiles; /* see gst_cl_plan_get_state() */

  /*< private >*/
  GPtrArray *ready, *next; /* of GstClPlan, or NULL */
  gint64 next_start;
  /* Without steps until there are some that built, or that a compiler refused.
   */
  GstClSettings last_good, refused;
  GError *refusal; /* why */
} GstClPlanner;

/* After new caps. */
void gst_cl_planner_drop_plans (GstClPlanner *planner);
void gst_cl_planner_clear (GstClPlanner *planner);

/* What the plans are asked to do for one frame. */
typedef struct {
  const GstClSettings *settings;
  const GstVideoInfo *info, *target_info;
  GstBuffer *input;
  guint depth;
  GstClWhileBuilding mode;
} GstClRequest;

GstClPlannerState gst_cl_planner_update (
    GstClPlanner *planner, const GstClRequest *request, GError **error);

/* Once it is ready or behind. */
GstClPlan *gst_cl_planner_get_plan (GstClPlanner *planner, guint device_index);
