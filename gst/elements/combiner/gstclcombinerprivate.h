/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The declarations that clcombiner's files have in common. A "frame" is a
 * buffer of the main stream, and a "picture" is one of the second stream.
 *
 * Each sink pad has a queue, and the source pad's task takes from both;
 * gstclsecondstream.h says which picture a frame gets. The main stream's queue
 * is the backlog. Frames pile up there only while the first one waits for its
 * picture, so that a tee can go on to the branch that makes the picture. */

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
  guint32 main_stream; /* the seqnum of its stream-start event */
  gboolean is_active, is_flushing, has_ended, is_flow_reported;
  gboolean is_busy;          /* the task is serving the backlog's first item */
  gboolean awaits_picture;   /* a frame is waiting for its picture */
  gboolean is_main_blocked;  /* the main stream waits for the task */
  gboolean has_refused_pool; /* so upstream must be told to ask again */
  gint64 flushed_at;         /* in monotonic time */
  gint64 idle_since; /* when the backlog ran empty, in monotonic time; or 0 */

  GstClSecondStream second;
  guint32 second_stream;
  gboolean is_second_flushing, is_stalled;
  gint64 last_heard; /* of the second stream, in monotonic time */

  GstClTimeline timeline; /* the task reads it without the lock */

  /* Only the task uses these. */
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

/* Returns the monotonic time at which the frame stops waiting for its picture,
 * or 0 unless the pipeline is live and playing. */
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

/* Whether the second stream is seekable and not live. */
gboolean gst_cl_combiner_can_second_seek (GstClCombiner *self);

/* Sends the seek to both streams. Only the main stream's refusal makes it fail,
 * because the second may be a still image or a camera. */
gboolean gst_cl_combiner_seek (GstClCombiner *self, GstEvent *taken);
