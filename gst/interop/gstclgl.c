/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames in 2D textures. */

#include <gst/gl/gl.h>

#include "gstclforeign.h"

#define TARGET "texture-target"

/* The formats whose planes are textures of whole bytes, which every GL can
 * read. */
#define CAPS                                                              \
  "video/x-raw, format = (string) { RGBA, NV12, I420, BGRA, RGBx, BGRx, " \
  "ARGB, ABGR, xRGB, xBGR, YV12, NV21, NV16, Y42B, Y444, AYUV, GRAY8, "   \
  "P010_10LE }, " TARGET " = (string) " GST_GL_TEXTURE_TARGET_2D_STR

static gboolean
from_plain (GstStructure *structure)
{
  static GstStaticCaps possible = GST_STATIC_CAPS (CAPS);

  return gst_cl_foreign_narrow (structure, &possible);
}

static gboolean
to_plain (GstStructure *structure)
{
  gboolean is_possible = from_plain (structure);

  gst_structure_remove_field (structure, TARGET);
  return is_possible;
}

/* Another context may still be drawing into the texture. */
static GstBuffer *
prepare_input (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstGLSyncMeta *sync = gst_buffer_get_gl_sync_meta (buffer);
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0
      ? gst_buffer_peek_memory (buffer, 0)
      : NULL;

  if (sync && memory && gst_is_gl_memory (memory))
    gst_gl_sync_meta_wait (sync, GST_GL_BASE_MEMORY_CAST (memory)->context);
  return buffer;
}

static void
set_context (
    GstClForeignContexts *contexts, GstElement *element, GstContext *context)
{
  gst_gl_handle_set_context (
      element, context, &contexts->gl_display, &contexts->application_gl);
}

static gboolean
answer_query (
    GstClForeignContexts *contexts, GstElement *element, GstQuery *query)
{
  return gst_gl_handle_context_query (element, query, contexts->gl_display,
      contexts->gl, contexts->application_gl);
}

/* Returns downstream's context, or else one that the display has, or else a new
 * one. */
static GstGLContext *
find_or_create (GstElement *element, GstGLDisplay *display,
    GstGLContext *application_context, GError **error)
{
  GstGLContext *context = NULL;

  if (gst_gl_query_local_gl_context (element, GST_PAD_SRC, &context))
    return context;

  GST_OBJECT_LOCK (display);
  do {
    gst_clear_object (&context);
    context = gst_gl_display_get_gl_context_for_thread (display, NULL);
    if (!context &&
        !gst_gl_display_create_context (
            display, application_context, &context, error))
      gst_clear_object (&context);
  } while (context && !gst_gl_display_add_context (display, context));
  GST_OBJECT_UNLOCK (display);
  return context;
}

typedef struct {
  GstClForeignContexts *contexts;
  GstElement *element;
  GError **error;
} Search;

static gpointer
search_for_context (gpointer data)
{
  const Search *search = data;
  GstClForeignContexts *contexts = search->contexts;

  if (gst_gl_ensure_element_data (
          search->element, &contexts->gl_display, &contexts->application_gl))
    return find_or_create (search->element, contexts->gl_display,
        contexts->application_gl, search->error);
  g_set_error_literal (search->error, GST_RESOURCE_ERROR,
      GST_RESOURCE_ERROR_NOT_FOUND, "there is no GL display");
  return NULL;
}

/* The search runs on a thread of its own, which ends at once. NVIDIA's driver
 * crashes if the thread that opened a display outlives the display, as a pooled
 * streaming thread does. */
static gpointer
find_context (GstClForeignContexts *contexts, GstElement *element,
    GstClDevice *device, GError **error)
{
  if (!contexts->gl) {
    GstGLContext *context = g_thread_join (g_thread_new ("clglsearch",
        search_for_context, &(Search){ contexts, element, error }));
    GST_CL_LOCK_FOR_SCOPE (&contexts->lock);

    contexts->gl = context;
  }
  return contexts->gl;
}

static GstBufferPool *
new_pool (gpointer context, GstCaps *caps)
{
  GstBufferPool *pool = gst_gl_buffer_pool_new (context);

  return gst_cl_foreign_configure_pool (
      pool, gst_buffer_pool_get_config (pool), caps);
}

const GstClForeignMemory gst_cl_gl_memory = {
  .feature = GST_CAPS_FEATURE_MEMORY_GL_MEMORY,
  .to_plain = to_plain,
  .from_plain = from_plain,
  .prepare_input = prepare_input,
  .set_context = set_context,
  .answer_query = answer_query,
  .find_context = find_context,
  .new_pool = new_pool,
};
