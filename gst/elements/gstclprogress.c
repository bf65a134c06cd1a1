#include "gstclprogress.h"

/* The weight of the past in the running mean. */
#define SMOOTHING 8

/* A new latency makes every sink adjust, so small savings are not worth it. */
#define LEAST_LATENCY_SAVING GST_MSECOND

void
gst_cl_progress_init (GstClProgress *progress, GstBaseTransform *filter)
{
  progress->filter = filter;
  gst_cl_progress_restart (progress);
}

void
gst_cl_progress_restart (GstClProgress *progress)
{
  g_atomic_int_set (&progress->compiles, 0);
  GST_OBJECT_LOCK (progress->filter);
  progress->frames = progress->uploads = progress->downloads =
      progress->staged = 0;
  progress->pushed = progress->dropped = 0;
  progress->total_time = progress->recent_time = progress->latency = 0;
  progress->is_live = FALSE;
  GST_OBJECT_UNLOCK (progress->filter);
  gst_cl_progress_forget_position (progress);
  gst_cl_progress_forget_qos (progress);
}

void
gst_cl_progress_forget_position (GstClProgress *progress)
{
  GST_OBJECT_LOCK (progress->filter);
  progress->position = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (progress->filter);
}

void
gst_cl_progress_forget_qos (GstClProgress *progress)
{
  GST_OBJECT_LOCK (progress->filter);
  progress->earliest_time = GST_CLOCK_TIME_NONE;
  progress->proportion = 1;
  GST_OBJECT_UNLOCK (progress->filter);
}

void
gst_cl_progress_note_qos (GstClProgress *progress, GstEvent *event)
{
  gdouble proportion;
  GstClockTimeDiff lateness;
  GstClockTime timestamp;

  gst_event_parse_qos (event, NULL, &proportion, &lateness, &timestamp);
  GST_OBJECT_LOCK (progress->filter);
  progress->proportion = proportion;
  progress->earliest_time = GST_CLOCK_TIME_IS_VALID (timestamp)
      ? timestamp + lateness
      : GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (progress->filter);
}

gboolean
gst_cl_progress_drop_if_late (GstClProgress *progress, GstBuffer *buffer)
{
  GstBaseTransform *filter = progress->filter;
  const GstSegment *segment = &filter->segment;
  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstMessage *message = NULL;

  if (segment->format != GST_FORMAT_TIME ||
      !gst_base_transform_is_qos_enabled (filter))
    return FALSE;

  GstClockTime time =
      gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);

  GST_OBJECT_LOCK (filter);
  if (GST_CLOCK_TIME_IS_VALID (progress->earliest_time) &&
      time <= progress->earliest_time) {
    message = gst_message_new_qos (GST_OBJECT (filter), progress->is_live, time,
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts), pts,
        GST_BUFFER_DURATION (buffer));
    gst_message_set_qos_values (message,
        GST_CLOCK_DIFF (time, progress->earliest_time), progress->proportion,
        1000000);
    gst_message_set_qos_stats (
        message, GST_FORMAT_BUFFERS, progress->pushed, ++progress->dropped);
  }
  GST_OBJECT_UNLOCK (filter);

  if (!message)
    return FALSE;
  gst_element_post_message (GST_ELEMENT (filter), message);
  return TRUE;
}

/* A frame that stays on the device is pushed at once, and its time is part of
 * that of the element which downloads it. */
static void
note_time (GstClProgress *self, GstClockTime time, gboolean is_delay)
{
  GST_OBJECT_LOCK (self->filter);
  self->recent_time = self->recent_time == 0
      ? time
      : (self->recent_time * (SMOOTHING - 1) + time) / SMOOTHING;

  GstClockTime delay = is_delay ? self->recent_time : 0;
  GstClockTime with_margin = delay * 3 / 2;
  gboolean is_outdated = delay > self->latency ||
      2 * with_margin + LEAST_LATENCY_SAVING < self->latency;
  gboolean must_announce = is_outdated && self->is_live;

  if (is_outdated)
    self->latency = with_margin;
  GST_OBJECT_UNLOCK (self->filter);

  if (must_announce)
    gst_element_post_message (GST_ELEMENT (self->filter),
        gst_message_new_latency (GST_OBJECT (self->filter)));
}

void
gst_cl_progress_note_filtered (
    GstClProgress *progress, GstClockTime time, GstClRoute route)
{
  GST_OBJECT_LOCK (progress->filter);
  progress->frames++;
  progress->uploads += route.is_uploaded;
  progress->downloads += route.is_downloaded;
  progress->staged += route.is_staged;
  progress->total_time += time;
  GST_OBJECT_UNLOCK (progress->filter);
  note_time (progress, time, route.is_downloaded);
}

void
gst_cl_progress_note_bypassed (GstClProgress *progress)
{
  note_time (progress, 0, FALSE);
}

/* The segment changes only while no frame is in flight. */
void
gst_cl_progress_note_pushed (GstClProgress *progress, GstBuffer *buffer)
{
  const GstSegment *segment = &progress->filter->segment;
  GstClockTime reached = GST_BUFFER_PTS (buffer);
  GstClockTime position = GST_CLOCK_TIME_NONE;

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (reached)) {
    if (segment->rate > 0 && GST_BUFFER_DURATION_IS_VALID (buffer))
      reached += GST_BUFFER_DURATION (buffer);
    position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
        CLAMP (reached, segment->start, segment->stop));
  }

  GST_OBJECT_LOCK (progress->filter);
  progress->pushed++;
  if (GST_CLOCK_TIME_IS_VALID (position))
    progress->position = position;
  GST_OBJECT_UNLOCK (progress->filter);
}

GstClockTime
gst_cl_progress_get_recent_time (GstClProgress *progress)
{
  GST_OBJECT_LOCK (progress->filter);
  GstClockTime time = progress->recent_time;
  GST_OBJECT_UNLOCK (progress->filter);
  return time;
}

gboolean
gst_cl_progress_answer_position (GstClProgress *progress, GstQuery *query)
{
  GstFormat format;

  GST_OBJECT_LOCK (progress->filter);
  GstClockTime position = progress->position;
  GST_OBJECT_UNLOCK (progress->filter);

  gst_query_parse_position (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (position))
    return FALSE;
  gst_query_set_position (query, format, (gint64) position);
  return TRUE;
}

void
gst_cl_progress_add_latency (GstClProgress *progress, GstQuery *query)
{
  GstClockTime min, max;
  gboolean is_live;

  gst_query_parse_latency (query, &is_live, &min, &max);
  GST_OBJECT_LOCK (progress->filter);
  GstClockTime latency = progress->latency;

  progress->is_live = is_live;
  GST_OBJECT_UNLOCK (progress->filter);
  gst_query_set_latency (query, is_live, min + latency,
      GST_CLOCK_TIME_IS_VALID (max) ? max + latency : max);
}

GstStructure *
gst_cl_progress_get_stats (GstClProgress *progress)
{
  guint64 compiles = (guint) g_atomic_int_get (&progress->compiles);

  GST_OBJECT_LOCK (progress->filter);
  GstStructure *stats = gst_structure_new ("stats", "frames", G_TYPE_UINT64,
      progress->frames, "uploads", G_TYPE_UINT64, progress->uploads,
      "downloads", G_TYPE_UINT64, progress->downloads, "staged", G_TYPE_UINT64,
      progress->staged, "compiles", G_TYPE_UINT64, compiles, "processing-time",
      G_TYPE_UINT64, progress->total_time / MAX (progress->frames, 1), NULL);
  GST_OBJECT_UNLOCK (progress->filter);
  return stats;
}
