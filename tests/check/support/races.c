/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells ThreadSanitizer how GLib and GStreamer order threads. Their locks and
 * reference counts are futexes and atomics, which it cannot see. */

#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 deadline)
{
  __tsan_release (mutex);
  gboolean in_time = REAL (g_cond_wait_until) (cond, mutex, deadline);
  __tsan_acquire (mutex);
  return in_time;
}

void
g_async_queue_push_front (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (item);
  REAL (g_async_queue_push_front) (queue, item);
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (item);
  REAL (g_async_queue_push) (queue, item);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer item = REAL (g_async_queue_pop) (queue);

  __tsan_acquire (item);
  return item;
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  gpointer item = REAL (g_async_queue_try_pop) (queue);

  if (item)
    __tsan_acquire (item);
  return item;
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  gpointer item = REAL (g_async_queue_timeout_pop) (queue, timeout);

  if (item)
    __tsan_acquire (item);
  return item;
}

typedef struct {
  GFunc func;
  gpointer data;
} Work;

static void
do_work (gpointer item, gpointer data)
{
  Work *work = data;

  __tsan_acquire (item);
  work->func (item, work->data);
  __tsan_release (work);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer data, gint n_threads,
    gboolean is_exclusive, GError **error)
{
  Work *work = g_memdup2 (&(Work){ func, data }, sizeof (Work));

  return REAL (g_thread_pool_new) (
      do_work, work, n_threads, is_exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer item, GError **error)
{
  __tsan_release (item);
  return REAL (g_thread_pool_push) (pool, item, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean at_once, gboolean waits)
{
  Work *work = pool->user_data;

  REAL (g_thread_pool_free) (pool, at_once, waits);
  if (waits) {
    __tsan_acquire (work);
    g_free (work);
  }
}

typedef struct {
  GSourceFunc func;
  gpointer data;
} Invocation;

static gboolean
invoke (gpointer data)
{
  Invocation *invocation = data;

  __tsan_acquire (invocation);
  return invocation->func (invocation->data);
}

/* GStreamer hands work to a GL context's thread with this. */
void
g_main_context_invoke (GMainContext *context, GSourceFunc func, gpointer data)
{
  Invocation *invocation =
      g_memdup2 (&(Invocation){ func, data }, sizeof (Invocation));

  __tsan_release (invocation);
  g_main_context_invoke_full (
      context, G_PRIORITY_DEFAULT, invoke, invocation, g_free);
}
