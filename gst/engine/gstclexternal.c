/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclexternal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define EXTENSION "cl_khr_external_memory_opaque_fd"
#define ACQUIRE "clEnqueueAcquireExternalMemObjectsKHR"
#define RELEASE "clEnqueueReleaseExternalMemObjectsKHR"
#define SUPPORT_KEY "gst-cl-external-support"

/* Older headers lack these constants of EXTENSION and cl_khr_device_uuid. */
#define OPAQUE_FD 0x2060
#define DEVICE_UUID 0x106A

typedef cl_int (*HandOver) (cl_command_queue queue, cl_uint n_buffers,
    const cl_mem *buffers, cl_uint n_waits, const cl_event *waits,
    cl_event *event);

/* What one device's driver offers for importing memory. */
typedef struct {
  const gchar *flaw; /* atomic: why the device cannot import, or NULL */
  HandOver acquire, release;
  guint8 uuid[GST_CL_UUID_SIZE];
} Support;

/* Weak, since a loader of OpenCL 1.2 lacks it. */
extern cl_mem clCreateBufferWithProperties (cl_context context,
    const cl_ulong *properties, cl_mem_flags flags, size_t size, void *data,
    cl_int *status) __attribute__ ((weak));

/* Returns the device's flaw, or NULL. */
static const gchar *
ask_driver (const GstClDevice *device, Support *support)
{
  g_autofree gchar *extensions =
      gst_cl_device_text (device->id, CL_DEVICE_EXTENSIONS);
  cl_platform_id platform = NULL;

  if (device->transfer == GST_CL_TRANSFER_MAP)
    return "works in the host's memory";
  if (!clCreateBufferWithProperties || !strstr (extensions, EXTENSION))
    return "lacks " EXTENSION;

  clGetDeviceInfo (
      device->id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL);
  support->acquire =
      (HandOver) clGetExtensionFunctionAddressForPlatform (platform, ACQUIRE);
  support->release =
      (HandOver) clGetExtensionFunctionAddressForPlatform (platform, RELEASE);
  if (!support->acquire || !support->release)
    return "lacks " EXTENSION;
  if (clGetDeviceInfo (device->id, DEVICE_UUID, GST_CL_UUID_SIZE, support->uuid,
          NULL) != CL_SUCCESS)
    return "has no UUID";
  return NULL;
}

static Support *
get_support (GstClDevice *device)
{
  static GMutex lock;
  GST_CL_LOCK_FOR_SCOPE (&lock);
  Support *support = g_object_get_data (G_OBJECT (device), SUPPORT_KEY);

  if (!support) {
    support = g_new0 (Support, 1);
    support->flaw = ask_driver (device, support);
    g_object_set_data_full (G_OBJECT (device), SUPPORT_KEY, support, g_free);
  }
  return support;
}

gboolean
gst_cl_external_can_import (GstClDevice *device, GError **error)
{
  const gchar *flaw = g_atomic_pointer_get (&get_support (device)->flaw);

  if (flaw)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s %s", device->name, flaw);
  return flaw == NULL;
}

const guint8 *
gst_cl_external_get_uuid (GstClDevice *device)
{
  return get_support (device)->uuid;
}

/* Each shared frame keeps a descriptor or two, and the application needs some
 * too. A new descriptor has the lowest free number, so that number tells how
 * many are in use. */
static gint
duplicate (gint fd, GError **error)
{
  gint own = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  struct rlimit limit;

  if (own >= 0 && getrlimit (RLIMIT_NOFILE, &limit) == 0 &&
      (rlim_t) own < limit.rlim_cur / 2)
    return own;
  if (own >= 0)
    close (own);
  g_set_error_literal (error, GST_RESOURCE_ERROR,
      GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "half of the process's limit on open files is used");
  return -1;
}

GstMemory *
gst_cl_external_import (
    GstClDevice *device, gint fd, gsize size, GError **error)
{
  /* The driver closes this descriptor when the buffer is released. */
  gint own = duplicate (fd, error);
  const cl_ulong properties[] = { OPAQUE_FD, own, 0 };
  cl_int status;

  if (own < 0)
    return NULL;

  cl_mem buffer = clCreateBufferWithProperties (
      device->context, properties, CL_MEM_READ_WRITE, size, NULL, &status);

  if (!gst_cl_check (status, "import memory", error)) {
    close (own);
    return NULL;
  }

  GstMemory *memory =
      gst_cl_memory_new_wrapped (device, buffer, NULL, NULL, error);

  clReleaseMemObject (buffer);
  return memory;
}

static gboolean
hand_over (
    GstClCommands *commands, HandOver enqueue, cl_mem buffer, GError **error)
{
  cl_event event = NULL;
  cl_int status = enqueue (commands->handle, 1, &buffer, 0, NULL, &event);

  return gst_cl_commands_record (
      commands, status, &event, "hand over shared memory", error);
}

gboolean
gst_cl_external_acquire (GstClCommands *commands, cl_mem buffer, GError **error)
{
  Support *support = get_support (commands->device);

  if (hand_over (commands, support->acquire, buffer, error))
    return TRUE;
  g_atomic_pointer_set (&support->flaw, "has refused to acquire shared memory");
  return FALSE;
}

gboolean
gst_cl_external_release (GstClCommands *commands, cl_mem buffer, GError **error)
{
  return hand_over (
      commands, get_support (commands->device)->release, buffer, error);
}
