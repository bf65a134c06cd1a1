/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares CUDA memory in place if it can be exported, as the memory of
 * gst_cl_cuda_new_pool() can. CUDA first copies any other input frame into such
 * a pool. */

#include "engine/gstclexternal.h"
#include "gstclcuda.h"
#include "gstclcudadriver.h"
#include "gstclsharing.h"

#define FEATURE GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY

static GstCudaMemory *
find_memory (GstBuffer *buffer, GError **error)
{
  if (gst_buffer_n_memory (buffer) != 1 ||
      !gst_is_cuda_memory (gst_buffer_peek_memory (buffer, 0)))
    return gst_cl_sharing_refuse ("they are not in CUDA memory", error);
  return GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0));
}

static gboolean
check (CUresult result, const gchar *action, GError **error)
{
  if (result != CUDA_SUCCESS)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
        "CUDA could not %s: error %d", action, result);
  return result == CUDA_SUCCESS;
}

/* Waiting for the default stream also waits for GStreamer's other streams. That
 * covers an element which has returned the memory to its pool before the kernel
 * that reads it has run. */
static gboolean
wait_for_streams (GstCudaContext *context, GError **error)
{
  if (!gst_cuda_context_push (context))
    return gst_cl_sharing_refuse ("their context is lost", error) != NULL;

  CUresult result = CuStreamSynchronize (NULL);

  gst_cuda_context_pop (NULL);
  return check (result, "finish a frame", error);
}

static gboolean
check_device (GstCudaContext *context, GstClDevice *device, GError **error)
{
  gint own = gst_cl_cuda_driver_find_device (device, error);
  guint theirs;

  g_object_get (context, "cuda-device-id", &theirs, NULL);
  if (own >= 0 && own != (gint) theirs)
    gst_cl_sharing_refuse (GST_CL_ON_OTHER_GPU, error);
  return own == (gint) theirs;
}

/* An import takes a millisecond, so the CUDA memory keeps the imported memory
 * for later frames. */
static GstMemory *
import_memory (GstCudaMemory *memory, GstClDevice *device, GError **error)
{
  static GMutex lock;
  GST_CL_LOCK_FOR_SCOPE (&lock);
  /* The imported memory holds the device, so no other device can get this
   * address meanwhile. */
  gint64 token = (gint64) (gintptr) device;
  GstMemory *imported = gst_cuda_memory_get_token_data (memory, token);
  gint fd;

  if (imported)
    return gst_memory_ref (imported);
  if (!check_device (memory->context, device, error))
    return NULL;
  if (!gst_cuda_memory_export (memory, &fd))
    return gst_cl_sharing_refuse ("their memory cannot be exported", error);

  imported = gst_cl_external_import (device, fd, memory->mem.maxsize, error);
  if (imported)
    gst_cuda_memory_set_token_data (memory, token, gst_memory_ref (imported),
        (GDestroyNotify) gst_memory_unref);
  return imported;
}

static GstBuffer *
import_buffer (
    GstBuffer *buffer, gboolean is_written, GstClDevice *device, GError **error)
{
  GstCudaMemory *memory = find_memory (buffer, error);
  g_autoptr (GstMemory) imported =
      memory ? import_memory (memory, device, error) : NULL;
  GstMapInfo map;

  if (!imported)
    return NULL;
  /* Mapping for CUDA uploads what the CPU wrote or, for writing, marks the
   * CPU's copy as stale. */
  if (!gst_memory_map (&memory->mem, &map,
          GST_MAP_CUDA | (is_written ? GST_MAP_WRITE : GST_MAP_READ)))
    return gst_cl_sharing_refuse ("they cannot be mapped", error);
  gst_memory_unmap (&memory->mem, &map);
  if (!wait_for_streams (memory->context, error))
    return NULL;

  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstVideoInfo *info = &memory->info;
  GstBuffer *shared = gst_buffer_new ();

  gst_buffer_append_memory (shared, g_steal_pointer (&imported));
  gst_buffer_add_video_meta_full (shared, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), meta ? meta->width : (guint) info->width,
      meta ? meta->height : (guint) info->height,
      GST_VIDEO_INFO_N_PLANES (info), meta ? meta->offset : info->offset,
      meta ? meta->stride : info->stride);
  return shared;
}

static GstBuffer *
share_in_place (GstClSharing *sharing, const GstClFrame *frame,
    GstClDevice *device, GError **error)
{
  return import_buffer (frame->buffer, sharing->is_written, device, error);
}

static CUresult
enqueue_planes (const GstVideoFrame *target, const GstVideoFrame *source)
{
  CUresult result = CUDA_SUCCESS;
  GstClLayout layout;

  layout = gst_cl_get_layout (&target->info);
  for (guint i = 0; i < layout.n_planes && result == CUDA_SUCCESS; i++) {
    const CUDA_MEMCPY2D copy = {
      .source = { .memory_type = CU_MEMORYTYPE_DEVICE,
          .device = (guintptr) source->data[i],
          .pitch = source->info.stride[i] },
      .target = { .memory_type = CU_MEMORYTYPE_DEVICE,
          .device = (guintptr) target->data[i],
          .pitch = target->info.stride[i] },
      .row_bytes = layout.row_bytes[i],
      .rows = layout.rows[i],
    };

    result = CuMemcpy2DAsync (&copy, NULL);
  }
  return result;
}

/* The copy goes on the default stream, so it runs after the work that makes the
 * frame. */
static gboolean
enqueue_copy (GstBuffer *target, const GstClFrame *source,
    GstCudaContext *context, GError **error)
{
  const GstMapFlags flags = GST_MAP_CUDA | GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
  GstVideoFrame from = { 0 }, to = { 0 };
  gboolean ok = gst_video_frame_map (&from, source->info, source->buffer,
                    flags | GST_MAP_READ) &&
      gst_video_frame_map (&to, source->info, target, flags | GST_MAP_WRITE) &&
      gst_cuda_context_push (context);

  if (ok) {
    ok = check (enqueue_planes (&to, &from), "copy a frame", error);
    gst_cuda_context_pop (NULL);
  } else {
    gst_cl_sharing_refuse ("they cannot be mapped", error);
  }
  if (to.buffer)
    gst_video_frame_unmap (&to);
  if (from.buffer)
    gst_video_frame_unmap (&from);
  return ok;
}

static GstBuffer *
share_copy (GstClSharing *sharing, const GstClFrame *frame, GstClDevice *device,
    GError **error)
{
  if (sharing->is_written)
    return gst_cl_sharing_refuse ("that is only for input", error);

  GstCudaMemory *memory = find_memory (frame->buffer, error);

  if (!memory || !check_device (memory->context, device, error))
    return NULL;

  g_autoptr (GstBuffer) copy = gst_cl_sharing_acquire (
      sharing, frame, memory->context, gst_cl_cuda_new_pool, error);
  GstBuffer *shared = copy && enqueue_copy (copy, frame, memory->context, error)
      ? import_buffer (copy, FALSE, device, error)
      : NULL;

  if (shared)
    gst_buffer_add_parent_buffer_meta (shared, copy);
  return shared;
}

const GstClSharingMethod gst_cl_cuda_import_method = {
  .feature = FEATURE,
  .description = "shared in place",
  .share = share_in_place,
};

const GstClSharingMethod gst_cl_cuda_copy_method = {
  .feature = FEATURE,
  .description = "copied by CUDA into shared memory",
  .share = share_copy,
};
