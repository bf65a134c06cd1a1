/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcljob.h"

#include "gstclrepacker.h"

static void
clear_dispatch (gpointer dispatch)
{
  g_clear_pointer (&((GstClDispatch *) dispatch)->program, gst_cl_build_unref);
}

static void
free_resource (gpointer data)
{
  GstClResource *resource = data;

  g_clear_pointer (&resource->values, g_bytes_unref);
  g_clear_pointer (&resource->table, gst_cl_build_unref);
  g_clear_pointer (&resource->state, gst_memory_unref);
  g_free (resource);
}

static void
free_input (gpointer frame)
{
  gst_cl_transfer_clear (&((GstClFrame *) frame)->transfer);
  g_free (frame);
}

GstClJob *
gst_cl_job_new (GstClDevice *device)
{
  GstClJob *job = g_new0 (GstClJob, 1);

  job->device = device;
  job->inputs = g_ptr_array_new ();
  job->spare_inputs = g_ptr_array_new_with_free_func (free_input);
  job->resources = g_ptr_array_new_with_free_func (free_resource);
  job->dispatches = g_array_new (FALSE, FALSE, sizeof (GstClDispatch));
  job->has_allocated = TRUE;
  g_array_set_clear_func (job->dispatches, clear_dispatch);
  gst_cl_commands_init (&job->commands, device);
  return job;
}

void
gst_cl_job_free_report (GstClJob *job)
{
  if (job->report_memory)
    gst_memory_unmap (job->report_memory, &job->report_map);
  g_clear_pointer (&job->report_memory, gst_memory_unref);
}

void
gst_cl_job_free (GstClJob *job)
{
  gst_cl_transfer_clear (&job->output.transfer);
  gst_cl_job_free_report (job);
  g_ptr_array_unref (job->inputs);
  g_ptr_array_unref (job->spare_inputs);
  g_ptr_array_unref (job->resources);
  g_array_unref (job->dispatches);
  gst_cl_commands_clear (&job->commands);
  g_free (job);
}

static gpointer
pop (GPtrArray *array)
{
  return g_ptr_array_steal_index (array, array->len - 1);
}

void
gst_cl_job_release (GstClJob *job)
{
  g_autoptr (GAsyncQueue) pool = g_steal_pointer (&job->pool);

  /* From the last, so that each input finds its staging memory again. */
  while (job->inputs->len > 0) {
    GstClFrame *input = pop (job->inputs);

    gst_cl_frame_clear (input);
    g_ptr_array_add (job->spare_inputs, input);
  }
  gst_cl_frame_clear (&job->output);
  g_ptr_array_set_size (job->resources, 0);
  job->report_resource = NULL;
  memset (job->report, 0, sizeof (job->report));
  g_array_set_size (job->dispatches, 0);
  g_clear_error (&job->error);
  /* A job that never ran has yet to allocate. */
  job->has_allocated &= !job->queue;
  job->queue = NULL;
  job->n_uploads = 0;
  job->is_uploaded = job->is_downloaded = job->is_exported = FALSE;
  job->has_state = job->is_ahead = job->is_staged = job->is_finished = FALSE;

  if (pool)
    g_async_queue_push_front (pool, job);
  else
    gst_cl_job_free (job);
}

gboolean
gst_cl_job_is_handed_over (const GstClJob *job)
{
  return job->is_downloaded || job->is_exported;
}

static GstClFrame *
add_frame (GstClJob *job, const GstVideoInfo *info, GstClLayout layout,
    GstBuffer *buffer)
{
  GstClFrame *frame = job->spare_inputs->len > 0 ? pop (job->spare_inputs)
                                                 : g_new0 (GstClFrame, 1);

  gst_cl_frame_init (frame, info, layout);
  frame->buffer = buffer;
  g_ptr_array_add (job->inputs, frame);
  return frame;
}

GstClFrame *
gst_cl_job_add_input (GstClJob *job, const GstClPort *port, GstBuffer *buffer)
{
  GstClFrame *frame =
      add_frame (job, gst_cl_port_get_device_info (port), port->layout, buffer);

  frame->port = port;
  return frame;
}

GstClFrame *
gst_cl_job_add_picture (GstClJob *job, GstClPicture *picture)
{
  GstClFrame *frame = add_frame (job, &picture->info,
      gst_cl_get_layout (&picture->info), gst_buffer_ref (picture->buffer));

  frame->picture = g_atomic_rc_box_acquire (picture);
  return frame;
}

void
gst_cl_job_set_output (GstClJob *job, const GstClPort *port)
{
  gst_cl_frame_init (
      &job->output, gst_cl_port_get_device_info (port), port->layout);
  job->output.port = port;
}

static GstClResource *
add_resource (GstClJob *job, GstClResource contents, const GstClLayout *layout)
{
  GstClResource *resource = g_memdup2 (&contents, sizeof (contents));

  if (layout) {
    resource->size = layout->size;
    gst_cl_planes_set_layout (&resource->planes, layout);
  }
  g_ptr_array_add (job->resources, resource);
  return resource;
}

GstClResource *
gst_cl_job_add_scratch (GstClJob *job, const GstClLayout *layout)
{
  return add_resource (job, (GstClResource){ 0 }, layout);
}

GstClResource *
gst_cl_job_add_report (GstClJob *job, gsize size)
{
  job->report_resource = add_resource (job, (GstClResource){ size }, NULL);
  return job->report_resource;
}

GstClResource *
gst_cl_job_add_values (GstClJob *job, GBytes *values)
{
  return add_resource (job,
      (GstClResource){
          g_bytes_get_size (values), .values = g_bytes_ref (values) },
      NULL);
}

GstClResource *
gst_cl_job_add_table (GstClJob *job, GstClTable *table)
{
  return add_resource (
      job, (GstClResource){ .table = gst_cl_build_ref (table) }, NULL);
}

GstClResource *
gst_cl_job_add_state (
    GstClJob *job, GstMemory *memory, const GstClLayout *layout)
{
  job->has_state = TRUE;
  return add_resource (
      job, (GstClResource){ .state = gst_memory_ref (memory) }, layout);
}

GstClResource *
gst_cl_job_add_cache (GstClJob *job, GstMemory *memory, gboolean is_filled)
{
  return add_resource (job,
      (GstClResource){ memory->size, .state = gst_memory_ref (memory),
          .is_read_only = is_filled },
      NULL);
}

void
gst_cl_job_add_dispatch (GstClJob *job, const GstClDispatch *dispatch)
{
  if (dispatch->program)
    gst_cl_build_ref (dispatch->program);
  g_array_append_vals (job->dispatches, dispatch, 1);
  for (guint i = 0; i < dispatch->n_arguments; i++) {
    GstClResource *resource = dispatch->arguments[i].resource;

    if (resource) {
      resource->last_use = job->dispatches->len;
      resource->first_use = resource->first_use ?: resource->last_use;
    }
  }
}

gboolean
gst_cl_job_open_frame (GstClJob *job, GstClFrame *frame, gboolean may_stay)
{
  gboolean is_output = frame == &job->output;

  job->is_staged |= frame->port->repacker != NULL;
  if (!(is_output ? gst_cl_repacker_divert (frame, &job->error)
                  : gst_cl_repacker_unpack (frame, &job->error)) ||
      !gst_cl_frame_open (frame, is_output ? GST_MAP_WRITE : GST_MAP_READ,
          may_stay ? job->device : NULL, &job->error))
    return FALSE;

  /* A neighbour on another device is reached through the host too. */
  gboolean passes_host = !frame->shared &&
      (!frame->port->is_on_device || (may_stay && !frame->memory));

  if (is_output) {
    job->is_exported = frame->shared != NULL;
    job->is_downloaded = passes_host;
  } else {
    job->is_uploaded |= passes_host;
    job->n_uploads += passes_host;
  }
  return TRUE;
}

gboolean
gst_cl_job_use_memory (GstClJob *job, GstClResource *resource,
    GstMemory *memory, gboolean is_written)
{
  return gst_cl_planes_set_buffer (&resource->planes,
      gst_cl_memory_begin (memory, &job->commands, is_written, &job->error));
}

static gboolean
check_argument (const GstClJob *job, GstClArgument argument, GError **error)
{
  const GstClDevice *device = job->device;
  gboolean is_local = argument.kind == GST_CL_ARGUMENT_LOCAL;
  guint64 limit = is_local ? device->local_memory : device->constant_memory;
  guint64 needed = 0;

  if (is_local)
    needed =
        argument.size + limit - gst_cl_device_get_free_local_memory (device);
  else if (argument.kind == GST_CL_ARGUMENT_CONSTANT && argument.resource)
    needed = GST_ROUND_UP_64 (argument.resource->size);
  if (needed > limit)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The filter is too wide for %s: it needs %" G_GUINT64_FORMAT
        " bytes of %s memory, and the device has %" G_GUINT64_FORMAT,
        device->name, needed, is_local ? "local" : "constant", limit);
  return needed <= limit;
}

static void
add_size (const GstClJob *job, const GstClResource *resource, guint64 *largest,
    guint64 *total)
{
  *largest = MAX (*largest, resource->size);
  *total += (guint64) resource->size * (resource->state ? 1 : job->depth);
}

gboolean
gst_cl_job_check_limits (const GstClJob *job, GError **error)
{
  const GstClDevice *device = job->device;
  guint64 largest = 0, total = 0;

  add_size (job, &job->output.resource, &largest, &total);
  for (guint i = 0; i < job->inputs->len; i++)
    add_size (job, &gst_cl_job_get_input (job, i)->resource, &largest, &total);
  for (guint i = 0; i < job->resources->len; i++)
    add_size (job, job->resources->pdata[i], &largest, &total);
  if (largest > device->largest_buffer || total > device->global_memory) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The frame is too large for %s: it needs a buffer of %" G_GUINT64_FORMAT
        " bytes and %" G_GUINT64_FORMAT " in all at queue-depth %u; the device "
        "allows %" G_GUINT64_FORMAT " and %" G_GUINT64_FORMAT,
        device->name, largest, total, job->depth,
        (guint64) device->largest_buffer, (guint64) device->global_memory);
    return FALSE;
  }

  for (guint i = 0; i < job->dispatches->len; i++) {
    const GstClDispatch *dispatch =
        &g_array_index (job->dispatches, GstClDispatch, i);

    for (guint j = 0; j < dispatch->n_arguments; j++) {
      if (!check_argument (job, dispatch->arguments[j], error))
        return FALSE;
    }
  }
  return TRUE;
}
