/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcompute.h"

#include "gstclqueue.h"
#include "opencl/gstclallocator.h"

static gboolean
fill_store (GstClJob *job, const GstClResource *resource, GstClStore *store)
{
  GstClBuffer *buffer = &store->buffer;
  cl_ulong constant_memory = job->device->constant_memory;
  cl_event event;

  /* After a failure, the last upload may not have happened. */
  if (resource->values && resource->values == store->values &&
      !g_atomic_int_get (&job->device->is_retired))
    return TRUE;

  g_clear_pointer (&store->values, g_bytes_unref);
  /* A constant argument counts with the size of its whole buffer. */
  if (resource->values && resource->size <= constant_memory &&
      buffer->size > constant_memory)
    gst_cl_buffer_clear (buffer);
  if (!gst_cl_commands_reserve (
          &job->commands, buffer, resource->size, &job->error))
    return FALSE;
  if (!resource->values)
    return TRUE;

  cl_int status = clEnqueueWriteBuffer (job->commands.handle, buffer->handle,
      CL_FALSE, 0, resource->size, g_bytes_get_data (resource->values, NULL), 0,
      NULL, &event);

  if (status == CL_SUCCESS)
    store->values = g_bytes_ref (resource->values);
  return gst_cl_commands_record (
      &job->commands, status, &event, "upload settings", &job->error);
}

/* States get their buffers later, when a kernel first takes them. */
static gboolean
find_buffers (GstClJob *job)
{
  for (guint i = 0; i < job->resources->len; i++) {
    GstClResource *resource = job->resources->pdata[i];
    GstClStore *store = &g_array_index (job->queue->others, GstClStore, i);

    if (resource->table)
      gst_cl_planes_set_buffer (&resource->planes, resource->table->buffer);
    else if (resource->state)
      continue;
    else if (fill_store (job, resource, store))
      gst_cl_planes_set_buffer (&resource->planes, store->buffer.handle);
    else
      return FALSE;
  }
  return TRUE;
}

static gboolean
use_frame (GstClJob *job, GstClFrame *frame)
{
  gboolean is_output = frame == &job->output;

  if (frame->memory)
    return gst_cl_job_use_memory (
        job, &frame->resource, frame->memory, is_output);

  gboolean ok = is_output ? gst_cl_transfer_prepare_download (&frame->transfer,
                                &job->commands, &frame->host, &job->error)
                          : gst_cl_transfer_upload (&frame->transfer,
                                &job->commands, &frame->host, &job->error);

  frame->resource.planes = frame->transfer.planes;
  return ok;
}

/* Pictures */

static GstBuffer *
acquire_copy (GstClStore *store, GstClDevice *device, gsize size)
{
  GstBuffer *buffer = NULL;

  if (size != store->pool_size) {
    g_autoptr (GstAllocator) allocator = gst_cl_memory_allocator_new (device);
    GstBufferPool *pool = gst_buffer_pool_new ();
    GstStructure *config = gst_buffer_pool_get_config (pool);

    gst_buffer_pool_config_set_params (config, NULL, size, 0, 0);
    gst_buffer_pool_config_set_allocator (config, allocator, NULL);
    gst_buffer_pool_set_config (pool, config);
    gst_buffer_pool_set_active (pool, TRUE);
    gst_cl_store_drop_pool (store);
    store->pool = pool;
    store->pool_size = size;
  }
  gst_buffer_pool_acquire_buffer (store->pool, &buffer, NULL);
  return buffer;
}

/* Puts the job's next commands in a queue where they wait for no download. */
static gboolean
enter_early_queue (GstClJob *job)
{
  GstClQueue *queue = job->queue;

  if (!queue->early)
    queue->early = gst_cl_create_queue (job->device, &job->error);
  if (queue->early)
    job->commands.handle = queue->early;
  return queue->early != NULL;
}

static gboolean
upload_picture (GstClJob *job, GstClFrame *frame, GstMemory *copy)
{
  GstClHostFrame mapped;
  GstMapInfo map;

  if (job->device->transfer == GST_CL_TRANSFER_MAP) {
    if (!gst_memory_map (copy, &map, GST_MAP_WRITE))
      return gst_cl_check (CL_MAP_FAILURE, "map a frame", &job->error);
    gst_cl_host_frame_init (&mapped, &frame->host.layout, map.data);
    gst_cl_host_frame_copy (&mapped, &frame->host);
    gst_memory_unmap (copy, &map);
    return TRUE;
  }

  cl_command_queue handle = job->commands.handle;
  gboolean ok = (!frame->port || enter_early_queue (job)) &&
      gst_cl_job_use_memory (job, &frame->resource, copy, TRUE) &&
      gst_cl_transfer_upload_into (&frame->transfer, &job->commands,
          &frame->host, &frame->resource.planes, &job->error) &&
      gst_cl_check (
          clFlush (job->commands.handle), "upload a frame", &job->error);

  if (ok)
    gst_cl_memory_end_write (copy, &job->commands);
  job->commands.handle = handle;
  return ok;
}

static gboolean
use_picture (GstClJob *job, GstClFrame *frame, GstClStore *store)
{
  GstClPicture *picture = frame->picture;
  GST_CL_LOCK_FOR_SCOPE (&picture->lock);
  /* Only a picture whose format is told at run time is read in whole words. */
  gboolean may_stay = frame->port ||
      (gst_buffer_n_memory (frame->buffer) > 0 &&
          gst_buffer_peek_memory (frame->buffer, 0)->maxsize % 4 == 0);

  if (frame->port && !frame->port->is_on_device) {
    job->n_uploads += !picture->is_counted;
    picture->is_counted = TRUE;
  }
  gst_cl_planes_set_layout (&frame->resource.planes, &frame->host.layout);
  for (GSList *link = picture->copies; link; link = link->next) {
    GstMemory *copy = gst_buffer_peek_memory (link->data, 0);

    if (gst_cl_memory_get_device (copy) == job->device)
      return gst_cl_job_use_memory (job, &frame->resource, copy, FALSE);
  }
  if (!gst_cl_frame_open (
          frame, GST_MAP_READ, may_stay ? job->device : NULL, &job->error)) {
    g_prefix_error (&job->error, "%s: ", picture->name);
    return FALSE;
  }
  if (frame->memory ||
      (frame->port && job->device->transfer == GST_CL_TRANSFER_SHARE))
    return use_frame (job, frame);
  if (gst_cl_transfer_wrap_words (
          &frame->transfer, job->device, &frame->host)) {
    frame->resource.planes = frame->transfer.planes;
    return TRUE;
  }

  g_autoptr (GstBuffer) buffer =
      acquire_copy (store, job->device, frame->host.layout.size);
  GstMemory *copy = gst_buffer_peek_memory (buffer, 0);

  /* Opening may have found some of the planes of a frame that it then mapped.
   */
  gst_cl_planes_set_layout (&frame->resource.planes, &frame->host.layout);
  if (!upload_picture (job, frame, copy))
    return FALSE;
  picture->copies =
      g_slist_prepend (picture->copies, g_steal_pointer (&buffer));
  return gst_cl_job_use_memory (job, &frame->resource, copy, FALSE);
}

/* Inputs */

/* Whether the input crosses a bus, into one of the queue's buffers. */
static gboolean
is_copied (const GstClJob *job, const GstClFrame *input)
{
  return !input->picture && !input->memory &&
      job->device->transfer == GST_CL_TRANSFER_COPY;
}

/* Returns whether an earlier input is the same picture, and has been found. */
static gboolean
repeat_picture (const GstClJob *job, guint index)
{
  GstClFrame *input = gst_cl_job_get_input (job, index);

  for (guint i = 0; i < index; i++) {
    const GstClFrame *other = gst_cl_job_get_input (job, i);

    if (other->picture == input->picture) {
      input->resource.planes = other->resource.planes;
      return TRUE;
    }
  }
  return FALSE;
}

/* Uses the inputs that are copied, or else the others. */
static gboolean
use_inputs (GstClJob *job, gboolean are_copied)
{
  for (guint i = 0; i < job->inputs->len; i++) {
    GstClFrame *input = gst_cl_job_get_input (job, i);
    GstClStore *store = &g_array_index (job->queue->frames, GstClStore, i + 1);

    if (is_copied (job, input) == are_copied &&
        !(input->picture
                ? repeat_picture (job, i) || use_picture (job, input, store)
                : use_frame (job, input)))
      return FALSE;
  }
  return TRUE;
}

/* The inputs' buffers are free while the job before this one is still being
 * downloaded. Uploading then hides the kernels' time behind the bus's. */
static gboolean
upload_early (GstClJob *job)
{
  GstClQueue *queue = job->queue;
  GstClCommands *commands = &job->commands;
  GError **error = &job->error;

  gboolean ok = enter_early_queue (job) &&
      gst_cl_commands_wait_for_event (commands, queue->inputs_read, error) &&
      use_inputs (job, TRUE) &&
      gst_cl_check (clFlush (queue->early), "start a frame", error);

  commands->handle = queue->handle;
  return ok &&
      gst_cl_commands_wait_for_event (
          commands, gst_cl_commands_get_last (commands), error);
}

/* Kernels */

/* A job has each state only from its first use to its last, so the rest of it
 * overlaps the jobs before and after. number counts dispatches from 1. */
static gboolean
launch (GstClJob *job, guint number)
{
  const GstClDispatch *dispatch =
      &g_array_index (job->dispatches, GstClDispatch, number - 1);
  cl_event event;

  for (guint i = 0; i < job->resources->len; i++) {
    GstClResource *resource = job->resources->pdata[i];

    if (resource->state && resource->first_use == number &&
        !gst_cl_job_use_memory (
            job, resource, resource->state, !resource->is_read_only))
      return FALSE;
  }

  cl_int status =
      gst_cl_program_launch (dispatch, job->commands.handle, &event);

  if (!gst_cl_commands_record (
          &job->commands, status, &event, "run a kernel", &job->error))
    return FALSE;
  for (guint i = 0; i < job->resources->len; i++) {
    const GstClResource *resource = job->resources->pdata[i];

    if (resource->state && !resource->is_read_only &&
        resource->last_use == number)
      gst_cl_memory_end_write (resource->state, &job->commands);
  }
  return TRUE;
}

/* Into pinned memory, since a driver may wait for a read into any other. */
static gboolean
download_report (GstClJob *job)
{
  cl_int status = CL_OUT_OF_HOST_MEMORY;
  gsize size = job->report_resource->size;
  cl_event event = NULL;

  if (!job->report_memory || job->report_memory->size < size) {
    g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (job->device);

    gst_cl_job_free_report (job);
    job->report_memory = gst_allocator_alloc (allocator, size, NULL);
    if (job->report_memory)
      gst_memory_map (job->report_memory, &job->report_map, GST_MAP_READWRITE);
  }
  if (job->report_memory)
    status = clEnqueueReadBuffer (job->commands.handle,
        job->report_resource->planes.buffers[0], CL_FALSE, 0, size,
        job->report_map.data, 0, NULL, &event);
  return gst_cl_commands_record (
      &job->commands, status, &event, "download measurements", &job->error);
}

/* Chains */

/* On NVIDIA's driver, a kernel that waits for one of another queue also waits
 * for any download that has been started. So the kernels of a chain of elements
 * all go in the first element's queue. Branches after a tee keep their own,
 * so that a slow one holds up no other. */
static gboolean
borrow_queue (GstClJob *job, gboolean has_copies)
{
  GstClQueue *queue = job->queue;
  const GstClFrame *input = gst_cl_job_get_input (job, 0);
  gboolean had_borrowed = queue->has_borrowed;

  if (input->memory && !has_copies && gst_buffer_is_writable (input->buffer))
    job->borrowed = gst_cl_memory_borrow_queue (input->memory);
  queue->has_borrowed = job->borrowed != NULL;
  if (job->borrowed)
    job->commands.handle = job->borrowed;
  /* The job before may still be using the queue's buffers. */
  return !(had_borrowed || job->borrowed) ||
      g_atomic_int_get (&queue->n_jobs) == 1 || !queue->last ||
      gst_cl_commands_wait_for_event (&job->commands, queue->last, &job->error);
}

/* A download would hold up the borrowed queue. */
static gboolean
return_to_own_queue (GstClJob *job)
{
  if (!job->borrowed)
    return TRUE;
  job->commands.handle = job->queue->handle;
  return gst_cl_check (clFlush (job->borrowed), "start a frame", &job->error) &&
      gst_cl_commands_wait_for_event (&job->commands,
          gst_cl_commands_get_last (&job->commands), &job->error);
}

static gboolean
enqueue (GstClJob *job)
{
  GstClQueue *queue = job->queue;
  gboolean is_downloaded = !job->output.memory && !job->is_ahead,
           has_copies = FALSE;

  for (guint i = 0; i < job->inputs->len; i++)
    has_copies |= is_copied (job, gst_cl_job_get_input (job, i));

  gboolean is_early = has_copies && is_downloaded && queue->inputs_read &&
      g_atomic_int_get (&queue->n_jobs) > 1;

  if (!borrow_queue (job, has_copies) || !find_buffers (job) ||
      !(is_early ? upload_early (job) : use_inputs (job, TRUE)) ||
      !use_inputs (job, FALSE) ||
      !(job->is_ahead || use_frame (job, &job->output)))
    return FALSE;
  for (guint number = 1; number <= job->dispatches->len; number++) {
    if (!launch (job, number))
      return FALSE;
  }
  if (has_copies)
    gst_cl_commands_keep_last (&job->commands, &queue->inputs_read);
  if ((is_downloaded || job->report_resource) && !return_to_own_queue (job))
    return FALSE;
  if (job->report_resource && !download_report (job))
    return FALSE;
  return !is_downloaded ||
      gst_cl_transfer_download (
          &job->output.transfer, &job->commands, &job->error);
}

gboolean
gst_cl_compute_prepare (GstClJob *job)
{
  job->enqueue = enqueue;
  /* A picture is opened only if the device turns out to have no copy. */
  for (guint i = 0; i < job->inputs->len; i++) {
    GstClFrame *input = gst_cl_job_get_input (job, i);

    if (!input->picture && !gst_cl_job_open_frame (job, input, TRUE))
      return FALSE;
    job->is_uploaded |= input->port && !input->port->is_on_device;
  }
  return job->is_ahead || gst_cl_job_open_frame (job, &job->output, TRUE);
}
