/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the timestamps of one of clcombiner's streams into running times. */

#pragma once

#include <gst/video/video.h>

/* A stream's present segment. */
typedef struct {
  GstSegment segment;
  guint32 seqnum;              /* at least that of the latest seek */
  GstClockTimeDiff pad_offset; /* as the application has set it */
  GstClockTime first_time;     /* the stream time at which its file begins */
  gboolean has_begun;
} GstClTimeline;

/* When a frame or a picture plays, in running time. */
typedef struct {
  gboolean is_known;
  guint32 seqnum; /* of its timeline */
  GstClockTimeDiff start, end;
  GstClockTimeDiff origin; /* when its file would begin, without pad offsets */
  GstClockTimeDiff tolerance; /* times that are this close are equal */
  gboolean is_at_end;         /* it starts at its segment's end */
} GstClTimes;

void gst_cl_timeline_note_event (
    GstClTimeline *timeline, GstPad *pad, GstEvent *event);
GstClTimes gst_cl_timeline_get_times (
    const GstClTimeline *timeline, GstClockTime time, GstClockTime duration);

/* Returns the times of a frame or picture as they were before a seek clipped
 * its start. */
GstClTimes gst_cl_timeline_get_frame_times (
    const GstClTimeline *timeline, GstBuffer *frame, const GstVideoInfo *info);
