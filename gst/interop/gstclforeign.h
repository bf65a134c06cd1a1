/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memories of other APIs, which clupload takes and cldownload gives: their
 * caps, contexts and pools. */

#pragma once

#include <gst/video/video.h>

#include "opencl/gstcldevice.h"

typedef struct {
  const gchar *feature;

  /* Each rewrites a structure of caps, and returns whether a frame is left. */
  gboolean (*to_plain) (GstStructure *structure);
  gboolean (*from_plain) (GstStructure *structure);

  /* Optional. Takes a frame of this info, and returns it ready to be mapped. */
  GstBuffer *(*prepare_input) (GstBuffer *buffer, const GstVideoInfo *info);

  /* NULL for memory that is only read. The contexts are those that its
   * API shares through GstContext; any thread may set or query them. */
  gpointer (*new_contexts) (void);
  GDestroyNotify drop_contexts, free_contexts;
  void (*set_context) (
      gpointer contexts, GstElement *element, GstContext *context);
  gboolean (*answer_query) (
      gpointer contexts, GstElement *element, GstQuery *query);
  /* Finds a context, or makes one, if it can for the device. Returns no
   * reference. */
  gpointer (*find_context) (gpointer contexts, GstElement *element,
      const GstClDevice *device, GError **error);
  /* Returns it configured, or NULL. */
  GstBufferPool *(*new_pool) (gpointer context, GstCaps *caps);
  gboolean offers_pool; /* upstream, as its frames are easier to share */
} GstClForeignMemory;

#define GST_CL_MAX_FOREIGN_MEMORIES 3

/* Those in this build, up to a NULL. */
extern const GstClForeignMemory *const gst_cl_foreign_memories[];

/* Returns the index of the memory that a structure's features name, or -1. */
gint gst_cl_foreign_find (const GstCaps *caps, guint index);

/* The same frames, with those in foreign memory on the device instead. */
GstCaps *gst_cl_foreign_caps_to_device (const GstCaps *caps);

/* The frames that are on the device, in each foreign memory instead. */
GstCaps *gst_cl_foreign_caps_from_device (
    const GstCaps *caps, gboolean is_written);

/* Narrows a structure to the fields of some caps, and returns whether it can.
 */
gboolean gst_cl_foreign_narrow (GstStructure *structure, GstStaticCaps *caps);

/* Takes a pool and its configuration. Returns the pool, or NULL if it cannot
 * hold frames of the caps. */
GstBufferPool *gst_cl_foreign_configure_pool (
    GstBufferPool *pool, GstStructure *config, GstCaps *caps);
