/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's buffers, resources and dispatches, from submit to push. A job
 * with no dispatches moves its input to its output. */

#pragma once

#include "gstclframe.h"
#include "video/gstclgeometry.h"
#include "gstclprogram.h"
#include "video/gstclsecond.h"
#include "gstcltable.h"
#include "gstcltransfer.h"

#define GST_CL_MAX_RESOURCES 40
#define GST_CL_REPORT_FLOATS 4

/* Dispatches name resources by number. Every job starts with these. */
enum {
  GST_CL_RESOURCE_NONE, /* a null pointer */
  GST_CL_RESOURCE_INPUT,
  GST_CL_RESOURCE_SECOND_INPUT,
  GST_CL_RESOURCE_OUTPUT,
  GST_CL_N_FRAME_RESOURCES,
};

typedef struct {
  gsize size;

  /* With none of these, it is a frame or scratch memory. */
  GBytes *values;
  GstClTable *table;
  GstMemory *state;
} GstClResource;

typedef struct _GstClQueue GstClQueue;

typedef struct {
  GstClDevice *device;
  GstClFrame frames[GST_CL_N_FRAME_RESOURCES];
  GstClResource resources[GST_CL_MAX_RESOURCES];
  GstClImage images[GST_CL_MAX_RESOURCES]; /* where kernels find each */
  guint n_resources;
  GArray *dispatches;
  GstClPicture *second; /* a reference, or NULL */
  gboolean has_state;
  GstClGeometry
      geometry; /* of its pixels; an empty crop if they stay in place */
  guint report_resource; /* or none */

  GstClockTime stream_time;
  guint number;                        /* from 0 at each start or flush */
  guint depth;                         /* how many queues the device may use */
  gboolean is_uploaded, is_downloaded; /* its neighbour has system memory */
  gboolean is_exported; /* its output is shared with another API */
  gboolean is_urgent;   /* the next frame is waiting for this one */

  /* Set as it runs. */
  GstClQueue *queue;
  GstClCommands commands;
  GstClTransfer transfers[GST_CL_N_FRAME_RESOURCES];
  gboolean is_staged, has_allocated;
  gfloat report[GST_CL_REPORT_FLOATS]; /* zeros if it has none */
  GstMemory *report_memory; /* where that is downloaded to; kept between uses */
  GstMapInfo report_map;
  GstMemory *written; /* a reference, as the output may be pushed already */
  GError *error;

  /* For the element that keeps jobs in order. */
  guint device_index;
  GstClockTime started;
  gboolean is_awaited, is_finished;

  GAsyncQueue *pool; /* a reference to where it goes afterwards, or NULL */
} GstClJob;

GstClJob *gst_cl_job_new (GstClDevice *device);
void gst_cl_job_free (GstClJob *job);

/* Drops what the job holds, and returns it to its pool or frees it. */
void gst_cl_job_release (GstClJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClJob, gst_cl_job_release)

/* Whether the output is of use downstream only once the job has finished. */
gboolean gst_cl_job_is_handed_over (const GstClJob *job);

/* Each frame has its own format, size and colour. info must outlive the job. */
void gst_cl_job_set_frame_info (
    GstClJob *job, guint resource, const GstVideoInfo *info);

/* Makes the picture the second input. Kernels find it in one buffer of whole
 * words, which the first job to use it on a device uploads. */
void gst_cl_job_set_second (GstClJob *job, GstClPicture *picture);

/* These five return a resource's number. Scratch memory lasts for one job. */
guint gst_cl_job_add_scratch (GstClJob *job, const GstClLayout *layout);

/* Scratch memory for a few floats, which the finished job has as its report. */
guint gst_cl_job_add_report (GstClJob *job);

/* A queue uploads values only if its last job had other GBytes there. */
guint gst_cl_job_add_values (GstClJob *job, GBytes *values);
guint gst_cl_job_add_table (GstClJob *job, GstClTable *table);

/* memory is of a GstClMemoryAllocator, and starts as zeros. The job's kernels
 * read and write it after those of the job before, whatever queue that had. */
guint gst_cl_job_add_state (
    GstClJob *job, GstMemory *memory, const GstClLayout *layout);

/* A dispatch of no groups is left out. */
void gst_cl_job_add_dispatch (GstClJob *job, const GstClDispatch *dispatch);

/* For a running job: makes its later commands wait for the memory, and find it
 * as that resource. On failure it sets the job's error. */
gboolean gst_cl_job_use_memory (
    GstClJob *job, guint number, GstMemory *memory, gboolean is_written);

/* Fails, with the sizes, if the device cannot hold depth such jobs, or a
 * kernel's arguments. */
gboolean gst_cl_job_check_limits (const GstClJob *job, GError **error);
