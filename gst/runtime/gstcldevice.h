/* An open device: its context and what the rest of the plugin needs to know
 * about it. All elements of a process that use a device share one of these. */

#pragma once

#include "gstclcommon.h"

G_BEGIN_DECLS

typedef enum {
  GST_CL_SHAPE_STRIPS, /* long row loops, for CPUs */
  GST_CL_SHAPE_TILES,  /* tiles in local memory, for GPUs */
} GstClShape;

#define GST_TYPE_CL_DEVICE (gst_cl_device_get_type ())
G_DECLARE_FINAL_TYPE (GstClDevice, gst_cl_device, GST, CL_DEVICE, GstObject)

struct _GstClDevice {
  GstObject parent;

  cl_device_id id;
  cl_context context;
  gchar *name;
  gchar *identity; /* changes whenever compiled programs would */

  gboolean is_cpu;
  gboolean shares_host_memory;
  GstClShape shape;
  gsize group_size;     /* of every kernel */
  gsize host_alignment; /* that host memory needs to be used in place */
  cl_uint compute_units;
  cl_ulong local_memory, global_memory, largest_buffer;

  gint is_retired;      /* atomic */
  GHashTable *programs; /* see gstclprogram.c; under the object lock */
};

/* Returns the GstClDevices that gst_cl_find_devices() selects. */
GPtrArray *gst_cl_devices_open (const gchar *selector, GError **error);

/* After a failure the context may be unusable: later opens get a new one. */
void gst_cl_device_retire (GstClDevice *device);

G_END_DECLS
