#include "gstclworker.h"

#include "runtime/gstclallocator.h"

struct _GstClWorker {
  GstClDevice *device;
  GstAllocator *allocator;
  GstClJobFunc finished;
  gpointer data;

  GThreadPool *starter, *collector; /* of one thread each, which keeps order */
  GAsyncQueue *idle_lanes;
};

void
gst_cl_job_clear (GstClJob *job)
{
  gst_cl_frame_clear (&job->input);
  gst_cl_frame_clear (&job->output);
  g_clear_pointer (&job->plan, gst_cl_plan_unref);
  g_clear_error (&job->error);
}

gboolean
gst_cl_worker_start (GstClWorker *worker, GstClJob *job)
{
  const GstClOrder order = { job->plan, &job->input.end, &job->output.end,
    job->moment };

  job->lane = g_async_queue_try_pop (worker->idle_lanes);
  job->has_allocated = job->lane == NULL;
  if (!job->lane)
    job->lane =
        gst_cl_lane_new (worker->device, worker->allocator, &job->error);
  if (!job->lane ||
      !gst_cl_lane_submit (job->lane, &order, &job->is_staged, &job->error))
    return FALSE;
  if (job->is_staged)
    gst_cl_frame_clear (&job->input);
  return TRUE;
}

void
gst_cl_worker_finish_now (GstClWorker *worker, GstClJob *job)
{
  if (!job->error) {
    if (gst_cl_lane_wait_for_upload (job->lane, job->is_urgent))
      gst_cl_frame_clear (&job->input);
    gst_cl_lane_finish (job->lane, job->is_urgent, &job->error);
  }
  gst_cl_frame_clear (&job->input);
  if (job->lane)
    g_async_queue_push_front (worker->idle_lanes, g_steal_pointer (&job->lane));
}

static void
collect (gpointer job, gpointer data)
{
  GstClWorker *self = data;

  gst_cl_worker_finish_now (self, job);
  self->finished (job, self->data);
}

void
gst_cl_worker_finish_later (GstClWorker *worker, GstClJob *job)
{
  g_thread_pool_push (worker->collector, job, NULL);
}

static void
start (gpointer job, gpointer worker)
{
  gst_cl_worker_start (worker, job);
  gst_cl_worker_finish_later (worker, job);
}

void
gst_cl_worker_hand_over (GstClWorker *worker, GstClJob *job)
{
  if (!worker->starter)
    worker->starter = g_thread_pool_new (start, worker, 1, TRUE, NULL);
  g_thread_pool_push (worker->starter, job, NULL);
}

GstClWorker *
gst_cl_worker_new (GstClDevice *device, GstClJobFunc finished, gpointer data)
{
  GstClWorker *self = g_new (GstClWorker, 1);

  *self = (GstClWorker){ gst_object_ref (device), gst_cl_allocator_new (device),
    finished, data };
  self->collector = g_thread_pool_new (collect, self, 1, TRUE, NULL);
  self->idle_lanes = g_async_queue_new_full ((GDestroyNotify) gst_cl_lane_free);
  return self;
}

void
gst_cl_worker_free (GstClWorker *worker)
{
  if (worker->starter)
    g_thread_pool_free (worker->starter, FALSE, TRUE);
  g_thread_pool_free (worker->collector, FALSE, TRUE);
  g_async_queue_unref (worker->idle_lanes);
  gst_object_unref (worker->allocator);
  gst_object_unref (worker->device);
  g_free (worker);
}

GstAllocator *
gst_cl_worker_get_allocator (GstClWorker *worker)
{
  return worker->allocator;
}

void
gst_cl_worker_free_idle_lanes (GstClWorker *worker)
{
  GstClLane *lane;

  while ((lane = g_async_queue_try_pop (worker->idle_lanes)))
    gst_cl_lane_free (lane);
}
