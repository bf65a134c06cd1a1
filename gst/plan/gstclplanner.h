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
  GST_CL_PLANNER_BUILDING, /* or waiting for refused settings to change */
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
  /* The last settings that were built, and the last that could not be. Each has
   * no list of steps until there have been such settings. */
  GstClSettings last_good, refused;
  GError *refusal; /* why those could not be built */
} GstClPlanner;

/* After new caps. */
void gst_cl_planner_drop_plans (GstClPlanner *planner);
void gst_cl_planner_clear (GstClPlanner *planner);

typedef struct {
  const GstClPort *port;
  GstBuffer *buffer;
  /* For a frame that several jobs read: a picture of the buffer, so that it is
   * uploaded once. Otherwise NULL. */
  GstClPicture *picture;
} GstClInput;

/* One output frame to make. Until the plans are dropped, all requests have the
 * same ports. */
typedef struct {
  const GstClSettings *settings;
  GstClInput *inputs; /* at least one; steps observe the first */
  guint n_inputs;
  const GstClPort *output;
  GstClockTime pts, duration; /* of the output */
} GstClRequest;

/* depth is how many jobs may be in flight on each device. */
GstClPlannerState gst_cl_planner_update (GstClPlanner *planner,
    const GstClRequest *request, guint depth, GstClWhileBuilding mode,
    GError **error);

/* Once it is ready or behind. */
GstClPlan *gst_cl_planner_get_plan (GstClPlanner *planner, guint device_index);
