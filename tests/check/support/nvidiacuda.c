/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA driver of nvidia.h, on host memory. Its one stream runs its copies
 * only when it is waited for. */

#define _GNU_SOURCE

#include <cuda.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvidia.h"

#define ALIGNMENT 512
#define GRANULARITY 65536
#define NOT_SUPPORTED 801

#define TEXTURE_ALIGNMENT 14
#define HAS_VIRTUAL_MEMORY 102
#define HAS_FILE_DESCRIPTORS 103

/* Declares a function too, and makes it succeed. */
#define DEFINE(name, parameters, ...) \
  CUresult name parameters;           \
  CUresult name parameters            \
  {                                   \
    __VA_ARGS__;                      \
    return CUDA_SUCCESS;              \
  }

Nvidia nvidia;

static GMutex lock;
static GQueue stream;

static CUresult
unsupported (void)
{
  return NOT_SUPPORTED;
}

/* GStreamer looks for all of these. */
#define UNUSED(name) name (void) __attribute__ ((alias ("unsupported")))
CUresult UNUSED (cuCtxEnablePeerAccess), UNUSED (cuCtxDisablePeerAccess),
    UNUSED (cuCtxGetLimit), UNUSED (cuCtxSetLimit), UNUSED (cuCtxSynchronize),
    UNUSED (cuDeviceCanAccessPeer), UNUSED (cuEventCreate),
    UNUSED (cuEventDestroy_v2), UNUSED (cuEventRecord),
    UNUSED (cuEventSynchronize), UNUSED (cuGLGetDevices_v2),
    UNUSED (cuGraphicsGLRegisterBuffer), UNUSED (cuGraphicsGLRegisterImage),
    UNUSED (cuGraphicsMapResources),
    UNUSED (cuGraphicsResourceGetMappedPointer_v2),
    UNUSED (cuGraphicsResourceSetMapFlags_v2),
    UNUSED (cuGraphicsSubResourceGetMappedArray),
    UNUSED (cuGraphicsUnmapResources), UNUSED (cuGraphicsUnregisterResource),
    UNUSED (cuIpcCloseMemHandle), UNUSED (cuIpcGetEventHandle),
    UNUSED (cuIpcGetMemHandle), UNUSED (cuIpcOpenEventHandle),
    UNUSED (cuIpcOpenMemHandle), UNUSED (cuLaunchKernel),
    UNUSED (cuMemAlloc_v2), UNUSED (cuMemGetAccess),
    UNUSED (cuMemGetAllocationPropertiesFromHandle),
    UNUSED (cuMemImportFromShareableHandle),
    UNUSED (cuMemRetainAllocationHandle), UNUSED (cuMemcpy2D_v2),
    UNUSED (cuMemcpyDtoDAsync_v2), UNUSED (cuMemcpyDtoD_v2),
    UNUSED (cuMemcpyDtoHAsync_v2), UNUSED (cuMemcpyDtoH_v2),
    UNUSED (cuMemcpyHtoDAsync_v2), UNUSED (cuMemcpyHtoD_v2),
    UNUSED (cuMemsetD2D16Async), UNUSED (cuMemsetD2D16_v2),
    UNUSED (cuMemsetD2D32Async), UNUSED (cuMemsetD2D32_v2),
    UNUSED (cuMemsetD2D8Async), UNUSED (cuMemsetD2D8_v2),
    UNUSED (cuModuleGetFunction), UNUSED (cuModuleLoadData),
    UNUSED (cuModuleUnload), UNUSED (cuTexObjectCreate),
    UNUSED (cuTexObjectDestroy);

/* NOLINTBEGIN(performance-no-int-to-ptr) */

static void
run_stream (void)
{
  g_mutex_lock (&lock);
  while (stream.length > 0) {
    g_autofree CUDA_MEMCPY2D *copy = g_queue_pop_head (&stream);
    const guint8 *from = copy->source.host ?: (gpointer) copy->source.device;
    guint8 *to = copy->target.host ?: (gpointer) copy->target.device;

    for (gsize y = 0; y < copy->rows; y++)
      memcpy (to + y * copy->target.pitch, from + y * copy->source.pitch,
          copy->row_bytes);
  }
  g_mutex_unlock (&lock);
}

static void
enqueue (const CUDA_MEMCPY2D *copy)
{
  g_mutex_lock (&lock);
  g_queue_push_tail (&stream, g_memdup2 (copy, sizeof (*copy)));
  g_mutex_unlock (&lock);
}

static gint
get_attribute (gint name)
{
  if (name == HAS_VIRTUAL_MEMORY || name == HAS_FILE_DESCRIPTORS)
    return !nvidia.lacks_virtual_memory;
  return name == TEXTURE_ALIGNMENT ? ALIGNMENT : 0;
}

/* clang-format off */
DEFINE (cuInit, (guint flags), if (nvidia.lacks_cuda) return NOT_SUPPORTED)
DEFINE (cuDriverGetVersion, (gint *version), *version = 12000)
DEFINE (cuGetErrorName, (CUresult result, const gchar **text), *text = "error")
DEFINE (cuGetErrorString, (CUresult result, const gchar **text), *text = "error")
DEFINE (cuDeviceGetCount, (gint *count), *count = 2)
DEFINE (cuDeviceGet, (CUdevice *device, gint number), *device = number)
DEFINE (cuDeviceGetName, (gchar *name, gint size, CUdevice device),
    g_strlcpy (name, "Imitation", size))
DEFINE (cuDeviceGetAttribute, (gint *value, gint name, CUdevice device),
    *value = get_attribute (name))
DEFINE (cuDeviceGetUuid, (CUuuid *uuid, CUdevice device),
    if (device > 1) return NOT_SUPPORTED;
    memcpy (uuid, device ? OTHER_UUID : NVIDIA_UUID, sizeof (*uuid)))

DEFINE (cuCtxCreate_v2, (gpointer *context, guint flags, CUdevice device),
    *context = &stream)
DEFINE (cuCtxDestroy_v2, (gpointer context), )
DEFINE (cuCtxPushCurrent_v2, (gpointer context), )
DEFINE (cuCtxPopCurrent_v2, (gpointer *context), )
DEFINE (cuStreamCreate, (gpointer *handle, guint flags), *handle = &stream)
DEFINE (cuStreamDestroy_v2, (gpointer handle), run_stream ())
DEFINE (cuStreamSynchronize, (gpointer handle), run_stream ())
DEFINE (cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy, gpointer handle),
    enqueue (copy))

DEFINE (cuMemAllocPitch_v2,
    (gpointer *data, gsize *pitch, gsize row_bytes, gsize rows, guint unit),
    *pitch = (row_bytes / ALIGNMENT + 1) * ALIGNMENT;
    *data = g_malloc0 (*pitch * rows))
DEFINE (cuMemFree_v2, (gpointer data), run_stream (); g_free (data))
DEFINE (cuMemAllocHost_v2, (gpointer *data, guint size), *data = g_malloc0 (size))
DEFINE (cuMemFreeHost, (gpointer data), run_stream (); g_free (data))

/* A handle is a file descriptor. */
DEFINE (cuMemGetAllocationGranularity, (gsize *size, gpointer kind, gint which),
    *size = GRANULARITY)
DEFINE (cuMemCreate, (guint64 *handle, gsize size, gpointer kind, guint64 flags),
    *handle = memfd_create ("imitation", MFD_CLOEXEC);
    if (nvidia.lacks_virtual_memory || size % GRANULARITY ||
        ftruncate ((gint) *handle, (off_t) size))
      return NOT_SUPPORTED)
DEFINE (cuMemRelease, (guint64 handle), close ((gint) handle))
DEFINE (cuMemExportToShareableHandle,
    (gint *fd, guint64 handle, gint type, guint64 flags),
    *fd = dup ((gint) handle))
DEFINE (cuMemAddressReserve,
    (gpointer *data, gsize size, gsize alignment, gpointer hint, guint64 flags),
    *data = mmap (NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
DEFINE (cuMemAddressFree, (gpointer data, gsize size), munmap (data, size))
DEFINE (cuMemMap,
    (gpointer data, gsize size, gsize offset, guint64 handle, guint64 flags),
    g_assert_true (data == mmap (data, size, PROT_READ | PROT_WRITE,
        MAP_SHARED | MAP_FIXED, (gint) handle, 0)))
DEFINE (cuMemUnmap, (gpointer data, gsize size), run_stream ())
DEFINE (cuMemSetAccess, (gpointer data, gsize size, gpointer how, gsize count), )
/* clang-format on */

/* NOLINTEND(performance-no-int-to-ptr) */
