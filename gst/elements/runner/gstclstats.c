/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstats.h"

/* The weight of the past in the running mean. */
#define SMOOTHING 8

/* A new latency makes every sink adjust, so small savings are not worth it. */
#define LEAST_LATENCY_SAVING GST_MSECOND

void
gst_cl_stats_init (GstClStats *stats, const GstClOwner *owner)
{
  stats->owner = owner;
  gst_cl_stats_restart (stats);
}

void
gst_cl_stats_restart (GstClStats *stats)
{
  g_atomic_int_set (&stats->compiles, 0);
  GST_OBJECT_LOCK (stats->owner->element);
  stats->frames = stats->uploads = stats->downloads = stats->staged = 0;
  stats->pushed = stats->dropped = 0;
  stats->total_time = stats->recent_time = stats->latency = 0;
  stats->is_live = FALSE;
  stats->last_path = G_MAXUINT;
  GST_OBJECT_UNLOCK (stats->owner->element);
  gst_cl_stats_note_report (stats, NULL);
  gst_cl_stats_forget_position (stats);
  gst_cl_stats_forget_qos (stats);
}

void
gst_cl_stats_forget_position (GstClStats *stats)
{
  GST_OBJECT_LOCK (stats->owner->element);
  stats->position = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

void
gst_cl_stats_forget_qos (GstClStats *stats)
{
  GST_OBJECT_LOCK (stats->owner->element);
  stats->earliest_time = stats->build_end = GST_CLOCK_TIME_NONE;
  stats->proportion = 1;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

void
gst_cl_stats_note_wait (
    GstClStats *stats, GstClockTime running_time, GstClockTime wait)
{
  GST_OBJECT_LOCK (stats->owner->element);
  stats->build_end = GST_CLOCK_TIME_IS_VALID (running_time)
      ? running_time + wait
      : running_time;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

GstEvent *
gst_cl_stats_note_qos (GstClStats *stats, GstEvent *event)
{
  GstQOSType type;
  gdouble proportion;
  GstClockTimeDiff lateness;
  GstClockTime timestamp;

  gst_event_parse_qos (event, &type, &proportion, &lateness, &timestamp);
  GST_OBJECT_LOCK (stats->owner->element);
  stats->proportion = proportion;
  stats->earliest_time = GST_CLOCK_TIME_IS_VALID (timestamp)
      ? timestamp + lateness
      : GST_CLOCK_TIME_NONE;

  gboolean is_from_build = lateness > 0 &&
      GST_CLOCK_TIME_IS_VALID (stats->build_end) &&
      timestamp <= stats->build_end;

  GST_OBJECT_UNLOCK (stats->owner->element);
  if (!is_from_build)
    return event;

  /* Decoders skip twice the lateness, since they expect it to grow. */
  GstEvent *halved =
      gst_event_new_qos (type, proportion, lateness / 2, timestamp);

  gst_event_set_seqnum (halved, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return halved;
}

gboolean
gst_cl_stats_drop_if_late (
    GstClStats *stats, GstClockTime pts, GstClockTime duration)
{
  GstElement *filter = stats->owner->element;
  const GstSegment *segment = stats->owner->segment;
  GstMessage *message = NULL;

  if (segment->format != GST_FORMAT_TIME)
    return FALSE;

  GstClockTime time =
      gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);

  GST_OBJECT_LOCK (filter);
  if (GST_CLOCK_TIME_IS_VALID (stats->earliest_time) &&
      time <= stats->earliest_time) {
    message = gst_message_new_qos (GST_OBJECT (filter), stats->is_live, time,
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts), pts,
        duration);
    gst_message_set_qos_values (message,
        GST_CLOCK_DIFF (time, stats->earliest_time), stats->proportion,
        1000000);
    gst_message_set_qos_stats (
        message, GST_FORMAT_BUFFERS, stats->pushed, ++stats->dropped);
  }
  GST_OBJECT_UNLOCK (filter);

  if (!message)
    return FALSE;
  gst_element_post_message (filter, message);
  return TRUE;
}

/* A frame that stays on the device is pushed at once, and its time is part of
 * that of the element which downloads it. */
static void
note_time (GstClStats *self, GstClockTime time, gboolean is_delay)
{
  GST_OBJECT_LOCK (self->owner->element);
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
  GST_OBJECT_UNLOCK (self->owner->element);

  if (must_announce)
    gst_element_post_message (self->owner->element,
        gst_message_new_latency (GST_OBJECT (self->owner->element)));
}

static void
log_path (const GstClStats *self, const GstClJob *job)
{
  static const gchar *const transfers[] = {
    [GST_CL_TRANSFER_COPY] = "copied across the device's bus",
    [GST_CL_TRANSFER_MAP] = "mapped, as the GPU shares the host's memory",
    [GST_CL_TRANSFER_SHARE] = "used in place, as the device is a CPU",
  };
  const gchar *by_host = transfers[job->device->transfer];

  GST_CL_OWNER_LOG (self->owner, "input is %s; output is %s%s",
      job->is_uploaded ? by_host : "on the device already",
      job->is_downloaded ? by_host : "left on the device",
      job->is_staged ? "; the CPU copies frames as well, since a neighbour's "
                       "memory is not from this element's pool, or not aligned"
                     : "");
}

void
gst_cl_stats_note_filtered (
    GstClStats *stats, const GstClJob *job, GstClockTime time)
{
  guint path = job->is_uploaded | job->is_downloaded << 1 | job->is_staged << 2;

  GST_OBJECT_LOCK (stats->owner->element);
  gboolean is_new_path = path != stats->last_path;

  stats->last_path = path;
  stats->frames++;
  stats->uploads += job->n_uploads;
  stats->downloads += job->is_downloaded;
  stats->staged += job->is_staged;
  stats->total_time += time;
  GST_OBJECT_UNLOCK (stats->owner->element);
  if (is_new_path)
    log_path (stats, job);
  note_time (stats, time, gst_cl_job_is_handed_over (job));
}

void
gst_cl_stats_note_look_ahead (GstClStats *stats, const GstClJob *job)
{
  GST_OBJECT_LOCK (stats->owner->element);
  stats->uploads += job->n_uploads;
  stats->staged += job->is_staged;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

void
gst_cl_stats_note_report (GstClStats *stats, const GstClJob *job)
{
  GST_OBJECT_LOCK (stats->owner->element);
  for (guint i = 0; i < GST_CL_REPORT_FLOATS; i++)
    stats->report[i] = job ? job->report[i] : 0;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

void
gst_cl_stats_get_report (GstClStats *stats, gfloat *report)
{
  GST_OBJECT_LOCK (stats->owner->element);
  memcpy (report, stats->report, sizeof (stats->report));
  GST_OBJECT_UNLOCK (stats->owner->element);
}

void
gst_cl_stats_note_bypassed (GstClStats *stats)
{
  note_time (stats, 0, FALSE);
}

/* The segment changes only while no frame is in flight. */
void
gst_cl_stats_note_pushed (GstClStats *stats, GstBuffer *buffer)
{
  const GstSegment *segment = stats->owner->segment;
  GstClockTime reached = GST_BUFFER_PTS (buffer);
  GstClockTime position = GST_CLOCK_TIME_NONE;

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (reached)) {
    if (segment->rate > 0 && GST_BUFFER_DURATION_IS_VALID (buffer))
      reached += GST_BUFFER_DURATION (buffer);
    position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
        CLAMP (reached, segment->start, segment->stop));
  }

  GST_OBJECT_LOCK (stats->owner->element);
  stats->pushed++;
  if (GST_CLOCK_TIME_IS_VALID (position))
    stats->position = position;
  GST_OBJECT_UNLOCK (stats->owner->element);
}

GstClockTime
gst_cl_stats_get_recent_time (GstClStats *stats)
{
  GST_OBJECT_LOCK (stats->owner->element);
  GstClockTime time = stats->recent_time;
  GST_OBJECT_UNLOCK (stats->owner->element);
  return time;
}

gboolean
gst_cl_stats_answer_position (GstClStats *stats, GstQuery *query)
{
  GstFormat format;

  GST_OBJECT_LOCK (stats->owner->element);
  GstClockTime position = stats->position;
  GST_OBJECT_UNLOCK (stats->owner->element);

  gst_query_parse_position (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (position))
    return FALSE;
  gst_query_set_position (query, format, (gint64) position);
  return TRUE;
}

void
gst_cl_stats_add_latency (
    GstClStats *stats, GstQuery *query, GstClockTime delay)
{
  GstClockTime min, max;
  gboolean is_live;

  gst_query_parse_latency (query, &is_live, &min, &max);
  GST_OBJECT_LOCK (stats->owner->element);
  GstClockTime latency = stats->latency + delay;

  stats->is_live = is_live;
  GST_OBJECT_UNLOCK (stats->owner->element);
  gst_query_set_latency (query, is_live, min + latency,
      GST_CLOCK_TIME_IS_VALID (max) ? max + latency : max);
}

GstStructure *
gst_cl_stats_to_structure (GstClStats *stats)
{
  guint64 compiles = (guint) g_atomic_int_get (&stats->compiles);

  GST_OBJECT_LOCK (stats->owner->element);
  GstStructure *structure = gst_structure_new ("stats", "frames", G_TYPE_UINT64,
      stats->frames, "uploads", G_TYPE_UINT64, stats->uploads, "downloads",
      G_TYPE_UINT64, stats->downloads, "staged", G_TYPE_UINT64, stats->staged,
      "compiles", G_TYPE_UINT64, compiles, "processing-time", G_TYPE_UINT64,
      stats->total_time / MAX (stats->frames, 1), NULL);
  GST_OBJECT_UNLOCK (stats->owner->element);
  return structure;
}
