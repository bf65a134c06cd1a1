#include "gstclflight.h"

typedef struct {
  GstClFrame input, output;
  GstClLane *lane;
  GstClockTime started;
  gboolean is_staged;
  gboolean is_urgent; /* the next frame is waiting for this one's lane */
} Job;

struct _GstClFlight {
  GstBaseTransform *filter;
  GstClProgress *progress;
  GThread *collector;
  GstClockTime last_start; /* the streaming thread's own */

  GMutex lock;
  GCond for_streaming, for_collector, for_task;
  GQueue idle_lanes;
  GQueue running;  /* of Job; the first stays while it is collected */
  GQueue finished; /* of GstBuffer */
  gboolean is_pushing;
  gboolean is_active, is_flushing, has_failed;
  GstFlowReturn result; /* of the latest push */
  gboolean is_result_reported;
};

#define LOCK_FOR_SCOPE(self)                      \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(self)->lock)

GstClFlight *
gst_cl_flight_new (GstBaseTransform *filter, GstClProgress *progress)
{
  GstClFlight *self = g_new0 (GstClFlight, 1);

  self->filter = filter;
  self->progress = progress;
  self->is_flushing = TRUE;
  g_mutex_init (&self->lock);
  g_cond_init (&self->for_streaming);
  g_cond_init (&self->for_collector);
  g_cond_init (&self->for_task);
  return self;
}

void
gst_cl_flight_free (GstClFlight *flight)
{
  g_mutex_clear (&flight->lock);
  g_cond_clear (&flight->for_streaming);
  g_cond_clear (&flight->for_collector);
  g_cond_clear (&flight->for_task);
  g_free (flight);
}

static guint
count_frames (const GstClFlight *self)
{
  return self->running.length + self->finished.length + self->is_pushing;
}

static GstFlowReturn
get_obstacle (const GstClFlight *self)
{
  if (self->is_flushing)
    return GST_FLOW_FLUSHING;
  return self->has_failed ? GST_FLOW_ERROR : GST_FLOW_OK;
}

static void
post_failure (GstClFlight *self, const GError *error)
{
  g_mutex_lock (&self->lock);
  gboolean is_first = !self->has_failed;

  self->has_failed = TRUE;
  g_mutex_unlock (&self->lock);
  if (is_first)
    gst_cl_post_error (GST_ELEMENT (self->filter), error);
}

/* Returns the job's lane. */
static void
free_job (GstClFlight *self, Job *job)
{
  gst_cl_frame_clear (&job->input);
  gst_cl_frame_clear (&job->output);
  if (job->lane) {
    LOCK_FOR_SCOPE (self);
    g_queue_push_head (&self->idle_lanes, job->lane);
  }
  g_free (job);
}

/* Waits for the device. Returns the result, or NULL after posting an error. */
static GstBuffer *
finish_job (GstClFlight *self, Job *job)
{
  g_autoptr (GError) error = NULL;
  GstBuffer *output = NULL;

  if (gst_cl_lane_wait_for_upload (job->lane, job->is_urgent))
    gst_cl_frame_clear (&job->input);

  if (gst_cl_lane_finish (job->lane, job->is_urgent, &error)) {
    output = gst_cl_frame_steal_buffer (&job->output);
    gst_cl_progress_note_filtered (self->progress,
        gst_util_get_timestamp () - job->started, job->is_staged);
  } else {
    post_failure (self, error);
  }
  free_job (self, job);
  return output;
}

static gpointer
collect (gpointer data)
{
  GstClFlight *self = data;

  g_mutex_lock (&self->lock);
  while (self->is_active || self->running.length > 0) {
    Job *job = g_queue_peek_head (&self->running);

    if (!job) {
      g_cond_wait (&self->for_collector, &self->lock);
      continue;
    }
    g_mutex_unlock (&self->lock);
    GstBuffer *output = finish_job (self, job);

    g_mutex_lock (&self->lock);
    if (output && get_obstacle (self) == GST_FLOW_OK) {
      g_queue_push_tail (&self->finished, output);
      g_cond_signal (&self->for_task);
    } else if (output) {
      g_mutex_unlock (&self->lock);
      gst_buffer_unref (output);
      g_mutex_lock (&self->lock);
    }
    g_queue_pop_head (&self->running);
    g_cond_broadcast (&self->for_streaming);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

static GstFlowReturn
push (GstClFlight *self, GstBuffer *buffer)
{
  gst_cl_progress_note_pushed (self->progress, buffer);
  return gst_pad_push (self->filter->srcpad, buffer);
}

static void
push_next (gpointer data)
{
  GstClFlight *self = data;

  g_mutex_lock (&self->lock);
  while (self->is_active && self->finished.length == 0)
    g_cond_wait (&self->for_task, &self->lock);

  GstBuffer *buffer = g_queue_pop_head (&self->finished);

  self->is_pushing = buffer != NULL;
  g_mutex_unlock (&self->lock);
  if (!buffer) {
    gst_pad_pause_task (self->filter->srcpad);
    return;
  }

  GstFlowReturn result = push (self, buffer);

  LOCK_FOR_SCOPE (self);
  self->is_result_reported &= result == self->result;
  self->result = result;
  self->is_pushing = FALSE;
  g_cond_broadcast (&self->for_streaming);
}

void
gst_cl_flight_start_flush (GstClFlight *flight)
{
  g_mutex_lock (&flight->lock);
  GQueue dropped = flight->finished;

  g_queue_init (&flight->finished);
  flight->is_flushing = TRUE;
  g_cond_broadcast (&flight->for_streaming);
  g_mutex_unlock (&flight->lock);
  g_queue_clear_full (&dropped, (GDestroyNotify) gst_mini_object_unref);
}

gboolean
gst_cl_flight_is_flushing (GstClFlight *flight)
{
  LOCK_FOR_SCOPE (flight);
  return flight->is_flushing;
}

void
gst_cl_flight_stop_flush (GstClFlight *flight)
{
  LOCK_FOR_SCOPE (flight);

  while (count_frames (flight) > 0)
    g_cond_wait (&flight->for_streaming, &flight->lock);
  flight->is_flushing = !flight->is_active;
  flight->has_failed = FALSE;
  flight->result = GST_FLOW_OK;
}

gboolean
gst_cl_flight_set_active (GstClFlight *flight, gboolean active)
{
  GstPad *pad = flight->filter->srcpad;

  g_mutex_lock (&flight->lock);
  flight->is_active = active;
  flight->is_flushing = TRUE;
  g_cond_signal (&flight->for_collector);
  g_cond_signal (&flight->for_task);
  g_mutex_unlock (&flight->lock);

  if (active) {
    gst_cl_flight_stop_flush (flight);
    flight->collector = g_thread_new ("clcollector", collect, flight);
    return gst_pad_start_task (pad, push_next, flight, NULL);
  }
  gst_cl_flight_start_flush (flight);
  g_clear_pointer (&flight->collector, g_thread_join);
  return gst_pad_stop_task (pad);
}

void
gst_cl_flight_forget_result (GstClFlight *flight)
{
  LOCK_FOR_SCOPE (flight);
  flight->result = GST_FLOW_OK;
}

gboolean
gst_cl_flight_drain (GstClFlight *flight)
{
  LOCK_FOR_SCOPE (flight);

  while (!flight->is_flushing && count_frames (flight) > 0)
    g_cond_wait (&flight->for_streaming, &flight->lock);
  return !flight->is_flushing;
}

/* One frame beyond the depth may be on its way downstream, so that a slow push
 * does not leave the device idle. */
GstFlowReturn
gst_cl_flight_wait_for_room (GstClFlight *flight, guint depth)
{
  guint most = depth == 1 ? 0 : depth;

  LOCK_FOR_SCOPE (flight);
  while (get_obstacle (flight) == GST_FLOW_OK &&
      (flight->running.length >= depth || count_frames (flight) > most))
    g_cond_wait (&flight->for_streaming, &flight->lock);
  return get_obstacle (flight);
}

static gboolean
start_job (GstClFlight *self, Job *job, const GstClWork *work, GError **error)
{
  g_mutex_lock (&self->lock);
  job->lane = g_queue_pop_head (&self->idle_lanes);
  g_mutex_unlock (&self->lock);
  if (!job->lane)
    job->lane = gst_cl_lane_new (work->device, work->allocator, error);

  /* Spinning for a frame pays only when frames come as fast as they go. */
  job->is_urgent = job->started - self->last_start <
      2 * gst_cl_progress_get_recent_time (self->progress);
  self->last_start = job->started;

  if (!job->lane ||
      !gst_cl_lane_submit (job->lane, work->plan, &job->input.host,
          &job->output.host, &job->is_staged, error))
    return FALSE;
  if (job->is_staged)
    gst_cl_frame_clear (&job->input);
  return TRUE;
}

static GstFlowReturn
finish_now (GstClFlight *self, Job *job)
{
  GstBuffer *output = finish_job (self, job);

  gst_cl_flight_forget_result (self);
  return output ? push (self, output) : GST_FLOW_ERROR;
}

static GstFlowReturn
finish_later (GstClFlight *self, Job *job)
{
  g_mutex_lock (&self->lock);
  gboolean has_collector = self->is_active;
  GstFlowReturn result = self->result;

  self->is_result_reported = TRUE;
  if (has_collector)
    g_queue_push_tail (&self->running, job);
  g_cond_signal (&self->for_collector);
  g_mutex_unlock (&self->lock);
  return has_collector ? result : finish_now (self, job);
}

GstFlowReturn
gst_cl_flight_filter (GstClFlight *flight, const GstClWork *work,
    GstBuffer *input, GstBuffer *output)
{
  g_autoptr (GError) error = NULL;
  Job *job = g_new0 (Job, 1);

  job->started = gst_util_get_timestamp ();
  job->output.buffer = output;
  if (gst_cl_frame_map (&job->input, work->info, input, GST_MAP_READ, &error) &&
      gst_cl_frame_map (
          &job->output, work->info, output, GST_MAP_WRITE, &error)) {
    gst_cl_frame_copy_metadata (output, input, work->info);
    if (start_job (flight, job, work, &error))
      return work->depth == 1 ? finish_now (flight, job)
                              : finish_later (flight, job);
  }
  free_job (flight, job);
  return gst_cl_flight_fail (flight, error);
}

GstFlowReturn
gst_cl_flight_bypass (GstClFlight *flight, GstBuffer *buffer)
{
  GstFlowReturn obstacle = gst_cl_flight_wait_for_room (flight, 1);

  if (obstacle != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return obstacle;
  }
  gst_cl_flight_forget_result (flight);
  gst_cl_progress_note_bypassed (flight->progress);
  return push (flight, buffer);
}

GstFlowReturn
gst_cl_flight_fail (GstClFlight *flight, const GError *error)
{
  gst_cl_flight_drain (flight);
  post_failure (flight, error);
  return GST_FLOW_ERROR;
}

GstFlowReturn
gst_cl_flight_take_unreported_result (GstClFlight *flight)
{
  LOCK_FOR_SCOPE (flight);
  GstFlowReturn result =
      flight->is_result_reported ? GST_FLOW_OK : flight->result;

  flight->is_result_reported = TRUE;
  return result;
}

void
gst_cl_flight_free_idle_lanes (GstClFlight *flight)
{
  g_mutex_lock (&flight->lock);
  GQueue lanes = flight->idle_lanes;

  g_queue_init (&flight->idle_lanes);
  g_mutex_unlock (&flight->lock);
  g_queue_clear_full (&lanes, (GDestroyNotify) gst_cl_lane_free);
}
