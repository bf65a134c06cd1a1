/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs steps on frames, for any element to own: it has the devices, the plans,
 * the steps' history, the frames in flight, QoS and statistics. The element
 * decides which frames there are, so it can hold some back, make two of one, or
 * have many sink pads. For each output frame, it calls:
 *
 *   prepare   waits for room and for the plans
 *   observe   also for a frame that it then drops
 *   fill_job  and gives the job an output buffer
 *   submit */

#pragma once

#include "gstcloutputqueue.h"
#include "gstclreports.h"
#include "plan/gstclplanner.h"

/* From gst_cl_runner_prepare(): "while-building" asks to drop the frame. */
#define GST_CL_FLOW_DROP GST_FLOW_CUSTOM_SUCCESS

typedef struct {
  GstClOwner owner;
  GstClStats stats;
  GstClOutputQueue *queue;

  /*< private >*/
  /* Under the object lock. The devices change only while no frames flow. */
  gchar *selector;
  GPtrArray *devices; /* of GstClDevice, or NULL */

  guint depth;         /* atomic */
  gint while_building; /* atomic */

  /* The streaming thread's own, from start to stop. */
  GstClPlanner planner;
  GstClHistory history;
  GstAllocator *device_allocator;
  guint n_observed, job_depth, device_index;
  GstClReports reports;
  GstClockTime ahead_start; /* of a look ahead since the last frame, or 0 */
  gboolean has_new_caps, has_flushed;
} GstClRunner;

void gst_cl_runner_init (GstClRunner *runner, const GstClOwner *owner);
void gst_cl_runner_clear (GstClRunner *runner);

/* device, device-name, queue-depth, while-building and stats, with the ids from
 * 1 to GST_CL_RUNNER_N_PROPERTIES. */
#define GST_CL_RUNNER_N_PROPERTIES 5
void gst_cl_runner_install_properties (GObjectClass *klass);
void gst_cl_runner_set_property (
    GstClRunner *runner, guint id, const GValue *value);
void gst_cl_runner_get_property (GstClRunner *runner, guint id, GValue *value);

GstClWhileBuilding gst_cl_runner_get_while_building (GstClRunner *runner);

/* Opens the devices, and posts an error if it cannot. An element that only
 * moves frames gives the pad whose peer has the one device to use. */
gboolean gst_cl_runner_open (GstClRunner *runner, GstPad *device_pad);
void gst_cl_runner_close (GstClRunner *runner);

/* From any thread. Returns a reference, or NULL if the runner is closed. */
GPtrArray *gst_cl_runner_ref_devices (GstClRunner *runner);

/* Frames flow between start and stop, while the output queue is also active. */
void gst_cl_runner_start (GstClRunner *runner);
void gst_cl_runner_stop (GstClRunner *runner);

/* For new caps. It lets the frames in flight out first, and drops the plans. */
gboolean gst_cl_runner_set_port (
    GstClRunner *runner, GstClPort *port, const GstCaps *caps);
void gst_cl_port_clear (GstClPort *port);

/* See gstclallocation.h. answer is downstream's reply to the element's own
 * query, and n_held counts the buffers that the element holds back. */
gboolean gst_cl_runner_propose_allocation (
    GstClRunner *runner, GstQuery *query, GstQuery *answer, guint n_held);
gboolean gst_cl_runner_decide_allocation (GstClRunner *runner, GstQuery *query);

/* For an event that is about to go downstream: keeps it in its place among the
 * frames in flight. Returns FALSE if a flush interrupts the wait for those. */
gboolean gst_cl_runner_note_event (GstClRunner *runner, GstEvent *event);

/* Returns OK once a device has room for the frame and the plans can make it.
 * It posts its own errors. */
GstFlowReturn gst_cl_runner_prepare (
    GstClRunner *runner, const GstClRequest *request);

/* After prepare: the plan of the device that it chose. */
const GstClPlan *gst_cl_runner_get_plan (GstClRunner *runner);

/* Shows the request's first input to the steps. */
void gst_cl_runner_observe (GstClRunner *runner, const GstClRequest *request);

/* In place of all the other calls: starts the steps that work ahead. It may
 * take the request's buffers. If it returns OK, there is one more report to
 * take. */
GstFlowReturn gst_cl_runner_look_ahead (
    GstClRunner *runner, const GstClRequest *request);

/* Waits for the oldest report, and posts its job's error. The report is NULL if
 * the steps made none, as while a build drops frames. A flush drops all. */
GstFlowReturn gst_cl_runner_take_report (GstClRunner *runner, GBytes **report);

/* Takes the request's buffers. A job that has no dispatches leaves its first
 * input as it is, so the element may pass that on instead. */
GstClJob *gst_cl_runner_fill_job (
    GstClRunner *runner, const GstClRequest *request);

/* Takes a job that has an output buffer, with its times and metas. Returns the
 * result of the latest push. */
GstFlowReturn gst_cl_runner_submit (GstClRunner *runner, GstClJob *job);
