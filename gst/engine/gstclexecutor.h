/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs an element's jobs on one device, in up to depth queues. A thread waits
 * for each job in turn, and lets go of its inputs. */

#pragma once

#include "gstcljob.h"

typedef struct _GstClExecutor GstClExecutor;

/* Takes a job that has finished or failed. */
typedef void (*GstClJobFunc) (GstClJob *job, gpointer data);

GstClExecutor *gst_cl_executor_new (
    GstClDevice *device, GstClJobFunc finished, gpointer data);

/* Finishes all jobs first. */
void gst_cl_executor_free (GstClExecutor *executor);

/* The allocator of host memory that suits the device. */
GstAllocator *gst_cl_executor_get_allocator (GstClExecutor *executor);

/* An empty job, to fill in and submit, or to release. */
GstClJob *gst_cl_executor_acquire_job (GstClExecutor *executor);

/* Enqueues a job whose frames are open. Success or not, finish_now() or
 * finish_later() must follow; only the latter calls the GstClJobFunc. */
gboolean gst_cl_executor_submit (GstClExecutor *executor, GstClJob *job);
void gst_cl_executor_finish_now (GstClJob *job);
void gst_cl_executor_finish_later (GstClExecutor *executor, GstClJob *job);

/* Submits from another thread, and finishes later. Some drivers do the work in
 * the call that enqueues it, which would hold up other devices. */
void gst_cl_executor_submit_async (GstClExecutor *executor, GstClJob *job);

/* Two threads in a driver are slower than one. So while jobs that stay on the
 * device come thousands to the second, the executor's thread defers them to the
 * thread that submits. If there is such a job, this finishes it and returns
 * TRUE; the caller's lock is released meanwhile. */
gboolean gst_cl_executor_finish_deferred (
    GstClExecutor *executor, GMutex *lock);

/* No job may be under way. */
void gst_cl_executor_free_buffers (GstClExecutor *executor);
