/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmove.h"

#include "gstclexternal.h"

#define INPUT GST_CL_RESOURCE_INPUT
#define OUTPUT GST_CL_RESOURCE_OUTPUT

static gboolean
use_if_on_device (GstClJob *job, guint number)
{
  const GstClFrame *frame = &job->frames[number];

  job->images[number] = frame->image;
  return !frame->memory ||
      gst_cl_job_use_memory (job, number, frame->memory, number == OUTPUT);
}

static gboolean
copy_frame (GstClJob *job)
{
  const GstClFrame *input = &job->frames[INPUT], *output = &job->frames[OUTPUT];

  if (input->memory && output->memory)
    return gst_cl_transfer_copy (&job->commands, &input->host.layout,
        &job->images[INPUT], &job->images[OUTPUT], &job->error);
  if (output->memory)
    return gst_cl_transfer_upload_into (&job->transfers[INPUT], &job->commands,
        &input->host, &job->images[OUTPUT], &job->error);
  return gst_cl_transfer_download_from (&job->transfers[OUTPUT], &job->commands,
      &output->host, &job->images[INPUT], &job->error);
}

/* A frame whose shared memory the driver refuses is mapped instead. */
static gboolean
acquire_shared (GstClJob *job, guint number)
{
  GstClFrame *frame = &job->frames[number];

  if (!frame->shared)
    return TRUE;
  if (!use_if_on_device (job, number))
    return FALSE;
  if (gst_cl_external_acquire (
          &job->commands, job->images[number].buffers[0], NULL))
    return TRUE;
  frame->memory = NULL;
  job->is_uploaded |= number == INPUT;
  return gst_cl_frame_open (
      frame, number == INPUT ? GST_MAP_READ : GST_MAP_WRITE, NULL, &job->error);
}

static gboolean
release_shared (GstClJob *job, guint number)
{
  return !job->frames[number].shared ||
      gst_cl_external_release (
          &job->commands, job->images[number].buffers[0], &job->error);
}

gboolean
gst_cl_move_enqueue (GstClJob *job)
{
  GstClFrame *input = &job->frames[INPUT], *output = &job->frames[OUTPUT];

  if (!acquire_shared (job, INPUT) || !acquire_shared (job, OUTPUT))
    return FALSE;
  /* Mapping both frames has done the device's part. */
  if (!input->memory && !output->memory) {
    gst_cl_host_frame_copy (&output->host, &input->host);
    job->transfers[INPUT].is_staged = TRUE;
    return TRUE;
  }
  return use_if_on_device (job, INPUT) && use_if_on_device (job, OUTPUT) &&
      copy_frame (job) && release_shared (job, INPUT) &&
      release_shared (job, OUTPUT);
}
