/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory that a job's kernels can be given. */

#pragma once

#include "gstcltable.h"
#include "video/gstclimage.h"

/* Where an image lies on a device. Other memory is all of buffers[0]. */
typedef struct {
  cl_mem buffers[GST_CL_MAX_PLANES];
  /* Not cl_long4, which asks for more alignment than g_new() gives. */
  cl_long offsets[4];
  cl_int strides[4];
} GstClPlanes;

typedef struct _GstClResource {
  gsize size;
  GstClPlanes planes; /* its buffers are known once the job is submitted */

  /* References. If all three are NULL, the resource is a frame or scratch
   * memory. */
  GBytes *values;
  GstClTable *table;
  GstMemory *state;
  gboolean is_read_only; /* a state that later jobs need not wait for */

  /* The first and last of the job's dispatches that take it, counted from 1. */
  guint first_use, last_use;
} GstClResource;

/* Puts all planes in one buffer. Returns whether there is one. */
static inline gboolean
gst_cl_planes_set_buffer (GstClPlanes *planes, cl_mem buffer)
{
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++)
    planes->buffers[i] = buffer;
  return buffer != NULL;
}

static inline void
gst_cl_planes_set_layout (GstClPlanes *planes, const GstClLayout *layout)
{
  for (guint i = 0; i < GST_CL_MAX_PLANES; i++) {
    planes->offsets[i] = (cl_long) layout->offsets[i];
    planes->strides[i] = layout->strides[i];
  }
}
