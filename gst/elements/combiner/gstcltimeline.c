/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltimeline.h"

static guint32
get_later_seqnum (guint32 a, guint32 b)
{
  return gst_util_seqnum_compare (a, b) > 0 ? a : b;
}

static GstClockTimeDiff
get_pad_offset (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return gst_pad_get_offset (pad) + (peer ? gst_pad_get_offset (peer) : 0);
}

void
gst_cl_timeline_note_event (
    GstClTimeline *timeline, GstPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    timeline->pad_offset = get_pad_offset (pad);
    gst_event_copy_segment (event, &timeline->segment);
    /* FLV and MPEG-TS files begin after time 0. The first segment tells where,
     * unless its flags show that it comes from a seek. */
    if (!timeline->has_begun &&
        !(timeline->segment.flags &
            (GST_SEGMENT_FLAG_RESET | GST_SEGMENT_FLAG_SEGMENT)) &&
        GST_CLOCK_TIME_IS_VALID (timeline->segment.time))
      timeline->first_time = timeline->segment.time;
    timeline->has_begun = TRUE;
    timeline->seqnum =
        get_later_seqnum (timeline->seqnum, gst_event_get_seqnum (event));
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_segment_init (&timeline->segment, GST_FORMAT_TIME);
    timeline->seqnum = gst_util_seqnum_next ();
    timeline->has_begun = TRUE;
  }
}

static GstClockTimeDiff
get_running_time (const GstSegment *segment, GstClockTime time)
{
  guint64 size = 0;
  gint sign =
      gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, time, &size);

  return sign * (GstClockTimeDiff) size;
}

static GstClockTimeDiff
get_origin (const GstClTimeline *timeline)
{
  const GstSegment *segment = &timeline->segment;
  guint64 size = 0;
  gint sign = gst_segment_to_stream_time_full (
      segment, GST_FORMAT_TIME, segment->start, &size);
  gdouble played = sign * (gdouble) size - (gdouble) timeline->first_time;

  return get_running_time (segment, segment->start) - timeline->pad_offset -
      (GstClockTimeDiff) (played / (segment->rate * segment->applied_rate));
}

GstClTimes
gst_cl_timeline_get_times (
    const GstClTimeline *timeline, GstClockTime time, GstClockTime duration)
{
  const GstSegment *segment = &timeline->segment;
  GstClTimes times = { .seqnum = timeline->seqnum };

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (time) ||
      (segment->rate < 0 && !GST_CLOCK_TIME_IS_VALID (segment->stop)))
    return times;

  GstClockTime end = time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0);
  GstClockTime first, last;

  /* Some decoders clip times to the segment. Clipping all times makes the two
   * streams agree. */
  if (!gst_segment_clip (segment, GST_FORMAT_TIME, time, end, &first, &last)) {
    first = time;
    last = end;
  }
  times.is_known = TRUE;
  times.start = get_running_time (segment, segment->rate > 0 ? first : last);
  times.end = get_running_time (segment, segment->rate > 0 ? last : first);
  times.origin = get_origin (timeline);
  /* Matroska stores whole milliseconds. */
  times.tolerance =
      (GstClockTimeDiff) ((gdouble) GST_MSECOND / MIN (ABS (segment->rate), 1));
  times.is_at_end = segment->rate > 0 ? first + GST_MSECOND >= segment->stop
                                      : last <= segment->start + GST_MSECOND;
  return times;
}

/* A frame whose start a seek has clipped would get a later frame's picture, so
 * the frame rate gives it its whole duration back. With no frame rate, a frame
 * that has only a millisecond left is moved back far enough to miss the next
 * frame's picture. */
GstClTimes
gst_cl_timeline_get_frame_times (
    const GstClTimeline *timeline, GstBuffer *frame, const GstVideoInfo *info)
{
  const GstSegment *segment = &timeline->segment;
  GstClTimes times = gst_cl_timeline_get_times (
      timeline, GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame));
  GstClockTimeDiff left = times.end - times.start;

  if (!times.is_known || segment->rate < 0 || segment->start == 0 ||
      GST_BUFFER_PTS (frame) > segment->start || left == 0)
    return times;

  gdouble whole = info->fps_n > 0
      ? (gdouble) GST_SECOND * info->fps_d / info->fps_n / segment->rate
      : 0;

  if (whole > (gdouble) (left + times.tolerance))
    times.start = times.end - (GstClockTimeDiff) whole;
  else if (left <= times.tolerance)
    times.start -= 2 * times.tolerance;
  return times;
}
