/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcuda.h"

#include "gstclcudadriver.h"
#include "gstclforeign.h"

#define ANY_DEVICE (-1)

#if GST_CHECK_VERSION(1, 26, 0)
#define NEWER_FORMATS ", VUYA"
#else
#define NEWER_FORMATS ""
#endif

/* The formats that GStreamer's CUDA allocator supports. */
#define CAPS(more)                                                        \
  "video/x-raw, format = (string) { NV12, I420, YV12, Y42B, Y444, YUY2, " \
  "UYVY, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, RGB, BGR, RGBP, BGRP, GBR, " \
  "GBRA, P010_10LE, P012_LE, P016_LE, I420_10LE, I420_12LE, I422_10LE, "  \
  "I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE, GBR_10LE, GBR_12LE, "      \
  "BGR10A2_LE, RGB10A2_LE" NEWER_FORMATS more " }"

/* GStreamer's CUDA allocator gives one row too few for NV21 of an odd
 * height. */
static gboolean
narrow (GstStructure *structure)
{
  static GstStaticCaps even = GST_STATIC_CAPS (CAPS (", NV21"));
  static GstStaticCaps odd = GST_STATIC_CAPS (CAPS (""));
  gint height = 0;

  gst_structure_get_int (structure, "height", &height);
  return gst_cl_foreign_narrow (structure, height % 2 ? &odd : &even);
}

static void
set_context (
    GstClForeignContexts *contexts, GstElement *element, GstContext *context)
{
  gst_cuda_handle_set_context (element, context, ANY_DEVICE, &contexts->cuda);
}

static gboolean
answer_query (
    GstClForeignContexts *contexts, GstElement *element, GstQuery *query)
{
  return contexts->cuda &&
      gst_cuda_handle_context_query (element, query, contexts->cuda);
}

static gpointer
find_context (GstClForeignContexts *contexts, GstElement *element,
    GstClDevice *device, GError **error)
{
  gint for_new = gst_cl_cuda_driver_find_device (device, NULL);

  if (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS &&
      gst_cuda_ensure_element_context (element, for_new, &contexts->cuda))
    return contexts->cuda;
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "there is no CUDA driver with a GPU");
  return NULL;
}

static GstBufferPool *
new_pool_of (gpointer context, GstCaps *caps, GstCudaMemoryAllocMethod method)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_cuda_alloc_method (config, method);
  return gst_cl_foreign_configure_pool (pool, config, caps);
}

GstBufferPool *
gst_cl_cuda_new_pool (gpointer context, GstCaps *caps)
{
  GstBufferPool *pool = new_pool_of (context, caps, GST_CUDA_MEMORY_ALLOC_MMAP);

  return pool ? pool
              : new_pool_of (context, caps, GST_CUDA_MEMORY_ALLOC_MALLOC);
}

const GstClForeignMemory gst_cl_cuda_memory = {
  .feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
  .to_plain = narrow,
  .from_plain = narrow,
  .set_context = set_context,
  .answer_query = answer_query,
  .find_context = find_context,
  .new_pool = gst_cl_cuda_new_pool,
  .offers_pool = TRUE,
};
