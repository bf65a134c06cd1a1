/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commands that one frame puts on in-order queues. Their events are kept,
 * so that a failure of any command is noticed. */

#pragma once

#include "gstcldevice.h"

typedef struct {
  GstClDevice *device;
  cl_command_queue handle; /* borrowed: where the next command goes */
  GPtrArray *events;
  gint64 first_sleep; /* microseconds to sleep before polling */
} GstClCommands;

/* A device buffer that grows when it has to. */
typedef struct {
  cl_mem handle;
  gsize size;
  cl_mem_flags flags; /* beside CL_MEM_READ_WRITE */
} GstClBuffer;

cl_command_queue gst_cl_create_queue (
    const GstClDevice *device, GError **error);

void gst_cl_commands_init (GstClCommands *commands, GstClDevice *device);
void gst_cl_commands_clear (GstClCommands *commands);

/* Takes the status and event of a command that was just enqueued. */
gboolean gst_cl_commands_record (GstClCommands *commands, cl_int status,
    const cl_event *event, const gchar *action, GError **error);

/* Makes later commands wait for an event. Its queue must have been flushed,
 * unless it is their own. */
gboolean gst_cl_commands_wait_for_event (
    GstClCommands *commands, cl_event other, GError **error);

cl_event gst_cl_commands_get_last (const GstClCommands *commands);

/* Releases the event in *kept, if there is one, and stores a reference to the
 * last command's event there. */
void gst_cl_commands_keep_last (const GstClCommands *commands, cl_event *kept);

/* Waits until all the commands have run. With may_spin the wait ends sooner,
 * but a GPU's driver keeps a core busy meanwhile. */
gboolean gst_cl_commands_wait (
    GstClCommands *commands, gboolean may_spin, GError **error);

void gst_cl_commands_forget_events (GstClCommands *commands);

/* Returns an array that releases each cl_event as it is removed. */
GPtrArray *gst_cl_event_array_new (void);

/* Whether a command has run, without waiting for it. */
gboolean gst_cl_event_is_complete (cl_event event);

/* Makes buffer hold at least size bytes; new memory is zeroed. */
gboolean gst_cl_commands_reserve (
    GstClCommands *commands, GstClBuffer *buffer, gsize size, GError **error);

void gst_cl_buffer_clear (GstClBuffer *buffer);
