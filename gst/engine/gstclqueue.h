/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An in-order command queue, with a device buffer for each of a job's
 * resources. Queues have nothing in common, so the driver is free to overlap
 * them. The next job can wait in a queue, and so start without the host's
 * help. */

#pragma once

#include "gstcljob.h"

/* What a queue keeps for the resource at one position in its jobs' lists. */
typedef struct {
  GstClBuffer buffer;
  GBytes *values;      /* that the buffer holds, or NULL */
  GstBufferPool *pool; /* for copies of pictures, or NULL */
  gsize pool_size;
} GstClStore;

struct _GstClQueue {
  gint n_jobs; /* atomic: running or waiting */

  /* For the job that is being enqueued. */
  cl_command_queue handle;
  cl_command_queue early; /* for a waiting job's upload; NULL until needed */
  cl_event inputs_read;   /* by the kernels of the last job uploaded, or NULL */
  cl_event last;          /* of the last job with kernels, across a bus */
  gboolean has_borrowed;  /* that job ran in another element's queue */
  GArray *frames, *others; /* of GstClStore: the inputs come after the output */

  /*< private >*/
  GstAllocator *allocator;
};

/* The allocator is for staging, and must outlive the queue. */
GstClQueue *gst_cl_queue_new (
    const GstClDevice *device, GstAllocator *allocator, GError **error);
void gst_cl_queue_free (GstClQueue *queue);

void gst_cl_store_drop_pool (GstClStore *store);

/* Enqueues all of a job whose frames are open. On failure it sets the job's
 * error, and leaves nothing running. */
gboolean gst_cl_queue_submit (GstClQueue *queue, GstClJob *job);

/* Waits for a job that was submitted; its frames are then free. */
void gst_cl_queue_finish (GstClJob *job);
