/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclexternal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define EXTENSION "cl_khr_external_memory_opaque_fd"
#define ACQUIRE "clEnqueueAcquireExternalMemObjectsKHR"
#define RELEASE "clEnqueueReleaseExternalMemObjectsKHR"

/* Of that extension and cl_khr_device_uuid, which older headers lack. */
#define OPAQUE_FD 0x2060
#define DEVICE_UUID 0x106A

typedef cl_int (*HandOver) (cl_command_queue queue, cl_uint n_buffers,
    const cl_mem *buffers, cl_uint n_waits, const cl_event *waits,
    cl_event *event);

/* Weak, since a loader of OpenCL 1.2 lacks it. */
extern cl_mem clCreateBufferWithProperties (cl_context context,
    const cl_ulong *properties, cl_mem_flags flags, size_t size, void *data,
    cl_int *status) __attribute__ ((weak));

static gboolean
refuse (const GstClDevice *device, const gchar *cause, GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, "%s %s",
      device->name, cause);
  return FALSE;
}

static HandOver
find_function (const GstClDevice *device, const gchar *name)
{
  cl_platform_id platform = NULL;

  clGetDeviceInfo (
      device->id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL);
  return (HandOver) clGetExtensionFunctionAddressForPlatform (platform, name);
}

gboolean
gst_cl_external_get_uuid (
    const GstClDevice *device, guint8 *uuid, GError **error)
{
  g_autofree gchar *extensions =
      gst_cl_device_text (device->id, CL_DEVICE_EXTENSIONS);

  if (device->transfer == GST_CL_TRANSFER_MAP)
    return refuse (device, "works in the host's memory", error);
  if (!clCreateBufferWithProperties || !strstr (extensions, EXTENSION) ||
      !find_function (device, ACQUIRE) || !find_function (device, RELEASE))
    return refuse (device, "lacks " EXTENSION, error);
  return gst_cl_check (
      clGetDeviceInfo (device->id, DEVICE_UUID, GST_CL_UUID_SIZE, uuid, NULL),
      "identify the device", error);
}

/* Each frame keeps a descriptor or two, and the application needs some too. A
 * new one has the lowest free number. */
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
  /* The driver closes it with the buffer. */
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
    GstClCommands *commands, const gchar *name, cl_mem buffer, GError **error)
{
  HandOver enqueue = find_function (commands->device, name);
  cl_event event = NULL;
  cl_int status = enqueue
      ? enqueue (commands->handle, 1, &buffer, 0, NULL, &event)
      : CL_INVALID_OPERATION;

  return gst_cl_commands_record (
      commands, status, &event, "hand over shared memory", error);
}

gboolean
gst_cl_external_acquire (GstClCommands *commands, cl_mem buffer, GError **error)
{
  return hand_over (commands, ACQUIRE, buffer, error);
}

gboolean
gst_cl_external_release (GstClCommands *commands, cl_mem buffer, GError **error)
{
  return hand_over (commands, RELEASE, buffer, error);
}
