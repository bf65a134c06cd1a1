/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclexecutor.h"

#include "gstclqueue.h"
#include "opencl/gstclallocator.h"

/* Jobs that come this close together are deferred. */
#define DEFER_MICROSECONDS 200

struct _GstClExecutor {
  GstClDevice *device;
  GstAllocator *allocator;
  GstClJobFunc finished;
  gpointer data;

  GThreadPool *submitter; /* of one thread, which keeps order */
  GThread *waiter;
  GQueue queues; /* the one that was last given a job comes last */
  GAsyncQueue *idle_jobs;

  GMutex lock;
  GCond changed;
  GQueue running;
  gint64 last_added, deferred_until; /* in monotonic time */
  gboolean is_finishing, is_ending;
};

GstClJob *
gst_cl_executor_acquire_job (GstClExecutor *executor)
{
  GstClJob *job = g_async_queue_try_pop (executor->idle_jobs);

  if (!job)
    job = gst_cl_job_new (executor->device);
  job->pool = g_async_queue_ref (executor->idle_jobs);
  return job;
}

/* An idle queue, or a new one, or else the one that will be idle first. */
static GstClQueue *
choose_queue (GstClExecutor *self, GstClJob *job)
{
  guint count = self->queues.length;
  GList *first =
      g_queue_peek_nth_link (&self->queues, count - MIN (count, job->depth));
  GstClQueue *queue = first ? first->data : NULL;

  if (queue &&
      (g_atomic_int_get (&queue->n_jobs) == 0 || count >= job->depth)) {
    g_queue_delete_link (&self->queues, first);
  } else {
    job->has_allocated = TRUE;
    queue = gst_cl_queue_new (self->device, self->allocator, &job->error);
  }
  if (queue) {
    g_atomic_int_inc (&queue->n_jobs);
    g_queue_push_tail (&self->queues, queue);
  }
  return queue;
}

gboolean
gst_cl_executor_submit (GstClExecutor *executor, GstClJob *job)
{
  job->queue = choose_queue (executor, job);
  return job->queue && gst_cl_queue_submit (job->queue, job);
}

void
gst_cl_executor_finish_now (GstClJob *job)
{
  if (!job->error)
    gst_cl_queue_finish (job);
  for (guint i = 0; i < job->inputs->len; i++)
    gst_cl_frame_clear (gst_cl_job_get_input (job, i));
  if (job->queue)
    g_atomic_int_add (&job->queue->n_jobs, -1);
}

static gboolean
is_deferring (const GstClExecutor *self)
{
  return g_get_monotonic_time () < self->deferred_until;
}

static gboolean
can_finish (const GstClExecutor *self)
{
  return self->running.length > 0 && !self->is_finishing;
}

/* Lets go of the lock meanwhile. */
static void
finish_oldest (GstClExecutor *self)
{
  GstClJob *job = g_queue_pop_head (&self->running);

  self->is_finishing = TRUE;
  g_mutex_unlock (&self->lock);
  gst_cl_executor_finish_now (job);
  self->finished (job, self->data);
  g_mutex_lock (&self->lock);
  self->is_finishing = FALSE;
}

static gpointer
wait_for_jobs (gpointer data)
{
  GstClExecutor *self = data;
  GST_CL_LOCK_FOR_SCOPE (&self->lock);

  while (!self->is_ending || self->running.length > 0) {
    if (is_deferring (self))
      g_cond_wait_until (&self->changed, &self->lock, self->deferred_until);
    else if (can_finish (self))
      finish_oldest (self);
    else
      g_cond_wait (&self->changed, &self->lock);
  }
  return NULL;
}

void
gst_cl_executor_finish_later (GstClExecutor *executor, GstClJob *job)
{
  GST_CL_LOCK_FOR_SCOPE (&executor->lock);
  gint64 now = g_get_monotonic_time ();
  /* No neighbour waits for a frame that is on the device at both ends. */
  gboolean is_deferred = !job->is_uploaded &&
      !gst_cl_job_is_handed_over (job) && !job->report_resource &&
      now - executor->last_added < DEFER_MICROSECONDS;

  /* A thread that is deferring wakes up by itself. */
  if (!is_deferred || !is_deferring (executor))
    g_cond_signal (&executor->changed);
  executor->last_added = now;
  executor->deferred_until = is_deferred ? now + DEFER_MICROSECONDS : 0;
  g_queue_push_tail (&executor->running, job);
}

gboolean
gst_cl_executor_finish_deferred (GstClExecutor *executor, GMutex *lock)
{
  g_mutex_lock (&executor->lock);
  gboolean has_job = is_deferring (executor) && can_finish (executor);

  if (has_job) {
    g_mutex_unlock (lock);
    finish_oldest (executor);
    if (!is_deferring (executor))
      g_cond_signal (&executor->changed);
  }
  g_mutex_unlock (&executor->lock);
  if (has_job)
    g_mutex_lock (lock);
  return has_job;
}

static void
submit (gpointer job, gpointer executor)
{
  gst_cl_executor_submit (executor, job);
  gst_cl_executor_finish_later (executor, job);
}

void
gst_cl_executor_submit_async (GstClExecutor *executor, GstClJob *job)
{
  if (!executor->submitter)
    executor->submitter = g_thread_pool_new (submit, executor, 1, TRUE, NULL);
  g_thread_pool_push (executor->submitter, job, NULL);
}

GstClExecutor *
gst_cl_executor_new (GstClDevice *device, GstClJobFunc finished, gpointer data)
{
  GstClExecutor *self = g_new (GstClExecutor, 1);

  *self = (GstClExecutor){ gst_object_ref (device),
    device->transfer == GST_CL_TRANSFER_MAP
        ? gst_cl_memory_allocator_new (device)
        : gst_cl_allocator_new (device),
    finished, data };
  self->idle_jobs = g_async_queue_new_full ((GDestroyNotify) gst_cl_job_free);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->waiter = g_thread_new ("clexecutor", wait_for_jobs, self);
  return self;
}

void
gst_cl_executor_free (GstClExecutor *executor)
{
  if (executor->submitter)
    g_thread_pool_free (executor->submitter, FALSE, TRUE);
  g_mutex_lock (&executor->lock);
  executor->is_ending = TRUE;
  g_cond_signal (&executor->changed);
  g_mutex_unlock (&executor->lock);
  g_thread_join (executor->waiter);

  gst_cl_executor_free_buffers (executor);
  g_async_queue_unref (executor->idle_jobs);
  g_mutex_clear (&executor->lock);
  g_cond_clear (&executor->changed);
  gst_object_unref (executor->allocator);
  gst_object_unref (executor->device);
  g_free (executor);
}

GstAllocator *
gst_cl_executor_get_allocator (GstClExecutor *executor)
{
  return executor->allocator;
}

void
gst_cl_executor_free_buffers (GstClExecutor *executor)
{
  GstClJob *job;

  while ((job = g_async_queue_try_pop (executor->idle_jobs)))
    gst_cl_job_free (job);
  g_queue_clear_full (&executor->queues, (GDestroyNotify) gst_cl_queue_free);
}
