/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memories of other APIs, which clupload takes and cldownload gives: their
 * caps, contexts and pools. */

#pragma once

#include <gst/video/video.h>

#include "opencl/gstcldevice.h"

/* The CUDA and GL contexts of one element, which any thread may set or query.
 * Each is a reference, or NULL. */
typedef struct {
  GMutex lock;
  struct _GstCudaContext *cuda;
  struct _GstGLDisplay *gl_display;
  struct _GstGLContext *gl, *application_gl;
} GstClForeignContexts;

typedef struct {
  const gchar *feature;

  /* Each rewrites a structure of caps, and returns whether a frame is left. */
  gboolean (*to_plain) (GstStructure *structure);
  gboolean (*from_plain) (GstStructure *structure);

  /* Optional. Takes a frame of this info, and returns it ready to be mapped. */
  GstBuffer *(*prepare_input) (GstBuffer *buffer, const GstVideoInfo *info);

  /* The hooks below are NULL for memory that is only read. set_context and
   * answer_query are called with the contexts locked. */
  void (*set_context) (
      GstClForeignContexts *contexts, GstElement *element, GstContext *context);
  gboolean (*answer_query) (
      GstClForeignContexts *contexts, GstElement *element, GstQuery *query);
  /* Finds or makes a context, on the device's GPU if possible, and returns no
   * reference. It is called unlocked, since asking for a context calls
   * set_context back, and a neighbour that is asked may be asking too. */
  gpointer (*find_context) (GstClForeignContexts *contexts, GstElement *element,
      GstClDevice *device, GError **error);
  /* Returns it configured, or NULL. */
  GstBufferPool *(*new_pool) (gpointer context, GstCaps *caps);
  gboolean offers_pool; /* upstream, as its frames are easier to share */
} GstClForeignMemory;

/* Those in this build, up to a NULL. */
extern const GstClForeignMemory *const gst_cl_foreign_memories[];

/* Returns the foreign memory of the caps' first structure, or NULL. */
const GstClForeignMemory *gst_cl_foreign_find (const GstCaps *caps);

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
