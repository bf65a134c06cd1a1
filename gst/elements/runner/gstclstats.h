/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an element knows about the frames that have gone through it: statistics,
 * position, QoS and latency. GstBaseTransform keeps such things only for
 * buffers that it pushes itself. Any thread may call these functions. */

#pragma once

#include "engine/gstcljob.h"
#include "gstclowner.h"

typedef struct {
  guint compiles; /* atomic */

  /*< private >*/
  const GstClOwner *owner; /* whose element's object lock guards the rest */
  guint64 frames, uploads, downloads, staged, pushed, dropped;
  GstClockTime total_time, recent_time, latency;
  gboolean is_live;
  GstClockTime position, earliest_time;
  GstClockTime build_end; /* running time */
  gdouble proportion;
  guint last_path;
  gfloat report[GST_CL_REPORT_FLOATS];
} GstClStats;

void gst_cl_stats_init (GstClStats *stats, const GstClOwner *owner);
void gst_cl_stats_restart (GstClStats *stats);

/* After a flush or a new segment. */
void gst_cl_stats_forget_position (GstClStats *stats);
/* After a flush. */
void gst_cl_stats_forget_qos (GstClStats *stats);

/* Takes the event, and returns the one to send upstream. */
GstEvent *gst_cl_stats_note_qos (GstClStats *stats, GstEvent *event);

/* The frame with this running time has waited so long for a build. */
void gst_cl_stats_note_wait (
    GstClStats *stats, GstClockTime running_time, GstClockTime wait);

/* Returns TRUE, and says so on the bus, if the frame would arrive too late. */
gboolean gst_cl_stats_drop_if_late (
    GstClStats *stats, GstClockTime pts, GstClockTime duration);

void gst_cl_stats_note_filtered (
    GstClStats *stats, const GstClJob *job, GstClockTime time);
void gst_cl_stats_note_look_ahead (GstClStats *stats, const GstClJob *job);
void gst_cl_stats_note_bypassed (GstClStats *stats);
void gst_cl_stats_note_pushed (GstClStats *stats, GstBuffer *buffer);

/* Keeps the report of the frame that is pushed next. job is NULL for a frame
 * that passes through. */
void gst_cl_stats_note_report (GstClStats *stats, const GstClJob *job);
void gst_cl_stats_get_report (GstClStats *stats, gfloat *report);

/* A running mean of the time from input to output. */
GstClockTime gst_cl_stats_get_recent_time (GstClStats *stats);

/* Returns FALSE if nothing has been pushed in this segment. */
gboolean gst_cl_stats_answer_position (GstClStats *stats, GstQuery *query);

/* Adds the device's latency, and the delay of frames that the element holds
 * back, to upstream's answer. */
void gst_cl_stats_add_latency (
    GstClStats *stats, GstQuery *query, GstClockTime delay);

GstStructure *gst_cl_stats_to_structure (GstClStats *stats);
