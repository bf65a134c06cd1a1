#include "gstclcollector.h"

/* Jobs that come this close together are a run. */
#define RUN_GAP_MICROSECONDS 200

struct _GstClCollector {
  GFunc collect;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  GQueue jobs;
  gint64 last_added, left_until; /* in monotonic time */
  gboolean is_collecting, is_ending;
};

static gboolean
is_leaving_jobs (const GstClCollector *self)
{
  return g_get_monotonic_time () < self->left_until;
}

static gboolean
can_collect (const GstClCollector *self)
{
  return self->jobs.length > 0 && !self->is_collecting;
}

/* Lets go of the lock meanwhile. */
static void
collect_oldest (GstClCollector *self)
{
  gpointer job = g_queue_pop_head (&self->jobs);

  self->is_collecting = TRUE;
  g_mutex_unlock (&self->lock);
  self->collect (job, self->data);
  g_mutex_lock (&self->lock);
  self->is_collecting = FALSE;
}

static gpointer
run (gpointer data)
{
  GstClCollector *self = data;

  g_mutex_lock (&self->lock);
  while (!self->is_ending || self->jobs.length > 0) {
    if (is_leaving_jobs (self))
      g_cond_wait_until (&self->changed, &self->lock, self->left_until);
    else if (can_collect (self))
      collect_oldest (self);
    else
      g_cond_wait (&self->changed, &self->lock);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

GstClCollector *
gst_cl_collector_new (GFunc collect, gpointer data)
{
  GstClCollector *self = g_new0 (GstClCollector, 1);

  self->collect = collect;
  self->data = data;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("clcollector", run, self);
  return self;
}

void
gst_cl_collector_free (GstClCollector *collector)
{
  g_mutex_lock (&collector->lock);
  collector->is_ending = TRUE;
  g_cond_signal (&collector->changed);
  g_mutex_unlock (&collector->lock);

  g_thread_join (collector->thread);
  g_mutex_clear (&collector->lock);
  g_cond_clear (&collector->changed);
  g_free (collector);
}

void
gst_cl_collector_add (
    GstClCollector *collector, gpointer job, gboolean can_wait)
{
  g_mutex_lock (&collector->lock);
  gint64 now = g_get_monotonic_time ();
  gboolean is_left =
      can_wait && now - collector->last_added < RUN_GAP_MICROSECONDS;

  /* A thread that is leaving jobs wakes up by itself. */
  if (!is_left || !is_leaving_jobs (collector))
    g_cond_signal (&collector->changed);
  collector->last_added = now;
  collector->left_until = is_left ? now + RUN_GAP_MICROSECONDS : 0;
  g_queue_push_tail (&collector->jobs, job);
  g_mutex_unlock (&collector->lock);
}

gboolean
gst_cl_collector_has_left_job (GstClCollector *collector)
{
  g_mutex_lock (&collector->lock);
  gboolean is_left = is_leaving_jobs (collector) && can_collect (collector);

  g_mutex_unlock (&collector->lock);
  return is_left;
}

void
gst_cl_collector_help (GstClCollector *collector)
{
  g_mutex_lock (&collector->lock);
  if (can_collect (collector))
    collect_oldest (collector);
  if (!is_leaving_jobs (collector))
    g_cond_signal (&collector->changed);
  g_mutex_unlock (&collector->lock);
}
