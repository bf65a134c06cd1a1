/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcommands.h"

#define POLL_MICROSECONDS 50

static void
release_event (gpointer event)
{
  clReleaseEvent (event);
}

GPtrArray *
gst_cl_event_array_new (void)
{
  return g_ptr_array_new_with_free_func (release_event);
}

cl_command_queue
gst_cl_create_queue (const GstClDevice *device, GError **error)
{
  cl_int status;
  cl_command_queue handle =
      clCreateCommandQueue (device->context, device->id, 0, &status);

  gst_cl_check (status, "create a queue", error);
  return handle;
}

void
gst_cl_commands_init (GstClCommands *commands, GstClDevice *device)
{
  *commands = (GstClCommands){ gst_object_ref (device), NULL,
    gst_cl_event_array_new () };
}

void
gst_cl_commands_clear (GstClCommands *commands)
{
  g_ptr_array_unref (commands->events);
  gst_object_unref (commands->device);
}

gboolean
gst_cl_commands_record (GstClCommands *commands, cl_int status,
    const cl_event *event, const gchar *action, GError **error)
{
  if (status == CL_SUCCESS)
    g_ptr_array_add (commands->events, *event);
  return gst_cl_check (status, action, error);
}

gboolean
gst_cl_commands_wait_for_event (
    GstClCommands *commands, cl_event other, GError **error)
{
  cl_command_queue queue = NULL;
  cl_event event;

  clGetEventInfo (
      other, CL_EVENT_COMMAND_QUEUE, sizeof (cl_command_queue), &queue, NULL);
  if (queue == commands->handle)
    return TRUE;

  cl_int status =
      clEnqueueBarrierWithWaitList (commands->handle, 1, &other, &event);

  return gst_cl_commands_record (
      commands, status, &event, "wait for a frame", error);
}

cl_event
gst_cl_commands_get_last (const GstClCommands *commands)
{
  return commands->events->pdata[commands->events->len - 1];
}

void
gst_cl_commands_keep_last (const GstClCommands *commands, cl_event *kept)
{
  g_clear_pointer (kept, clReleaseEvent);
  *kept = gst_cl_commands_get_last (commands);
  clRetainEvent (*kept);
}

/* Returns the command's execution status, which is negative after a failure. */
static cl_int
get_state (cl_event event)
{
  cl_int state;

  return clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS,
             sizeof (state), &state, NULL) == CL_SUCCESS
      ? state
      : CL_INVALID_EVENT;
}

gboolean
gst_cl_event_is_complete (cl_event event)
{
  return get_state (event) == CL_COMPLETE;
}

/* GPU drivers spin in clWaitForEvents() and deliver callbacks milliseconds
 * late. One long sleep and a few short ones cost neither a core nor much time.
 */
static void
sleep_until_over (GstClCommands *self, cl_event event)
{
  gint n_polls = 0;

  g_usleep (self->first_sleep);
  for (; get_state (event) > CL_COMPLETE; n_polls++)
    g_usleep (POLL_MICROSECONDS);

  if (n_polls == 0)
    self->first_sleep -= self->first_sleep / 8;
  else if (n_polls > 1)
    self->first_sleep += POLL_MICROSECONDS;
}

gboolean
gst_cl_commands_wait (
    GstClCommands *commands, gboolean may_spin, GError **error)
{
  const cl_event *events = (const cl_event *) commands->events->pdata;
  guint n_events = commands->events->len;

  if (n_events == 0)
    return TRUE;
  if (!may_spin && !commands->device->is_cpu)
    sleep_until_over (commands, gst_cl_commands_get_last (commands));
  return gst_cl_check (
      clWaitForEvents (n_events, events), "finish a frame", error);
}

void
gst_cl_commands_forget_events (GstClCommands *commands)
{
  g_ptr_array_set_size (commands->events, 0);
}

gboolean
gst_cl_commands_reserve (
    GstClCommands *commands, GstClBuffer *buffer, gsize size, GError **error)
{
  static const cl_uint zero = 0;
  cl_event event;
  cl_int status;

  if (size <= buffer->size)
    return TRUE;

  gst_cl_buffer_clear (buffer);
  size = GST_ROUND_UP_64 (size);
  buffer->handle = clCreateBuffer (commands->device->context,
      CL_MEM_READ_WRITE | buffer->flags, size, NULL, &status);
  if (status == CL_SUCCESS)
    /* Without the fill, a download would put stale device memory in the padding
     * of rows. */
    status = clEnqueueFillBuffer (commands->handle, buffer->handle, &zero,
        sizeof (zero), 0, size, 0, NULL, &event);
  if (!gst_cl_commands_record (
          commands, status, &event, "allocate memory", error))
    return FALSE;
  buffer->size = size;
  return TRUE;
}

void
gst_cl_buffer_clear (GstClBuffer *buffer)
{
  g_clear_pointer (&buffer->handle, clReleaseMemObject);
  buffer->size = 0;
}
