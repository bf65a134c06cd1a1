/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The OpenCL and GL extensions of nvidia.h. An imported buffer is an ordinary
 * one, which is copied from and to its file as it changes hands. */

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300

#include "nvidia.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_GL
#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>
#endif

#define REAL(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))

typedef struct {
  cl_mem buffer;
  ino_t file;
  guint8 *data;
  gsize size;
} Import;

static GMutex lock;
static GList *imports;

static ino_t
identify (gint fd)
{
  struct stat status;

  g_assert_cmpint (fstat (fd, &status), ==, 0);
  return status.st_ino;
}

static Import *
find_import (cl_mem buffer, ino_t file)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = imports; link; link = link->next) {
    Import *import = link->data;

    if (buffer ? import->buffer == buffer : import->file == file)
      return import;
  }
  g_assert_not_reached ();
}

static cl_int
give (const gchar *text, gsize length, gpointer value, gsize *needed)
{
  if (value)
    memcpy (value, text, length);
  if (needed)
    *needed = length;
  return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

cl_int
clGetDeviceInfo (cl_device_id id, cl_device_info name, size_t size, void *value,
    size_t *needed)
{
  const gchar *extensions =
      nvidia.lacks_extension ? "" : "cl_khr_external_memory_opaque_fd";

  if (name == CL_DEVICE_EXTENSIONS)
    return give (extensions, strlen (extensions) + 1, value, needed);
  if (name == CL_DEVICE_UUID_KHR)
    return give (nvidia.is_other_gpu ? OTHER_UUID : NVIDIA_UUID,
        CL_UUID_SIZE_KHR, value, needed);
  return REAL (clGetDeviceInfo) (id, name, size, value, needed);
}

cl_mem
clCreateBufferWithProperties (cl_context context,
    const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
    void *data, cl_int *status)
{
  gint fd = (gint) properties[1];

  *status = CL_OUT_OF_RESOURCES;
  if (g_atomic_int_get (&nvidia.refuses_imports))
    return NULL;

  Import import = { clCreateBuffer (context, flags, size, NULL, status),
    identify (fd), mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
    size };

  close (fd);
  g_atomic_int_inc (&nvidia.n_imports);
  g_mutex_lock (&lock);
  imports = g_list_prepend (imports, g_memdup2 (&import, sizeof (import)));
  g_mutex_unlock (&lock);
  return import.buffer;
}

static cl_int
acquire (cl_command_queue queue, cl_uint count, const cl_mem *buffers,
    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  const Import *import = find_import (*buffers, 0);

  if (g_atomic_int_get (&nvidia.refuses_acquires)) {
    g_atomic_int_inc (&nvidia.n_refused_acquires);
    return CL_OUT_OF_RESOURCES;
  }
  return clEnqueueWriteBuffer (queue, *buffers, CL_FALSE, 0, import->size,
      import->data, n_waits, waits, event);
}

static cl_int
release (cl_command_queue queue, cl_uint count, const cl_mem *buffers,
    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  const Import *import = find_import (*buffers, 0);

  return clEnqueueReadBuffer (queue, *buffers, CL_FALSE, 0, import->size,
      import->data, n_waits, waits, event);
}

void *
clGetExtensionFunctionAddressForPlatform (
    cl_platform_id platform, const char *name)
{
  if (g_str_equal (name, "clEnqueueAcquireExternalMemObjectsKHR"))
    return acquire;
  if (g_str_equal (name, "clEnqueueReleaseExternalMemObjectsKHR"))
    return release;
  return REAL (clGetExtensionFunctionAddressForPlatform) (platform, name);
}

#ifdef HAVE_GL

#define STAYS_MAPPED 0xc3 /* for reading and writing, and coherently */

static __thread Import *latest_gl_import;

static void
do_nothing (void)
{
}

static void
get_uuid (GLenum name, GLuint index, GLubyte *uuid)
{
  give (NVIDIA_UUID, CL_UUID_SIZE_KHR, uuid, NULL);
}

static void
import_fd (GLuint memory, guint64 size, GLenum type, GLint fd)
{
  latest_gl_import = find_import (NULL, identify (fd));
  close (fd);
}

/* The buffer's own memory takes the place of the file's. */
static void
use_import (GLenum target, gssize size, GLuint memory, guint64 offset)
{
  const GstGLFuncs *gl = gst_gl_context_get_current ()->gl_vtable;

  gl->BufferStorage (target, size, NULL, STAYS_MAPPED);
  latest_gl_import->data = gl->MapBufferRange (target, 0, size, STAYS_MAPPED);
}

gpointer
gst_gl_context_get_proc_address (GstGLContext *context, const gchar *name)
{
  if (g_str_has_suffix (name, "MemoryObjectsEXT"))
    return do_nothing;
  if (g_str_equal (name, "glGetUnsignedBytei_vEXT"))
    return get_uuid;
  if (g_str_equal (name, "glImportMemoryFdEXT"))
    return import_fd;
  if (g_str_equal (name, "glBufferStorageMemEXT"))
    return use_import;
  return REAL (gst_gl_context_get_proc_address) (context, name);
}

gboolean
gst_gl_context_check_feature (GstGLContext *context, const gchar *feature)
{
  return g_str_equal (feature, "GL_EXT_memory_object_fd") ||
      REAL (gst_gl_context_check_feature) (context, feature);
}

/* The plugin asks this for each plane that it writes. */
gint
gst_gl_memory_get_texture_width (GstGLMemory *texture)
{
  Dl_info caller;

  if (g_atomic_int_get (&nvidia.fails_gl) &&
      dladdr (__builtin_return_address (0), &caller) &&
      g_str_has_suffix (caller.dli_fname, "libgstopencl.so"))
    return -1;
  return REAL (gst_gl_memory_get_texture_width) (texture);
}

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
