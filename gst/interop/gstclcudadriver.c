/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcudadriver.h"

#include <cuda.h>
#include <gmodule.h>
#include <string.h>

#include "engine/gstclexternal.h"

#define DRIVER "libcuda.so.1"
/* A device keeps its number in CUDA, plus 1, under this key. */
#define NUMBER_KEY "gst-cl-cuda-number"

static struct {
  CUresult (*cuInit) (guint flags);
  CUresult (*cuDeviceGetUuid) (CUuuid *uuid, CUdevice device);
  CUresult (*cuMemGetAllocationGranularity) (gsize *granularity,
      const CUmemAllocationProp *properties,
      CUmemAllocationGranularity_flags which);
  CUresult (*cuMemCreate) (CUmemGenericAllocationHandle *handle, gsize size,
      const CUmemAllocationProp *properties, guint64 flags);
  CUresult (*cuMemExportToShareableHandle) (gpointer fd,
      CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
      guint64 flags);
  CUresult (*cuMemRelease) (CUmemGenericAllocationHandle handle);
} cuda;

#define FIND(name) g_module_symbol (module, #name, (gpointer *) &cuda.name)

static gpointer
open_driver (gpointer unused)
{
  GModule *module = g_module_open (DRIVER, G_MODULE_BIND_LOCAL);

  return module && FIND (cuInit) && FIND (cuDeviceGetUuid) &&
          FIND (cuMemGetAllocationGranularity) && FIND (cuMemCreate) &&
          FIND (cuMemExportToShareableHandle) && FIND (cuMemRelease) &&
          cuda.cuInit (0) == CUDA_SUCCESS
      ? module
      : NULL;
}

gint
gst_cl_cuda_driver_find_device (GstClDevice *device, GError **error)
{
  static GOnce driver = G_ONCE_INIT;
  gint known =
      GPOINTER_TO_INT (g_object_get_data (G_OBJECT (device), NUMBER_KEY));
  CUuuid own;

  if (known > 0)
    return known - 1;
  for (CUdevice i = 0; g_once (&driver, open_driver, NULL) &&
       cuda.cuDeviceGetUuid (&own, i) == CUDA_SUCCESS;
       i++) {
    if (memcmp (&own, gst_cl_external_get_uuid (device), sizeof (own)) == 0) {
      g_object_set_data (
          G_OBJECT (device), NUMBER_KEY, GINT_TO_POINTER (i + 1));
      return i;
    }
  }
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "no " DRIVER " has %s", device->name);
  return -1;
}

static CUresult
allocate (CUdevice device, gsize *size, gint *fd)
{
  const CUmemAllocationProp properties = { CU_MEM_ALLOCATION_TYPE_PINNED,
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
    { CU_MEM_LOCATION_TYPE_DEVICE, device } };
  CUmemGenericAllocationHandle handle;
  gsize granularity;
  CUresult result = cuda.cuMemGetAllocationGranularity (
      &granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);

  if (result != CUDA_SUCCESS)
    return result;
  *size = GST_ROUND_UP_N (*size, granularity);
  result = cuda.cuMemCreate (&handle, *size, &properties, 0);
  if (result != CUDA_SUCCESS)
    return result;
  result = cuda.cuMemExportToShareableHandle (
      fd, handle, properties.handle_types, 0);
  /* The file descriptor keeps the memory alive without the handle. */
  cuda.cuMemRelease (handle);
  return result;
}

gint
gst_cl_cuda_driver_export_new_memory (
    GstClDevice *device, gsize *size, GError **error)
{
  CUdevice found = gst_cl_cuda_driver_find_device (device, error);
  gint fd = -1;

  if (found < 0)
    return -1;

  CUresult result = allocate (found, size, &fd);

  if (result == CUDA_SUCCESS)
    return fd;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "CUDA could not export memory: error %d", result);
  return -1;
}
