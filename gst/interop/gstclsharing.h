/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps CUDA and GL frames off the host, where the drivers can share memory
 * with OpenCL. The methods are tried in order, and one that fails is not tried
 * again until a reset. When no method is left, frames are mapped and copied. */

#pragma once

#include "engine/gstclframe.h"

/* How one element shares its frames. Only the streaming thread uses this. */
typedef struct {
  GstElement *element;
  GstDebugCategory *category;
  const gchar *feature; /* of the foreign memory, or NULL */
  gboolean is_written;

  /*< private >*/
  guint method;
  gboolean is_logged;
  GstBufferPool *pool; /* the method's own, or NULL */
  gpointer pool_context;
  GstVideoInfo pool_info;
} GstClSharing;

typedef struct {
  const gchar *feature, *description;

  /* Returns a buffer of shared memory that stands in for the frame's and is
   * ready for the device, or NULL. */
  GstBuffer *(*share) (GstClSharing *sharing, const GstClFrame *frame,
      GstClDevice *device, GError **error);
  GstClDeliverFunc deliver; /* optional */
} GstClSharingMethod;

/* Starts again from the first method. */
void gst_cl_sharing_reset (GstClSharing *sharing, const gchar *feature);

/* Gives the frame a shared buffer, unless no method is left. */
void gst_cl_sharing_apply (
    GstClSharing *sharing, GstClFrame *frame, GstClDevice *device);

/* For methods that copy: returns a buffer of the frame's whole size, before any
 * crop. It comes from a pool that new_pool makes again for each new context or
 * size. */
GstBuffer *gst_cl_sharing_acquire (GstClSharing *sharing,
    const GstClFrame *frame, gpointer context,
    GstBufferPool *(*new_pool) (gpointer context, GstCaps *caps),
    GError **error);

/* For methods: sets the error, and returns NULL. */
gpointer gst_cl_sharing_refuse (const gchar *cause, GError **error);

#define GST_CL_ON_OTHER_GPU "they are on another GPU"
