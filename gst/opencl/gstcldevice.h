/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An open device: its context and what the rest of the plugin needs to know
 * about it. All elements of a process that use one device get the same
 * GstClDevice. */

#pragma once

#include "gstclcommon.h"

typedef enum {
  GST_CL_SHAPE_STRIPS, /* long row loops, for CPUs */
  GST_CL_SHAPE_TILES,  /* tiles in local memory, for GPUs */
} GstClShape;

/* How frames in system memory reach the kernels. The order matters: an earlier
 * method demands more of that memory than a later one. */
typedef enum {
  GST_CL_TRANSFER_COPY, /* across a bus, from and to pinned memory */
  /* An integrated GPU works in place only on buffers that OpenCL allocated, so
   * the host maps those. Its driver copies other memory on each use, or refuses
   * it. */
  GST_CL_TRANSFER_MAP,
  GST_CL_TRANSFER_SHARE, /* a CPU uses any memory in place */
} GstClTransferMethod;

struct _GstClDevice {
  GstObject parent;

  cl_device_id id;
  cl_context context;
  gchar *name;
  gchar *identity;

  gboolean is_cpu;
  GstClTransferMethod transfer;
  GstClShape shape;
  guint group_size;     /* atomic: a power of 2, which only shrinks */
  gsize host_alignment; /* of host memory that is used in place */
  cl_uint compute_units;
  cl_ulong local_memory, constant_memory, global_memory, largest_buffer;

  gint is_retired;             /* atomic */
  GWeakRef wrapping_allocator; /* for gst_cl_memory_new_wrapped() */
};

/* Returns the GstClDevices that gst_cl_find_devices() selects. */
GPtrArray *gst_cl_devices_open (const gchar *selector, GError **error);

GstContext *gst_cl_device_to_context (GstClDevice *device);

/* Returns how many bytes of local memory a kernel's arguments may take. Drivers
 * keep some for themselves. */
gsize gst_cl_device_get_free_local_memory (const GstClDevice *device);

/* Lowers group_size to at most limit, because some kernel cannot run in larger
 * work-groups. */
void gst_cl_device_limit_group_size (GstClDevice *device, gsize limit);

/* Makes later calls of gst_cl_devices_open() create a new context, because a
 * failure may have left this one unusable. */
void gst_cl_device_retire (GstClDevice *device);
