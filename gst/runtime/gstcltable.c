#include "gstcltable.h"

GstClTable *
gst_cl_table_new (GstClDevice *device, GBytes *values, GError **error)
{
  g_autoptr (GstClTable) self = g_atomic_rc_box_new0 (GstClTable);
  gsize size = g_bytes_get_size (values);
  cl_command_queue queue = NULL;
  cl_int status;

  self->values = g_bytes_ref (values);
  self->buffer =
      clCreateBuffer (device->context, CL_MEM_READ_ONLY, size, NULL, &status);
  if (self->buffer)
    queue = clCreateCommandQueue (device->context, device->id, 0, &status);
  if (queue) {
    status = clEnqueueWriteBuffer (queue, self->buffer, CL_FALSE, 0, size,
        g_bytes_get_data (values, NULL), 0, NULL, NULL);

    cl_int finished = clFinish (queue);

    status = status ? status : finished;
    clReleaseCommandQueue (queue);
  }
  return gst_cl_check (status, "upload a LUT", error) ? g_steal_pointer (&self)
                                                      : NULL;
}

GstClTable *
gst_cl_table_ref (GstClTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
clear_table (gpointer data)
{
  GstClTable *table = data;

  g_bytes_unref (table->values);
  g_clear_pointer (&table->buffer, clReleaseMemObject);
}

void
gst_cl_table_unref (GstClTable *table)
{
  g_atomic_rc_box_release_full (table, clear_table);
}
