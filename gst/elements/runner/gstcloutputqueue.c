/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcloutputqueue.h"

#include "engine/gstclload.h"

struct _GstClOutputQueue {
  const GstClOwner *owner;
  GstPad *task_pad; /* a reference */
  GstClStats *stats;
  GPtrArray *executors;

  /* Of the last job; the streaming thread's own. */
  GstClockTime last_start;
  guint last_index;
  gboolean has_state, has_report;

  GMutex lock;
  GCond for_streaming, for_task;
  guint n_waiting;  /* on for_streaming */
  GstClLoad *loads; /* one per executor */
  guint n_running;
  GQueue awaited; /* of GstClJob, in the stream's order */
  gboolean is_pushing;
  gboolean is_active, is_flushing, has_failed;
  GstFlowReturn result; /* OK, or why downstream refused a frame */
  gboolean is_result_reported;
  guint n_links; /* atomic: tells a refusal by a link that has been replaced */
};

GstClOutputQueue *
gst_cl_output_queue_new (const GstClOwner *owner, GstClStats *stats)
{
  GstClOutputQueue *self = g_new0 (GstClOutputQueue, 1);

  self->owner = owner;
  self->task_pad = owner->pad
      ? gst_object_ref (owner->pad)
      : gst_object_ref_sink (gst_pad_new ("task", GST_PAD_SRC));
  self->stats = stats;
  self->is_flushing = TRUE;
  g_mutex_init (&self->lock);
  g_cond_init (&self->for_streaming);
  g_cond_init (&self->for_task);
  return self;
}

void
gst_cl_output_queue_free (GstClOutputQueue *self)
{
  gst_object_unref (self->task_pad);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->for_streaming);
  g_cond_clear (&self->for_task);
  g_free (self);
}

static void
wait_as_streaming (GstClOutputQueue *self)
{
  self->n_waiting++;
  g_cond_wait (&self->for_streaming, &self->lock);
  self->n_waiting--;
}

/* GLib makes a system call even if nobody waits. */
static void
wake_streaming (GstClOutputQueue *self)
{
  if (self->n_waiting > 0)
    g_cond_broadcast (&self->for_streaming);
}

static gboolean
is_empty (const GstClOutputQueue *self)
{
  return self->n_running + self->awaited.length + self->is_pushing == 0;
}

static GstFlowReturn
get_flow (const GstClOutputQueue *self)
{
  if (self->is_flushing)
    return GST_FLOW_FLUSHING;
  if (self->has_failed)
    return GST_FLOW_ERROR;
  return self->result;
}

static GstFlowReturn
report_flow (GstClOutputQueue *self)
{
  GstFlowReturn flow = get_flow (self);

  self->is_result_reported |= flow != GST_FLOW_OK;
  return flow;
}

static void
post_failure (GstClOutputQueue *self, const GError *error)
{
  g_mutex_lock (&self->lock);
  gboolean is_first = !self->has_failed;

  self->has_failed = TRUE;
  g_mutex_unlock (&self->lock);
  if (is_first)
    gst_cl_post_error (self->owner->element, error);
}

/* Releases the job, posts its error if it has one, and else returns its frame.
 */
static GstBuffer *
take_output (GstClOutputQueue *self, GstClJob *job)
{
  GstBuffer *output = NULL;

  if (job->error)
    post_failure (self, job->error);
  else
    output = gst_cl_frame_steal_buffer (&job->output);
  gst_cl_job_release (job);
  return output;
}

static void
discard (gpointer job, gpointer self)
{
  GstBuffer *output = take_output (self, job);

  gst_clear_buffer (&output);
}

static void
note_finished (GstClJob *job, gpointer data)
{
  GstClOutputQueue *self = data;
  GstClockTime now = gst_util_get_timestamp ();

  if (!job->error)
    gst_cl_stats_note_filtered (self->stats, job, now - job->started);

  g_mutex_lock (&self->lock);
  gst_cl_load_finish (
      &self->loads[job->device_index], now, !job->has_allocated);
  job->is_finished = TRUE;
  if (job->is_awaited) {
    g_cond_signal (&self->for_task);
  } else {
    g_mutex_unlock (&self->lock);
    discard (job, self);
    g_mutex_lock (&self->lock);
  }
  self->n_running--;
  wake_streaming (self);
  g_mutex_unlock (&self->lock);
}

static gboolean
ends_with_link (GstFlowReturn result)
{
  return result == GST_FLOW_NOT_LINKED || result == GST_FLOW_FLUSHING;
}

/* is_reported tells that the result goes straight to upstream. */
static GstFlowReturn
push (GstClOutputQueue *self, GstBuffer *buffer, gboolean is_reported)
{
  guint n_links = g_atomic_int_get (&self->n_links);

  if (!buffer)
    return GST_FLOW_ERROR;
  gst_cl_stats_note_pushed (self->stats, buffer);

  GstFlowReturn result = self->owner->pad
      ? gst_pad_push (self->owner->pad, buffer)
      : self->owner->push (self->owner->element, buffer);

  if (result < GST_FLOW_OK) {
    GST_CL_LOCK_FOR_SCOPE (&self->lock);

    if (!ends_with_link (result) || n_links == self->n_links) {
      self->result = result;
      self->is_result_reported = is_reported;
    }
  }
  return result;
}

static gboolean
is_next_finished (GstClOutputQueue *self)
{
  const GstClJob *next = g_queue_peek_head (&self->awaited);

  return next && next->is_finished;
}

static void
push_next (gpointer data)
{
  GstClOutputQueue *self = data;

  g_mutex_lock (&self->lock);
  while (self->is_active && !is_next_finished (self))
    g_cond_wait (&self->for_task, &self->lock);

  GstClJob *job = self->is_active ? g_queue_pop_head (&self->awaited) : NULL;
  GstFlowReturn result = get_flow (self);

  self->is_pushing = job != NULL;
  g_mutex_unlock (&self->lock);
  if (!job) {
    gst_pad_pause_task (self->task_pad);
    return;
  }

  if (result == GST_FLOW_OK) {
    gst_cl_stats_note_report (self->stats, job);
    push (self, take_output (self, job), FALSE);
  } else {
    discard (job, self);
  }

  GST_CL_LOCK_FOR_SCOPE (&self->lock);
  self->is_pushing = FALSE;
  wake_streaming (self);
}

void
gst_cl_output_queue_start (GstClOutputQueue *self, const GPtrArray *devices)
{
  self->has_state = FALSE;
  self->loads = g_new0 (GstClLoad, devices->len);
  self->executors =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_executor_free);
  for (guint i = 0; i < devices->len; i++)
    g_ptr_array_add (self->executors,
        gst_cl_executor_new (devices->pdata[i], note_finished, self));
}

void
gst_cl_output_queue_stop (GstClOutputQueue *self)
{
  g_clear_pointer (&self->executors, g_ptr_array_unref);
  g_clear_pointer (&self->loads, g_free);
}

GstClExecutor *
gst_cl_output_queue_get_executor (GstClOutputQueue *self, guint index)
{
  return self->executors->pdata[index];
}

void
gst_cl_output_queue_start_flush (GstClOutputQueue *self)
{
  g_autoptr (GList) finished = NULL;
  GstClJob *job;

  g_mutex_lock (&self->lock);
  while ((job = g_queue_pop_head (&self->awaited))) {
    job->is_awaited = FALSE;
    if (job->is_finished)
      finished = g_list_prepend (finished, job);
  }
  self->is_flushing = TRUE;
  wake_streaming (self);
  g_mutex_unlock (&self->lock);
  gst_cl_builds_wake ();
  g_list_foreach (finished, discard, self);
}

gboolean
gst_cl_output_queue_is_flushing (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);
  return self->is_flushing;
}

void
gst_cl_output_queue_stop_flush (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while (!is_empty (self))
    wait_as_streaming (self);
  self->is_flushing = !self->is_active;
  self->has_failed = FALSE;
  self->result = GST_FLOW_OK;
}

gboolean
gst_cl_output_queue_set_active (GstClOutputQueue *self, gboolean active)
{
  g_mutex_lock (&self->lock);
  self->is_active = active;
  g_cond_signal (&self->for_task);
  g_mutex_unlock (&self->lock);

  if (active) {
    gst_cl_output_queue_stop_flush (self);
    return gst_pad_start_task (self->task_pad, push_next, self, NULL);
  }
  gst_cl_output_queue_start_flush (self);
  return gst_pad_stop_task (self->task_pad);
}

void
gst_cl_output_queue_note_new_segment (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  if (self->result == GST_FLOW_EOS)
    self->result = GST_FLOW_OK;
}

void
gst_cl_output_queue_note_new_link (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  g_atomic_int_inc (&self->n_links);
  if (ends_with_link (self->result))
    self->result = GST_FLOW_OK;
}

/* Like g_cond_wait(), lets go of the lock meanwhile. Jobs are deferred only if
 * they stay on a device, which is then the only one. */
static void
wait_for_change (GstClOutputQueue *self)
{
  if (!gst_cl_executor_finish_deferred (self->executors->pdata[0], &self->lock))
    wait_as_streaming (self);
}

gboolean
gst_cl_output_queue_drain (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while (!self->is_flushing && !is_empty (self))
    wait_for_change (self);
  return !self->is_flushing;
}

static gboolean
is_synchronous (const GstClOutputQueue *self, guint depth)
{
  return depth * self->executors->len == 1;
}

/* One frame beyond the depth may wait in a queue or be on its way downstream,
 * so that the host's delays do not leave a device idle. */
static gboolean
find_room (GstClOutputQueue *self, guint depth, guint *index)
{
  guint n_executors = self->executors->len;

  /* State lies on one device, so its jobs do not move to another. */
  *index = self->has_state ? self->last_index
                           : gst_cl_load_choose (self->loads, n_executors,
                                 gst_util_get_timestamp ());
  if (is_synchronous (self, depth))
    return is_empty (self);
  return self->loads[*index].n_frames <= depth &&
      self->awaited.length + self->is_pushing <= depth * n_executors;
}

GstFlowReturn
gst_cl_output_queue_wait_for_room (
    GstClOutputQueue *self, guint depth, guint *index)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while (get_flow (self) == GST_FLOW_OK && !find_room (self, depth, index))
    wait_for_change (self);
  return report_flow (self);
}

GstFlowReturn
gst_cl_output_queue_get_result (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);
  return report_flow (self);
}

/* Returns the result of the latest push. */
static GstFlowReturn
enter (GstClOutputQueue *self, GstClJob *job, gboolean is_pushed_by_task)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  self->n_running++;
  gst_cl_load_start (
      &self->loads[job->device_index], gst_util_get_timestamp ());
  job->is_awaited = is_pushed_by_task && !self->is_flushing;
  if (job->is_awaited)
    g_queue_push_tail (&self->awaited, job);
  self->is_result_reported = TRUE;
  return self->result;
}

static GstFlowReturn
run_and_push (GstClOutputQueue *self, GstClExecutor *executor, GstClJob *job,
    gboolean must_wait)
{
  if (!gst_cl_executor_submit (executor, job))
    must_wait = TRUE;
  if (must_wait)
    gst_cl_executor_finish_now (job);

  GstBuffer *output =
      job->error ? NULL : gst_cl_frame_steal_buffer (&job->output);

  gst_cl_stats_note_report (self->stats, job);
  if (must_wait)
    note_finished (job, self);
  else
    gst_cl_executor_finish_later (executor, job);
  return push (self, output, TRUE);
}

/* Jobs with state stay on one device, and the streaming thread submits them
 * itself. So those that other threads are still submitting must end first. */
static void
note_device (GstClOutputQueue *self, const GstClJob *job)
{
  if (job->has_state && !self->has_state && self->executors->len > 1)
    gst_cl_output_queue_drain (self);
  self->last_index = job->device_index;
  self->has_state = job->has_state;
}

GstFlowReturn
gst_cl_output_queue_submit (GstClOutputQueue *self, GstClJob *job)
{
  GstClExecutor *executor = self->executors->pdata[job->device_index];
  gboolean must_wait = is_synchronous (self, job->depth);
  gboolean is_pushed_by_task =
      (gst_cl_job_is_handed_over (job) || job->report_resource) && !must_wait;

  /* A frame that is pushed at once must not overtake earlier frames, which wait
   * for their reports. */
  if (!is_pushed_by_task && self->has_report)
    gst_cl_output_queue_drain (self);
  self->has_report = job->report_resource != NULL;

  /* Spinning for a frame pays only when frames come as fast as they go. */
  job->is_urgent = job->started - self->last_start <
      2 * gst_cl_stats_get_recent_time (self->stats);
  self->last_start = job->started;
  note_device (self, job);

  GstFlowReturn result = enter (self, job, is_pushed_by_task);

  if (!is_pushed_by_task)
    return run_and_push (self, executor, job, must_wait);

  if (self->executors->len > 1 && !job->has_state) {
    gst_cl_executor_submit_async (executor, job);
  } else {
    gst_cl_executor_submit (executor, job);
    gst_cl_executor_finish_later (executor, job);
  }
  return result;
}

void
gst_cl_output_queue_submit_ahead (GstClOutputQueue *self, GstClJob *job)
{
  job->is_urgent = TRUE;
  note_device (self, job);
  gst_cl_executor_submit (self->executors->pdata[job->device_index], job);
}

GstFlowReturn
gst_cl_output_queue_bypass (GstClOutputQueue *self, GstBuffer *buffer)
{
  gst_cl_output_queue_drain (self);

  GstFlowReturn flow = gst_cl_output_queue_get_result (self);

  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }
  gst_cl_stats_note_report (self->stats, NULL);
  return push (self, buffer, TRUE);
}

GstFlowReturn
gst_cl_output_queue_fail (GstClOutputQueue *self, const GError *error)
{
  gst_cl_output_queue_drain (self);
  post_failure (self, error);
  return GST_FLOW_ERROR;
}

GstFlowReturn
gst_cl_output_queue_take_unreported_result (GstClOutputQueue *self)
{
  GST_CL_LOCK_FOR_SCOPE (&self->lock);
  GstFlowReturn result =
      self->is_result_reported || self->has_failed ? GST_FLOW_OK : self->result;

  self->is_result_reported = TRUE;
  return result;
}

void
gst_cl_output_queue_reset_executors (GstClOutputQueue *self)
{
  if (!gst_cl_output_queue_drain (self))
    return;
  for (guint i = 0; i < self->executors->len; i++) {
    gst_cl_executor_free_buffers (self->executors->pdata[i]);
    self->loads[i] = (GstClLoad){ 0 };
  }
}
