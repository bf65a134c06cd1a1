/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Textures cannot be shared, so GL copies them to or from a pixel buffer whose
 * memory OpenCL has imported too. */

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>
#include <string.h>
#include <unistd.h>

#include "engine/gstclexternal.h"
#include "gstclcudadriver.h"
#include "gstclforeign.h"
#include "gstclsharing.h"

#define EXTENSION "GL_EXT_memory_object_fd"

/* The headers of GLES 2 lack these. */
#define UNPACK_ROW_LENGTH 0x0CF2
#define PACK_ROW_LENGTH 0x0D02
#define PIXEL_PACK_BUFFER 0x88EB
#define PIXEL_UNPACK_BUFFER 0x88EC
#define OPAQUE_FD 0x9586
#define DEVICE_UUID 0x9597

typedef void (*CreateObjects) (GLsizei count, GLuint *objects);
typedef void (*DeleteObjects) (GLsizei count, const GLuint *objects);
typedef void (*GetBytes) (GLenum name, GLuint index, GLubyte *bytes);
typedef void (*ImportFd) (GLuint object, guint64 size, GLenum type, GLint fd);
typedef void (*SetStorage) (
    GLenum target, gssize size, GLuint object, guint64 offset);

/* GL's view of a shared buffer's memory. */
typedef struct {
  GstGLContext *context;
  GLuint memory_object, name;
  gboolean has_failed;
} PixelBuffer;

/* The arguments and result of a function that runs on a GL context's thread. */
typedef struct {
  GstBuffer *frame, *shared;
  GstClDevice *device;
  GError **error;
  gboolean ok;
} Call;

#define PIXEL_BUFFER_QUARK g_quark_from_static_string ("GstClPixelBuffer")

static PixelBuffer *
get_pixel_buffer (GstBuffer *shared)
{
  return gst_mini_object_get_qdata (
      GST_MINI_OBJECT (shared), PIXEL_BUFFER_QUARK);
}

static void
delete_objects (GstGLContext *context, gpointer data)
{
  PixelBuffer *self = data;

  context->gl_vtable->DeleteBuffers (1, &self->name);
  ((DeleteObjects) gst_gl_context_get_proc_address (
      context, "glDeleteMemoryObjectsEXT")) (1, &self->memory_object);
}

static void
free_pixel_buffer (gpointer data)
{
  PixelBuffer *self = data;

  gst_gl_context_thread_add (self->context, delete_objects, self);
  gst_object_unref (self->context);
  g_free (self);
}

/* Reading GL's error also clears it, so a call with no GError discards an
 * earlier one. */
static gboolean
check (GstGLContext *context, const gchar *action, GError **error)
{
  GLenum code = context->gl_vtable->GetError ();

  if (code != GL_NO_ERROR)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
        "GL could not %s: error 0x%x", action, code);
  return code == GL_NO_ERROR;
}

static gboolean
check_device (GstGLContext *context, GstClDevice *device, GError **error)
{
  const guint8 *own = gst_cl_external_get_uuid (device);
  GLubyte theirs[GST_CL_UUID_SIZE] = { 0 };

  if (!gst_gl_context_check_feature (context, EXTENSION))
    return gst_cl_sharing_refuse ("GL lacks " EXTENSION, error) != NULL;
  ((GetBytes) gst_gl_context_get_proc_address (
      context, "glGetUnsignedBytei_vEXT")) (DEVICE_UUID, 0, theirs);
  return memcmp (own, theirs, sizeof (theirs)) == 0 ||
      gst_cl_sharing_refuse (GST_CL_ON_OTHER_GPU, error);
}

/* Takes the file descriptor. */
static PixelBuffer *
import_pixel_buffer (GstGLContext *context, gint fd, gsize size, GError **error)
{
  const GstGLFuncs *gl = context->gl_vtable;
  PixelBuffer *self = g_new0 (PixelBuffer, 1);

  self->context = gst_object_ref (context);
  check (context, "", NULL);
  ((CreateObjects) gst_gl_context_get_proc_address (
      context, "glCreateMemoryObjectsEXT")) (1, &self->memory_object);
  ((ImportFd) gst_gl_context_get_proc_address (context,
      "glImportMemoryFdEXT")) (self->memory_object, size, OPAQUE_FD, fd);
  if (!check (context, "import memory", error)) {
    close (fd);
    free_pixel_buffer (self);
    return NULL;
  }

  gl->GenBuffers (1, &self->name);
  gl->BindBuffer (PIXEL_PACK_BUFFER, self->name);
  ((SetStorage) gst_gl_context_get_proc_address (
      context, "glBufferStorageMemEXT")) (
      PIXEL_PACK_BUFFER, (gssize) size, self->memory_object, 0);
  gl->BindBuffer (PIXEL_PACK_BUFFER, 0);
  if (!check (context, "make a buffer", error))
    g_clear_pointer (&self, free_pixel_buffer);
  return self;
}

/* Gives a buffer from the pool shared memory in place of its system memory. The
 * buffer keeps the shared memory when it returns to the pool. */
static void
allocate (GstGLContext *context, gpointer data)
{
  Call *call = data;
  gsize size = gst_buffer_get_size (call->shared), rounded = size;
  gint fd = check_device (context, call->device, call->error)
      ? gst_cl_cuda_driver_export_new_memory (
            call->device, &rounded, call->error)
      : -1;

  if (fd < 0)
    return;

  g_autoptr (GstMemory) memory =
      gst_cl_external_import (call->device, fd, size, call->error);

  if (!memory) {
    close (fd);
    return;
  }

  PixelBuffer *pixels = import_pixel_buffer (context, fd, rounded, call->error);

  if (!pixels)
    return;
  gst_buffer_replace_all_memory (call->shared, g_steal_pointer (&memory));
  GST_BUFFER_FLAG_UNSET (call->shared, GST_BUFFER_FLAG_TAG_MEMORY);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (call->shared), PIXEL_BUFFER_QUARK,
      pixels, free_pixel_buffer);
  call->ok = TRUE;
}

/* The caller must have bound the pixel buffer. */
static gboolean
copy_plane (GstGLMemory *texture, gsize offset, gint stride, gboolean is_read)
{
  const GstGLFuncs *gl = texture->mem.context->gl_vtable;
  GLenum row_length = is_read ? PACK_ROW_LENGTH : UNPACK_ROW_LENGTH;
  gboolean ok = TRUE;
  GstGLFormat format;
  guint type;

  gst_gl_format_type_from_sized_gl_format (texture->tex_format, &format, &type);
  gl->PixelStorei (
      row_length, stride / (gint) gst_gl_format_type_n_bytes (format, type));
  if (is_read) {
    ok = gst_gl_memory_read_pixels (texture, GSIZE_TO_POINTER (offset));
  } else {
    gl->BindTexture (GL_TEXTURE_2D, texture->tex_id);
    gl->TexSubImage2D (GL_TEXTURE_2D, 0, 0, 0,
        gst_gl_memory_get_texture_width (texture),
        gst_gl_memory_get_texture_height (texture), format, type,
        GSIZE_TO_POINTER (offset));
    gl->BindTexture (GL_TEXTURE_2D, 0);
  }
  gl->PixelStorei (row_length, 0);
  return ok;
}

static gboolean
copy_planes (GstGLContext *context, const Call *call, gboolean is_read)
{
  const GstGLFuncs *gl = context->gl_vtable;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (call->shared);
  GLenum target = is_read ? PIXEL_PACK_BUFFER : PIXEL_UNPACK_BUFFER;
  gboolean ok = TRUE;

  check (context, "", NULL);
  for (guint i = 0; i < meta->n_planes && ok; i++) {
    GstMemory *memory = gst_buffer_peek_memory (call->frame, i);
    GstMapInfo map;

    /* Mapping for GL uploads what the CPU wrote or, for writing, marks the
     * CPU's copy as stale. */
    if (!gst_memory_map (memory, &map,
            GST_MAP_GL | (is_read ? GST_MAP_READ : GST_MAP_WRITE))) {
      ok = FALSE;
      break;
    }
    gl->BindBuffer (target, get_pixel_buffer (call->shared)->name);
    ok = copy_plane (
        GST_GL_MEMORY_CAST (memory), meta->offset[i], meta->stride[i], is_read);
    gl->BindBuffer (target, 0);
    gst_memory_unmap (memory, &map);
  }
  /* OpenCL cannot wait for GL, so the host does. */
  gl->Finish ();
  if (!ok)
    return gst_cl_sharing_refuse ("GL refuses a plane", call->error) != NULL;
  return check (context, "copy a texture", call->error);
}

static void
read_textures (GstGLContext *context, gpointer call)
{
  ((Call *) call)->ok = copy_planes (context, call, TRUE);
}

static void
write_textures (GstGLContext *context, gpointer call)
{
  ((Call *) call)->ok = copy_planes (context, call, FALSE);
}

static gboolean
run (GstGLContext *context, GstGLContextThreadFunc function, Call call)
{
  gst_gl_context_thread_add (context, function, &call);
  return call.ok;
}

/* Returns the context of the frame's textures, or NULL unless each plane is a
 * whole 2D texture of that one context. */
static GstGLContext *
find_context (GstBuffer *frame)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (frame);
  GstGLContext *context = NULL;

  if (!meta || gst_buffer_n_memory (frame) != meta->n_planes)
    return NULL;
  for (guint i = 0; i < meta->n_planes; i++) {
    GstMemory *memory = gst_buffer_peek_memory (frame, i);
    const GstGLMemory *texture = GST_GL_MEMORY_CAST (memory);

    if (!gst_is_gl_memory (memory) ||
        texture->tex_target != GST_GL_TEXTURE_TARGET_2D ||
        (guint) texture->info.width != meta->width ||
        (guint) texture->info.height != meta->height ||
        (context && context != texture->mem.context))
      return NULL;
    context = texture->mem.context;
  }
  return context;
}

static GstBufferPool *
new_pool (gpointer context, GstCaps *caps)
{
  GstBufferPool *pool = gst_video_buffer_pool_new ();

  return gst_cl_foreign_configure_pool (
      pool, gst_buffer_pool_get_config (pool), caps);
}

static GstBuffer *
share (GstClSharing *sharing, const GstClFrame *frame, GstClDevice *device,
    GError **error)
{
  GstGLContext *context = find_context (frame->buffer);

  if (!context || gst_cl_is_one_field (frame->info))
    return gst_cl_sharing_refuse ("they are not whole 2D textures", error);

  g_autoptr (GstBuffer) shared =
      gst_cl_sharing_acquire (sharing, frame, context, new_pool, error);
  const Call call = { frame->buffer, shared, device, error };

  if (!shared || (!get_pixel_buffer (shared) && !run (context, allocate, call)))
    return NULL;
  if (get_pixel_buffer (shared)->has_failed)
    return gst_cl_sharing_refuse ("GL could not write a texture", error);
  return sharing->is_written || run (context, read_textures, call)
      ? g_steal_pointer (&shared)
      : NULL;
}

static gboolean
deliver (GstBuffer *frame, GstBuffer *shared)
{
  PixelBuffer *pixels = get_pixel_buffer (shared);

  pixels->has_failed =
      !run (pixels->context, write_textures, (Call){ frame, shared });
  return !pixels->has_failed;
}

const GstClSharingMethod gst_cl_gl_buffer_method = {
  .feature = GST_CAPS_FEATURE_MEMORY_GL_MEMORY,
  .description = "copied by GL through shared memory",
  .share = share,
  .deliver = deliver,
};
