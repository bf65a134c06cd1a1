#include "gstclcollector.h"

/* How long jobs are left after the last one came. */
#define PATIENCE G_TIME_SPAN_MILLISECOND

struct _GstClCollector {
  GFunc collect;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  GQueue jobs;
  gint64 left_until; /* in monotonic time */
  gboolean is_ending;
};

static gboolean
is_leaving_jobs (const GstClCollector *self)
{
  return g_get_monotonic_time () < self->left_until;
}

static gpointer
run (gpointer data)
{
  GstClCollector *self = data;

  g_mutex_lock (&self->lock);
  while (!self->is_ending || self->jobs.length > 0) {
    if (is_leaving_jobs (self)) {
      g_cond_wait_until (&self->changed, &self->lock, self->left_until);
    } else if (self->jobs.length == 0) {
      g_cond_wait (&self->changed, &self->lock);
    } else {
      gpointer job = g_queue_pop_head (&self->jobs);

      g_mutex_unlock (&self->lock);
      self->collect (job, self->data);
      g_mutex_lock (&self->lock);
    }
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
  /* A thread that is leaving jobs wakes up by itself. */
  if (!can_wait || !is_leaving_jobs (collector))
    g_cond_signal (&collector->changed);
  collector->left_until = can_wait ? g_get_monotonic_time () + PATIENCE : 0;
  g_queue_push_tail (&collector->jobs, job);
  g_mutex_unlock (&collector->lock);
}

gpointer
gst_cl_collector_take_back (GstClCollector *collector)
{
  g_mutex_lock (&collector->lock);
  gpointer job =
      is_leaving_jobs (collector) ? g_queue_pop_head (&collector->jobs) : NULL;

  g_mutex_unlock (&collector->lock);
  return job;
}
