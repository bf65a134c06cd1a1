/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmove.h"

#include "gstclexternal.h"

/* A frame whose shared memory the driver refuses is mapped instead. */
static gboolean
acquire (GstClJob *job, GstClFrame *frame)
{
  if (!frame->memory)
    return TRUE;
  if (!gst_cl_job_use_memory (
          job, &frame->resource, frame->memory, frame == &job->output))
    return FALSE;
  if (!frame->shared ||
      gst_cl_external_acquire (
          &job->commands, frame->resource.planes.buffers[0], NULL))
    return TRUE;
  frame->memory = NULL;
  return gst_cl_job_open_frame (job, frame, FALSE);
}

static gboolean
release (GstClJob *job, const GstClFrame *frame)
{
  return !frame->shared ||
      gst_cl_external_release (
          &job->commands, frame->resource.planes.buffers[0], &job->error);
}

static gboolean
copy_frame (GstClJob *job, GstClFrame *input, GstClFrame *output)
{
  GstClPlanes *from = &input->resource.planes, *to = &output->resource.planes;

  if (input->memory && output->memory)
    return gst_cl_transfer_copy (
        &job->commands, &input->host.layout, from, to, &job->error);
  if (output->memory)
    return gst_cl_transfer_upload_into (
        &input->transfer, &job->commands, &input->host, to, &job->error);
  if (input->memory)
    return gst_cl_transfer_download_from (
        &output->transfer, &job->commands, &output->host, from, &job->error);

  /* Mapping both frames has done the device's part. */
  gst_cl_host_frame_copy (&output->host, &input->host);
  input->transfer.is_staged = TRUE;
  return TRUE;
}

static gboolean
enqueue (GstClJob *job)
{
  GstClFrame *input = gst_cl_job_get_input (job, 0), *output = &job->output;

  return acquire (job, input) && acquire (job, output) &&
      copy_frame (job, input, output) && release (job, input) &&
      release (job, output);
}

/* An upload maps its input on the host, unless that is CUDA or GL memory. On an
 * integrated GPU mapping is free, so the output is mapped too. */
gboolean
gst_cl_move_prepare (GstClJob *job)
{
  GstClFrame *input = gst_cl_job_get_input (job, 0);
  gboolean maps_both = job->device->transfer == GST_CL_TRANSFER_MAP;
  gboolean is_upload = job->output.port->is_on_device && !input->shared;

  job->enqueue = enqueue;
  return gst_cl_job_open_frame (job, input, !maps_both && !is_upload) &&
      gst_cl_job_open_frame (job, &job->output, !maps_both);
}
