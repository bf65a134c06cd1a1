/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcljob.h"

static void
clear_dispatch (gpointer dispatch)
{
  g_clear_pointer (&((GstClDispatch *) dispatch)->program, gst_cl_build_unref);
}

GstClJob *
gst_cl_job_new (GstClDevice *device)
{
  GstClJob *job = g_new0 (GstClJob, 1);

  job->device = device;
  job->n_resources = GST_CL_N_FRAME_RESOURCES;
  job->dispatches = g_array_new (FALSE, FALSE, sizeof (GstClDispatch));
  job->has_allocated = TRUE;
  g_array_set_clear_func (job->dispatches, clear_dispatch);
  gst_cl_commands_init (&job->commands, device);
  return job;
}

void
gst_cl_job_free (GstClJob *job)
{
  for (guint i = 0; i < GST_CL_N_FRAME_RESOURCES; i++)
    gst_cl_transfer_clear (&job->transfers[i]);
  if (job->report_memory) {
    gst_memory_unmap (job->report_memory, &job->report_map);
    gst_memory_unref (job->report_memory);
  }
  g_array_unref (job->dispatches);
  gst_cl_commands_clear (&job->commands);
  g_free (job);
}

void
gst_cl_job_release (GstClJob *job)
{
  g_autoptr (GAsyncQueue) pool = g_steal_pointer (&job->pool);

  for (guint i = 0; i < GST_CL_N_FRAME_RESOURCES; i++)
    gst_cl_frame_clear (&job->frames[i]);
  g_clear_pointer (&job->second, gst_cl_picture_unref);
  for (guint i = 0; i < job->n_resources; i++) {
    g_clear_pointer (&job->resources[i].values, g_bytes_unref);
    g_clear_pointer (&job->resources[i].table, gst_cl_build_unref);
    g_clear_pointer (&job->resources[i].state, gst_memory_unref);
    job->resources[i].size = 0;
    job->images[i] = (GstClImage){ 0 };
  }
  job->n_resources = GST_CL_N_FRAME_RESOURCES;
  job->report_resource = GST_CL_RESOURCE_NONE;
  memset (job->report, 0, sizeof (job->report));
  g_array_set_size (job->dispatches, 0);
  g_clear_error (&job->error);
  /* A job that never ran has yet to allocate. */
  job->has_allocated &= !job->queue;
  job->queue = NULL;
  job->geometry = (GstClGeometry){ 0 };
  job->has_state = job->is_staged = job->is_finished = FALSE;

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

void
gst_cl_job_set_frame_info (
    GstClJob *job, guint resource, const GstVideoInfo *info)
{
  gst_cl_frame_init (&job->frames[resource], info);
  job->resources[resource].size = job->frames[resource].host.layout.size;
}

void
gst_cl_job_set_second (GstClJob *job, GstClPicture *picture)
{
  job->second = g_atomic_rc_box_acquire (picture);
  gst_cl_job_set_frame_info (job, GST_CL_RESOURCE_SECOND_INPUT, &picture->info);
  job->frames[GST_CL_RESOURCE_SECOND_INPUT].buffer =
      gst_buffer_ref (picture->buffer);
}

static guint
add_resource (GstClJob *job, GstClResource resource, const GstClLayout *layout)
{
  guint number = job->n_resources++;

  g_assert (number < GST_CL_MAX_RESOURCES);
  job->resources[number] = resource;
  if (layout)
    gst_cl_image_set_layout (&job->images[number], layout);
  return number;
}

guint
gst_cl_job_add_scratch (GstClJob *job, const GstClLayout *layout)
{
  return add_resource (job, (GstClResource){ layout->size }, layout);
}

guint
gst_cl_job_add_report (GstClJob *job)
{
  job->report_resource =
      add_resource (job, (GstClResource){ sizeof (job->report) }, NULL);
  return job->report_resource;
}

guint
gst_cl_job_add_values (GstClJob *job, GBytes *values)
{
  return add_resource (job,
      (GstClResource){ g_bytes_get_size (values), g_bytes_ref (values) }, NULL);
}

guint
gst_cl_job_add_table (GstClJob *job, GstClTable *table)
{
  return add_resource (
      job, (GstClResource){ .table = gst_cl_build_ref (table) }, NULL);
}

guint
gst_cl_job_add_state (
    GstClJob *job, GstMemory *memory, const GstClLayout *layout)
{
  job->has_state = TRUE;
  return add_resource (job,
      (GstClResource){ layout->size, .state = gst_memory_ref (memory) },
      layout);
}

void
gst_cl_job_add_dispatch (GstClJob *job, const GstClDispatch *dispatch)
{
  if (dispatch->n_groups == 0)
    return;
  if (dispatch->program)
    gst_cl_build_ref (dispatch->program);
  g_array_append_vals (job->dispatches, dispatch, 1);
}

gboolean
gst_cl_job_use_memory (
    GstClJob *job, guint number, GstMemory *memory, gboolean is_written)
{
  return gst_cl_image_set_buffer (&job->images[number],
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
        argument.number + limit - gst_cl_device_get_free_local_memory (device);
  else if (argument.kind == GST_CL_ARGUMENT_CONSTANT)
    needed = GST_ROUND_UP_64 (job->resources[argument.number].size);
  if (needed > limit)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The filter is too wide for %s: it needs %" G_GUINT64_FORMAT
        " bytes of %s memory, and the device has %" G_GUINT64_FORMAT,
        device->name, needed, is_local ? "local" : "constant", limit);
  return needed <= limit;
}

gboolean
gst_cl_job_check_limits (const GstClJob *job, GError **error)
{
  const GstClDevice *device = job->device;
  guint64 largest = 0, total = 0;

  for (guint i = 0; i < job->n_resources; i++) {
    const GstClResource *resource = &job->resources[i];

    largest = MAX (largest, resource->size);
    total += (guint64) resource->size * (resource->state ? 1 : job->depth);
  }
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
