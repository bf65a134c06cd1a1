/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that a device needs to make one frame: any number of inputs, the output,
 * other resources, and the dispatches. */

#pragma once

#include "gstclframe.h"
#include "gstclprogram.h"

#define GST_CL_REPORT_FLOATS 4

typedef struct _GstClQueue GstClQueue;
typedef struct _GstClJob GstClJob;

struct _GstClJob {
  GstClDevice *device;
  GPtrArray *inputs; /* of GstClFrame */
  GstClFrame output;
  GPtrArray *resources; /* of GstClResource; a frame has its own */
  GArray *dispatches;
  gboolean has_state;
  gboolean is_ahead; /* it makes only a report, and has no output buffer */
  GstClResource *report_resource; /* or NULL */

  GstClockTime stream_time;
  guint number;       /* from 0 at each start or flush */
  guint depth;        /* how many queues the device may use */
  gboolean is_urgent; /* the next frame is waiting for this one */

  /* Set as its frames are opened; see gstclcompute.h and gstclmove.h. */
  gboolean (*enqueue) (GstClJob *job);
  gboolean is_uploaded, is_downloaded; /* a frame passes through the host */
  gboolean is_exported;                /* the output goes to another API */

  /* Set as it runs. */
  GstClQueue *queue;
  cl_command_queue borrowed; /* of the element before, for the kernels */
  GstClCommands commands;
  gboolean is_staged, has_allocated;
  guint n_uploads; /* of streams' frames that no job before it has read */
  gfloat report[GST_CL_REPORT_FLOATS]; /* zeros if it has none */
  GstMemory *report_memory; /* where that is downloaded to; kept between uses */
  GstMapInfo report_map;
  GstMemory *written; /* a reference, as the output may be pushed already */
  GError *error;

  /* For the element that keeps jobs in order. */
  guint device_index;
  GstClockTime started;
  gboolean is_awaited, is_finished;

  /*< private >*/
  GPtrArray *spare_inputs;
  GAsyncQueue *pool; /* a reference to where it goes afterwards, or NULL */
};

GstClJob *gst_cl_job_new (GstClDevice *device);
void gst_cl_job_free (GstClJob *job);
void gst_cl_job_free_report (GstClJob *job);

/* Drops what the job holds, and returns it to its pool or frees it. */
void gst_cl_job_release (GstClJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClJob, gst_cl_job_release)

/* Whether the output is of use downstream only once the job has finished. */
gboolean gst_cl_job_is_handed_over (const GstClJob *job);

/* Each port must outlive the job. An input's buffer is taken; the output gets
 * its buffer later, before the frames are opened. */
GstClFrame *gst_cl_job_add_input (
    GstClJob *job, const GstClPort *port, GstBuffer *buffer);
void gst_cl_job_set_output (GstClJob *job, const GstClPort *port);

/* Adds an input that other jobs read too. Kernels find it in one buffer of
 * whole 32-bit words, which the first job to use it on a device uploads. */
GstClFrame *gst_cl_job_add_picture (GstClJob *job, GstClPicture *picture);

static inline GstClFrame *
gst_cl_job_get_input (const GstClJob *job, guint index)
{
  return job->inputs->pdata[index];
}

/* Scratch memory lasts for one job. */
GstClResource *gst_cl_job_add_scratch (
    GstClJob *job, const GstClLayout *layout);

/* Scratch memory that the finished job has in report_map. Its first floats are
 * also in report, so the size is at least that of those. */
GstClResource *gst_cl_job_add_report (GstClJob *job, gsize size);

/* A queue uploads values only if its last job had other GBytes there. */
GstClResource *gst_cl_job_add_values (GstClJob *job, GBytes *values);
GstClResource *gst_cl_job_add_table (GstClJob *job, GstClTable *table);

/* memory is of a GstClMemoryAllocator, and starts as zeros. The job's kernels
 * read and write it after those of the job before, whatever queue that had. */
GstClResource *gst_cl_job_add_state (
    GstClJob *job, GstMemory *memory, const GstClLayout *layout);

/* The same for memory that one job fills and later ones only read. Each device
 * has its own, so it keeps no job on one device. */
GstClResource *gst_cl_job_add_cache (
    GstClJob *job, GstMemory *memory, gboolean is_filled);

void gst_cl_job_add_dispatch (GstClJob *job, const GstClDispatch *dispatch);

/* Fails, with the sizes, if the device cannot hold depth such jobs, or a
 * kernel's arguments. */
gboolean gst_cl_job_check_limits (const GstClJob *job, GError **error);

/* Opens a frame of the job, and notes whether it passes through the host. With
 * may_stay, a frame that is on the device stays there, and else it is mapped.
 * On failure it sets the job's error. */
gboolean gst_cl_job_open_frame (
    GstClJob *job, GstClFrame *frame, gboolean may_stay);

/* For a running job: makes its later commands wait for the memory, and find it
 * as the resource. On failure it sets the job's error. */
gboolean gst_cl_job_use_memory (GstClJob *job, GstClResource *resource,
    GstMemory *memory, gboolean is_written);
