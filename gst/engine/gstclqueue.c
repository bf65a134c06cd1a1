/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclqueue.h"

#include "gstclrepacker.h"

void
gst_cl_store_drop_pool (GstClStore *store)
{
  if (store->pool)
    gst_buffer_pool_set_active (store->pool, FALSE);
  gst_clear_object (&store->pool);
}

static void
clear_store (gpointer data)
{
  GstClStore *store = data;

  gst_cl_buffer_clear (&store->buffer);
  g_clear_pointer (&store->values, g_bytes_unref);
  gst_cl_store_drop_pool (store);
}

static GArray *
new_stores (void)
{
  GArray *stores = g_array_new (FALSE, TRUE, sizeof (GstClStore));

  g_array_set_clear_func (stores, clear_store);
  return stores;
}

GstClQueue *
gst_cl_queue_new (
    const GstClDevice *device, GstAllocator *allocator, GError **error)
{
  cl_command_queue handle = gst_cl_create_queue (device, error);

  if (!handle)
    return NULL;

  GstClQueue *self = g_new (GstClQueue, 1);

  *self = (GstClQueue){ .handle = handle,
    .frames = new_stores (),
    .others = new_stores (),
    .allocator = allocator };
  return self;
}

void
gst_cl_queue_free (GstClQueue *queue)
{
  g_array_unref (queue->frames);
  g_array_unref (queue->others);
  g_clear_pointer (&queue->inputs_read, clReleaseEvent);
  g_clear_pointer (&queue->last, clReleaseEvent);
  g_clear_pointer (&queue->early, clReleaseCommandQueue);
  clReleaseCommandQueue (queue->handle);
  g_free (queue);
}

/* Index 0 is the output, and the inputs follow. */
static GstClFrame *
get_frame (GstClJob *job, guint index)
{
  return index == 0 ? &job->output : gst_cl_job_get_input (job, index - 1);
}

static void
lend_stores (GstClQueue *self, GstClJob *job)
{
  g_array_set_size (
      self->frames, MAX (self->frames->len, job->inputs->len + 1));
  g_array_set_size (self->others, MAX (self->others->len, job->resources->len));
  for (guint i = 0; i <= job->inputs->len; i++) {
    GstClTransfer *transfer = &get_frame (job, i)->transfer;

    transfer->copy = &g_array_index (self->frames, GstClStore, i).buffer;
    transfer->allocator = self->allocator;
  }
}

static void
end_job (GstClJob *job)
{
  /* Commands may still be using the host's memory. */
  if (job->error)
    clFinish (job->commands.handle);
  if (job->error && job->borrowed)
    clFinish (job->borrowed);
  g_clear_pointer (&job->borrowed, clReleaseCommandQueue);
  if (gst_cl_is_device_fault (job->error))
    gst_cl_device_retire (job->device);
  gst_cl_commands_forget_events (&job->commands);
  for (guint i = 0; i <= job->inputs->len; i++) {
    job->is_staged |= get_frame (job, i)->transfer.is_staged;
    gst_cl_transfer_end (&get_frame (job, i)->transfer);
  }
}

gboolean
gst_cl_queue_submit (GstClQueue *queue, GstClJob *job)
{
  job->commands.handle = queue->handle;
  lend_stores (queue, job);
  if (!job->enqueue (job) ||
      !gst_cl_check (
          clFlush (job->commands.handle), "start a frame", &job->error)) {
    if (queue->early)
      clFinish (queue->early);
    end_job (job);
    return FALSE;
  }

  if (job->dispatches->len > 0 &&
      job->device->transfer == GST_CL_TRANSFER_COPY) {
    gst_cl_commands_keep_last (&job->commands, &queue->last);
    if (job->output.memory)
      gst_cl_memory_offer_queue (job->output.memory, job->commands.handle);
  }
  if (job->output.memory) {
    gst_cl_memory_end_write (job->output.memory, &job->commands);
    job->written = gst_memory_ref (job->output.memory);
  }
  for (guint i = 0; i < job->inputs->len; i++) {
    GstClFrame *input = gst_cl_job_get_input (job, i);

    /* Upstream can have a buffer back as soon as it has been copied. */
    if (input->transfer.is_staged && !input->picture)
      gst_cl_frame_clear (input);
  }
  return TRUE;
}

void
gst_cl_queue_finish (GstClJob *job)
{
  GstClFrame *output = &job->output;

  if (gst_cl_commands_wait (&job->commands, job->is_urgent, &job->error) &&
      gst_cl_transfer_deliver (&output->transfer, &job->error))
    gst_cl_frame_deliver (output, &job->error);
  if (job->written)
    gst_cl_memory_offer_queue (job->written, NULL);
  if (job->written && !job->error)
    gst_cl_memory_forget_write (job->written, &job->commands);
  g_clear_pointer (&job->written, gst_memory_unref);
  if (job->is_exported && !output->shared)
    job->is_downloaded = TRUE;
  if (job->report_resource && !job->error)
    memcpy (job->report, job->report_map.data, sizeof (job->report));
  end_job (job);
  if (!job->error)
    gst_cl_repacker_pack (output, &job->error);
}
