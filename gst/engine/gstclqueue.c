/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclqueue.h"

#include "gstclmove.h"
#include "gstclrepacker.h"
#include "opencl/gstclallocator.h"

#define INPUT GST_CL_RESOURCE_INPUT
#define SECOND_INPUT GST_CL_RESOURCE_SECOND_INPUT
#define OUTPUT GST_CL_RESOURCE_OUTPUT

GstClQueue *
gst_cl_queue_new (const GstClDevice *device, GError **error)
{
  GstClQueue *self = g_new0 (GstClQueue, 1);

  self->handle = gst_cl_create_queue (device, error);
  if (!self->handle)
    g_clear_pointer (&self, g_free);
  return self;
}

static void
drop_pictures (GstClQueue *self)
{
  if (self->pictures)
    gst_buffer_pool_set_active (self->pictures, FALSE);
  gst_clear_object (&self->pictures);
}

void
gst_cl_queue_free (GstClQueue *queue)
{
  drop_pictures (queue);
  for (guint i = 0; i < GST_CL_MAX_RESOURCES; i++) {
    gst_cl_buffer_clear (&queue->buffers[i]);
    g_clear_pointer (&queue->uploaded[i], g_bytes_unref);
  }
  g_clear_pointer (&queue->input_read, clReleaseEvent);
  g_clear_pointer (&queue->early, clReleaseCommandQueue);
  clReleaseCommandQueue (queue->handle);
  g_free (queue);
}

static gboolean
fill_buffer (GstClQueue *self, GstClJob *job, guint number)
{
  const GstClResource *resource = &job->resources[number];
  GstClBuffer *buffer = &self->buffers[number];
  cl_ulong constant_memory = job->device->constant_memory;
  cl_event event;

  /* After a failure, the last upload may not have happened. */
  if (resource->values && resource->values == self->uploaded[number] &&
      !g_atomic_int_get (&job->device->is_retired))
    return TRUE;

  g_clear_pointer (&self->uploaded[number], g_bytes_unref);
  /* A constant argument counts with the size of its whole buffer. */
  if (resource->values && resource->size <= constant_memory &&
      buffer->size > constant_memory)
    gst_cl_buffer_clear (buffer);
  if (!gst_cl_commands_reserve (
          &job->commands, buffer, resource->size, &job->error))
    return FALSE;
  if (!resource->values)
    return TRUE;

  cl_int status = clEnqueueWriteBuffer (self->handle, buffer->handle, CL_FALSE,
      0, resource->size, g_bytes_get_data (resource->values, NULL), 0, NULL,
      &event);

  if (status == CL_SUCCESS)
    self->uploaded[number] = g_bytes_ref (resource->values);
  return gst_cl_commands_record (
      &job->commands, status, &event, "upload settings", &job->error);
}

static gboolean
bind_resources (GstClQueue *self, GstClJob *job)
{
  for (guint i = GST_CL_N_FRAME_RESOURCES; i < job->n_resources; i++) {
    const GstClResource *resource = &job->resources[i];

    if (resource->table)
      gst_cl_image_set_buffer (&job->images[i], resource->table->buffer);
    else if (resource->state)
      continue;
    else if (fill_buffer (self, job, i))
      gst_cl_image_set_buffer (&job->images[i], self->buffers[i].handle);
    else
      return FALSE;
  }
  return TRUE;
}

static gboolean
use_frame (GstClJob *job, guint number)
{
  const GstClFrame *frame = &job->frames[number];
  GstClTransfer *transfer = &job->transfers[number];

  if (frame->memory) {
    job->images[number] = frame->image;
    return gst_cl_job_use_memory (job, number, frame->memory, number == OUTPUT);
  }

  gboolean ok = number == OUTPUT
      ? gst_cl_transfer_prepare_download (
            transfer, &job->commands, &frame->host, &job->error)
      : gst_cl_transfer_upload (
            transfer, &job->commands, &frame->host, &job->error);

  job->images[number] = transfer->image;
  return ok;
}

static GstBuffer *
acquire_picture (GstClQueue *self, GstClDevice *device, gsize size)
{
  GstBuffer *buffer = NULL;

  if (size != self->picture_size) {
    g_autoptr (GstAllocator) allocator = gst_cl_memory_allocator_new (device);
    GstBufferPool *pool = gst_buffer_pool_new ();
    GstStructure *config = gst_buffer_pool_get_config (pool);

    gst_buffer_pool_config_set_params (config, NULL, size, 0, 0);
    gst_buffer_pool_config_set_allocator (config, allocator, NULL);
    gst_buffer_pool_set_config (pool, config);
    gst_buffer_pool_set_active (pool, TRUE);
    drop_pictures (self);
    self->pictures = pool;
    self->picture_size = size;
  }
  gst_buffer_pool_acquire_buffer (self->pictures, &buffer, NULL);
  return buffer;
}

static gboolean
upload_second (GstClQueue *self, GstClJob *job, GstMemory *copy)
{
  const GstClHostFrame *frame = &job->frames[SECOND_INPUT].host;
  GstClHostFrame mapped;
  GstMapInfo map;

  if (job->device->transfer == GST_CL_TRANSFER_MAP) {
    if (!gst_memory_map (copy, &map, GST_MAP_WRITE))
      return gst_cl_check (CL_MAP_FAILURE, "map a frame", &job->error);
    gst_cl_host_frame_init (&mapped, &frame->layout, map.data);
    gst_cl_host_frame_copy (&mapped, frame);
    gst_memory_unmap (copy, &map);
    return TRUE;
  }
  if (!gst_cl_job_use_memory (job, SECOND_INPUT, copy, TRUE) ||
      !gst_cl_transfer_upload_into (&job->transfers[SECOND_INPUT],
          &job->commands, frame, &job->images[SECOND_INPUT], &job->error) ||
      !gst_cl_check (clFlush (self->handle), "upload a frame", &job->error))
    return FALSE;
  gst_cl_memory_end_write (copy, &job->commands);
  return TRUE;
}

static gboolean
use_second (GstClQueue *self, GstClJob *job)
{
  GstClFrame *frame = &job->frames[SECOND_INPUT];
  GstClPicture *picture = job->second;
  GST_CL_LOCK_FOR_SCOPE (&picture->lock);
  gboolean is_whole_words = gst_buffer_n_memory (frame->buffer) > 0 &&
      gst_buffer_peek_memory (frame->buffer, 0)->maxsize % 4 == 0;

  gst_cl_image_set_layout (&job->images[SECOND_INPUT], &frame->host.layout);
  for (GSList *link = picture->copies; link; link = link->next) {
    GstMemory *copy = gst_buffer_peek_memory (link->data, 0);

    if (gst_cl_memory_get_device (copy) == job->device)
      return gst_cl_job_use_memory (job, SECOND_INPUT, copy, FALSE);
  }
  if (!gst_cl_frame_open (frame, GST_MAP_READ,
          is_whole_words ? job->device : NULL, &job->error)) {
    g_prefix_error (&job->error, "The second picture: ");
    return FALSE;
  }
  if (frame->memory)
    return use_frame (job, SECOND_INPUT);
  if (gst_cl_transfer_share_words (
          &job->transfers[SECOND_INPUT], job->device, &frame->host)) {
    job->images[SECOND_INPUT] = job->transfers[SECOND_INPUT].image;
    return TRUE;
  }

  g_autoptr (GstBuffer) buffer =
      acquire_picture (self, job->device, frame->host.layout.size);
  GstMemory *copy = gst_buffer_peek_memory (buffer, 0);

  if (!upload_second (self, job, copy))
    return FALSE;
  picture->copies =
      g_slist_prepend (picture->copies, g_steal_pointer (&buffer));
  return gst_cl_job_use_memory (job, SECOND_INPUT, copy, FALSE);
}

/* The input's buffer is free while the job before this one is still being
 * downloaded. Uploading then hides the kernels' time behind the bus's. */
static gboolean
upload_early (GstClQueue *self, GstClJob *job)
{
  GstClCommands *commands = &job->commands;
  GError **error = &job->error;

  if (!self->early && !(self->early = gst_cl_create_queue (job->device, error)))
    return FALSE;

  commands->handle = self->early;
  gboolean ok =
      gst_cl_commands_wait_for_event (commands, self->input_read, error) &&
      use_frame (job, INPUT) &&
      gst_cl_check (clFlush (self->early), "start a frame", error);

  commands->handle = self->handle;
  return ok &&
      gst_cl_commands_wait_for_event (
          commands, gst_cl_commands_get_last (commands), error);
}

/* Returns a bit for each state that is an argument of these dispatches. */
static guint64
find_states (const GstClJob *job, guint first, guint end)
{
  guint64 states = 0;

  G_STATIC_ASSERT (GST_CL_MAX_RESOURCES <= 64);
  for (guint i = first; i < end && job->has_state; i++) {
    const GstClDispatch *dispatch =
        &g_array_index (job->dispatches, GstClDispatch, i);

    for (guint j = 0; j < dispatch->n_arguments; j++) {
      GstClArgument argument = dispatch->arguments[j];

      if (argument.kind != GST_CL_ARGUMENT_LOCAL &&
          argument.kind != GST_CL_ARGUMENT_VALUE &&
          job->resources[argument.number].state)
        states |= G_GUINT64_CONSTANT (1) << argument.number;
    }
  }
  return states;
}

#define FOR_EACH_STATE(number, states)                     \
  for (guint number = 0; (states) >> (number); (number)++) \
    if ((states) >> (number) &1)

/* A job has each state only from its first use to its last, so the rest of it
 * overlaps the jobs before and after. */
static gboolean
launch_kernels (GstClQueue *self, GstClJob *job)
{
  guint count = job->dispatches->len;
  guint64 begun = 0;

  for (guint i = 0; i < count; i++) {
    guint64 used = find_states (job, i, i + 1), beginning = used & ~begun;
    guint64 ending = used ? used & ~find_states (job, i + 1, count) : 0;
    cl_event event;

    FOR_EACH_STATE (number, beginning) {
      if (!gst_cl_job_use_memory (
              job, number, job->resources[number].state, TRUE))
        return FALSE;
    }
    begun |= used;

    cl_int status = gst_cl_program_launch (
        &g_array_index (job->dispatches, GstClDispatch, i), job->images,
        self->handle, &event);

    if (!gst_cl_commands_record (
            &job->commands, status, &event, "run a kernel", &job->error))
      return FALSE;
    FOR_EACH_STATE (number, ending)
      gst_cl_memory_end_write (job->resources[number].state, &job->commands);
  }
  return TRUE;
}

/* Into pinned memory, since a driver may wait for a read into any other. */
static gboolean
download_report (GstClQueue *self, GstClJob *job)
{
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  cl_event event = NULL;

  if (!job->report_memory) {
    g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (job->device);

    job->report_memory =
        gst_allocator_alloc (allocator, sizeof (job->report), NULL);
    if (job->report_memory)
      gst_memory_map (job->report_memory, &job->report_map, GST_MAP_READWRITE);
  }
  if (job->report_memory)
    status = clEnqueueReadBuffer (self->handle,
        job->images[job->report_resource].buffers[0], CL_FALSE, 0,
        sizeof (job->report), job->report_map.data, 0, NULL, &event);
  return gst_cl_commands_record (
      &job->commands, status, &event, "download measurements", &job->error);
}

static gboolean
enqueue_filter (GstClQueue *self, GstClJob *job)
{
  gboolean is_input_copied = !job->frames[INPUT].memory &&
      job->device->transfer == GST_CL_TRANSFER_COPY;
  gboolean is_downloaded = !job->frames[OUTPUT].memory;
  gboolean is_early = is_input_copied && is_downloaded && self->input_read &&
      g_atomic_int_get (&self->n_jobs) > 1;

  if (!bind_resources (self, job) ||
      !(is_early ? upload_early (self, job) : use_frame (job, INPUT)) ||
      (job->second && !use_second (self, job)) || !use_frame (job, OUTPUT) ||
      !launch_kernels (self, job))
    return FALSE;
  if (is_input_copied)
    gst_cl_commands_keep_last (&job->commands, &self->input_read);
  if (job->report_resource && !download_report (self, job))
    return FALSE;
  return !is_downloaded ||
      gst_cl_transfer_download (
          &job->transfers[OUTPUT], &job->commands, &job->error);
}

static void
end_job (GstClJob *job)
{
  /* Commands may still be using the host's memory. */
  if (job->error)
    clFinish (job->commands.handle);
  if (gst_cl_is_device_fault (job->error))
    gst_cl_device_retire (job->device);
  gst_cl_commands_forget_events (&job->commands);
  for (guint i = 0; i < GST_CL_N_FRAME_RESOURCES; i++) {
    job->is_staged |= job->transfers[i].is_staged;
    gst_cl_transfer_end (&job->transfers[i]);
  }
}

gboolean
gst_cl_queue_submit (GstClQueue *queue, GstClJob *job)
{
  GstClFrame *input = &job->frames[INPUT], *output = &job->frames[OUTPUT];
  gboolean is_move = job->dispatches->len == 0;

  job->commands.handle = queue->handle;
  for (guint i = 0; i < GST_CL_N_FRAME_RESOURCES; i++)
    job->transfers[i].copy = &queue->buffers[i];

  if (!(is_move ? gst_cl_move_enqueue (job) : enqueue_filter (queue, job)) ||
      !gst_cl_check (clFlush (queue->handle), "start a frame", &job->error)) {
    if (queue->early)
      clFinish (queue->early);
    end_job (job);
    return FALSE;
  }

  if (output->memory) {
    gst_cl_memory_end_write (output->memory, &job->commands);
    job->written = gst_memory_ref (output->memory);
  }
  if (job->transfers[INPUT].is_staged)
    gst_cl_frame_clear (input);
  return TRUE;
}

void
gst_cl_queue_finish (GstClJob *job)
{
  GstClFrame *output = &job->frames[OUTPUT];

  if (gst_cl_commands_wait (&job->commands, job->is_urgent, &job->error) &&
      gst_cl_transfer_deliver (&job->transfers[OUTPUT], &job->error))
    gst_cl_frame_deliver (output, &job->error);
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
