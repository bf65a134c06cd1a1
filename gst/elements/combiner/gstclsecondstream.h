/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pictures of clcombiner's second pad, and the rule that pairs them with
 * frames. A frame gets the latest picture that is not after the frame in
 * running time, among the pictures that follow the same seek as the frame.
 *
 * Two sources may start their running times at different places after a seek,
 * as when only one snaps to a key frame. So each seek has an offset between the
 * two running times, which makes the stream times agree. Nothing here locks or
 * waits. */

#pragma once

#include "video/gstclsecond.h"
#include "gstcltimeline.h"

typedef struct {
  GstClTimeline timeline;

  /*< private >*/
  GstVideoInfo info;
  GstClPeaks peaks;
  guint32 stream; /* the seqnum of its stream-start event */
  guint n_frames; /* since the stream's start, up to 2 */
  gboolean has_ended, is_segment_done;

  struct _GstClTimedPicture *current; /* or NULL */
  GQueue waiting;
  GQueue skipped;      /* pictures with boxes that no frame got */
  GstClTimes newest;   /* of the latest frame or gap */
  GstClTimes upcoming; /* where the main stream's next frame should start */
  /* The seqnum of a main segment that is done, until the next frame comes. */
  guint32 finished_seqnum;

  GArray *seeks;
  /* The main stream's flushes less the second's, limited to -1, 0 or 1. */
  gint n_unmatched_flushes;
} GstClSecondStream;

void gst_cl_second_stream_init (GstClSecondStream *stream);
void gst_cl_second_stream_clear (GstClSecondStream *stream);

/* Returns FALSE for caps that cannot be read. */
gboolean gst_cl_second_stream_note_event (
    GstClSecondStream *stream, GstPad *pad, GstEvent *event);

/* Takes the buffer. */
GstFlowReturn gst_cl_second_stream_add (
    GstClSecondStream *stream, GstBuffer *buffer);

/* Returns whether fewer than limit pictures are waiting. If the queue is full,
 * this first drops its oldest picture, provided that no frame will get it. */
gboolean gst_cl_second_stream_make_room (
    GstClSecondStream *stream, guint limit);

/* Makes room for one more picture by dropping the two oldest. An empty entry
 * takes their place, so that frames at their times get no picture. */
void gst_cl_second_stream_drop_oldest (GstClSecondStream *stream);

void gst_cl_second_stream_drop_all (GstClSecondStream *stream);

/* Whether the stream is a still image: it has ended after one picture, or its
 * newest picture has no time. */
gboolean gst_cl_second_stream_is_still (const GstClSecondStream *stream);

typedef enum {
  GST_CL_SEEK_PENDING,
  GST_CL_SEEK_TEE,      /* one source feeds both streams */
  GST_CL_SEEK_FOLLOWED, /* the second stream has gone to the same place */
  GST_CL_SEEK_MISSED,   /* the second stream refused, and is out of step */
  GST_CL_SEEK_IGNORED,  /* the seek failed, or its refusal does no harm */
} GstClSeekState;

/* Call this before a seek is sent, and again with the seek's outcome. */
void gst_cl_second_stream_note_seek (
    GstClSecondStream *stream, guint32 seqnum, GstClSeekState state);

/* Call this when a flush restarts the main stream's running time. With
 * must_follow, pictures are then out of step until the second stream is flushed
 * too. */
void gst_cl_second_stream_note_main_flush (
    GstClSecondStream *stream, guint32 seqnum, gboolean must_follow);

/* Whether the main stream was flushed and the second was not, with no seek on
 * its way to put them in step. */
gboolean gst_cl_second_stream_has_missed_flush (
    const GstClSecondStream *stream);

/* Call this when the main stream's segment is done, as at the end of a loop.
 * seqnum is that of the main timeline. */
void gst_cl_second_stream_note_main_done (
    GstClSecondStream *stream, guint32 seqnum);

/* Makes the frame's picture the current one; for a frame with no time, that is
 * the latest picture. Returns TRUE if the choice is final, and FALSE if a
 * better picture may still come. */
gboolean gst_cl_second_stream_advance (
    GstClSecondStream *stream, const GstClTimes *frame);

/* Call this after gst_cl_second_stream_advance(). Returns a reference to the
 * frame's picture, or NULL, and gives the picture's age. */
GstClPicture *gst_cl_second_stream_get_picture (
    GstClSecondStream *stream, const GstClTimes *frame, GstClockTime *age);

/* Call this after gst_cl_second_stream_get_picture(). Returns references to the
 * GstClPictures with boxes that were due before the frame's picture, and that
 * no frame got. */
GList *gst_cl_second_stream_take_skipped (
    GstClSecondStream *stream, const GstClTimes *frame);

/* Moves past a gap in the main stream, so that pictures for that time do not
 * block the second stream. */
void gst_cl_second_stream_pass_gap (
    GstClSecondStream *stream, const GstClTimes *gap);
