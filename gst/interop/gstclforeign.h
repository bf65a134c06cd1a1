/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Foreign memory is that of another API: CUDA, GL or DMABuf. clupload takes all
 * three, and cldownload gives the first two. This file has their caps, contexts
 * and pools. */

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

  /* These rewrite a caps structure from the foreign memory's fields and formats
   * to plain video's, and back. They return FALSE if no format is left. */
  gboolean (*to_plain) (GstStructure *structure);
  gboolean (*from_plain) (GstStructure *structure);

  /* Optional. Takes an input buffer, and returns one that is ready to be mapped
   * as a frame of this info. */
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
  /* Returns a configured pool, or NULL. */
  GstBufferPool *(*new_pool) (gpointer context, GstCaps *caps);
  gboolean offers_pool; /* to upstream, since its frames can be shared */
} GstClForeignMemory;

/* The foreign memories in this build, followed by NULL. */
extern const GstClForeignMemory *const gst_cl_foreign_memories[];

/* Returns the foreign memory of the caps' first structure, or NULL. */
const GstClForeignMemory *gst_cl_foreign_find (const GstCaps *caps);

/* Returns the caps with memory:CLMemory in place of each foreign memory. Other
 * structures stay as they are. */
GstCaps *gst_cl_foreign_caps_to_device (const GstCaps *caps);

/* Returns each memory:CLMemory structure of the caps in each foreign memory
 * that can hold it. is_written leaves out memories that are only read. */
GstCaps *gst_cl_foreign_caps_from_device (
    const GstCaps *caps, gboolean is_written);

/* Intersects the structure's fields with those of the caps. Returns FALSE if
 * they have nothing in common. */
gboolean gst_cl_foreign_narrow (GstStructure *structure, GstStaticCaps *caps);

/* Takes a pool and its configuration. Returns the pool, or NULL if it cannot
 * hold frames of the caps. */
GstBufferPool *gst_cl_foreign_configure_pool (
    GstBufferPool *pool, GstStructure *config, GstCaps *caps);
