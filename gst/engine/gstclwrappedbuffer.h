/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wraps host memory for a device that can use it in place.
 *
 * OpenCL leaves overlapping CL_MEM_USE_HOST_PTR buffers undefined, and after a
 * tee two elements read the same frame. So they are tracked for the whole
 * process: readers of the same bytes get the same buffer, and other overlaps
 * are declined. */

#pragma once

#include "gstclhostframe.h"
#include "opencl/gstcldevice.h"

typedef struct {
  cl_mem buffer;
  GstClSpan span; /* of the buffer; a reader's may start before the request */

  /*< private >*/
  const GstClDevice *device;
  gboolean is_written;
  guint users;
} GstClWrappedBuffer;

/* Returns NULL if the memory cannot be used in place. */
GstClWrappedBuffer *gst_cl_wrapped_buffer_acquire (
    const GstClDevice *device, GstClSpan span, gboolean is_written);

/* The device must have finished with the buffer. */
void gst_cl_wrapped_buffer_release (GstClWrappedBuffer *wrapped);
