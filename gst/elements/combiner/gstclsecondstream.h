/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pictures of clcombiner's second pad, and the one rule by which a frame
 * gets one: the latest picture that is not after it in running time, among
 * those that follow the same seek as the frame does.
 *
 * Two sources start their running times at different places after a seek, as
 * when only one snaps to a key frame. So each seek has an offset between them,
 * which makes their stream times agree. Nothing here locks or waits. */

#pragma once

#include "video/gstclsecond.h"
#include "gstcltimeline.h"

typedef struct {
  GstClTimeline timeline;

  /*< private >*/
  GstVideoInfo info;
  GstClPeaks peaks;
  guint32 stream;
  guint n_frames; /* since the stream's start, up to 2 */
  gboolean has_ended, is_segment_done;

  struct _GstClTimedPicture *current; /* or NULL */
  GQueue waiting;
  GQueue skipped;      /* that have boxes, and that no frame has got */
  GstClTimes newest;   /* of the latest frame or gap */
  GstClTimes upcoming; /* where the main stream's next frame should start */
  guint32
      finished_seqnum; /* of the main segment, from its end to a new frame */

  GArray *seeks;
  gint n_unmatched_flushes; /* the main stream's less this one's: -1, 0 or 1 */
} GstClSecondStream;

void gst_cl_second_stream_init (GstClSecondStream *stream);
void gst_cl_second_stream_clear (GstClSecondStream *stream);

/* Returns FALSE for caps that cannot be read. */
gboolean gst_cl_second_stream_note_event (
    GstClSecondStream *stream, GstPad *pad, GstEvent *event);

/* Takes the buffer. */
GstFlowReturn gst_cl_second_stream_add (
    GstClSecondStream *stream, GstBuffer *buffer);

/* Whether fewer pictures than the limit are waiting, if need be once one is
 * dropped that no frame will get. */
gboolean gst_cl_second_stream_make_room (
    GstClSecondStream *stream, guint limit);

/* Makes room for one more: the times of the two oldest get no picture. */
void gst_cl_second_stream_drop_oldest (GstClSecondStream *stream);

void gst_cl_second_stream_drop_all (GstClSecondStream *stream);

/* Whether it has ended after one frame. */
gboolean gst_cl_second_stream_is_still (const GstClSecondStream *stream);

typedef enum {
  GST_CL_SEEK_PENDING,
  GST_CL_SEEK_SHARED,   /* one source feeds both streams */
  GST_CL_SEEK_FOLLOWED, /* the second stream has gone to the same place */
  GST_CL_SEEK_MISSED,   /* it should have, and has not */
  GST_CL_SEEK_IGNORED,  /* it failed, or the second stream is live */
} GstClSeekState;

/* Before a seek is sent, and again with its outcome. */
void gst_cl_second_stream_note_seek (
    GstClSecondStream *stream, guint32 seqnum, GstClSeekState state);

/* The main stream's running time starts again. must_follow tells that pictures
 * are then out of step until the second stream's does too. */
void gst_cl_second_stream_note_main_flush (
    GstClSecondStream *stream, guint32 seqnum, gboolean must_follow);

/* Whether pictures are out of step for that reason, with no seek on its way. */
gboolean gst_cl_second_stream_has_missed_flush (
    const GstClSecondStream *stream);

/* The main stream has reached the end of a loop, in the timeline of seqnum. */
void gst_cl_second_stream_note_main_done (
    GstClSecondStream *stream, guint32 seqnum);

/* Moves on to a frame, or with no time to the latest picture of all. Returns
 * whether no picture that is still to come could be the frame's. */
gboolean gst_cl_second_stream_advance (
    GstClSecondStream *stream, const GstClTimes *frame);

/* After that: a reference to the frame's picture, or NULL, and its age. */
GstClPicture *gst_cl_second_stream_get_picture (
    GstClSecondStream *stream, const GstClTimes *frame, GstClockTime *age);

/* Then: references to the GstClPictures with boxes that were due before that
 * picture, and that no frame got. */
GList *gst_cl_second_stream_take_skipped (
    GstClSecondStream *stream, const GstClTimes *frame);

/* The main stream has no frames for this time. */
void gst_cl_second_stream_pass_gap (
    GstClSecondStream *stream, const GstClTimes *gap);
