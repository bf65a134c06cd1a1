/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of clcombiner share.
 *
 * Each sink pad has a queue, and the source pad's task takes from both;
 * gstclsecondstream.h says which picture a frame gets. Main frames pile up in
 * their backlog only while one waits for its picture, so that a tee can go on
 * to the branch that makes it. */

#pragma once

#include "gstclsecondstream.h"
#include "opencl/gstclcommon.h"

/* How long a silent stream may hold the other one up. */
#define PATIENCE_SECONDS 10
#define PATIENCE (PATIENCE_SECONDS * G_TIME_SPAN_SECOND)

GST_DEBUG_CATEGORY_EXTERN (gst_cl_combiner_debug);

G_DECLARE_FINAL_TYPE (
    GstClCombiner, gst_cl_combiner, GST, CL_COMBINER, GstElement)

struct _GstClCombiner {
  GstElement parent;
  GstPad *main_pad, *second_pad, *source_pad;
  GstClockTime latency; /* under the object lock */

  GMutex lock;
  GCond changed;

  GQueue backlog;      /* of the main stream's buffers and events */
  GstFlowReturn flow;  /* why downstream takes no frames, or OK */
  guint32 main_stream; /* the seqnum of its start */
  gboolean is_active, is_flushing, has_ended, is_flow_reported;
  gboolean is_busy;        /* the task is at work on the backlog's first item */
  gboolean awaits_picture; /* and that is a frame which has none yet */
  gboolean is_main_blocked; /* its thread waits for the task */
  gboolean has_refused_pool;
  gint64 flushed_at; /* in monotonic time */
  gint64 idle_since; /* when the backlog ran empty, in monotonic time; or 0 */

  GstClSecondStream second;
  guint32 second_stream;
  gboolean is_second_flushing, is_stalled;
  gint64 last_heard; /* of the second stream, in monotonic time */

  GstClTimeline timeline; /* the task reads it without the lock */

  /* The task's own. */
  GstVideoInfo info;
  gboolean has_warned;
};

static inline gboolean
is_behind_tee (const GstClCombiner *self)
{
  return self->main_stream != GST_SEQNUM_INVALID &&
      self->main_stream == self->second_stream;
}

static inline gboolean
is_stopping (const GstClCombiner *self)
{
  return self->is_flushing || !self->is_active;
}

/* gstclcombiner.c */

gboolean gst_cl_combiner_is_second_live (GstClCombiner *self);

/* When a frame stops waiting for the second stream, in monotonic time. Returns
 * 0 unless the pipeline is live and playing. */
gint64 gst_cl_combiner_find_live_deadline (
    GstClCombiner *self, const GstClTimes *frame);

/* gstclcombinermain.c */

void gst_cl_combiner_serve_backlog (gpointer data);
GstFlowReturn gst_cl_combiner_receive_main_frame (
    GstPad *pad, GstObject *parent, GstBuffer *buffer);
gboolean gst_cl_combiner_receive_main_event (
    GstPad *pad, GstObject *parent, GstEvent *event);
gboolean gst_cl_combiner_answer_main_query (
    GstPad *pad, GstObject *parent, GstQuery *query);

/* gstclcombinersecond.c */

GstFlowReturn gst_cl_combiner_receive_second_frame (
    GstPad *pad, GstObject *parent, GstBuffer *taken);
gboolean gst_cl_combiner_receive_second_event (
    GstPad *pad, GstObject *parent, GstEvent *taken);
gboolean gst_cl_combiner_answer_second_query (
    GstPad *pad, GstObject *parent, GstQuery *query);

/* gstclcombinerseek.c */

/* Whether it is a recording, in which a seek can find a place. */
gboolean gst_cl_combiner_can_second_seek (GstClCombiner *self);

/* A second stream that cannot seek, as a still image or a camera, is no reason
 * for the seek to fail. */
gboolean gst_cl_combiner_seek (GstClCombiner *self, GstEvent *taken);
